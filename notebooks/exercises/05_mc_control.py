"""Checks for lesson 05. In a mistake's imitation, `right` is the solution."""

from functools import partial
from itertools import pairwise

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import (
    epsilon_swapped,
    first_state_only,
    integer_array,
    last_reward_only,
    loses_its_share,
    max_from_zero,
    not_shared,
    not_subtracted,
    numbers,
    one_return,
    others_only,
    own_reward_lost,
    own_reward_only,
    summed_forwards,
    two_actions,
    wrong_sign,
)

ties_to_zero = partial(
    Mistake,
    "argmax always breaks ties to action 0",
    "argmax returns the first of the best actions, so a fresh table would always stick. Ties share equally.",
)


def _tied_values(chance):
    return np.array(chance.choices(numbers(chance, 3), k=chance.randint(2, 4)))


def _mc_case(chance):
    states = chance.sample(range(3), chance.randint(1, 3))
    hand = [(state, chance.randint(0, 1), chance.randint(-1, 1)) for state in states]
    counts = np.array([[chance.randint(1, 4) for _ in range(2)] for _ in range(3)])
    return np.reshape(numbers(chance, 6), (3, 2)), counts, hand


def _each_step_alone(right, q, counts, hand):
    for step in hand:
        right(q, counts, [step])


def _dividing_by(other, right, q, counts, hand):
    right(q, other(counts), hand)
    right(q.copy(), counts, hand)


def _sums_so_far(right, q, counts, hand):
    for t, (state, action, _) in enumerate(hand):
        right(q, counts, [(state, action, sum(reward for *_, reward in hand[: t + 1]))])


def _counts_whole_rows(right, q, counts, hand):
    right(q, counts, hand)
    for state, action, _ in hand:
        counts[state, 1 - action] += 1


def _adds_returns(right, q, counts, hand):
    added = 0 * q
    right(added, counts, hand)
    q += added


never_counted = partial(
    Mistake,
    "The visit is never counted",
    "counts must change too, or the steps never shrink: add 1 to counts[state, action].",
)

per_state = partial(
    Mistake, "One count per state", "Each action's mean has its own samples, so it needs its own count."
)

EXERCISES = [
    Exercise(
        "greedy_policy(q)",
        [
            (np.array([0.1, 0.4]),),
            (np.array([0.0, 0.0]),),
            (np.array([-0.5, -0.2]),),
            (np.array([0.2, -0.3, 0.2]),),
        ],
        lambda chance: (_tied_values(chance),),
        ["q == q.max() marks every best action.", "Divide the marks by how many there are."],
        [
            ties_to_zero(lambda right, q: np.eye(len(q))[q.argmax()]),
            max_from_zero(lambda right, q: right(q) if max(q) >= 0 else np.eye(len(q))[0]),
            max_from_zero(lambda right, q: right(q) if max(q) >= 0 else 0 * q),
            Mistake("Ties do not share", "Probabilities must add up to 1.", lambda right, q: q == q.max()),
            integer_array,
        ],
    ),
    Exercise(
        "epsilon_greedy_policy(q, epsilon)",
        [
            (np.array([0.4, 0.1]), 0.1),
            (np.array([0.0, 0.0]), 0.1),
            (np.array([-0.5, -0.2]), 0.2),
            (np.array([0.1, 0.2, 0.3]), 1.0),
            (np.array([0.2, -0.3, 0.2]), 0.3),
        ],
        lambda chance: (_tied_values(chance), *numbers(chance, 1, 0.05, 0.4)),
        [
            "Mix two policies: the greedy one, and the one that picks evenly among all actions.",
            "(1 - epsilon) * greedy + epsilon / len(q).",
        ],
        [
            others_only(lambda right, q, e: np.where(np.arange(len(q)) == q.argmax(), 1 - e, e / (len(q) - 1))),
            others_only(
                lambda right, q, e: np.where(
                    q == q.max(), (1 - e * (q < q.max()).any()) * np.array(right(q, 0)), e / max((q < q.max()).sum(), 1)
                )
            ),
            ties_to_zero(lambda right, q, e: right(np.eye(len(q))[q.argmax()], e)),
            max_from_zero(lambda right, q, e: right(q if max(q) >= 0 else np.eye(len(q))[0], e)),
            not_shared(lambda right, q, e: right(q, e) + e - e / len(q)),
            two_actions(
                lambda right, q, e: right(q, e) + e / 2 - e / len(q),
            ),
            Mistake(
                "Ties do not share",
                "Probabilities must add up to 1.",
                lambda right, q, e: (1 - e) * (q == q.max()) + e / len(q),
            ),
            loses_its_share(
                lambda right, q, e: right(q, e) - (q == q.max()) * e / len(q),
            ),
            epsilon_swapped(lambda right, q, e: right(q, 1 - e)),
        ],
    ),
    Exercise(
        "learn_from_hand(q, counts, hand)",
        [
            (np.zeros((2, 2)), np.zeros((2, 2), dtype=int), [(0, 1, 0), (1, 0, 1)]),
            (
                np.array([[0.1, 0.2], [0.5, -0.4], [0.3, 0.6]]),
                np.array([[1, 3], [4, 1], [2, 9]]),
                [(2, 1, 1), (0, 1, 2), (1, 0, -1)],
            ),
        ],
        _mc_case,
        [
            "Go through reversed(hand), with G += reward.",
            "Add 1 to the pair's count, and then move q[state, action] by (G - q[state, action]) / count.",
        ],
        [
            first_state_only(
                lambda right, q, counts, hand: right(q, counts, [(*hand[0][:2], sum(r for *_, r in hand))])
            ),
            own_reward_only(_each_step_alone),
            Mistake(
                "Dividing by the old count",
                "Count this visit before you divide. A first return then replaces the starting value.",
                partial(_dividing_by, lambda counts: counts - 1),
            ),
            wrong_sign(partial(_dividing_by, lambda counts: -counts - 2)),
            never_counted(lambda right, q, counts, hand: right(q, counts.copy(), hand)),
            never_counted(lambda right, q, counts, hand: right(q, counts - 1, hand)),
            per_state(
                _counts_whole_rows,
            ),
            summed_forwards(_sums_so_far),
            not_subtracted(_adds_returns),
            one_return(
                lambda right, q, counts, hand: _each_step_alone(
                    right, q, counts, [(s, a, sum(r for *_, r in hand)) for s, a, _ in hand]
                )
            ),
            last_reward_only(
                lambda right, q, counts, hand: _each_step_alone(
                    right, q, counts, [(s, a, hand[-1][2]) for s, a, _ in hand]
                )
            ),
            own_reward_lost(
                lambda right, q, counts, hand: right(
                    q, counts, [(s, a, r) for (s, a, _), (*_, r) in pairwise([*hand, [0]])]
                )
            ),
            per_state(partial(_dividing_by, lambda counts: counts + counts[:, ::-1])),
        ],
        changes="q, counts",
    ),
]
