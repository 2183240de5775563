"""Checks for lesson 12. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .shared import aces, numbers

STICK = {total: (total - 17) / 5 if total > 16 else (total - 66) / 100 for total in range(4, 22)}


def _stick_values(chance):
    return dict(zip(range(4, 22), sorted(numbers(chance, 18, -0.6, 0.9)), strict=True))


def _low_ace(right, total, stick):
    return right(total, stick) + 2 / 13 * (total <= 10) * (stick.get(total + 1, 0) - stick.get(total + 11, 0))


EXERCISES = [
    Exercise(
        "shortcut_play(q_stick, q_hit)",
        [
            (-0.15, 0.33),
            (-0.54, -0.5),
            (0.28, 0.19),
            (0.7, -0.85),
            (-0.2, 0.0),
            (-0.3, 0.02),
        ],
        lambda chance: tuple(numbers(chance, 2, -0.6, 0.6)),
        [
            "First decide between sticking and hitting.",
            "Only a hit can become a double, and only if its value is above 0.",
        ],
        [
            Mistake(
                "Doubling where sticking is better",
                "The shortcut doubles only where hitting is the greedy action.",
                lambda right, stick, hit: "D" if hit > 0 else right(stick, hit),
            ),
            Mistake(
                "Doubling a losing hand",
                "Twice a negative value is a greater loss.",
                lambda right, stick, hit: "D" if hit > stick else "S",
            ),
        ],
    ),
    Exercise(
        "double_value(total, stick)",
        [(total, STICK) for total in (11, 10, 12, 16)],
        lambda chance: (chance.randint(7, 14), _stick_values(chance)),
        [
            "Loop over the thirteen cards. What total does each give, and what is sticking on it worth?",
            "An ace is 11 if that fits. A bust is -1. Average, then multiply by 2.",
        ],
        [
            Mistake(
                "The bet is not doubled",
                "Every outcome pays or costs twice as much, a bust included.",
                lambda right, total, stick: right(total, stick) / 2,
            ),
            aces("A drawn ace counts as 11 when it fits: hard 10 plus an ace is 21.", _low_ace),
            aces(
                "A drawn ace counts as 1 when 11 would bust: hard 11 plus an ace is 12.",
                lambda right, total, stick: right(total, stick) - 2 / 13 * (total > 10) * (1 + stick[total + 1]),
            ),
            Mistake(
                "Four of the thirteen cards count 10",
                "The ten, jack, queen and king make it four times as likely as any other value.",
                lambda right, total, stick: (13 * right(total, stick) - 6 * stick.get(total + 10, -1)) / 10,
            ),
            Mistake(
                "A bust costs nothing",
                "A total above 21 loses the bet: it is worth −1, before the doubling.",
                lambda right, total, stick: right(total, dict.fromkeys(range(22, 32), 0) | stick),
            ),
            Mistake(
                "A bust costs only one bet",
                "The bet was doubled, so a bust loses two.",
                lambda right, total, stick: right(total, dict.fromkeys(range(22, 32), -0.5) | stick),
            ),
        ],
    ),
]
