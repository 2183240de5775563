"""Checks for lesson 19. In a mistake's imitation, `right` is the solution."""

import math

import numpy as np

from blackjack_lab import Exercise, Mistake

HI_LO = np.array([-1, 1, 1, 1, 1, 1, 0, 0, 0, -1])
LEVEL_TWO = np.array([0, 1, 1, 2, 2, 1, 1, 0, 0, -2])


def _exactly(seen, tags, decks):
    return 52 * (seen @ tags) / (52 * decks - seen.sum())


def _shoe_case(chance):
    while True:
        decks = chance.choice([1, 2, 6])
        seen = np.array([chance.randint(0, 3 * decks) for _ in range(9)] + [chance.randint(0, 12 * decks)])
        case = seen, chance.choice([HI_LO, LEVEL_TWO]), decks
        if _exactly(*case) % 1:  # on a whole number, a right answer's rounding error could tip it
            return case


def _books_case(chance):
    counts = range(-2, chance.randint(1, 4))
    rounds = [chance.randint(1, 50) for _ in counts]
    edges = [round(0.005 * count + chance.uniform(-0.008, -0.002), 4) for count in counts]
    return np.array(rounds), np.array(edges), np.array([max(count * 3, chance.randint(0, 1)) for count in counts])


def _risk_case(chance):
    return chance.randint(1, 60) / 1000, chance.randint(12, 60) / 10, chance.choice([0.01, 0.05, 0.1, 0.5])


EXERCISES = [
    Exercise(
        "true_count(seen, tags, decks)",
        [
            (np.array([0, 2, 1, 0, 3, 1, 1, 0, 0, 2]), HI_LO, 2),
            (np.array([2, 0, 1, 0, 0, 0, 1, 1, 0, 5]), HI_LO, 2),
            (np.array([0, 4, 4, 3, 4, 4, 4, 4, 4, 6]), HI_LO, 1),
            (np.array([3, 0, 0, 4, 4, 6, 6, 2, 6, 3]), HI_LO, 2),
            (np.array([3, 9, 8, 9, 12, 7, 6, 5, 4, 20]), LEVEL_TWO, 6),
        ],
        _shoe_case,
        [
            "The running count is the sum of seen times tags.",
            "The shoe began with 52 * decks cards. Divide by the unseen cards over 52, and use math.floor.",
        ],
        [
            Mistake(
                "That is the running count",
                "Six missing low cards matter more in one deck than in five. Divide by the decks unseen.",
                lambda right, seen, tags, decks: seen @ tags,
            ),
            Mistake(
                "Divided by the whole shoe",
                "Divide by the decks that are still unseen, not by those that the shoe began with.",
                lambda right, seen, tags, decks: seen @ tags // decks,
            ),
            Mistake(
                "Divided by cards, not decks",
                "The true count is per unseen deck, and a deck is 52 cards.",
                lambda right, *shoe: math.floor(_exactly(*shoe) / 52),
            ),
            Mistake(
                "Rounded towards zero",
                "int() turns -3.7 into -3. Rounding down gives -4: use math.floor.",
                lambda right, *shoe: int(_exactly(*shoe)),
            ),
            Mistake(
                "Rounded to the nearest",
                "A count of 2.8 has not yet reached 3: use math.floor.",
                lambda right, *shoe: round(_exactly(*shoe)),
            ),
            Mistake("Not rounded", "Round down, with math.floor.", lambda right, *shoe: _exactly(*shoe)),
            Mistake(
                "The tags are always Hi-Lo's",
                "Use the tags that you are given.",
                lambda right, seen, tags, decks: right(seen, HI_LO, decks),
            ),
        ],
    ),
    Exercise(
        "gain_per_round(rounds, edges, bets)",
        [
            (np.array([70, 20, 10]), np.array([-0.01, 0.005, 0.02]), np.array([1, 4, 10])),
            (np.array([30, 6, 4]), np.array([-0.01, 0.01, 0.02]), np.array([0, 2, 5])),
        ],
        _books_case,
        [
            "One round at a count wins its edge times its bet, on average.",
            "Average that over the counts, weighted by their rounds.",
        ],
        [
            Mistake(
                "Every count weighs the same",
                "High counts are rare. Weight each count by its rounds.",
                lambda right, rounds, edges, bets: np.mean(edges * bets),
            ),
            Mistake(
                "That is the total",
                "Divide by the number of rounds.",
                lambda right, rounds, *rest: right(rounds, *rest) * rounds.sum(),
            ),
            Mistake(
                "That is the gain per unit bet",
                "Divide by the number of rounds, not by the money staked.",
                lambda right, rounds, edges, bets: np.sum(rounds * edges * bets) / max(rounds @ bets, 1),
            ),
            Mistake(
                "The rounds that you sat out are dropped",
                "They win nothing, but they still take time, so they count as rounds.",
                lambda right, rounds, edges, bets: np.sum(rounds * edges * bets) / max(rounds @ (bets > 0), 1),
            ),
            Mistake(
                "The bets are left out",
                "A bet multiplies what its round pays.",
                lambda right, rounds, edges, bets: right(rounds, edges, 1),
            ),
        ],
    ),
    Exercise(
        "bankroll(gain, deviation, risk)",
        [(0.015, 4.4, 0.05), (0.04, 5.0, 0.5), (-0.005, 1.14, 0.05), (0.0, 1.14, 0.1)],
        _risk_case,
        [
            "Take the natural logarithm of both sides of risk = exp(-2 * gain * B / deviation**2).",
            "Deal with gain <= 0 first, and then solve for B.",
        ],
        [
            Mistake(
                "The deviation is not squared",
                "The formula has the variance, which is deviation**2.",
                lambda right, gain, deviation, risk: right(gain, deviation, risk) / deviation,
            ),
            Mistake("The 2 is missing", "Divide by 2 * gain.", lambda right, *case: 2 * right(*case)),
            Mistake(
                "The sign is wrong",
                "The logarithm of a chance is negative, and a bankroll is not.",
                lambda right, gain, *rest: -right(gain, *rest) if gain > 0 else math.inf,
            ),
            Mistake(
                "That is the chance of surviving",
                "risk is already the chance of ruin, so take the logarithm of risk itself.",
                lambda right, gain, deviation, risk: right(gain, deviation, 1 - risk),
            ),
        ],
    ),
]
