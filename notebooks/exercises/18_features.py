"""Checks for lesson 18. In a mistake's imitation, `right` is the solution."""

from functools import partial

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import (
    action_for_value,
    change_only,
    ends,
    max_from_zero,
    numbers,
    past_the_end,
    wrong_sign,
    zero_at_the_end,
)

BANDS = [(4, 12), (10, 16), (15, 21)]
WEIGHTS = np.array([[0.5, -0.2, -0.4], [0.1, 0.3, -0.6]])

ends_left_out = partial(
    Mistake, "A band includes its ends", "Test low <= total <= high. Python's range leaves out its upper end."
)
every_weight_alike = partial(
    Mistake,
    "The step is not multiplied by x",
    "Each weight moves in proportion to its feature, so one whose feature is 0 stays where it is.",
)
step_divided = partial(
    Mistake, "The step is divided by x · x", "The lesson's learner does that, but here alpha is to be used as it is."
)


def _bands_case(chance):
    return chance.randint(6, 16), [(low, low + chance.randint(0, 8)) for low in sorted(chance.sample(range(4, 15), 4))]


def _first_band_only(right, total, bands):
    features = right(total, bands)
    return [int(on and not any(features[:i])) for i, on in enumerate(features)]


def _features(chance):
    return np.array(chance.sample([0, 1, 1, 0.5, -2], 3), dtype=float)


def _q_case(chance):
    w = np.reshape(numbers(chance, 6), (2, 3))
    return w, _features(chance), chance.randint(0, 1), chance.randint(-1, 1), _features(chance), ends(chance), 0.1


def _looking_at(value_of):
    """The right update, but with value_of(the next state's values, the action) in its target."""

    def imitate(right, w, x, action, reward, next_x, terminated, alpha):
        target = reward if terminated else reward + value_of(w @ next_x, action)
        right(w, x, action, target, next_x, True, alpha)

    return imitate


def _moving(change):
    """An update that adds change(the right step, x) to the weights."""

    def imitate(right, w, x, action, *rest):
        new = w.copy()
        right(new, x, action, *rest)
        w += change(new - w, x)

    return imitate


EXERCISES = [
    Exercise(
        "band_features(total, bands)",
        [(12, BANDS), (15, BANDS), (7, BANDS), (17, BANDS), (9, BANDS), (13, BANDS), (3, BANDS)],
        _bands_case,
        ["Ask the same question of each band in turn.", "A list comprehension will do: int(low <= total <= high)."],
        [
            ends_left_out(lambda right, total, bands: right(total, [(low, high - 1) for low, high in bands])),
            ends_left_out(lambda right, total, bands: right(total, [(low + 1, high - 1) for low, high in bands])),
            Mistake(
                "Only the first band", "Bands overlap, so a total can switch on several features.", _first_band_only
            ),
        ],
    ),
    Exercise(
        "linear_step(w, x, target, alpha)",
        [
            (np.array([-0.2, -0.3, 0.25]), np.array([1.0, 1.0, 0.0]), 1, 0.1),
            (np.array([0.5, 0.1]), np.array([2.0, -0.5]), -0.4, 0.2),
        ],
        lambda chance: (np.array(numbers(chance, 3)), _features(chance), *numbers(chance, 1), 0.1),
        [
            "The estimate, w @ x, is one number. So is the error, target minus that.",
            "Add alpha * error * x to the weights.",
        ],
        [
            wrong_sign(lambda right, w, x, target, alpha: right(w, x, target, -alpha)),
            change_only(lambda right, w, *rest: right(w, *rest) - w),
            every_weight_alike(lambda right, w, x, target, alpha: w + alpha * (target - w @ x)),
            step_divided(lambda right, w, x, target, alpha: right(w, x, target, alpha / (x @ x))),
            Mistake(
                "Each weight has an error of its own",
                "w * x is an array. The estimate is its sum, w @ x, and all the weights share that one error.",
                lambda right, w, x, target, alpha: w + alpha * (target - w * x) * x,
            ),
        ],
    ),
    Exercise(
        "linear_q_update(w, x, action, reward, next_x, terminated, alpha)",
        [
            (WEIGHTS, np.array([1.0, 0.0, 0.0]), 1, 0, np.array([1.0, 1.0, 0.0]), False, 0.1),
            (WEIGHTS, np.array([1.0, 1.0, 0.0]), 0, -1, np.array([1.0, 1.0, 0.0]), True, 0.1),
            (WEIGHTS, np.array([0.5, 2.0, 0.0]), 1, 2, np.array([0.0, 0.0, 1.0]), False, 0.2),
        ],
        _q_case,
        [
            "w @ next_x gives the next state's value for every action.",
            "With the target in hand, it is exercise 2, applied to w[action] alone.",
        ],
        [
            past_the_end(lambda right, *case: right(*case[:-2], False, case[-1])),
            zero_at_the_end(
                lambda right, w, x, a, r, after, ended, alpha: right(w, x, a, 0 if ended else r, after, ended, alpha)
            ),
            wrong_sign(lambda right, *case: right(*case[:-1], -case[-1])),
            step_divided(lambda right, w, x, *rest: right(w, x, *rest[:-1], rest[-1] / (x @ x))),
            max_from_zero(_looking_at(lambda values, _: max(0, *values))),
            action_for_value(_looking_at(lambda values, _: values.argmax())),
            Mistake(
                "The same action again",
                "The target takes the best of all the next actions, not the one that was just played.",
                _looking_at(lambda values, action: values[action]),
            ),
            Mistake(
                "Every action's weights move",
                "This step says nothing of the actions that were not taken. Update w[action] alone.",
                _moving(lambda step, x: step.sum(axis=0)),
            ),
            every_weight_alike(_moving(lambda step, x: (step @ x / (x @ x))[:, None])),
        ],
        changes="w",
    ),
]
