"""Checks for lesson 06. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import (
    change_only,
    discount,
    ending_reversed,
    ends,
    jumps_at_the_end,
    last_step_lost,
    no_discount,
    not_subtracted,
    numbers,
    past_the_end,
    reward_for_target,
    target_only,
    wrong_sign,
    zero_at_the_end,
)


def _td_case(chance):
    states = chance.choices(range(3), k=chance.randint(2, 4))
    return np.array(numbers(chance, 3)), [(state, chance.randint(-1, 1)) for state in states], 0.5


def _td_past_the_end(right, v, episode, alpha):
    last, reward = episode[-1]
    _td_without_the_last(right, v, episode, alpha)
    v[last] += alpha * reward


def _td_as_monte_carlo(right, v, episode, alpha):
    for t, (state, _) in enumerate(episode):
        right(v, [(state, sum(reward for _, reward in episode[t:]))], alpha)


def _td_without_the_last(right, v, episode, alpha):
    last, reward = episode[-1]
    right(v, episode, alpha)
    v[last] = (v[last] - alpha * reward) / (1 - alpha)  # undo the last update


def _td_each_step_alone(right, v, episode, alpha):
    for step in episode:
        right(v, [step], alpha)


def _td_backwards(right, v, episode, alpha):
    after = None
    for state, reward in reversed(episode):
        right(v, [(state, reward if after is None else reward + v[after])], alpha)
        after = state


EXERCISES = [
    Exercise(
        "td_update(value, reward, next_value, terminated, alpha, gamma)",
        [
            (0.0, 0, 0.5, False, 0.1, 1.0),
            (0.5, -1, 0.5, True, 0.1, 1.0),
            (0.2, 1, 0.4, False, 0.5, 0.5),
            (0.3, 2, -0.7, True, 0.2, 0.9),
            (0.3, 2, -0.7, False, 0.2, 0.9),
        ],
        lambda chance: (
            *numbers(chance, 1),
            chance.randint(-1, 1),
            *numbers(chance, 1),
            ends(chance),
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
            zero_at_the_end(lambda right, v, r, after, ended, *rest: right(v, 0 if ended else r, after, ended, *rest)),
            jumps_at_the_end(
                lambda right, v, r, after, ended, *rest: r if ended else right(v, r, after, ended, *rest),
            ),
            not_subtracted(lambda right, v, *rest: v + right(0, *rest)),
            change_only(lambda right, v, *rest: right(v, *rest) - v),
            ending_reversed(lambda right, v, r, after, ended, *rest: right(v, r, after, not ended, *rest)),
            last_step_lost(lambda right, v, r, after, ended, *rest: v if ended else right(v, r, after, ended, *rest)),
            target_only(lambda right, v, r, after, ended, alpha, gamma: right(v, r, after, ended, 1, gamma)),
        ],
    ),
    Exercise(
        "td_episode(v, episode, alpha)",
        [
            (np.array([0.0, 0.5]), [(0, 0), (1, -1)], 0.1),
            (np.array([0.2, -0.4, 0.6]), [(2, 1), (0, -1), (2, 0), (1, 2)], 0.5),
        ],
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
            zero_at_the_end(lambda right, v, episode, alpha: right(v, [*episode[:-1], (episode[-1][0], 0)], alpha)),
            last_step_lost(_td_without_the_last),
            Mistake(
                "The updates run backwards",
                "TD learns as it goes, so a step's target is the next value as it stood then. Go first to last.",
                _td_backwards,
            ),
            reward_for_target(_td_each_step_alone),
            Mistake(
                "An index past the end",
                "Is that on the last step? It has no episode[t + 1], and its target is its reward alone.",
                lambda right, v, episode, alpha: episode[len(episode)],
            ),
        ],
        changes="v",
    ),
]
