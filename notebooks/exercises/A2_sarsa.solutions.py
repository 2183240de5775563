"""Solutions to assignment A2."""

from collections import defaultdict

import numpy as np

rng = np.random.default_rng(0)


def choose(q, epsilon):
    if rng.random() < epsilon:
        return rng.integers(len(q))
    return q.argmax()


def sarsa_agent(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        action, done = choose(Q[state], epsilon), False
        while not done:
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = choose(Q[next_state], epsilon)
            target = reward
            if not terminated:  # after a mere time limit, the task would have gone on
                target += gamma * Q[next_state][next_action]
            Q[state][action] += alpha * (target - Q[state][action])
            state, action, done = next_state, next_action, terminated or truncated
    return Q


def q_learning_agent(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward
            if not terminated:
                target += gamma * Q[next_state].max()
            Q[state][action] += alpha * (target - Q[state][action])
            state, done = next_state, terminated or truncated
    return Q


def expected_sarsa_agent(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward
            if not terminated:
                row = Q[next_state]
                target += gamma * ((1 - epsilon) * row.max() + epsilon * row.mean())
            Q[state][action] += alpha * (target - Q[state][action])
            state, done = next_state, terminated or truncated
    return Q
