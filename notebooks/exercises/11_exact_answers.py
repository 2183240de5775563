"""Checks for lesson 11. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import discount, integer_array, max_from_zero, no_discount, numbers, past_the_end, zero_at_the_end


def _dealer(chance):
    return dict(zip([17, 18, 19, 20, 21, 22], chance.sample([0.05, 0.1, 0.12, 0.15, 0.23, 0.35], 6), strict=True))


def _outcomes(chance):
    return [
        (p, chance.randrange(3), chance.randint(-2, 1), chance.random() < 0.4)
        for p in chance.choice([[1.0], [0.25, 0.75]])
    ]


def _never_ending(outcomes):
    return [(p, after, reward, False) for p, after, reward, _ in outcomes]


def _sweeps(P, gamma, enough, in_place=False, kind=float):
    """Value iteration, until enough(how each value has moved)."""
    v = np.zeros(len(P), dtype=kind)
    while True:
        old = v.copy()
        ahead = v if in_place else old
        for state, actions in P.items():
            v[state] = max(
                sum(p * (r if end else r + gamma * ahead[s]) for p, s, r, end in o) for o in actions.values()
            )
        if enough(v - old):
            return v


def _flawed(enough, **flaws):
    return lambda _right, P, gamma: _sweeps(P, gamma, enough, **flaws)


EXERCISES = [
    Exercise(
        "stick_value(total, dealer)",
        [
            (18, {17: 0.2, 18: 0.3, 20: 0.1, 22: 0.4}),
            (12, {17: 0.6, 22: 0.4}),
            (19, {17: 0.05, 18: 0.1, 19: 0.12, 20: 0.15, 21: 0.23, 22: 0.35}),
            (21, {20: 0.5, 21: 0.2, 22: 0.3}),
        ],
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
            Mistake(
                "A draw counts as a win",
                "Equal totals pay 0.",
                lambda right, total, dealer: right(total, dealer) + dealer.get(total, 0),
            ),
            Mistake(
                "Only the chance of winning",
                "A loss pays −1, so its chance must be taken off.",
                lambda right, total, dealer: (1 + right(total, dealer) - dealer.get(total, 0)) / 2,
            ),
        ],
    ),
    Exercise(
        "backup(outcomes, v, gamma)",
        [
            ([(0.5, 1, 0, False), (0.5, 2, -1, True)], [0.0, 0.4, 0.8], 1.0),
            ([(0.2, 0, 2, False), (0.7, 2, -1, False), (0.1, 1, 3, True)], [0.3, 0.4, -0.8], 0.5),
        ],
        lambda chance: (_outcomes(chance), numbers(chance, 3), discount(chance)),
        [
            "It is the TD target, averaged over all the outcomes.",
            "Add up probability * (reward + gamma * v[next_state]), without the v where terminated.",
        ],
        [
            past_the_end(lambda right, outcomes, v, gamma: right(_never_ending(outcomes), v, gamma)),
            no_discount(lambda right, *case: right(*case[:-1], 1)),
            zero_at_the_end(
                lambda right, outcomes, v, gamma: right(
                    [(p, s, 0 if end else r, end) for p, s, r, end in outcomes], v, gamma
                )
            ),
            Mistake(
                "The chance must weigh the whole target",
                "The next state is as uncertain as the reward. Put brackets round reward + γ v.",
                lambda right, outcomes, v, gamma: right([(1, s, p * r, end) for p, s, r, end in outcomes], v, gamma),
            ),
            Mistake(
                "The chances are left out",
                "An expectation weights each outcome by its probability.",
                lambda right, outcomes, v, gamma: right([(1, *rest) for _, *rest in outcomes], v, gamma),
            ),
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
            ),
            (
                {
                    0: {0: [(1.0, 0, -1, False)], 1: [(1.0, 1, -9, True)]},
                    1: {0: [(1.0, 1, 0, True)], 1: [(1.0, 0, 1, False)]},
                },
                0.8,
            ),
            (
                {
                    0: {0: [(0.5, 0, 1, False), (0.5, 1, 0, False)], 1: [(1.0, 0, 1, True)]},
                    1: {0: [(1.0, 0, 2, False)], 1: [(1.0, 1, 0, True)]},
                },
                0.8,
            ),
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
            Mistake(
                "The table is named twice, not copied",
                "After new = v both names mean one table. No change shows, so one sweep ends it. Use v.copy().",
                _flawed(lambda moved: True, in_place=True),
            ),
            Mistake(
                "Only one sweep",
                "News travels one step with each sweep. Go on until the values stop moving.",
                _flawed(lambda moved: True),
            ),
            Mistake(
                "It stops too soon",
                "Values can fall as well as rise, so measure how far they have moved with abs.",
                _flawed(lambda moved: moved.max() < 1e-6),
            ),
            *(
                integer_array._replace(imitate=_flawed(lambda moved: not moved.any(), in_place=in_place, kind=int))
                for in_place in (False, True)
            ),
        ],
        tolerance=1e-3,
    ),
]
