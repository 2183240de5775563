"""Solutions to the exercises of lesson 15, for bl.solution."""

import numpy as np


def total_regret(means, pulled):
    gaps = means.max() - means
    return sum(gaps[arm] for arm in pulled)


def upper_bounds(q, counts, c):
    t = counts.sum() + 1
    return q + c * np.sqrt(np.log(t) / counts)


def new_preferences(preferences, arm, reward, baseline, alpha):
    chances = np.exp(preferences) / np.exp(preferences).sum()
    change = alpha * (reward - baseline)
    new = preferences - change * chances
    new[arm] += change
    return new


def optimistic_player(payouts, initial, alpha):
    q = np.full(len(payouts[0]), float(initial))
    for rewards in payouts:
        arm = q.argmax()  # the first of the highest
        q[arm] += alpha * (rewards[arm] - q[arm])
    return q
