"""Checks for lesson 08. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import (
    action_for_value,
    discount,
    ending_reversed,
    ends,
    epsilon_swapped,
    max_from_zero,
    no_discount,
    not_shared,
    numbers,
    others_only,
    past_the_end,
    zero_at_the_end,
)


def _target_case(chance):
    return (
        chance.randint(-1, 1),
        np.array(numbers(chance, chance.randint(2, 3), -1, 0.5)),
        ends(chance),
        discount(chance),
    )


EXERCISES = [
    Exercise(
        "q_learning_target(reward, next_q, terminated, gamma)",
        [
            (0, np.array([0.1, 0.4]), False, 1.0),
            (0, np.array([-0.5, -0.2]), False, 1.0),
            (-1, np.array([0.5, 0.2]), True, 1.0),
            (2, np.array([0.3, -0.1, 0.6]), False, 0.5),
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
            action_for_value(lambda right, r, q, *rest: right(r, 0 * q + q.argmax(), *rest)),
            zero_at_the_end(lambda right, r, q, ended, gamma: 0 if ended else right(r, q, ended, gamma)),
            ending_reversed(lambda right, r, q, ended, gamma: right(r, q, not ended, gamma)),
        ],
    ),
    Exercise(
        "expected_sarsa_target(reward, next_q, terminated, gamma, epsilon)",
        [
            (0, np.array([1.0, 0.0]), False, 1.0, 0.1),
            (-1, np.array([0.5, 0.2]), True, 1.0, 0.1),
            (2, np.array([-0.3, -0.1, -0.8]), False, 0.5, 0.3),
        ],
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
            zero_at_the_end(lambda right, r, q, ended, *rest: 0 if ended else right(r, q, ended, *rest)),
            Mistake(
                "A plain average",
                "The policy is mostly greedy. Only the share ε is spread evenly.",
                lambda right, *case: right(*case[:-1], 1),
            ),
            not_shared(
                lambda right, r, q, ended, gamma, e: (
                    right(r, q, ended, gamma, e) + right(0, q * (len(q) - 1), ended, gamma * e, 1)
                )
            ),
            epsilon_swapped(lambda right, *case: right(*case[:-1], 1 - case[-1])),
            Mistake(
                "Written for two actions",
                "There may be more. Share ε among len(next_q) of them.",
                lambda right, r, q, ended, gamma, e: (
                    right(r, q, ended, gamma, e) + right(0, q * (len(q) / 2 - 1), ended, gamma * e, 1)
                ),
            ),
        ],
    ),
    Exercise(
        "double_q_target(reward, picker, judge, terminated, gamma)",
        [
            (0, np.array([0.9, 0.1]), np.array([-0.2, 0.3]), False, 1.0),
            (1, np.array([0.9, 0.1]), np.array([0.2, 0.3]), True, 1.0),
            (2, np.array([-0.4, -0.6, -0.1]), np.array([0.8, -0.5, 0.3]), False, 0.5),
            (-1, np.array([0.1, 0.9]), np.array([0.2, 0.3]), True, 0.9),
        ],
        lambda chance: (
            chance.randint(-1, 1),
            np.array(numbers(chance, 3)),
            np.array(numbers(chance, 3)),
            ends(chance),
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
            zero_at_the_end(
                lambda right, r, picker, judge, ended, gamma: 0 if ended else right(r, picker, judge, ended, gamma)
            ),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
            action_for_value(lambda right, r, picker, judge, *rest: right(r, picker, np.arange(len(judge)), *rest)),
        ],
    ),
]
