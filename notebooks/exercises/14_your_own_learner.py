"""Checks for lesson 14. In a mistake's imitation, `right` is the solution."""

from functools import partial

import numpy as np

from blackjack_lab import Exercise, Mistake

from .scripted import Chooser, CorridorWorld, scripted_agent
from .shared import (
    best,
    corridor,
    discount,
    max_from_zero,
    numbers,
    past_the_end,
    taken,
    walk,
    wrong_sign,
)

not_the_max = partial(
    Mistake,
    "The action taken, in Q-learning's target",
    "That is SARSA. Q-learning uses the best next action, whichever is taken.",
)


def _as_learner(imitate):
    def learner(right, world, agent):
        imitate(right, world, agent.q, Chooser(agent.behaviour.argmax(axis=1).tolist()), 0.1, agent.gamma)

    return learner


def _learner_case(chance):
    rewards, actions = corridor(chance)
    return CorridorWorld(rewards), scripted_agent([numbers(chance, 2) for _ in actions], actions, discount(chance))


EXERCISES = [
    Exercise(
        "my_q_learning(world, agent)",
        [],
        _learner_case,
        [
            "Start from my_sarsa. You no longer need the next action before the update.",
            "The target uses agent.q[next_state].max(), unless terminated.",
        ],
        [
            past_the_end(_as_learner(walk(best, last=True))),
            not_the_max(_as_learner(walk(taken))),
            max_from_zero(_as_learner(walk(lambda values, _: max(*values, 0)))),
            wrong_sign(_as_learner(walk(best, sign=-1))),
        ],
        changes="agent.q",
    ),
    Exercise(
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
