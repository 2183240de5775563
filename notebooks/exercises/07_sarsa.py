"""Checks for lesson 07. In a mistake's imitation, `right` is the solution."""

from functools import partial

import numpy as np

from blackjack_lab import Exercise, Mistake

from .scripted import Chooser, Corridor
from .shared import (
    best,
    change_only,
    corridor,
    discount,
    ending_reversed,
    ends,
    jumps_at_the_end,
    last_step_lost,
    loses_its_share,
    never_advanced,
    no_discount,
    not_subtracted,
    numbers,
    old_gym,
    others_only,
    past_the_end,
    taken,
    target_only,
    walk,
    wrong_sign,
    zero_at_the_end,
)

max_in_sarsa = partial(
    Mistake,
    "max in SARSA's target",
    "That is Q-learning. SARSA uses the value of the action that will really be taken, good or bad.",
)


def _sarsa_case(chance):
    rewards, actions = corridor(chance)
    q = np.array([numbers(chance, 2) for _ in actions])
    return Corridor(rewards, beyond=chance.random() < 0.5), q, Chooser(actions), 0.1, discount(chance)


def _flawed(value_of, flaw=""):
    return lambda _right, env, q, choose, alpha, gamma: walk(env, q, choose, lambda *_: alpha, gamma, value_of, flaw)


def _unpaid_ending(right, env, *rest):
    env.rewards[-1] = [0, 0]
    right(env, *rest)


def _without_the_last(right, env, q, *rest):
    last = len(env.rewards) - 1
    before = q[last].copy()
    right(env, q, *rest)
    q[last] = before


EXERCISES = [
    Exercise(
        "sarsa_update(value, reward, next_q, next_action, terminated, alpha, gamma)",
        [
            (0.5, -1, np.array([0.5, 0.2]), 0, True, 0.1, 1.0),
            (0.0, 0, np.array([0.4, -0.6]), 1, False, 0.1, 1.0),
            (0.3, 2, np.array([-0.7, 0.4]), 0, False, 0.2, 0.9),
            (0.3, 2, np.array([-0.7, 0.4]), 1, True, 0.2, 0.9),
        ],
        lambda chance: (
            *numbers(chance, 1),
            chance.randint(-1, 1),
            np.array(numbers(chance, 2)),
            chance.randint(0, 1),
            ends(chance),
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
            zero_at_the_end(lambda right, v, r, q, a, ended, *rest: right(v, 0 if ended else r, q, a, ended, *rest)),
            not_subtracted(lambda right, v, *rest: v + right(0, *rest)),
            change_only(lambda right, v, *rest: right(v, *rest) - v),
            ending_reversed(lambda right, v, r, q, a, ended, *rest: right(v, r, q, a, not ended, *rest)),
            target_only(lambda right, *case: right(*case[:-2], 1, case[-1])),
            jumps_at_the_end(lambda right, v, r, q, a, ended, *rest: r if ended else right(v, r, q, a, ended, *rest)),
        ],
    ),
    Exercise(
        "legal_policy(q, legal, epsilon)",
        [
            (np.array([0.1, 0.3, 0.9]), np.array([True, True, False]), 0.1),
            (np.array([-0.5, -0.2, 0.0]), np.array([True, True, False]), 0.2),
            (np.array([0.9, -0.3, -0.1, -0.6]), np.array([False, True, True, True]), 0.3),
            (np.array([0.5, -0.2]), np.array([False, True]), 0.0),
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
            Mistake(
                "ε is shared with the illegal actions too",
                "Their shares are lost, so the chances fall short of 1. Divide by the number of legal actions.",
                lambda right, q, legal, e: right(q, legal, e) - e * legal * (1 / legal.sum() - 1 / len(q)),
            ),
            Mistake(
                "A position in the shortened array",
                "q[legal] drops some entries, so its argmax is no longer an action's number.",
                lambda right, q, legal, e: (1 - e) * np.eye(len(q))[q[legal].argmax()] + e * legal / legal.sum(),
            ),
            loses_its_share(lambda right, q, legal, e: right(q, legal, e) - right(q, legal, 0) * e / legal.sum()),
        ],
    ),
    Exercise(
        "sarsa_episode(env, q, choose, alpha, gamma)",
        [
            (Corridor([[0, 0], [-1, 1]]), np.array([[0.0, 0.0], [0.5, 0.8]]), Chooser([1, 0]), 0.1, 1.0),
            (Corridor([[1, 2], [3, 4]]), np.array([[0.1, 0.2], [0.6, 0.3]]), Chooser([1, 1]), 0.5, 0.9),
            (Corridor([[1, -1]]), np.array([[0.5, 0.8]]), Chooser([1]), 0.1, 1.0),
            (
                Corridor([[1, 2], [3, 4], [-1, -2]], beyond=True),
                np.array([[0.1, 0.2], [0.6, 0.3], [-0.4, 0.5], [0.7, 0.9]]),
                Chooser([0, 0, 1, 1]),
                0.2,
                0.5,
            ),
        ],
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
                _flawed(taken, "fresh action"),
            ),
            past_the_end(_flawed(taken, "past the end")),
            max_in_sarsa(_flawed(best)),
            wrong_sign(lambda right, env, q, choose, alpha, gamma: right(env, q, choose, -alpha, gamma)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
            never_advanced(_flawed(taken, "same state")),
            never_advanced(_flawed(taken, "same state, same action")),
            Mistake(
                "The action is never advanced",
                "The first action is played at every step. Carry next_action over, along with next_state.",
                _flawed(taken, "same action"),
            ),
            zero_at_the_end(_unpaid_ending),
            last_step_lost(_without_the_last),
            *old_gym,
        ],
        changes="q",
    ),
]
