"""Checks for lesson 09. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake


def _chances(chance):
    steps = chance.randint(1, 4)
    return chance.choices([1.0, 1.0, 0.9, 0.2], k=steps), chance.choices([0.5, 0.25, 0.8], k=steps)


def _samples(chance):
    count = chance.randint(2, 5)
    return chance.choices([-1, 0, 1], k=count), chance.choices([0, 0, 0.2, 0.5, 2, 8], k=count)


EXERCISES = [
    Exercise(
        "importance_ratio(target, behaviour)",
        [
            ([1.0], [0.5]),
            ([1.0, 1.0], [0.5, 0.5]),
            ([1.0, 0.0], [0.5, 0.5]),
            ([1.0, 1.0, 1.0], [0.5, 0.5, 0.5]),
            ([0.9, 0.2], [0.25, 0.8]),
        ],
        _chances,
        ["The chance of a run of choices is a product.", "Multiply target[t] / behaviour[t] over all the steps."],
        [
            Mistake(
                "The ratio is upside down",
                "Hands that the target plays more often must count for more: π over b.",
                lambda right, pi, b: right(b, pi),
            ),
            Mistake(
                "A sum, not a product",
                "All the choices must happen together, so their chances multiply.",
                lambda right, pi, b: sum(np.divide(pi, b)),
            ),
            Mistake(
                "The ratio of one step",
                "Every choice in the episode needs correcting. Multiply each step's ratio into the rest.",
                lambda right, pi, b: right(pi[-1:], b[-1:]),
            ),
            Mistake(
                "A sum, not a product",
                "All the choices must happen together, so their chances multiply.",
                lambda right, pi, b: sum(pi) / sum(b),
            ),
            Mistake("A product that starts at 0", "It then stays 0. Start it at 1.", lambda right, pi, b: 0),
        ],
    ),
    Exercise(
        "weighted_estimate(returns, ratios)",
        [
            ([1], [4]),
            ([1, -1, 1], [4, 2, 0]),
            ([1, -1], [0, 0]),
            ([1, -1], [0.3, 0.1]),
            ([-1, 1], [0.001, 0]),
        ],
        _samples,
        [
            "It is a weighted average, with the ratios as weights.",
            "Divide by the sum of the ratios, after making sure that it is not 0.",
        ],
        [
            Mistake(
                "That is ordinary sampling",
                "The weighted estimate divides by the sum of the ratios, not by the number of hands.",
                lambda right, G, ratios: np.dot(G, ratios) / len(G),
            ),
            Mistake(
                "A small sum is rounded up",
                "The ratios may add up to less than 1. Divide by their true sum, and treat only 0 apart.",
                lambda right, G, ratios: right(G, ratios) * min(sum(ratios), 1),
            ),
            *(
                Mistake("0 / 0", "When every ratio is 0, their sum is too. Test for that before you divide.", imitate)
                for imitate in [
                    lambda right, G, ratios: np.dot(G, ratios) / sum(ratios),
                    lambda right, G, ratios: float(np.dot(G, ratios)) / sum(ratios),
                ]
            ),
            Mistake(
                "The returns are not weighted",
                "Multiply each by its own ratio before you add them up.",
                lambda right, G, ratios: sum(G) / sum(ratios) if any(ratios) else 0,
            ),
        ],
    ),
    Exercise(
        "sample_for_q(G, target, behaviour)",
        [
            (1, [1.0], [0.5]),
            (-1, [0.0, 1.0], [0.5, 0.5]),
            (2, [0.2, 0.9, 0.6], [0.5, 0.25, 0.8]),
        ],
        lambda chance: (chance.choice([-1, 1]), *_chances(chance)),
        [
            "Q(s, a) takes the first action as given. Does it matter how likely it was?",
            "Leave out step 0, and multiply G by the ratios of the rest.",
        ],
        [
            Mistake(
                "The ratio of A_t applied to Q(S_t, A_t)",
                "Q takes its own action as given, so only later actions need correcting. "
                "One step with b = 0.5, π = 1 and G = 1 gives V = 2, but Q = 1.",
                lambda right, G, pi, b: right(G, [1, *pi], [1, *b]),
            ),
            Mistake(
                "The wrong step is left out",
                "It is the first action that Q takes as given, not the last.",
                lambda right, G, pi, b: right(G, pi[::-1], b[::-1]),
            ),
            Mistake(
                "The return is left out",
                "This is the ratio. The sample is G times that.",
                lambda right, G, pi, b: right(1, pi, b),
            ),
        ],
    ),
]
