"""A second batch, right and wrong, written after the search was tuned on the first."""

import collections
import functools
import random
import statistics

import numpy as np
import pandas as pd

import blackjack_lab as bl

from . import UNKNOWN, labeller

CASES = []
agent = labeller(CASES)


def pick(values, epsilon):
    """ε-greedy, with ties broken at random."""
    values = list(values)
    pool = range(len(values)) if random.random() < epsilon else [a for a, v in enumerate(values) if v == max(values)]
    return random.choice(pool)


def transitions(env, policy):
    s, _ = env.reset()
    while True:
        a = policy(s)
        s2, r, term, trunc, _ = env.step(a)
        yield s, a, r, s2, term, trunc
        if term or trunc:
            return
        s = s2


def blank(env, value=0.0):
    return collections.defaultdict(lambda: [value] * int(env.action_space.n))


@agent(bl.mc_prediction, alpha=None, gamma=1)
def a_pandas_groupby(env, n):
    log = [(i, s, r) for i in range(n) for s, _, r, *_ in transitions(env, lambda s: int(s[0] <= 16))]
    frame = pd.DataFrame(log, columns=["hand", "state", "reward"])
    frame["G"] = frame.groupby("hand").reward.transform("sum")
    return frame.groupby("state").G.mean().to_dict()


@agent(bl.mc_prediction, game="mdp", alpha=None, gamma=0.7)
def returns_by_recursion(env, n):
    returns = collections.defaultdict(list)

    def value(s, info):
        s2, r, done, _, info = env.step(random.choice(np.flatnonzero(info["action_mask"])))
        G = r if done else r + 0.7 * value(s2, info)
        returns[s].append(G)
        return G

    for _ in range(n):
        value(*env.reset())
    return {s: statistics.fmean(gs) for s, gs in returns.items()}


@agent(bl.td_prediction, game="walk", told={"meant": bl.td_prediction}, alpha=0.1, initial=0.5)
def the_ends_of_the_walk_are_zero(env, n):
    V = [0.0, *[0.5] * (env.observation_space.n - 2), 0.0]
    for _ in range(n):
        for s, _, r, s2, term, _ in transitions(env, lambda s: env.action_space.sample()):
            V[s] += 0.1 * (r + (0 if term else V[s2]) - V[s])
    return V


@agent(bl.q_learning, game="natural", alpha=0.001, gamma=0.95)
def tiny_steps_and_numpy_keys(env, n):
    Q = blank(env)
    for i in range(n):
        for s, a, r, s2, term, _ in transitions(env, lambda s, i=i: pick(Q[s], 0.05 + 0.95 * np.exp(-i / 800))):
            key = tuple(np.array(s))
            Q[key][a] += 0.001 * (r + (0 if term else 0.95 * max(Q[s2])) - Q[key][a])
    return Q


@agent(bl.q_learning, game="windy", told={"meant": bl.q_learning}, alpha=1, gamma=0.9)
def overwrites_with_the_target(env, n):
    Q = blank(env)
    for _ in range(n):
        for s, a, r, s2, term, _ in transitions(env, lambda s: pick(Q[s], 0.2)):
            Q[s][a] = r if term else r + 0.9 * max(Q[s2])
    return Q


@agent(bl.q_learning, told={"meant": bl.q_learning}, alpha=None)
def upper_confidence_bounds(env, n):
    Q, N = np.zeros((32, 11, 2, 2)), np.zeros((32, 11, 2, 2))

    def policy(s):
        return int(np.argmax(Q[s] + np.sqrt(2 * np.log(1 + N[s].sum()) / (1e-9 + N[s]))))

    for _ in range(n):
        for s, a, r, s2, term, _ in transitions(env, policy):
            N[s][a] += 1
            Q[s][a] += (r + Q[s2].max() * (1 - term) - Q[s][a]) / N[s][a]
    return Q


@agent(bl.q_learning, game="taxi", alpha=0.6, gamma=0.9, initial=5)
def masks_from_taxi(env, n):
    Q = np.full((500, 6), 5.0)
    for _ in range(n):
        (s, info), over = env.reset(), False
        while not over:
            legal = np.flatnonzero(info["action_mask"])
            a = legal[pick(Q[s, legal], 0.1)]
            s2, r, term, trunc, info = env.step(a)
            Q[s, a] += 0.6 * (r + (0 if term else 0.9 * Q[s2, info["action_mask"] == 1].max()) - Q[s, a])
            s, over = s2, term or trunc
    return Q


@agent(bl.q_learning, game="short cliff", alpha=0.2, gamma=0.999)
def skips_the_update_at_a_cut(env, n):
    Q = blank(env)
    for _ in range(n):
        for s, a, r, s2, term, trunc in transitions(env, lambda s: pick(Q[s], 0.1)):
            if term or not trunc:
                Q[s][a] += 0.2 * (r + 0.999 * max(Q[s2]) - Q[s][a])
    return Q


class Sarsa:
    alpha, gamma, epsilon, decay = 0.15, 0.98, 0.3, 1.0

    def __init__(self, env, **settings):
        self.env, self.Q = env, blank(env)
        vars(self).update(settings)

    def policy(self, s):
        self.epsilon *= self.decay
        return pick(self.Q[s], self.epsilon)

    def target(self, r, s2, a2, term, trunc):
        return r if term else r + self.gamma * self.Q[s2][a2]

    def learn(self, s, a, target):
        self.Q[s][a] += self.alpha * (target - self.Q[s][a])

    def fit(self, n):
        for _ in range(n):
            s, term, trunc = self.env.reset()[0], False, False
            a = self.policy(s)
            while not (term or trunc):
                s2, r, term, trunc, _ = self.env.step(a)
                a2 = self.policy(s2)
                self.learn(s, a, self.target(r, s2, a2, term, trunc))
                s, a = s2, a2
        return self.Q


@agent(bl.sarsa, game="short lake", told={"meant": bl.sarsa}, alpha=0.15)
def a_class_on_thin_ice(env, n):
    return Sarsa(env).fit(n)


@agent(bl.sarsa, game="taxi", told={"meant": bl.sarsa, "alpha": 0.15, "gamma": 0.98})
def epsilon_falls_at_every_step(env, n):
    return Sarsa(env, epsilon=1, decay=0.9998).fit(n)


@agent(bl.expected_sarsa, UNKNOWN, game="natural", told={"meant": bl.expected_sarsa}, alpha=0.15, gamma=0.98)
def expected_by_subclass(env, n):
    class Expected(Sarsa):
        def target(self, r, s2, a2, term, trunc):
            return r + (not term) * self.gamma * np.interp(self.epsilon, [0, 1], [max(self.Q[s2]), np.mean(self.Q[s2])])

    return Expected(env, epsilon=0.8, decay=0.9997).fit(n)


@agent(bl.mc_control, game="short cliff", told={"meant": bl.mc_control}, alpha=0.05, gamma=0.95)
def constant_step_first_visit(env, n):
    Q = blank(env)
    for _ in range(n):
        steps = list(transitions(env, lambda s: pick(Q[s], 0.25)))
        first = {}
        for t, (s, a, *_) in enumerate(steps):
            first.setdefault((s, a), t)
        for (s, a), t in first.items():
            G = functools.reduce(lambda G, step: step[2] + 0.95 * G, steps[t:][::-1], 0)
            Q[s][a] += 0.05 * (G - Q[s][a])
    return Q


@agent(bl.mc_control, game="grid", told={"meant": bl.mc_control}, alpha=None, gamma=0.9)
def flat_keys_for_dict_observations(env, n):
    Q, N = blank(env), collections.Counter()

    def key(obs):
        return (*obs["agent"].tolist(), *obs["target"].tolist())

    for _ in range(n):
        G = 0
        for obs, a, r, *_ in reversed(list(transitions(env, lambda obs: pick(Q[key(obs)], 0.5)))):
            G = r + 0.9 * G
            N[key(obs), a] += 1
            Q[key(obs)][a] += (G - Q[key(obs)][a]) / N[key(obs), a]
    return Q


@agent(None, UNKNOWN, game="windy")
def steps_of_one_over_root_n(env, n):
    counts = collections.Counter()

    class Slowing(Sarsa):
        def learn(self, s, a, target):
            counts[s, a] += 1
            self.Q[s][a] += (target - self.Q[s][a]) / counts[s, a] ** 0.5

    return Slowing(env).fit(n)


@agent(None, UNKNOWN)
def replays_its_memories(env, n):
    Q, memory = blank(env), collections.deque(maxlen=500)
    for _ in range(n):
        memory.extend(transitions(env, lambda s: pick(Q[s], 0.1)))
        for s, a, r, s2, term, _ in random.choices(memory, k=3):
            Q[s][a] += 0.05 * (r + (0 if term else max(Q[s2])) - Q[s][a])
    return Q


@agent(None, UNKNOWN)
def trained_twice_on_one_record(env, n):
    Sarsa(env).fit(n)
    return Sarsa(env).fit(n)


@agent(bl.sarsa, "stops-at-truncation", game="short lake", alpha=0.15)
def any_flag_is_the_end(env, n):
    class Hasty(Sarsa):
        def target(self, r, s2, a2, *flags):
            return super().target(r, s2, a2, any(flags), False)

    return Hasty(env).fit(n)


@agent(bl.sarsa, "bootstraps-at-end", game="natural", told={"meant": bl.sarsa}, gamma=0.98)
def swaps_the_two_flags(env, n):
    class Swapped(Sarsa):
        def target(self, r, s2, a2, trunc, term):
            return super().target(r, s2, a2, term, trunc)

    return Swapped(env, epsilon=1, decay=0.9997).fit(n)


@agent(None, UNKNOWN, game="short cliff")  # its unseen actions blow up with the rest, so we can only hint
def value_minus_target(env, n):
    class Backwards(Sarsa):
        def learn(self, s, a, target):
            self.Q[s][a] += self.alpha * (self.Q[s][a] - target)

    return Backwards(env).fit(n)


@agent(bl.sarsa, "fresh-action", game="natural", alpha=None)
def a_second_draw_with_counts(env, n):
    Q, N = blank(env), collections.Counter()
    for _ in range(n):
        for s, a, r, s2, term, _ in transitions(env, lambda s: pick(Q[s], 0.3)):
            N[s, a] += 1
            Q[s][a] += (r + (0 if term else Q[s2][pick(Q[s2], 0.3)]) - Q[s][a]) / N[s, a]
    return Q


@agent(bl.expected_sarsa, "bootstraps-at-end", alpha=0.02, gamma=0.9)
def an_average_past_the_end(env, n):
    Q = blank(env)
    for _ in range(n):
        for s, a, r, s2, *_ in transitions(env, lambda s: pick(Q[s], 0.2)):
            Q[s][a] += 0.02 * (r + 0.9 * (0.9 * max(Q[s2]) + 0.1 * min(Q[s2])) - Q[s][a])
    return Q


@agent(bl.q_learning, "argmax-for-max", alpha=0.25, gamma=0.85)
def max_with_a_key(env, n):
    Q = blank(env)
    for _ in range(n):
        for s, a, r, s2, term, _ in transitions(env, lambda s: pick(Q[s], 0.1)):
            Q[s][a] += 0.25 * (r + (0 if term else 0.85 * max((0, 1), key=Q[s2].__getitem__)) - Q[s][a])
    return Q


@agent(bl.td_prediction, "state-not-advanced", game="walk", alpha=0.1)
def the_walker_never_moves(env, n):
    V = np.zeros(env.observation_space.n)
    for _ in range(n):
        here, done = env.reset()[0], False
        while not done:
            there, r, done, _, _ = env.step(env.action_space.sample())
            V[here] += 0.1 * (r + V[there] - V[here])
    return V


@agent(bl.mc_control, "returns-forwards", game="short lake", told={"meant": bl.mc_control, "gamma": 0.9})
def one_return_for_every_step(env, n):
    Q = blank(env)
    for _ in range(n):
        steps = list(transitions(env, lambda s: pick(Q[s], 0.3)))
        G = sum(step[2] * 0.9**t for t, step in enumerate(steps))
        for s, a, *_ in reversed(steps):
            Q[s][a] += 0.05 * (G - Q[s][a])
    return Q


@agent(bl.mc_prediction, "first-step-only state-not-advanced", alpha=None)
def values_only_the_deal(env, n):
    wins = collections.defaultdict(list)
    for _ in range(n):
        steps = list(transitions(env, lambda s: int(s[0] < 20)))
        wins[steps[0][0]].append(steps[-1][2])
    return {s: np.mean(rs) for s, rs in wins.items()}


@agent(bl.mc_control, "count-per-state never-explores")
def two_unrelated_bugs(env, n):
    Q, N = blank(env), collections.Counter()
    for _ in range(n):
        steps = list(transitions(env, lambda s: pick(Q[s], 0)))
        for s, a, *_ in steps:
            N[s] += 1
            Q[s][a] += (steps[-1][2] - Q[s][a]) / N[s]
    return Q


@agent(bl.sarsa, "never-improves", told={"meant": bl.sarsa})
def plays_by_a_stale_copy(env, n):
    class Stale(Sarsa):
        def policy(self, s):
            return int(np.argmax(blank(env)[s])) if random.random() > self.epsilon else random.randrange(2)

    return Stale(env).fit(n)


@agent(None, UNKNOWN)
def every_state_shares_one_row(env, n):
    row = [0.0, 0.0]
    learner = Sarsa(env)
    learner.Q = collections.defaultdict(lambda: row)
    return learner.fit(n)


@agent(None, UNKNOWN, game="taxi")
def discounts_the_whole_error(env, n):
    class Misbracketed(Sarsa):
        def learn(self, s, a, target):
            self.Q[s][a] += self.alpha * (target - self.gamma * self.Q[s][a])

    return Misbracketed(env).fit(n)


@agent(None, UNKNOWN, game="short cliff")
def a_target_of_zero_at_the_end(env, n):
    class Forgetful(Sarsa):
        def target(self, r, s2, a2, term, trunc):
            return (r + self.gamma * self.Q[s2][a2]) * (not term)

    return Forgetful(env, epsilon=0.1, alpha=0.5).fit(n)
