"""Solutions to assignment A4."""

from collections import defaultdict

import gymnasium as gym
import numpy as np

STICK, HIT = 0, 1
rng = np.random.default_rng(0)


def is_bust(total):
    return total < 1 or total > 21


class Easy21(gym.Env):
    def __init__(self):
        self.observation_space = gym.spaces.Tuple([gym.spaces.Discrete(22), gym.spaces.Discrete(11)])
        self.action_space = gym.spaces.Discrete(2)

    def value(self):
        return int(self.np_random.integers(1, 11))

    def card(self):
        return -self.value() if self.np_random.random() < 1 / 3 else self.value()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.total, self.dealer = self.value(), self.value()
        return (self.total, self.dealer), {}

    def step(self, action):
        if action == HIT:
            total = self.total + self.card()
            if is_bust(total):
                return (self.total, self.dealer), -1, True, False, {}
            self.total = total
            return (self.total, self.dealer), 0, False, False, {}
        final = self.dealer
        while 1 <= final < 17:
            final += self.card()
        reward = 1 if is_bust(final) else int(np.sign(self.total - final))
        return (self.total, self.dealer), reward, True, False, {}


def epsilon_greedy(values, epsilon):
    if rng.random() < epsilon or values[STICK] == values[HIT]:
        return int(rng.integers(2))
    return int(np.argmax(values))


def easy21_monte_carlo(env, episodes):
    Q, N = defaultdict(lambda: np.zeros(2)), defaultdict(lambda: np.zeros(2))
    for _ in range(episodes):
        state, _ = env.reset()
        pairs, terminated = [], False
        while not terminated:
            action = epsilon_greedy(Q[state], 100 / (100 + N[state].sum()))
            pairs.append((state, action))
            state, reward, terminated, _, _ = env.step(action)
        for state, action in pairs:  # only the last step pays, so its reward is every step's return
            N[state][action] += 1
            Q[state][action] += (reward - Q[state][action]) / N[state][action]
    return Q


def easy21_sarsa(env, episodes, lam):
    Q, N = defaultdict(lambda: np.zeros(2)), defaultdict(lambda: np.zeros(2))

    def choose(state):
        return epsilon_greedy(Q[state], 100 / (100 + N[state].sum()))

    for _ in range(episodes):
        state, _ = env.reset()
        action, traces, terminated = choose(state), defaultdict(float), False
        while not terminated:
            next_state, reward, terminated, _, _ = env.step(action)
            target, next_action = reward, None
            if not terminated:
                next_action = choose(next_state)
                target += Q[next_state][next_action]
            error = target - Q[state][action]
            N[state][action] += 1
            traces[state, action] += 1
            for s, a in traces:
                Q[s][a] += error * traces[s, a] / N[s][a]
                traces[s, a] *= lam
            state, action = next_state, next_action
    return Q


def coarse_features(state, action):
    total, dealer = state
    players = [low <= total <= low + 5 for low in (1, 4, 7, 10, 13, 16)]
    dealers = [low <= dealer <= low + 3 for low in (1, 4, 7)]
    return np.array([p and d and action == a for p in players for d in dealers for a in (STICK, HIT)], dtype=float)


def linear_sarsa(env, episodes, lam, features):
    w = np.zeros(36)

    def choose(state):
        return epsilon_greedy([w @ features(state, action) for action in (STICK, HIT)], 0.05)

    for _ in range(episodes):
        state, _ = env.reset()
        action, traces, terminated = choose(state), np.zeros(36), False
        while not terminated:
            next_state, reward, terminated, _, _ = env.step(action)
            target, next_action = reward, None
            if not terminated:
                next_action = choose(next_state)
                target += w @ features(next_state, next_action)
            x = features(state, action)
            traces += x
            w += 0.01 * (target - w @ x) * traces
            traces *= lam
            state, action = next_state, next_action
    return w
