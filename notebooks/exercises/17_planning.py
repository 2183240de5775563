"""Checks for lesson 17. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import (
    discount,
    ends,
    max_from_zero,
    no_discount,
    not_subtracted,
    numbers,
    past_the_end,
    reward_for_target,
    target_only,
    wrong_sign,
)

Q = np.array([[0.2, -0.1], [-0.6, -0.3], [0.4, 0.9]])
MODEL = {(0, 1): (0.0, 1, False), (1, 0): (-0.5, 2, False), (2, 0): (1.5, 2, True), (2, 1): (0.3, 0, False)}
STEPS = [
    (1, 0, 0.5, 2, False),
    (1, 1, 0.7, 0, False),
    (1, 0, -1.0, 2, True),
    (0, 0, 0.3, 1, False),
    (1, 0, 0.5, 2, False),
    (2, 0, 2.0, 0, True),
    (1, 0, 0.2, 1, False),
    (0, 1, -0.4, 0, False),
]


def _table(chance):
    return np.reshape(numbers(chance, 6), (3, 2))


def _outcome(chance):
    return *numbers(chance, 1), chance.randrange(3), ends(chance)


def _replays(chance):
    known = chance.sample(list(np.ndindex(3, 2)), 3)
    model = {pair: _outcome(chance) for pair in known}
    return _table(chance), model, chance.choices(known, k=4), chance.choice([0.1, 0.4]), discount(chance)


def _stale(chance):
    times = sorted(chance.sample(range(1, 500), 2))
    return _table(chance), _outcome(chance), *times, chance.choice([0.001, 0.01]), discount(chance)


def _experience(chance):
    pairs = chance.sample(list(np.ndindex(3, 2)), 3)
    outcomes = [_outcome(chance) for _ in range(3)]
    steps = [(*pair, *chance.choice(outcomes)) for pair in chance.sample(pairs + 2 * pairs[:1], 5)]
    return _table(chance), steps, *pairs[0], discount(chance)


def _replaying(value_of=lambda row, _action: row.max(), frozen=False, kept=True):
    def replay(_right, q, model, pairs, alpha, gamma):
        read = q.copy() if frozen else q
        for pair in pairs:
            reward, after, terminated = model[pair]
            target = reward if terminated else reward + gamma * value_of(read[after], pair[1])
            q[pair] += alpha * (target - q[pair] if kept else target)

    return replay


def _with_bonus(bonus):
    def target(right, q, outcome, last_tried, now, kappa, gamma):
        return right(q, outcome, last_tried, now, 0, gamma) + bonus(last_tried, now, kappa, gamma, outcome[2])

    return target


def _from_steps(keep):
    """The solution, given only some of the steps, or changed ones."""
    return lambda right, q, steps, state, action, gamma: right(q, keep(steps, state, action), state, action, gamma)


def _matching(steps, state, action):
    return [step for step in steps if step[:2] == (state, action)]


EXERCISES = [
    Exercise(
        "replay(q, model, pairs, alpha, gamma)",
        [
            (Q, MODEL, [(2, 0), (1, 0), (0, 1)], 0.4, 0.9),
            (Q, MODEL, [(0, 1), (2, 1), (1, 0), (0, 1), (2, 1), (0, 1)], 0.7, 0.5),
        ],
        _replays,
        [
            "For each pair, unpack reward, next_state, terminated = model[state, action].",
            "Then it is Q-learning's update. Write each into q at once, so that the next can use it.",
        ],
        [
            past_the_end(
                lambda right, q, model, *rest: right(
                    q, {pair: (*seen[:2], False) for pair, seen in model.items()}, *rest
                )
            ),
            Mistake(
                "Targets from the old table",
                "Each update should see those before it. That is how news crosses several states in one round.",
                _replaying(frozen=True),
            ),
            Mistake(
                "The whole model is replayed",
                "Replay the pairs that you are given, in their order. A pair may come twice, or not at all.",
                lambda right, q, model, pairs, *rest: right(q, model, list(model), *rest),
            ),
            Mistake(
                "The same action in the next state",
                "Q-learning's target uses the best action there, whichever led to it.",
                _replaying(lambda row, action: row[action]),
            ),
            max_from_zero(_replaying(lambda row, _action: max(*row, 0))),
            not_subtracted(_replaying(kept=False)),
            no_discount(lambda right, q, model, pairs, alpha, gamma: right(q, model, pairs, alpha, 1)),
            target_only(lambda right, q, model, pairs, alpha, gamma: right(q, model, pairs, 1, gamma)),
            wrong_sign(lambda right, q, model, pairs, alpha, gamma: right(q, model, pairs, -alpha, gamma)),
        ],
        changes="q",
        points=2,
    ),
    Exercise(
        "curious_target(q, outcome, last_tried, now, kappa, gamma)",
        [
            (Q, (0.5, 2, False), 20, 120, 0.01, 0.9),
            (Q, (1.0, 2, True), 5, 30, 0.1, 0.9),
            (Q, (-0.2, 1, False), 7, 7, 0.01, 0.5),
        ],
        _stale,
        ["τ is now - last_tried.", "Add kappa * √τ to the reward, and then make Q-learning's target as usual."],
        [
            Mistake(
                "No square root",
                "The bonus is κ√τ. With τ itself it would soon swamp the real rewards.",
                _with_bonus(lambda then, now, kappa, *_: kappa * (now - then)),
            ),
            Mistake(
                "The time of the last try, for τ",
                "τ is how long ago that was, so it grows while a move is neglected.",
                _with_bonus(lambda then, now, kappa, *_: kappa * np.sqrt(then)),
            ),
            Mistake(
                "The bonus is discounted",
                "It is part of this step's reward. Only the next state's value is multiplied by γ.",
                _with_bonus(lambda then, now, kappa, gamma, _: gamma * kappa * np.sqrt(now - then)),
            ),
            Mistake(
                "No bonus for an ending",
                "A move that ends the episode can go stale like any other.",
                _with_bonus(lambda then, now, kappa, _, ended: 0 if ended else kappa * np.sqrt(now - then)),
            ),
            past_the_end(lambda right, q, outcome, *rest: right(q, (*outcome[:2], False), *rest)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
        ],
    ),
    Exercise(
        "counted_value(q, steps, state, action, gamma)",
        [(Q, STEPS, 1, 0, 0.9), (Q, STEPS, 0, 1, 0.5), (Q, STEPS, 2, 0, 1.0)],
        _experience,
        [
            "Each matching step has a Q-learning target of its own.",
            "Weighting the outcomes by their counts is the same as taking the plain mean of those targets.",
        ],
        [
            Mistake(
                "The last outcome only",
                "That is the model which fails at cards. Average over every time that the pair was tried.",
                _from_steps(lambda *pair: _matching(*pair)[-1:]),
            ),
            Mistake(
                "Each outcome counts once",
                "An outcome that came twice as often must have twice the weight.",
                _from_steps(lambda steps, *_: set(steps)),
            ),
            Mistake(
                "The endings are left out",
                "A step that ended the episode counts in N too, and so does its reward.",
                _from_steps(lambda steps, *_: [step for step in steps if not step[4]]),
            ),
            Mistake(
                "Steps of other actions",
                "A model is kept for each pair. Match the action as well as the state.",
                _from_steps(lambda steps, _, action: [(step[0], action, *step[2:]) for step in steps]),
            ),
            Mistake(
                "Dividing by all the steps",
                "N counts only the steps that began with this state and action.",
                lambda right, q, steps, s, a, gamma: (
                    right(q, steps, s, a, gamma) * len(_matching(steps, s, a)) / len(steps)
                ),
            ),
            past_the_end(_from_steps(lambda steps, *_: [(*step[:4], False) for step in steps])),
            reward_for_target(lambda right, *case: right(*case[:-1], 0)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
        ],
        points=2,
    ),
]
