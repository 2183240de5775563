"""Checks for lesson 14. In a mistake's imitation, `right` is the solution."""

from dataclasses import replace
from functools import partial

import numpy as np

from blackjack_lab import Exercise, Mistake

from .scripted import CorridorWorld, ScriptedAgent
from .shared import (
    action_for_value,
    best,
    corridor,
    discount,
    ends,
    max_from_zero,
    never_advanced,
    no_discount,
    numbers,
    past_the_end,
    taken,
    value_for_action,
    walk,
    wrong_sign,
    zero_at_the_end,
)

not_the_max = partial(
    Mistake,
    "The action taken, in Q-learning's target",
    "That is SARSA. Q-learning uses the best next action, whichever is taken.",
)


def _flawed(value_of, flaw="", step_size=lambda alpha: alpha):
    def learner(_right, world, agent):
        walk(world, agent.q, agent.act, lambda *pair: step_size(agent.visit(*pair)), agent.gamma, value_of, flaw)

    return learner


def _unpaid_ending(right, world, agent):
    if world.terminated:
        world.rewards[-1] = [0, 0]
    right(world, agent)


def _undiscounted(right, world, agent):
    agent.gamma = 1
    right(world, agent)


def _five_from_step(_right, world, _agent):
    world.reset()
    _state, _reward, _terminated, _truncated, _info = world.step(0)


def _two_from_reset(_right, world, _agent):
    _state, _info = world.reset()


not_gymnasium = partial(
    Mistake,
    "A world is not a Gymnasium env",
    "It gives no info: state = world.reset(), and next_state, reward, terminated, truncated = world.step(action).",
)


def _learner_case(chance):
    rewards, actions = corridor(chance)
    cut = ends(chance)
    world = CorridorWorld(rewards, beyond=cut or ends(chance), terminated=not cut, truncated=cut)
    q, visits = [numbers(chance, 2) for _ in actions], [chance.sample([0, 1, 3, 4], 2) for _ in actions]
    return world, ScriptedAgent(q, visits, actions, discount(chance))


def _four_states(**ending):
    q, visits = [[0.1, 0.2], [-0.6, -0.3], [0.4, -0.2], [0.5, 0.9]], [[1, 4], [9, 3], [0, 1], [2, 2]]
    return CorridorWorld([[1, 2], [-1, 3], [4, -2]], **ending), ScriptedAgent(q, visits, [1, 0, 1, 0], 0.5)


EXERCISES = [
    Exercise(
        "my_q_learning(world, agent)",
        [
            _four_states(),
            _four_states(beyond=True),
            _four_states(beyond=True, terminated=False, truncated=True),
            _four_states(beyond=True, truncated=True),
        ],
        _learner_case,
        [
            "Start from my_sarsa. You no longer need the next action before the update.",
            "The target uses agent.q[next_state].max(), unless terminated.",
        ],
        [
            past_the_end(_flawed(best, "past the end")),
            not_the_max(_flawed(taken)),
            max_from_zero(_flawed(lambda values, _: max(*values, 0))),
            wrong_sign(_flawed(best, step_size=lambda alpha: -alpha)),
            Mistake(
                "Truncation taken for the end",
                "The task would have gone on. Only terminated makes the target the reward alone.",
                lambda right, world, agent: right(replace(world, terminated=True), agent),
            ),
            Mistake(
                "Truncation ignored",
                "A truncated episode is over too. Make its last update, and then leave the loop.",
                lambda right, world, agent: right(replace(world, truncated=False), agent),
            ),
            never_advanced(_flawed(best, "same state, same action")),
            zero_at_the_end(_unpaid_ending),
            no_discount(_undiscounted),
            action_for_value(_flawed(lambda values, _: values.argmax())),
            Mistake(
                "A step size of its own",
                "Take it from agent.visit(state, action), which counts the visit, and obeys train's alpha.",
                _flawed(best, step_size=lambda alpha: 0.1),
            ),
            not_gymnasium(_five_from_step),
            not_gymnasium(_two_from_reset),
        ],
        changes="agent.q",
    ),
    Exercise(
        "optimistic_action(q, visits, c)",
        [
            (np.array([0.1, 0.0]), np.array([99, 3]), 1.0),
            (np.array([0.1, 0.0]), np.array([99, 3]), 0.1),
            (np.array([-0.9, -0.7]), np.array([0, 0]), 0.5),
            (np.array([0.0, 0.15]), np.array([15, 399]), 1.0),
            (np.array([0.0, 0.25]), np.array([15, 399]), 1.0),
            (np.array([0.0, 0.45]), np.array([0, 3]), 1.0),
            (np.array([0.0, 0.55]), np.array([0, 3]), 1.0),
            (np.array([0.0, 0.9]), np.array([0, 3]), 2.0),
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
            Mistake(
                "The square root is left out",
                "A mean's uncertainty falls as 1/√N. Without the root, the bonus fades much too fast.",
                lambda right, q, visits, c: right(q, (visits + 1) ** 2 - 1, c),
            ),
            Mistake(
                "Leaving out the + 1",
                "An untried action then divides by 0.",
                lambda right, q, visits, c: right(q, visits - 1, c),
            ),
            value_for_action(lambda right, q, visits, c: (q + c / np.sqrt(visits + 1)).max()),
            Mistake(
                "The bonus grows with the visits",
                "It should shrink as an action gets better known, so divide by the root.",
                lambda right, q, visits, c: right(q, 1 / (visits + 1) - 1, c),
            ),
        ],
    ),
]
