"""Solutions to assignment A3. A comment marks each line that was mended."""

from collections import defaultdict

import numpy as np

rng = np.random.default_rng(0)


def choose(q, epsilon):
    if rng.random() < epsilon:
        return rng.integers(len(q))
    return q.argmax()


def repaired_a(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            future = 0 if terminated else Q[next_state].max()  # nothing follows the end
            Q[state][action] += alpha * (reward + gamma * future - Q[state][action])
            state, done = next_state, terminated or truncated
    return Q


def repaired_b(env, episodes, epsilon):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    N = defaultdict(int)
    for _ in range(episodes):
        state, _ = env.reset()
        hand, done = [], False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            hand.append((state, action, reward))
            state, done = next_state, terminated or truncated
        G = 0
        for state, action, reward in reversed(hand):  # a return sums the rewards that follow
            G += reward
            N[state, action] += 1
            Q[state][action] += (G - Q[state][action]) / N[state, action]
    return Q


def repaired_c(env, episodes, epsilon):
    Q = defaultdict(lambda: np.zeros(2))
    sums, counts = defaultdict(float), defaultdict(int)
    for _ in range(episodes):
        state, _ = env.reset()
        pairs, done = [], False
        while not done:
            if rng.random() < epsilon:
                action = rng.integers(2)
            elif Q[state][0] > Q[state][1]:  # a second if would overwrite the random pick
                action = 0
            elif Q[state][0] < Q[state][1]:
                action = 1
            else:
                action = rng.integers(2)
            pairs.append((state, action))
            state, reward, done, _, _ = env.step(action)
        for state, action in pairs:
            sums[state, action] += reward
            counts[state, action] += 1
            Q[state][action] = sums[state, action] / counts[state, action]
    return Q


def repaired_d(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        action, done = choose(Q[state], epsilon), False
        while not done:
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = choose(Q[next_state], epsilon)  # not the greedy action
            future = 0 if terminated else Q[next_state][next_action]
            Q[state][action] += alpha * (reward + gamma * future - Q[state][action])
            state, done = next_state, terminated or truncated
            action = next_action  # and play the very action that the target used
    return Q


def repaired_e(env, episodes, alpha, epsilon, gamma):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for _ in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            target = reward + gamma * Q[next_state].max() * (not terminated)  # a time limit is no end
            Q[state][action] += alpha * (target - Q[state][action])
            state = next_state
    return Q
