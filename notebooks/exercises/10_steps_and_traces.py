"""Checks for lesson 10. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .shared import discount, numbers, past_the_end, reward_for_target


def _n_step_case(chance):
    steps = chance.randint(2, 5)
    return [chance.randint(-2, 3) for _ in range(steps)], numbers(chance, steps), chance.randint(1, 5), discount(chance)


EXERCISES = [
    Exercise(
        "n_step_return(rewards, values, n, gamma)",
        [
            ([1, 2, 4], [0.1, 0.2, 0.4], 1, 0.5),
            ([1, 2, 4], [0.1, 0.2, 0.4], 2, 0.5),
            ([1, 2, 4], [0.1, 0.2, 0.4], 3, 0.5),
            ([1, 2], [0.1, 0.2], 5, 1.0),
            ([3, -1, 2, 5], [0.1, 0.2, 0.4, 0.8], 3, 0.9),
            ([1, -2], [0.8, 0.5], 2, 0.9),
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
            Mistake(
                "γ for γⁿ",
                "The estimate lies n steps ahead, and each of them discounts it once more.",
                lambda right, R, V, n, gamma: right(R, [v / gamma ** (n - 1) for v in V], n, gamma),
            ),
            Mistake(
                "The rewards are not discounted",
                "Reward k comes k steps after the first, so it counts γᵏ times.",
                lambda right, R, V, n, gamma: right([r / gamma**k for k, r in enumerate(R)], V, n, gamma),
            ),
            Mistake(
                "Reward index off by one",
                "The first reward is not discounted: the powers of γ start at 0.",
                lambda right, R, V, n, gamma: right([gamma * r for r in R], V, n, gamma),
            ),
            Mistake(
                "Looking past the end",
                "Once n reaches the end of the episode there is no values[n], and nothing left to estimate.",
                lambda right, R, V, n, gamma: right([*R, *[0] * n], V, n, gamma),
            ),
            reward_for_target(lambda right, R, V, n, gamma: right(R, [0] * len(V), n, gamma)),
        ],
    ),
    Exercise(
        "lambda_return(n_step_returns, lam)",
        [
            ([0.2, 1.0], 0.5),
            ([0.2, 0.6, 1.0], 0.0),
            ([0.2, 0.6, 1.0], 1.0),
            ([0.5, -0.3, 0.2, 0.9], 0.8),
        ],
        lambda chance: (numbers(chance, chance.randint(1, 5)), *numbers(chance, 1, 0.1, 0.9)),
        ["The weights must add up to 1.", "Entry k has weight (1 - lam) * lam**k, except the last, which has lam**k."],
        [
            Mistake(
                "The tail is lost",
                "Every n past the end gives the full return, so the last entry takes all the weight that is left.",
                lambda right, returns, lam: right([*returns, 0], lam),
            ),
            Mistake(
                "The weights do not add up to 1",
                "The powers of λ add up to more. The factor 1 − λ, on all but the last, puts that right.",
                lambda right, returns, lam: sum(lam**k * G for k, G in enumerate(returns)),
            ),
            Mistake(
                "The powers of λ start at 0",
                "The 1-step return has the weight 1 − λ, with no λ in it.",
                lambda right, returns, lam: right([0, *returns], lam),
            ),
            Mistake(
                "The powers of λ start at 0",
                "The 1-step return has the weight 1 − λ, with no λ in it.",
                lambda right, returns, lam: right([*(lam * G for G in returns[:-1]), returns[-1]], lam),
            ),
            Mistake(
                "The weights do not add up to 1",
                "The last entry takes what the others leave: with k entries before it, that is λᵏ.",
                lambda right, returns, lam: right([*returns[:-1], lam * returns[-1]], lam),
            ),
        ],
    ),
]
