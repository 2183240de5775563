"""Exercises for lessons 06 to 08, and 14. In an `imitate`, `right` is the solution."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from blackjack_lab.exercises.exercise import Case, Exercise, Mistake, discount, numbers
from blackjack_lab.exercises.foundations import corridor, max_from_zero, others_only, wrong_sign
from blackjack_lab.exercises.scripted import Chooser, Corridor, CorridorWorld, scripted_agent

past_the_end = partial(
    Mistake,
    "Bootstrapping after the last step",
    "Nothing follows the end of an episode, so the target is the reward alone, whatever state is shown.",
)
max_in_sarsa = partial(
    Mistake,
    "max in SARSA's target",
    "That is Q-learning. SARSA uses the value of the action that will really be taken, good or bad.",
)
no_discount = partial(Mistake, "γ is left out", "What comes a step later counts γ times as much.")
not_the_max = partial(
    Mistake,
    "The action taken, in Q-learning's target",
    "That is SARSA. Q-learning uses the best next action, whichever is taken.",
)


def _ends(chance: random.Random) -> bool:
    return chance.random() < 0.3


def _target_case(chance: random.Random) -> Case:
    return (
        chance.randint(-1, 1),
        np.array(numbers(chance, chance.randint(2, 3), -1, 0.5)),
        _ends(chance),
        discount(chance),
    )


def _td_case(chance: random.Random) -> Case:
    states = chance.choices(range(3), k=chance.randint(2, 4))
    return np.array(numbers(chance, 3)), [(state, chance.randint(-1, 1)) for state in states], 0.5


def _walk(
    next_value: Callable[..., float], last: bool = False, sign: int = 1, fresh: bool = False
) -> Callable[..., None]:
    """A one-step learner in the corridor, to be given a flaw."""

    def imitate(_right: Any, env: Corridor, q: np.ndarray, choose: Chooser, alpha: float, gamma: float) -> None:
        for state, rewards in enumerate(env.rewards):
            action = choose.actions[state] ^ (fresh and state > 0)
            ends = state == len(env.rewards) - 1
            after = state if ends else state + 1
            ahead = 0 if ends and not last else next_value(q[after], choose.actions[after] ^ ends)
            q[state, action] += sign * alpha * (rewards[action] + gamma * ahead - q[state, action])

    return imitate


def _as_learner(imitate: Callable[..., None]) -> Callable[..., None]:
    def learner(right: Any, world: Corridor, agent: Any) -> None:
        imitate(right, world, agent.q, Chooser(agent.behaviour.argmax(axis=1).tolist()), 0.1, agent.gamma)

    return learner


def _taken(values: np.ndarray, action: int) -> float:
    return values[action]


def _best(values: np.ndarray, _action: int) -> float:
    return values.max()


def _sarsa_case(chance: random.Random) -> Case:
    rewards, actions = corridor(chance)
    return Corridor(rewards), np.array([numbers(chance, 2) for _ in actions]), Chooser(actions), 0.1, discount(chance)


def _learner_case(chance: random.Random) -> Case:
    rewards, actions = corridor(chance)
    return CorridorWorld(rewards), scripted_agent([numbers(chance, 2) for _ in actions], actions, discount(chance))


def _td_past_the_end(right: Any, v: np.ndarray, episode: list[Any], alpha: float) -> None:
    last, reward = episode[-1]
    right(v, episode, alpha)
    before = (v[last] - alpha * reward) / (1 - alpha)  # undo the last update
    v[last] = before + alpha * reward


def _td_as_monte_carlo(right: Any, v: np.ndarray, episode: list[Any], alpha: float) -> None:
    for t, (state, _) in enumerate(episode):
        right(v, [(state, sum(reward for _, reward in episode[t:]))], alpha)


EXERCISES = [
    Exercise(
        6,
        "td_update(value, reward, next_value, terminated, alpha, gamma)",
        [(0.0, 0, 0.5, False, 0.1, 1.0), (0.5, -1, 0.5, True, 0.1, 1.0), (0.2, 1, 0.4, False, 0.5, 0.5)],
        lambda chance: (
            *numbers(chance, 1),
            chance.randint(-1, 1),
            *numbers(chance, 1),
            _ends(chance),
            0.2,
            discount(chance),
        ),
        [
            "Work out the target first. It has two cases.",
            "The target is reward + gamma * next_value, unless the episode has ended.",
        ],
        [
            past_the_end(lambda right, v, r, after, ended, alpha, gamma: right(v, r, after, False, alpha, gamma)),
            wrong_sign(lambda right, v, r, after, ended, alpha, gamma: right(v, r, after, ended, -alpha, gamma)),
            no_discount(lambda right, v, r, after, ended, alpha, gamma: right(v, r, after, ended, alpha, 1)),
        ],
    ),
    Exercise(
        6,
        "td_episode(v, episode, alpha)",
        [(np.array([0.0, 0.5]), [(0, 0), (1, -1)], 0.1)],
        _td_case,
        [
            "Go forwards. The state after step t is episode[t + 1][0].",
            "The last step has no next state, so its target is its reward.",
        ],
        [
            past_the_end(_td_past_the_end),
            wrong_sign(lambda right, v, episode, alpha: right(v, episode, -alpha)),
            Mistake(
                "That is Monte Carlo",
                "TD's target is one reward plus the next state's estimate, not the whole return.",
                _td_as_monte_carlo,
            ),
        ],
        changes="v",
    ),
    Exercise(
        7,
        "sarsa_update(value, reward, next_q, next_action, terminated, alpha, gamma)",
        [(0.5, -1, np.array([0.5, 0.2]), 0, True, 0.1, 1.0), (0.0, 0, np.array([0.4, -0.6]), 1, False, 0.1, 1.0)],
        lambda chance: (
            *numbers(chance, 1),
            chance.randint(-1, 1),
            np.array(numbers(chance, 2)),
            chance.randint(0, 1),
            _ends(chance),
            0.2,
            discount(chance),
        ),
        [
            "It is td_update, with one entry of next_q as the next value.",
            "Which entry? The one for the action that will be played.",
        ],
        [
            past_the_end(lambda right, v, r, q, a, ended, *rest: right(v, r, q, a, False, *rest)),
            max_in_sarsa(lambda right, v, r, q, a, *rest: right(v, r, q, q.argmax(), *rest)),
            wrong_sign(lambda right, v, *rest: 2 * v - right(v, *rest)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
        ],
    ),
    Exercise(
        7,
        "legal_policy(q, legal, epsilon)",
        [
            (np.array([0.1, 0.3, 0.9]), np.array([True, True, False]), 0.1),
            (np.array([-0.5, -0.2, 0.0]), np.array([True, True, False]), 0.2),
        ],
        lambda chance: (
            np.array(numbers(chance, 4)),
            np.array(chance.sample([True, True, False, chance.random() < 0.5], 4)),
            0.3,
        ),
        [
            "An illegal action gets 0, even when its entry in q is the largest.",
            "np.where(legal, q, -np.inf) hides the illegal actions from argmax. Share ε among legal.sum() actions.",
        ],
        [
            Mistake(
                "The mask is ignored",
                "An illegal action must have no chance at all.",
                lambda right, q, legal, e: right(q, legal | True, e),
            ),
            Mistake(
                "An illegal action is greedy",
                "Look for the best action among the legal ones only.",
                lambda right, q, legal, e: (1 - e) * (q == q.max()) + e * legal / legal.sum(),
            ),
            Mistake(
                "Masking by multiplying",
                "q * legal gives an illegal action the value 0, which beats every negative value.",
                lambda right, q, legal, e: (1 - e) * np.eye(len(q))[(q * legal).argmax()] + e * legal / legal.sum(),
            ),
            others_only(lambda right, q, legal, e: right(q, legal, e * legal.sum() / (legal.sum() - 1))),
        ],
    ),
    Exercise(
        7,
        "sarsa_episode(env, q, choose, alpha, gamma)",
        [(Corridor([[0, 0], [-1, 1]]), np.array([[0.0, 0.0], [0.5, 0.8]]), Chooser([1, 0]), 0.1, 1.0)],
        _sarsa_case,
        [
            "Choose the first action before the loop.",
            "In the loop: step, choose the next action, update, then carry both state and action over.",
        ],
        [
            Mistake(
                "SARSA draws A' for the target, then plays a fresh action",
                "A' must be the next action taken. "
                "Call choose once for each state, and carry its answer into the next turn.",
                _walk(_taken, fresh=True),
            ),
            past_the_end(_walk(_taken, last=True)),
            max_in_sarsa(_walk(_best)),
            wrong_sign(_walk(_taken, sign=-1)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
        ],
        changes="q",
    ),
    Exercise(
        8,
        "q_learning_target(reward, next_q, terminated, gamma)",
        [
            (0, np.array([0.1, 0.4]), False, 1.0),
            (0, np.array([-0.5, -0.2]), False, 1.0),
            (-1, np.array([0.5, 0.2]), True, 1.0),
        ],
        _target_case,
        [
            "No next action is given, because none is needed.",
            "reward + gamma * the largest of next_q, unless the episode has ended.",
        ],
        [
            past_the_end(lambda right, r, q, ended, gamma: right(r, q, False, gamma)),
            max_from_zero(lambda right, r, q, *rest: right(r, np.maximum(q, 0), *rest)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
            Mistake(
                "The action, not its value",
                "argmax gives a position. The target needs max.",
                lambda right, r, q, *rest: right(r, 0 * q + q.argmax(), *rest),
            ),
        ],
    ),
    Exercise(
        8,
        "expected_sarsa_target(reward, next_q, terminated, gamma, epsilon)",
        [(0, np.array([1.0, 0.0]), False, 1.0, 0.1), (-1, np.array([0.5, 0.2]), True, 1.0, 0.1)],
        lambda chance: (*_target_case(chance), 0.2),
        [
            "With chance 1 - epsilon the next action is the best one. Otherwise it is any one.",
            "So its expected value mixes next_q.max() and next_q.mean().",
        ],
        [
            past_the_end(lambda right, r, q, ended, *rest: right(r, q, False, *rest)),
            others_only(lambda right, r, q, ended, gamma, e: right(r, q, ended, gamma, e * len(q) / (len(q) - 1))),
            Mistake(
                "ε is left out", "With the max alone, this is Q-learning.", lambda right, *case: right(*case[:-1], 0)
            ),
            no_discount(lambda right, r, q, ended, gamma, e: right(r, q, ended, 1, e)),
        ],
    ),
    Exercise(
        8,
        "double_q_target(reward, picker, judge, terminated, gamma)",
        [
            (0, np.array([0.9, 0.1]), np.array([-0.2, 0.3]), False, 1.0),
            (1, np.array([0.9, 0.1]), np.array([0.2, 0.3]), True, 1.0),
        ],
        lambda chance: (
            chance.randint(-1, 1),
            np.array(numbers(chance, 3)),
            np.array(numbers(chance, 3)),
            _ends(chance),
            discount(chance),
        ),
        ["One table supplies an action, and the other a value.", "judge[picker.argmax()] takes the place of the max."],
        [
            past_the_end(lambda right, r, picker, judge, ended, gamma: right(r, picker, judge, False, gamma)),
            Mistake(
                "One table does both jobs",
                "The luck that made an action look best is then counted again.",
                lambda right, r, picker, judge, *rest: right(r, judge, judge, *rest),
            ),
            Mistake(
                "One table does both jobs",
                "The luck that made an action look best is then counted again.",
                lambda right, r, picker, judge, *rest: right(r, picker, picker, *rest),
            ),
            Mistake(
                "The tables are swapped",
                "picker chooses the action, and judge values it.",
                lambda right, r, picker, judge, *rest: right(r, judge, picker, *rest),
            ),
        ],
    ),
    Exercise(
        14,
        "my_q_learning(world, agent)",
        [],
        _learner_case,
        [
            "Start from my_sarsa. You no longer need the next action before the update.",
            "The target uses agent.q[next_state].max(), unless terminated.",
        ],
        [
            past_the_end(_as_learner(_walk(_best, last=True))),
            not_the_max(_as_learner(_walk(_taken))),
            max_from_zero(_as_learner(_walk(lambda values, _: max(*values, 0)))),
            wrong_sign(_as_learner(_walk(_best, sign=-1))),
        ],
        changes="agent.q",
    ),
    Exercise(
        14,
        "optimistic_action(q, visits, c)",
        [
            (np.array([0.1, 0.0]), np.array([99, 3]), 1.0),
            (np.array([0.1, 0.0]), np.array([99, 3]), 0.1),
            (np.array([-0.9, -0.7]), np.array([0, 0]), 0.5),
        ],
        lambda chance: (
            np.array(numbers(chance, 4, -0.9, -0.5)),
            np.array(chance.sample([1, 2, 5, 12, 30, 200], 4)),
            0.7,
        ),
        ["NumPy can work out all the scores at once.", "Take the argmax of q + c / np.sqrt(visits + 1)."],
        [
            Mistake(
                "The bonus is left out", "This is plain greedy choice.", lambda right, q, visits, c: right(q, visits, 0)
            ),
            Mistake(
                "The bonus is subtracted",
                "That avoids the untried actions, where we want to seek them out.",
                lambda right, q, visits, c: right(q, visits, -c),
            ),
            max_from_zero(lambda right, q, visits, c: right(q, visits, c) * ((q + c / np.sqrt(visits + 1)).max() > 0)),
        ],
    ),
]
