"""Checks for lesson 03. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .shared import change_only, not_subtracted, numbers, wrong_sign

EXERCISES = [
    Exercise(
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
            change_only(lambda right, mean, count, sample: right(mean, count, sample) - mean),
            Mistake(
                "The old mean counts as one sample",
                "It stands for count samples, so the new one moves it only 1 / (count + 1) of the way.",
                lambda right, mean, count, sample: right(mean, 1, sample),
            ),
            not_subtracted(lambda right, mean, count, sample: mean + right(0, count, sample)),
            Mistake(
                "The mean is taken for the sum",
                "The old samples add up to mean × count, not to mean.",
                lambda right, mean, count, sample: right(0, count, mean + sample),
            ),
        ],
    ),
    Exercise(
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
            change_only(lambda right, estimate, *rest: right(estimate, *rest) - estimate),
            Mistake(
                "The loss, not its slope",
                "A step follows the derivative of the loss, which has no square in it.",
                lambda right, estimate, sample, alpha: estimate - alpha * (sample - estimate) ** 2 / 2,
            ),
            not_subtracted(lambda right, estimate, sample, alpha: estimate + right(0, sample, alpha)),
        ],
    ),
    Exercise(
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
            ),
            Mistake(
                "Faded once too often",
                "No update comes after the newest sample, so its weight is α itself.",
                lambda right, alpha, n: right(alpha, n + 1)[:-1],
            ),
            Mistake(
                "α is left out",
                "These say how much each sample has faded. It entered with the weight α, not 1.",
                lambda right, alpha, n: [weight / alpha for weight in right(alpha, n)],
            ),
        ],
    ),
]
