"""Solutions to the exercises of lesson 17, for bl.solution."""

import numpy as np


def replay(q, model, pairs, alpha, gamma):
    for state, action in pairs:
        reward, next_state, terminated = model[state, action]
        target = reward if terminated else reward + gamma * q[next_state].max()
        q[state, action] += alpha * (target - q[state, action])


def curious_target(q, outcome, last_tried, now, kappa, gamma):
    reward, next_state, terminated = outcome
    reward += kappa * np.sqrt(now - last_tried)
    return reward if terminated else reward + gamma * q[next_state].max()


def counted_value(q, steps, state, action, gamma):
    targets = []
    for s, a, reward, next_state, terminated in steps:
        if (s, a) == (state, action):
            targets.append(reward if terminated else reward + gamma * q[next_state].max())
    return np.mean(targets)  # an outcome that came twice counts twice
