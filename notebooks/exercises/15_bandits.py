"""Checks for lesson 15. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import numbers, wrong_sign


def _pulls(chance):
    arms = chance.randint(2, 4)
    return np.array(numbers(chance, arms)), [chance.randrange(arms) for _ in range(chance.randint(1, 6))]


def _counted(chance):
    arms = chance.randint(2, 4)
    return np.array(numbers(chance, arms)), np.array(chance.sample(range(1, 20), arms)), chance.choice([0.5, 1.0, 2.0])


def _preferred(chance):
    arms = chance.randint(2, 4)
    return np.array(numbers(chance, arms)), chance.randrange(arms), *numbers(chance, 2), chance.choice([0.1, 0.4])


def _payouts(chance):
    arms = chance.randint(2, 3)
    payouts = [numbers(chance, arms) for _ in range(chance.randint(1, 7))]
    return payouts, chance.choice([2, 5.0]), chance.choice([0.1, 0.4])


def _bounds(bonus):
    return lambda _right, q, counts, c: q + bonus(counts.sum() + 1, counts, c)


def _player(choose=np.argmax, step=lambda alpha, _count: alpha, kind=float):
    def play(_right, payouts, initial, alpha):
        q, counts = np.full(len(payouts[0]), initial, dtype=kind), np.zeros(len(payouts[0]))
        for rewards in payouts:
            arm = choose(q)
            counts[arm] += 1
            q[arm] += step(alpha, counts[arm]) * (rewards[arm] - q[arm])
        return q

    return play


EXERCISES = [
    Exercise(
        "total_regret(means, pulled)",
        [
            (np.array([0.0, 0.5, 1.0]), [0, 1, 1, 2, 2]),
            (np.array([-0.2, -0.9, -0.5]), [1, 2, 2, 2]),
            (np.array([0.3, 0.1]), [0, 0]),
            (np.array([0.3, 0.1]), [1]),
        ],
        _pulls,
        ["An arm's gap is the best mean minus its own.", "Add up the gap of each arm in pulled, repeats included."],
        [
            Mistake(
                "The regret of one pull",
                "This is the average. Total regret adds up the gaps of all the pulls.",
                lambda right, means, pulled: right(means, pulled) / len(pulled),
            ),
            Mistake(
                "The gap is upside down",
                "A gap is the best mean minus this arm's, so regret is never below 0.",
                lambda right, means, pulled: -right(means, pulled),
            ),
            Mistake(
                "Each arm is counted once",
                "A poor arm costs its gap every time that it is pulled.",
                lambda right, means, pulled: right(means, set(pulled)),
            ),
            Mistake(
                "The best arm that was pulled",
                "Compare with the best arm on the machine, even if the player never found it.",
                lambda right, means, pulled: (means[pulled].max() - means[pulled]).sum(),
            ),
        ],
    ),
    Exercise(
        "upper_bounds(q, counts, c)",
        [
            (np.array([1.0, 0.5]), np.array([16, 4]), 2.0),
            (np.array([-0.3, 0.2, 0.0]), np.array([1, 5, 2]), 0.5),
        ],
        _counted,
        ["t is counts.sum() + 1.", "np.log is ln. The square root covers all of ln t / N, and c stays outside it."],
        [
            Mistake(
                "t leaves out the coming pull",
                "After 20 pulls, the one that you are choosing is number 21.",
                _bounds(lambda t, N, c: c * np.sqrt(np.log(t - 1) / N)),
            ),
            Mistake(
                "No square root",
                "A standard error falls as 1/√N, and the bonus must fall as slowly.",
                _bounds(lambda t, N, c: c * np.log(t) / N),
            ),
            Mistake(
                "N is outside the root",
                "The root covers the whole fraction, ln t / N.",
                _bounds(lambda t, N, c: c * np.sqrt(np.log(t)) / N),
            ),
            Mistake(
                "c is inside the root",
                "c multiplies the root. Twice the c is twice the bonus.",
                _bounds(lambda t, N, c: np.sqrt(c * np.log(t) / N)),
            ),
            Mistake(
                "The wrong logarithm",
                "ln is the natural logarithm, np.log.",
                _bounds(lambda t, N, c: c * np.sqrt(np.log10(t) / N)),
            ),
            Mistake(
                "The arm, not the bounds",
                "Return every arm's bound. The caller picks the highest.",
                lambda right, *case: right(*case).argmax(),
            ),
        ],
    ),
    Exercise(
        "new_preferences(preferences, arm, reward, baseline, alpha)",
        [
            (np.array([0.0, 0.0]), 0, 1.0, 0.2, 0.1),
            (np.array([0.5, -0.3, 1.2]), 1, 3.0, 4.5, 0.4),
            (np.array([-2.0, -1.5, -3.0]), 2, -0.5, -0.8, 2.0),
        ],
        _preferred,
        [
            "First turn the preferences into chances, with the softmax.",
            "With change = alpha * (reward - baseline), every arm loses change × its chance. The pulled one then gains "
            "the whole change.",
        ],
        [
            Mistake(
                "The baseline is left out",
                "A reward is good news only if it beats the baseline.",
                lambda right, H, arm, reward, baseline, alpha: right(H, arm, reward, 0, alpha),
            ),
            Mistake(
                "A step downhill",
                "We want more reward, so a pleasant surprise must raise the pulled arm's preference.",
                lambda right, H, arm, reward, baseline, alpha: right(H, arm, reward, baseline, -alpha),
            ),
            Mistake(
                "Only the pulled arm moves",
                "The others move the opposite way, each in proportion to its chance.",
                lambda right, H, arm, *rest: np.where(np.arange(len(H)) == arm, right(H, arm, *rest), H),
            ),
            Mistake(
                "The pulled arm gains too much",
                "It loses change × its chance like the rest, so the changes add up to 0.",
                lambda right, H, arm, reward, baseline, alpha: np.where(
                    np.arange(len(H)) == arm, H + alpha * (reward - baseline), right(H, arm, reward, baseline, alpha)
                ),
            ),
            Mistake(
                "The chances do not add up to 1",
                "Divide the exponentials by their sum.",
                lambda right, H, arm, reward, baseline, alpha: (
                    H + alpha * (reward - baseline) * (np.eye(len(H))[arm] - np.exp(H))
                ),
            ),
        ],
    ),
    Exercise(
        "optimistic_player(payouts, initial, alpha)",
        [
            ([[1.0, 0.0], [0.5, 2.0], [-1.0, 3.0]], 5, 0.25),
            ([[0.2, 0.9, -0.4], [0.1, -0.6, 0.3], [0.8, 0.4, 0.7], [-0.5, 0.6, 0.0], [0.3, 0.2, -0.9]], 2.5, 0.1),
            ([[0.4, -0.7]], 0.0, 0.3),
        ],
        _payouts,
        [
            "Begin with np.full(number of arms, float(initial)). argmax takes the first of the highest.",
            "For each row of payouts: choose the arm, then move its Q by alpha × (payout − Q).",
        ],
        [
            Mistake(
                "An array of integers",
                "np.full(n, 5) holds whole numbers, and cuts off every fraction put into it. Use float(initial).",
                _player(kind=None),
            ),
            Mistake(
                "Steps of 1/N",
                "The first such step wipes out the starting value, and the optimism with it. Use alpha.",
                _player(step=lambda _alpha, count: 1 / count),
            ),
            Mistake(
                "Ties go to the last arm",
                "Here the lowest-numbered arm wins a tie. In a loop, compare with > and not >=.",
                _player(choose=lambda q: len(q) - 1 - q[::-1].argmax()),
            ),
            Mistake(
                "The starting value is left out",
                "Every Q starts at initial. That is what makes a greedy player explore.",
                lambda right, payouts, initial, alpha: right(payouts, 0, alpha),
            ),
            wrong_sign(lambda right, payouts, initial, alpha: right(payouts, initial, -alpha)),
        ],
        points=2,
    ),
]
