"""Exercises for lessons 09 to 13. In an `imitate`, `right` is the solution."""

import random
from typing import Any

import numpy as np

from blackjack_lab.exercises.exercise import Case, Exercise, Mistake, discount, numbers
from blackjack_lab.exercises.foundations import aces, max_from_zero
from blackjack_lab.exercises.temporal import no_discount, past_the_end


def _chances(chance: random.Random) -> Case:
    steps = chance.randint(1, 4)
    return chance.choices([1.0, 1.0, 0.9, 0.2], k=steps), chance.choices([0.5, 0.25, 0.8], k=steps)


def _samples(chance: random.Random) -> Case:
    count = chance.randint(2, 5)
    return chance.choices([-1, 0, 1], k=count), chance.choices([0, 2, 4, 8], k=count)


def _n_step_case(chance: random.Random) -> Case:
    steps = chance.randint(2, 5)
    return [chance.randint(-2, 3) for _ in range(steps)], numbers(chance, steps), chance.randint(1, 5), discount(chance)


def _dealer(chance: random.Random) -> dict[int, float]:
    return dict(zip([17, 18, 19, 20, 21, 22], chance.sample([0.05, 0.1, 0.12, 0.15, 0.23, 0.35], 6), strict=True))


def _outcomes(chance: random.Random) -> list[Any]:
    return [
        (p, chance.randrange(3), chance.randint(-2, 1), chance.random() < 0.4)
        for p in chance.choice([[1.0], [0.25, 0.75]])
    ]


def _never_ending(outcomes: list[Any]) -> list[Any]:
    return [(p, after, reward, False) for p, after, reward, _ in outcomes]


def _stick_values(chance: random.Random) -> dict[int, float]:
    return dict(zip(range(4, 22), sorted(numbers(chance, 18, -0.6, 0.9)), strict=True))


def _low_ace(right: Any, total: int, stick: dict[int, float]) -> float:
    return right(total, stick) + 2 / 13 * (total <= 10) * (stick.get(total + 1, 0) - stick.get(total + 11, 0))


def _table_case(chance: random.Random) -> Case:
    cards = chance.choice([[8, 8], [10, 10], [5, 6], [2, 2, 7], [4, 4, 4], [3, 9]])
    most = chance.randint(2, 4)
    return cards, chance.randint(1, most), most


def _code_case(chance: random.Random) -> Case:
    return chance.choice(["H", "S", "D", "Ds", "R", "Rs"]), [1, 1, chance.randint(0, 1), 0, chance.randint(0, 1)]


EXERCISES = [
    Exercise(
        9,
        "importance_ratio(target, behaviour)",
        [([1.0], [0.5]), ([1.0, 1.0], [0.5, 0.5]), ([1.0, 0.0], [0.5, 0.5]), ([1.0, 1.0, 1.0], [0.5, 0.5, 0.5])],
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
        ],
    ),
    Exercise(
        9,
        "weighted_estimate(returns, ratios)",
        [([1], [4]), ([1, -1, 1], [4, 2, 0]), ([1, -1], [0, 0])],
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
            )
        ],
    ),
    Exercise(
        9,
        "sample_for_q(G, target, behaviour)",
        [(1, [1.0], [0.5]), (-1, [0.0, 1.0], [0.5, 0.5])],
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
        ],
    ),
    Exercise(
        10,
        "n_step_return(rewards, values, n, gamma)",
        [
            ([1, 2, 4], [0.1, 0.2, 0.4], 1, 0.5),
            ([1, 2, 4], [0.1, 0.2, 0.4], 2, 0.5),
            ([1, 2, 4], [0.1, 0.2, 0.4], 3, 0.5),
            ([1, 2], [0.1, 0.2], 5, 1.0),
        ],
        _n_step_case,
        [
            "Add up rewards[:n], discounted. Then ask whether the episode is still going.",
            "If n < len(rewards), add gamma**n * values[n].",
        ],
        [
            past_the_end(lambda right, R, V, n, gamma: right([*R, 0], [*V, V[-1]], min(n, len(R)), gamma)),
            Mistake(
                "Reward index off by one",
                "After n rewards the walk stands in state n, so the estimate is values[n].",
                lambda right, R, V, n, gamma: right(R, [0, *V], n, gamma),
            ),
            Mistake(
                "Reward index off by one",
                "The first reward is rewards[0], and it is not discounted.",
                lambda right, R, V, n, gamma: right([*R[1:], 0], V, n, gamma),
            ),
            Mistake(
                "The estimate is not discounted",
                "It lies n steps ahead, so it counts γⁿ times.",
                lambda right, R, V, n, gamma: right(R, [v / gamma**n for v in V], n, gamma),
            ),
        ],
    ),
    Exercise(
        10,
        "lambda_return(n_step_returns, lam)",
        [([0.2, 1.0], 0.5), ([0.2, 0.6, 1.0], 0.0), ([0.2, 0.6, 1.0], 1.0)],
        lambda chance: (numbers(chance, chance.randint(1, 5)), *numbers(chance, 1, 0.1, 0.9)),
        ["The weights must add up to 1.", "Entry k has weight (1 - lam) * lam**k, except the last, which has lam**k."],
        [
            Mistake(
                "The tail is lost",
                "Every n past the end gives the full return, so the last entry takes all the weight that is left.",
                lambda right, returns, lam: right([*returns, 0], lam),
            )
        ],
    ),
    Exercise(
        11,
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
        11,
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
        11,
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
    Exercise(
        12,
        "shortcut_play(q_stick, q_hit)",
        [(-0.15, 0.33), (-0.54, -0.5), (0.28, 0.19), (0.7, -0.85)],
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
        12,
        "double_value(total, stick)",
        [
            (total, {after: -0.5 if after < 17 else (after - 17) / 5 for after in range(4, 22)})
            for total in (11, 10, 12)
        ],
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
        ],
    ),
    Exercise(
        13,
        "action_mask(cards, hands, max_hands)",
        [([8, 8], 1, 2), ([8, 8], 2, 2), ([5, 6], 2, 4), ([4, 4, 4], 1, 2)],
        _table_case,
        [
            "Sticking and hitting are always allowed. The other three all need exactly two cards.",
            "A split adds a hand, so it needs hands < max_hands. Surrender needs hands == 1.",
        ],
        [
            Mistake(
                "The limit on hands is off",
                "With max_hands already on the table, another split would exceed it.",
                lambda right, cards, hands, most: right(cards, hands, most + 1),
            ),
            Mistake(
                "A third card is ignored",
                "After a hit, only sticking and hitting are left.",
                lambda right, cards, *rest: right(cards[:2], *rest),
            ),
            Mistake(
                "Surrender after a split",
                "Surrender is only ever the first decision of a round.",
                lambda right, cards, hands, most: [*right(cards, hands, most)[:4], len(cards) == 2],
            ),
        ],
    ),
    Exercise(
        13,
        "follow_code(code, mask)",
        [
            ("D", [1, 1, 1, 0, 0]),
            ("D", [1, 1, 0, 0, 0]),
            ("Ds", [1, 1, 0, 0, 0]),
            ("Rs", [1, 1, 1, 0, 0]),
            ("R", [1, 1, 1, 0, 1]),
        ],
        _code_case,
        [
            "A dict can give each code its actions, in order of preference.",
            "Return the first of them whose entry in the mask is 1.",
        ],
        [
            Mistake(
                "The mask is ignored",
                "A chart's first choice is not always legal.",
                lambda right, code, mask: right(code, [1] * 5),
            ),
            Mistake(
                "The second choice is always to hit",
                "The small s in Ds and Rs means: otherwise stick.",
                lambda right, code, mask: right(code[0], mask),
            ),
        ],
    ),
]
