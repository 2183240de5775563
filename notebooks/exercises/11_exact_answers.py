"""Checks for lesson 11. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .shared import (
    discount,
    max_from_zero,
    no_discount,
    numbers,
    past_the_end,
)


def _dealer(chance):
    return dict(zip([17, 18, 19, 20, 21, 22], chance.sample([0.05, 0.1, 0.12, 0.15, 0.23, 0.35], 6), strict=True))


def _outcomes(chance):
    return [
        (p, chance.randrange(3), chance.randint(-2, 1), chance.random() < 0.4)
        for p in chance.choice([[1.0], [0.25, 0.75]])
    ]


def _never_ending(outcomes):
    return [(p, after, reward, False) for p, after, reward, _ in outcomes]


EXERCISES = [
    Exercise(
        "stick_value(total, dealer)",
        [(18, {17: 0.2, 18: 0.3, 20: 0.1, 22: 0.4}), (12, {17: 0.6, 22: 0.4})],
        lambda chance: (chance.randint(15, 21), _dealer(chance)),
        ["Each of the dealer's totals pays +1, 0 or -1.", "22 stands for a bust, which you win whatever you hold."],
        [
            Mistake(
                "A bust beats the player",
                "22 is higher than your total, but it means that the dealer has lost.",
                lambda right, total, dealer: right(total, dealer) - 2 * dealer[22],
            ),
            Mistake(
                "A draw counts as a loss",
                "Equal totals pay 0.",
                lambda right, total, dealer: right(total, dealer) - dealer.get(total, 0),
            ),
        ],
    ),
    Exercise(
        "backup(outcomes, v, gamma)",
        [([(0.5, 1, 0, False), (0.5, 2, -1, True)], [0.0, 0.4, 0.8], 1.0)],
        lambda chance: (_outcomes(chance), numbers(chance, 3), discount(chance)),
        [
            "It is the TD target, averaged over all the outcomes.",
            "Add up probability * (reward + gamma * v[next_state]), without the v where terminated.",
        ],
        [
            past_the_end(lambda right, outcomes, v, gamma: right(_never_ending(outcomes), v, gamma)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
        ],
    ),
    Exercise(
        "value_iteration(P, gamma)",
        [
            (
                {
                    0: {0: [(1.0, 0, -2, True)], 1: [(1.0, 1, 0, False)]},
                    1: {0: [(1.0, 1, -1, True)], 1: [(1.0, 1, -3, True)]},
                },
                0.5,
            )
        ],
        lambda chance: (
            {state: {action: _outcomes(chance) for action in (0, 1)} for state in range(3)},
            chance.choice([0.5, 0.8]),
        ),
        [
            "Start with v = 0 everywhere. One sweep sets each v[state] to its best backup.",
            "Use your backup function, and sweep until no value moves by 1e-6; or sweep 200 times.",
        ],
        [
            past_the_end(
                lambda right, P, gamma: right({s: {a: _never_ending(o) for a, o in P[s].items()} for s in P}, gamma)
            ),
            max_from_zero(lambda right, P, gamma: right({s: P[s] | {2: [(1.0, s, 0, True)]} for s in P}, gamma)),
        ],
        tolerance=1e-3,
    ),
]
