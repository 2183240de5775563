"""Right answers to assignment A4, in other styles than its solutions."""

import random
from collections import Counter, defaultdict

import gymnasium as gym
import numpy as np


class Spaces(gym.Env):
    observation_space = gym.spaces.Tuple([gym.spaces.Discrete(22), gym.spaces.Discrete(11)])
    action_space = gym.spaces.Discrete(2)


class WithHands(Spaces):
    """Lists of cards, Python's own random numbers, and bust sums on show."""

    def reset(self, seed=None, options=None):
        self.mine, self.theirs = [random.randint(1, 10)], [random.randint(1, 10)]
        return (self.mine[0], self.theirs[0]), {}

    def step(self, action):
        hand = self.mine if action else self.theirs
        while True:
            hand.append(random.randint(1, 10) * random.choice([1, 1, -1]))
            if action or not 0 < sum(hand) < 17:
                break
        mine, theirs, bust = sum(self.mine), sum(self.theirs), sum(hand) not in range(1, 22)
        if action:
            return (mine, theirs), -1.0 if bust else 0.0, bust, False, {}
        return (mine, theirs), float(bust or (mine > theirs) - (mine < theirs)), True, False, {"hand": hand}


class WithArrays(Spaces):
    """One deck of thirty cards, NumPy's numbers throughout, and nothing shown at the end."""

    DECK = np.r_[1:11, 1:11, -10:0]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sums = self.np_random.integers(1, 11, size=2)
        return tuple(self.sums), {}

    def step(self, action):
        if action == 1:
            self.sums[0] += self.DECK[self.np_random.integers(30)]
            bust = abs(self.sums[0] - 11) > 10
            return None if bust else tuple(self.sums), -np.float32(bust), bust, np.False_, {}
        path = self.sums[1] + self.DECK[self.np_random.integers(30, size=400)].cumsum()
        final = path[np.argmax((path < 1) | (path > 16))]
        return None, np.sign(self.sums[0] - final * (final <= 21)), True, False, {}


class WithGlobalState(Spaces):
    """No subclass's help with seeds, and a dealer who recurses."""

    def reset(self, **_):
        self.state = int(np.random.rand() * 10) + 1, int(np.random.rand() * 10) + 1
        return self.state, {}

    def add(self, total):
        value = np.random.randint(10) + 1
        total += value if np.random.rand() > 0.3333 else -value
        return total if 0 < total < 22 else 0

    def finish(self, total):
        return total if total == 0 or total >= 17 else self.finish(self.add(total))

    def step(self, action):
        total, card = self.state
        if action == 0:
            return self.state, int(np.sign(total - self.finish(card))), 1, 0, {}
        self.state = self.add(total), card
        return self.state, -(self.state[0] == 0), self.state[0] == 0, 0, {}


def monte_carlo_by_first_visits(env, episodes):
    totals, counts, met = Counter(), Counter(), Counter()
    for _ in range(episodes):
        state, done, pairs = env.reset()[0], False, set()
        while not done:
            met[state] += 1
            values = [totals[state, a] / max(counts[state, a], 1) for a in (0, 1)]
            action = random.randrange(2) if random.random() < 100 / (100 + met[state]) else values.index(max(values))
            pairs.add((state, action))
            state, reward, done, *_ = env.step(action)
        counts.update(pairs)
        totals.update(dict.fromkeys(pairs, reward))
    return {pair: totals[pair] / counts[pair] for pair in counts}


def sarsa_with_arrays(env, episodes, lam):
    """Replacing traces, single precision, and the latest pair's step for all."""
    Q, N = np.zeros((2, 22, 11, 2), dtype=np.float32)

    def act(s):
        return env.action_space.sample() if random.random() * (100 + N[s].sum()) < 100 else Q[s].argmax()

    for _ in range(episodes):
        s, E, done = env.reset()[0], np.zeros_like(Q), False
        a = act(s)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = 0 if done else act(s2)
            E *= lam
            E[s][a] = 1
            N[s][a] += 1
            Q += (r + (not done) * Q[s2][a2] - Q[s][a]) / N[s][a] * E
            s, a = s2, a2
    return Q


def features_as_a_cube(state, action):
    cube = np.zeros((2, 3, 6), dtype=bool)
    for i, j in np.ndindex(3, 6):
        cube[action, i, j] = state[1] - 3 * i in range(1, 5) and state[0] - 3 * j in range(1, 7)
    return cube


def linear_with_dicts(env, episodes, lam, features):
    w = [0.0] * 36

    def value(state, action):
        return sum(w[i] for i in np.flatnonzero(features(state, action)))

    def act(state):
        return random.randrange(2) if random.random() < 0.05 else int(value(state, 1) > value(state, 0))

    for _ in range(episodes):
        state, z = env.reset()[0], defaultdict(float)
        action = act(state)
        while state:
            for i in np.flatnonzero(features(state, action)):
                z[i] += 1
            before = value(state, action)
            state, target, done, _, _ = env.step(action)
            if done:
                state = None
            else:
                action = act(state)
                target += value(state, action)
            for i in z:
                w[i] += 0.01 * (target - before) * z[i]
                z[i] *= lam
    return w
