"""Exercises for lessons 01 to 05. In an `imitate`, `right` is the solution."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from blackjack_lab.exercises.exercise import Case, Exercise, Mistake, discount, numbers
from blackjack_lab.exercises.scripted import Chooser, Corridor

# Mistakes that several exercises invite. Each still needs its imitation.
aces = partial(Mistake, "Aces")
max_from_zero = partial(
    Mistake,
    "A running max that starts at 0",
    "When every value is negative, none beats the 0. Start from the first value, or from minus infinity.",
)
wrong_sign = partial(
    Mistake,
    "Sign of the gradient step",
    "This moves the estimate away from its target. The update adds α × (target − estimate).",
)
others_only = partial(
    Mistake,
    "ε given to the other actions only",
    "A random choice can land on the greedy action too. With two actions and ε = 0.1, they get 0.95 and 0.05.",
)
ties_to_zero = partial(
    Mistake,
    "argmax always breaks ties to action 0",
    "argmax returns the first of the best actions, so a fresh table would always stick. Ties share equally.",
)
first_state_only = partial(
    Mistake,
    "Only the first state of a hand is updated",
    "Every state on the way is followed by a return of its own. In 13, hit, 17, stick, win, both get +1.",
)
own_reward_only = partial(
    Mistake,
    "The reward in place of the return",
    "A state is worth all the rewards that follow it, not only the next. Add them up from the end.",
)


def _tied_values(chance: random.Random) -> np.ndarray:
    return np.array(chance.choices(numbers(chance, 3), k=chance.randint(2, 4)))


def _episodes(chance: random.Random) -> Case:
    def episode() -> list[tuple[str, int]]:
        return [(chance.choice("ABC"), chance.randint(-1, 2)) for _ in range(chance.randint(1, 4))]

    return ([episode() for _ in range(chance.randint(1, 3))],)


def _tails(episodes: list[Any]) -> list[Any]:
    """Each visit as an episode of its own: one step, paid the whole return."""
    return [[(state, sum(r for _, r in e[t:]))] for e in episodes for t, (state, _) in enumerate(e)]


def _mc_case(chance: random.Random) -> Case:
    states = chance.sample(range(3), chance.randint(1, 3))
    hand = [(state, chance.randint(0, 1), chance.randint(-1, 1)) for state in states]
    counts = np.array([[chance.randint(1, 4) for _ in range(2)] for _ in range(3)])
    return np.reshape(numbers(chance, 6), (3, 2)), counts, hand


def _each_step_alone(right: Callable[..., Any], q: Any, counts: Any, hand: Any) -> None:
    for step in hand:
        right(q, counts, [step])


def _records_next_state(right: Callable[..., Any], env: Corridor, policy: Chooser) -> Any:
    return [(min(state + 1, len(env.rewards) - 1), action, reward) for state, action, reward in right(env, policy)]


def corridor(chance: random.Random) -> tuple[list[list[float]], list[int]]:
    length = chance.randint(2, 4)
    return [numbers(chance, 2) for _ in range(length)], [chance.randint(0, 1) for _ in range(length)]


def _play_case(chance: random.Random) -> Case:
    rewards, actions = corridor(chance)
    return Corridor(rewards), Chooser(actions)


EXERCISES = [
    Exercise(
        1,
        "hand_value(cards)",
        [([10, 7],), ([1, 6],), ([1, 5, 1],), ([2, 9, 1],), ([1, 10, 1],), ([1, 10],), ([1, 5, 10],), ([10, 9, 5],)],
        lambda chance: (chance.choices([1, 1, 1, 2, 3, 4, 5, 6, 9, 10], k=chance.randint(2, 4)),),
        [
            "Begin by counting every ace as 1.",
            "Two aces at 11 would make 22, so at most one is promoted. When is there room for 10 more?",
        ],
        [
            aces("An ace counts as 11 whenever that fits: A, 6 is soft 17.", lambda right, cards: (sum(cards), False)),
            aces(
                "An ace counts as 11 only while the total stays within 21: A, 5, A is soft 17, and 2, 9, A is hard 12.",
                lambda right, cards: (sum(cards) + 10 * cards.count(1), 1 in cards),
            ),
            aces(
                "Even one ace at 11 can bust a hand, and then it counts as 1: 2, 9, A is hard 12.",
                lambda right, cards: (sum(cards) + 10 * (1 in cards), 1 in cards),
            ),
            aces(
                "Holding an ace does not make a hand soft. It must count as 11: soft 21 plus an ace is hard 12.",
                lambda right, cards: (right(cards)[0], 1 in cards),
            ),
            aces(
                "An ace that was 11 drops to 1 when a later card would bust the hand: A, 5, 10 is hard 16.",
                lambda right, cards: (
                    (sum(cards) + 10, True) if 1 in cards and sum(cards[: cards.index(1)]) <= 10 else right(cards)
                ),
            ),
        ],
    ),
    Exercise(
        1,
        "play_hand(env, policy)",
        [(Corridor([[0, 0], [1, -1]]), Chooser([1, 0]))],
        _play_case,
        [
            "env.reset() returns (state, info). env.step(action) returns five things.",
            "Append to the list before you replace state with next_state.",
        ],
        [
            Mistake(
                "The next state is recorded",
                "An action belongs with the state in which it was chosen, not the one it led to.",
                _records_next_state,
            ),
            Mistake(
                "The last step is lost",
                "The step that ends the hand carries its result. Record it before you leave the loop.",
                lambda right, env, policy: right(env, policy)[:-1],
            ),
        ],
    ),
    Exercise(
        2,
        "all_returns(rewards, gamma)",
        [([1, 2, 4], 0.5), ([0, 0, -1], 1.0), ([5], 0.9)],
        lambda chance: ([chance.randint(-3, 5) for _ in range(chance.randint(2, 5))], discount(chance)),
        [
            "The last return is just the last reward. Start there.",
            "Going backwards, G = reward + gamma * G. Mind the order of the list that you return.",
        ],
        [
            Mistake(
                "Reward index off by one",
                "rewards[t] is the textbook's R(t+1), the first reward after step t, so G(t) begins with it.",
                lambda right, rewards, gamma: [*right(rewards, gamma)[1:], 0],
            ),
            Mistake(
                "Reward index off by one",
                "The first reward of a return is not discounted: the powers of γ start at 0.",
                lambda right, rewards, gamma: [gamma * G for G in right(rewards, gamma)],
            ),
            Mistake(
                "Discounting forwards",
                "G = reward + γG looks to the future only when the loop runs from the last step to the first.",
                lambda right, rewards, gamma: right(rewards[::-1], gamma)[::-1],
            ),
            Mistake(
                "Discounting forwards",
                "Each return discounts from its own step, not from the start of the episode.",
                lambda right, rewards, gamma: [gamma**t * G for t, G in enumerate(right(rewards, gamma))],
            ),
            Mistake(
                "Discounting forwards",
                "These are sums of the rewards so far. A return adds up the rewards still to come.",
                lambda right, rewards, gamma: [right(rewards[: t + 1], gamma)[0] for t in range(len(rewards))],
            ),
            Mistake(
                "The list is backwards",
                "The values are right, but a backward pass finds the last one first. Reverse the list.",
                lambda right, rewards, gamma: right(rewards, gamma)[::-1],
            ),
        ],
    ),
    Exercise(
        2,
        "state_value(q, policy)",
        [(np.array([-0.5, 0.1]), np.array([0.25, 0.75])), (np.array([0.4, -0.2]), np.array([0.0, 1.0]))],
        lambda chance: (np.array(numbers(chance, 3)), np.array(chance.sample([0.1, 0.2, 0.7], 3))),
        [
            "The policy takes action a with probability policy[a], and then expects q[a].",
            "Multiply the two arrays, entry by entry, and add up.",
        ],
        [
            Mistake(
                "The best action, not the policy's",
                "max gives v only for a greedy policy.",
                lambda right, q, policy: max(q),
            ),
            Mistake(
                "A plain average",
                "The actions are not equally likely. Weight each by its probability.",
                lambda right, q, policy: q.mean(),
            ),
        ],
    ),
    Exercise(
        2,
        "best_action(q)",
        [(np.array([0.3, 0.1]),), (np.array([-0.5, -0.2]),), (np.array([-0.9, -0.4, -0.1]),)],
        lambda chance: (np.array(numbers(chance, chance.randint(2, 5), -1, 0.4)),),
        [
            "Return the position of the largest value, not the value.",
            "In Blackjack all the values of a state can be negative.",
        ],
        [
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else 0),
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else None),
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else -1),
            Mistake(
                "The value, not the action",
                "max says how good the best action is; argmax says which it is.",
                lambda right, q: max(q),
            ),
        ],
    ),
    Exercise(
        3,
        "update_mean(mean, count, sample)",
        [(0.0, 0, 1.0), (1.0, 1, -1.0), (0.5, 3, 1.0)],
        lambda chance: (*numbers(chance, 1), chance.randint(1, 9), chance.choice([-1.0, 0.0, 1.0])),
        ["How many samples are there, once the new one is in?", "new = old + (sample - old) / that number."],
        [
            Mistake(
                "Dividing by the old count",
                "Count the new sample first. The first sample then divides by 1, and the mean is that sample.",
                lambda right, mean, count, sample: right(mean, count - 1, sample),
            ),
            Mistake(
                "Dividing by the old count",
                "Only the first sample is right. Every later one must divide by count + 1 too.",
                lambda right, mean, count, sample: right(mean, max(count - 1, 0), sample),
            ),
            wrong_sign(lambda right, mean, count, sample: 2 * mean - right(mean, count, sample)),
        ],
    ),
    Exercise(
        3,
        "gradient_step(estimate, sample, alpha)",
        [(0.0, 1.0, 0.1), (0.5, -1.0, 0.1)],
        lambda chance: (*numbers(chance, 2), *numbers(chance, 1, 0.05, 0.9)),
        [
            "Differentiate ½(sample − estimate)² with respect to the estimate.",
            "The slope is estimate − sample. Downhill means subtracting alpha times that.",
        ],
        [
            wrong_sign(lambda right, estimate, sample, alpha: right(estimate, sample, -alpha)),
            Mistake(
                "The half is missing",
                "The ½ in the loss cancels the 2 from the square.",
                lambda right, estimate, sample, alpha: right(estimate, sample, 2 * alpha),
            ),
        ],
    ),
    Exercise(
        3,
        "sample_weights(alpha, n)",
        [(0.5, 3), (0.1, 1), (1.0, 2)],
        lambda chance: (*numbers(chance, 1, 0.05, 0.9), chance.randint(2, 5)),
        [
            "The newest sample enters with weight alpha.",
            "Each later update multiplies all that came before by 1 - alpha.",
        ],
        [
            Mistake(
                "The list is backwards",
                "The oldest sample comes first, and has faded the most.",
                lambda right, alpha, n: right(alpha, n)[::-1],
            )
        ],
    ),
    Exercise(
        4,
        "every_visit_values(episodes)",
        [([[(13, 0), (17, 1)]],), ([[(13, 0), (17, 1)], [(17, -1)]],), ([[("A", 1)] * 10],)],
        _episodes,
        [
            "Keep a list of returns for each state.",
            "Walk each episode backwards with G += reward, and file G under that step's state.",
        ],
        [
            first_state_only(lambda right, episodes: right([_tails([e])[0] for e in episodes])),
            own_reward_only(lambda right, episodes: right([[step] for e in episodes for step in e])),
            Mistake(
                "One return for the whole episode",
                "A state gets only the rewards that come after it.",
                lambda right, episodes: right([[(s, sum(r for _, r in e))] for e in episodes for s, _ in e]),
            ),
        ],
    ),
    Exercise(
        4,
        "first_visit_values(episodes)",
        [([[(13, 0), (17, 1)]],), ([[("A", 1)] * 10],), ([[("A", 1), ("B", 0), ("A", 2)], [("A", 1)]],)],
        _episodes,
        [
            "Start from your every-visit answer, and skip some returns.",
            "Step t is a first visit if its state is not among the states before t.",
        ],
        [
            Mistake(
                "First visit never checked",
                "This averages every visit. "
                "One state with ten rewards of 1 is worth 10 by first visit, and 5.5 by every visit.",
                lambda right, episodes: right(_tails(episodes)),
            ),
            Mistake(
                "The last visit, not the first",
                "A backward pass meets a state's last visit first. "
                "Ask whether the state occurs earlier in the episode.",
                lambda right, episodes: right(
                    [[step] for e in episodes for step in dict(t[0] for t in _tails([e])).items()]
                ),
            ),
            first_state_only(lambda right, episodes: right([_tails([e])[0] for e in episodes])),
        ],
    ),
    Exercise(
        5,
        "greedy_policy(q)",
        [(np.array([0.1, 0.4]),), (np.array([0.0, 0.0]),), (np.array([-0.5, -0.2]),)],
        lambda chance: (_tied_values(chance),),
        ["q == q.max() marks every best action.", "Divide the marks by how many there are."],
        [
            ties_to_zero(lambda right, q: np.eye(len(q))[q.argmax()]),
            max_from_zero(lambda right, q: right(q) if max(q) >= 0 else np.eye(len(q))[0]),
            max_from_zero(lambda right, q: right(q) if max(q) >= 0 else 0 * q),
            Mistake("Ties do not share", "Probabilities must add up to 1.", lambda right, q: q == q.max()),
        ],
    ),
    Exercise(
        5,
        "epsilon_greedy_policy(q, epsilon)",
        [
            (np.array([0.4, 0.1]), 0.1),
            (np.array([0.0, 0.0]), 0.1),
            (np.array([-0.5, -0.2]), 0.2),
            (np.array([0.1, 0.2, 0.3]), 1.0),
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
        ],
    ),
    Exercise(
        5,
        "learn_from_hand(q, counts, hand)",
        [(np.zeros((2, 2)), np.zeros((2, 2), dtype=int), [(0, 1, 0), (1, 0, 1)])],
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
                lambda right, q, counts, hand: right(q, counts - 1, hand),
            ),
            wrong_sign(lambda right, q, counts, hand: right(q, -counts - 2, hand)),
        ],
        changes="q",
    ),
]
