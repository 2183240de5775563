"""Solutions to assignment A1."""

from collections import defaultdict

import numpy as np

rng = np.random.default_rng(0)


def play_one(env, policy):
    """One episode, as a list of (state, action, reward)."""
    state, _ = env.reset()
    steps, done = [], False
    while not done:
        action = policy(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, done = next_state, terminated or truncated
    return steps


def predict_values(env, policy, episodes, gamma):
    sums, counts = defaultdict(float), defaultdict(int)
    for _ in range(episodes):
        G, returns = 0, {}
        for state, _, reward in reversed(play_one(env, policy)):
            G = reward + gamma * G
            returns[state] = G  # an earlier visit overwrites a later one
        for state, G in returns.items():
            sums[state] += G
            counts[state] += 1
    return {state: sums[state] / counts[state] for state in sums}


def soft_policy(Q, epsilon):
    def policy(state):
        if rng.random() < epsilon:
            return rng.integers(len(Q[state]))
        return Q[state].argmax()

    return policy


def soft_control(env, episodes, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    N = defaultdict(lambda: np.zeros(env.action_space.n))
    for episode in range(episodes):
        G = 0
        for state, action, reward in reversed(play_one(env, soft_policy(Q, epsilon(episode)))):
            G = reward + gamma * G
            N[state][action] += 1
            Q[state][action] += (G - Q[state][action]) / N[state][action]
    return Q


def greedy_trial(env, Q, episodes):
    returns = []
    for _ in range(episodes):
        steps = play_one(env, lambda state: Q[state].argmax())
        returns.append(sum(reward for _, _, reward in steps))
    return np.mean(returns), np.std(returns, ddof=1) / np.sqrt(episodes)
