"""Agents with no bug. Those marked UNKNOWN do something that cannot be replayed, and must not be accused."""

import itertools
import math
import random
from collections import Counter, defaultdict, namedtuple

import numpy as np

import blackjack_lab as bl

from . import UNKNOWN, labeller

CASES = []
agent = labeller(CASES)


def soft(row, epsilon):
    return random.randrange(len(row)) if random.random() < epsilon else int(np.argmax(row))


def rows(env, value=0.0):
    return defaultdict(lambda: np.full(env.action_space.n, value))


def hand(env, choose):
    state, steps, over = env.reset()[0], [], False
    while not over:
        action = choose(state)
        after, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, over = after, terminated or truncated
    return steps


@agent(bl.mc_prediction, alpha=None, gamma=1)
def lists_of_returns(env, n):
    returns = defaultdict(list)
    for _ in range(n):
        steps = hand(env, lambda s: int(s[0] < 20))
        for i, (s, _, _) in enumerate(steps):
            returns[s].append(sum(r for _, _, r in steps[i:]))
    return {s: np.mean(gs) for s, gs in returns.items()}


@agent(bl.mc_prediction, game="walk", alpha=None, gamma=0.9)
def first_visit_by_index(env, n):
    total, count = Counter(), Counter()
    for _ in range(n):
        states, _, rewards = zip(*hand(env, lambda s: env.action_space.sample()), strict=True)
        for s in set(states):
            i = states.index(s)
            total[s] += sum(r * 0.9**k for k, r in enumerate(rewards[i:]))
            count[s] += 1
    return {s: total[s] / count[s] for s in count}


@agent(bl.mc_prediction, game="walk", alpha=0.02, initial=0.5)
def constant_step_in_order_of_play(env, n):
    V = np.full(env.observation_space.n, 0.5)
    for _ in range(n):
        steps = hand(env, lambda s: env.action_space.sample())
        for s, _, _ in steps:
            V[s] += 0.02 * (steps[-1][2] - V[s])
    return V


@agent(bl.mc_prediction, told={"meant": bl.mc_prediction}, alpha=None)
def action_values_of_a_fixed_policy(env, n):
    sums, N, Q = rows(env), rows(env), rows(env)
    for _ in range(n):
        steps = hand(env, lambda s: np.random.choice(2, p=[0.8, 0.2] if s[0] > 18 else [0.2, 0.8]))
        for s, a, _ in steps:
            sums[s][a] += steps[-1][2]
            N[s][a] += 1
            Q[s][a] = sums[s][a] / N[s][a]
    return Q


@agent(bl.td_prediction, alpha=0.05, gamma=1)
def td_in_an_array(env, n):
    V = np.zeros((32, 11, 2))
    for _ in range(n):
        (s, _), done = env.reset(), False
        while not done:
            s2, r, done, _, _ = env.step(int(s[0] < 17))
            V[s] += 0.05 * (r + V[s2] * (not done) - V[s])
            s = s2
    return V


@agent(bl.td_prediction, game="short lake", alpha=None, gamma=0.95)
def td_with_counts_and_a_time_limit(env, n):
    V, N = {}, {}
    for _ in range(n):
        s = env.reset()[0]
        while True:
            s2, r, term, trunc, _ = env.step(random.choice([0, 1, 1, 2, 2]))
            N[s] = N.get(s, 0) + 1
            V[s] = V.get(s, 0) + (r + (0 if term else 0.95 * V.get(s2, 0)) - V.get(s, 0)) / N[s]
            if term or trunc:
                break
            s = s2
    return V


@agent(bl.mc_control, told={"meant": bl.mc_control, "alpha": None, "gamma": 1}, epsilon=0.1)
def plain_monte_carlo(env, n):
    Q, N = rows(env), rows(env)
    for _ in range(n):
        G = 0
        for s, a, r in reversed(hand(env, lambda s: soft(Q[s], 0.1))):
            G += r
            N[s][a] += 1
            Q[s][a] += (G - Q[s][a]) / N[s][a]
    return Q


@agent(bl.mc_control, game="natural", told={"meant": bl.mc_control}, alpha=0.02, gamma=0.9)
def glie_with_a_vector_of_discounts(env, n):
    Q = rows(env)
    for i in range(1, n + 1):
        epsilon = max(0.999**i, 0.05)
        states, actions, rewards = zip(*hand(env, lambda s, e=epsilon: soft(Q[s], e)), strict=True)
        discounts = 0.9 ** np.arange(len(rewards))
        for t, s in enumerate(states):
            old = Q[s][actions[t]]
            Q[s][actions[t]] = old + 0.02 * (np.dot(rewards[t:], discounts[: len(rewards) - t]) - old)
    return Q


@agent(bl.mc_control, told={"meant": bl.mc_control}, alpha=None, epsilon=0.2)
def a_stored_policy(env, n):
    pi, Q, returns = defaultdict(lambda: [0.5, 0.5]), defaultdict(dict), defaultdict(list)
    for _ in range(n):
        steps = hand(env, lambda s: random.choices([0, 1], pi[s])[0])
        for s, a, _ in steps:
            returns[s, a].append(steps[-1][2])
            Q[s][a] = sum(returns[s, a]) / len(returns[s, a])
            best = max([0, 1], key=lambda b, s=s: Q[s].get(b, 0))
            pi[s] = [0.9 if b == best else 0.1 for b in (0, 1)]
    return Q


@agent(bl.mc_control, told={"meant": bl.mc_control}, alpha=None)
def hits_below_twelve_and_a_random_first_action(env, n):
    Q, N = np.zeros((32, 11, 2, 2)), np.zeros((32, 11, 2, 2), int)
    for _ in range(n):
        s, done, seen = env.reset()[0], False, []
        while s[0] < 12:
            s = env.step(1)[0]
        while not done:
            a = Q[s].argmax() if seen else np.random.randint(2)
            seen.append((*s, a))
            s, r, done, *_ = env.step(a)
        for key in seen:
            N[key] += 1
            Q[key] += (r - Q[key]) / N[key]
    return Q


@agent(bl.mc_control, game="short lake", alpha=None, gamma=0.99)
def first_visit_control_on_the_lake(env, n):
    Q, N = np.zeros((16, 4)), np.zeros((16, 4))
    for _ in range(n):
        steps = hand(env, lambda s: soft(Q[s] + 1e-12 * np.random.rand(4), 0.3))
        pairs, G = [step[:2] for step in steps], 0.0
        for t in range(len(steps))[::-1]:
            G = 0.99 * G + steps[t][2]
            if pairs[t] not in pairs[:t]:
                N[pairs[t]] += 1
                Q[pairs[t]] += (G - Q[pairs[t]]) / N[pairs[t]]
    return Q


@agent(bl.mc_control, told={"meant": bl.mc_control}, alpha=None)
def random_starting_values_averaged_away(env, n):
    Q, N = np.random.rand(32, 11, 2, 2), Counter()
    for _ in range(n):
        steps = hand(env, lambda s: soft(Q[s], 0.15))
        for s, a, _ in steps:
            N[s, a] += 1
            Q[s][a] += (steps[-1][2] - Q[s][a]) / N[s, a]
    return Q


@agent(bl.mc_control, told={"meant": bl.mc_control}, alpha=None)
def epsilon_is_one_over_the_episode(env, n):
    Q, N = defaultdict(float), defaultdict(int)
    for k in range(1, n + 1):
        steps = hand(env, lambda s, k=k: soft([Q[s, 0], Q[s, 1]], 1 / math.sqrt(k)))
        for s, a, _ in steps:
            N[s, a] += 1
            Q[s, a] = (Q[s, a] * (N[s, a] - 1) + steps[-1][2]) / N[s, a]
    return Q


@agent(bl.q_learning, alpha=0.01, gamma=0.95)
def a_class_with_linear_decay(env, n):
    class Player:
        def __init__(self):
            self.values, self.epsilon = rows(env), 1.0

        def act(self, obs):
            return env.action_space.sample() if np.random.random() < self.epsilon else int(self.values[obs].argmax())

        def learn(self, obs, action, reward, terminated, after):
            future = (not terminated) * np.max(self.values[after])
            self.values[obs][action] += 0.01 * (reward + 0.95 * future - self.values[obs][action])

    player = Player()
    for _ in range(n):
        obs, done = env.reset()[0], False
        while not done:
            action = player.act(obs)
            after, reward, done, _, _ = env.step(action)
            player.learn(obs, action, reward, done, after)
            obs = after
        player.epsilon = max(0.1, player.epsilon - 2 / n)
    return player.values


@agent(bl.q_learning, game="taxi", alpha=0.7, gamma=0.618)
def a_weighted_average_in_float32(env, n):
    q = np.zeros((500, 6), np.float32)
    for _ in range(n):
        s, _ = env.reset()
        for _ in range(99):
            a = soft(q[s], 0.2)
            s2, r, term, _, _ = env.step(a)
            q[s, a] = (1 - 0.7) * q[s, a] + 0.7 * (r + (0 if term else 0.618 * q[s2].max()))
            s = s2
            if term:
                break
    return q


@agent(bl.q_learning, game="cliff", alpha=0.5, gamma=1, epsilon=0.1)
def the_goal_row_stays_zero(env, n):
    Q = [[0.0] * 4 for _ in range(48)]
    for _ in range(n):
        s = env.reset()[0]
        while s != 47:
            a = soft(Q[s], 0.1)
            s2, r, *_ = env.step(a)
            Q[s][a] += 0.5 * (r + max(Q[s2]) - Q[s][a])
            s = s2
    return Q


@agent(bl.q_learning, told={"meant": bl.q_learning}, alpha=None)
def random_play_is_fine_off_policy(env, n):
    Q, N, s = rows(env), rows(env), env.reset()[0]
    for _ in range(2 * n):
        a = env.action_space.sample()
        s2, r, done, _, _ = env.step(a)
        N[s][a] += 1
        Q[s][a] += (r + (0 if done else Q[s2].max()) - Q[s][a]) / N[s][a]
        s = env.reset()[0] if done else s2
    return Q


@agent(bl.q_learning, game="lake", alpha=1 / 3, gamma=0.97, initial=1)
def optimistic_with_softmax_play(env, n):
    Q = rows(env, 1.0)
    for _ in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = random.choices(range(4), np.exp(Q[s] / 0.05))[0]
            s2, r, term, trunc, _ = env.step(a)
            Q[s][a] += ((r if term else r + 0.97 * max(Q[s2])) - Q[s][a]) / 3
            s, over = s2, term or trunc
    return Q


@agent(bl.q_learning, game="casino", alpha=0.1, gamma=1)
def only_legal_actions(env, n):
    Q = defaultdict(dict)
    for _ in range(n):
        (s, info), done = env.reset(), False
        while not done:
            legal = np.flatnonzero(info["action_mask"]).tolist()
            a = legal[soft([Q[s].get(b, 0) for b in legal], 0.2)]
            s2, target, done, _, info = env.step(a)
            if not done:
                target += max(Q[s2].get(b, 0) for b in np.flatnonzero(info["action_mask"]))
            Q[s][a] = 0.9 * Q[s].get(a, 0) + 0.1 * target
            s = s2
    return Q


@agent(bl.q_learning, game="grid", alpha=0.3, gamma=0.8)
def dict_observations_as_tuples(env, n):
    Q = rows(env)
    for _ in range(n):
        obs, done = env.reset()[0], False
        while not done:
            key = (tuple(obs["agent"]), tuple(obs["target"]))
            a = soft(Q[key], 0.4)
            obs, r, done, _, _ = env.step(a)
            best = 0 if done else Q[tuple(obs["agent"]), tuple(obs["target"])].max()
            Q[key][a] += 0.3 * (r + 0.8 * best - Q[key][a])
    return Q


SCRIPT = """
q_table = {}
eps = 1.0
for ep in range(episodes):
    obs, info = env.reset()
    obs = (obs[0], obs[1], bool(obs[2]))
    q_table.setdefault(obs, [0, 0])
    act = soft(q_table[obs], eps)
    while True:
        new, rew, term, trunc, info = env.step(act)
        if term:
            q_table[obs][act] += 0.05 * (rew - q_table[obs][act])
            break
        new = (new[0], new[1], bool(new[2]))
        new_act = soft(q_table.setdefault(new, [0, 0]), eps)
        q_table[obs][act] += 0.05 * (rew + 0.9 * q_table[new][new_act] - q_table[obs][act])
        obs, act = new, new_act
    eps *= 0.9995
"""


@agent(bl.sarsa, told={"meant": bl.sarsa}, alpha=0.05, gamma=0.9)
def a_bare_script(env, n):
    names = {"env": env, "episodes": n, "soft": soft}
    exec(SCRIPT, names)
    return names["q_table"]


def textbook_sarsa(env, n, alpha, gamma, epsilon, initial=0.0):
    Q = rows(env, initial)
    for episode in range(n):
        s, over = env.reset()[0], False
        a = soft(Q[s], epsilon(episode))
        while not over:
            s2, r, term, trunc, _ = env.step(a)
            a2 = soft(Q[s2], epsilon(episode))
            Q[s][a] += alpha * (r + gamma * Q[s2][a2] * (1 - term) - Q[s][a])
            s, a, over = s2, a2, term or trunc
    return Q


@agent(bl.sarsa, game="taxi", told={"meant": bl.sarsa}, alpha=0.4, gamma=0.99)
def sarsa_cut_off_in_most_episodes(env, n):
    return textbook_sarsa(env, n, 0.4, 0.99, lambda episode: 0.1)


@agent(bl.sarsa, game="short cliff", alpha=0.25, gamma=1, initial=-5)
def sarsa_on_a_short_fuse(env, n):
    return textbook_sarsa(env, n, 0.25, 1, lambda episode: 0.5 * 0.99**episode, -5.0)


@agent(bl.sarsa, told={"meant": bl.sarsa}, alpha=0.1)
def epsilon_hardly_falls(env, n):
    return textbook_sarsa(env, n, 0.1, 1, lambda episode: 0.9999**episode)


@agent(bl.sarsa, game="windy", alpha=0.5, gamma=1, epsilon=0.1)
def transitions_from_a_generator(env, n):
    Step, Q = namedtuple("Step", "pair reward after"), defaultdict(float)

    def choose(s):
        return s, soft([Q[s, a] for a in range(4)], 0.1)

    def steps():
        pair = choose(env.reset()[0])
        while pair:
            s, r, done, _, _ = env.step(pair[1])
            after = None if done else choose(s)
            yield Step(pair, r, after)
            pair = after

    for step in itertools.chain.from_iterable(steps() for _ in range(n)):
        Q[step.pair] += 0.5 * (step.reward + Q.get(step.after, 0) - Q[step.pair])
    return Q


@agent(bl.sarsa, alpha=None, gamma=1)
def updates_a_step_late(env, n):
    Q, N = rows(env), Counter()

    def nudge(s, a, target):
        N[s, a] += 1
        Q[s][a] += (target - Q[s][a]) / N[s, a]

    for _ in range(n):
        s, last, done = env.reset()[0], None, False
        while not done:
            a = soft(Q[s], 100 / (100 + N[s, 0] + N[s, 1]))
            if last:
                nudge(*last, Q[s][a])
            last = s, a
            s, r, done, _, _ = env.step(a)
        nudge(*last, r)
    return Q


def averaging(env, n, alpha, gamma, epsilon):
    Q, k, seen = rows(env), env.action_space.n, Counter()
    for episode in range(n):
        s, over = env.reset()[0], False
        while not over:
            seen[s] += 1
            a = soft(Q[s], epsilon(episode, seen[s]))
            s2, r, term, trunc, _ = env.step(a)
            e = epsilon(episode, seen[s2] + 1)
            chances = np.full(k, e / k)
            chances[Q[s2].argmax()] += 1 - e
            Q[s][a] += alpha * (r + (0 if term else gamma * chances @ Q[s2]) - Q[s][a])
            s, over = s2, term or trunc
    return Q


@agent(bl.expected_sarsa, game="cliff", alpha=1, gamma=1, epsilon=0.1)
def expected_with_full_steps(env, n):
    return averaging(env, n, 1, 1, lambda episode, visits: 0.1)


@agent(bl.expected_sarsa, UNKNOWN, alpha=0.05, gamma=1)
def expected_with_linear_decay(env, n):
    return averaging(env, n, 0.05, 1, lambda episode, visits: max(0.05, 1 - 2 * episode / n))


@agent(bl.expected_sarsa, UNKNOWN, game="taxi", alpha=0.5, gamma=0.9)
def expected_with_exponential_decay(env, n):
    return averaging(env, n, 0.5, 0.9, lambda episode, visits: 0.97**episode)


@agent(bl.expected_sarsa, UNKNOWN, game="cliff", alpha=0.3, gamma=1)
def expected_with_harmonic_decay(env, n):
    return averaging(env, n, 0.3, 1, lambda episode, visits: 1 / (1 + episode))


@agent(bl.expected_sarsa, UNKNOWN, alpha=0.1, gamma=1)
def expected_with_epsilon_by_visits(env, n):
    return averaging(env, n, 0.1, 1, lambda episode, visits: 20 / (20 + visits))


@agent(None, UNKNOWN)
def a_falling_step_size(env, n):
    Q = rows(env)
    for episode in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(Q[s], 0.1)
            s2, r, done, _, _ = env.step(a)
            Q[s][a] += 0.5 * 0.999**episode * (r + (0 if done else max(Q[s2])) - Q[s][a])
            s = s2
    return Q


@agent(bl.sarsa, UNKNOWN)
def evaluation_hands_mixed_in(env, n):
    Q = textbook_sarsa(env, n, 0.1, 1, lambda episode: 0.1)
    for _ in range(200):
        hand(env, lambda s: Q[s].argmax())
    return Q


@agent(None, UNKNOWN)
def two_step_sarsa(env, n):
    Q = rows(env)
    for _ in range(n):
        steps = hand(env, lambda s: soft(Q[s], 0.1))
        for t, (s, a, _) in enumerate(steps):
            target = sum(r for _, _, r in steps[t : t + 2]) + sum(Q[x][b] for x, b, _ in steps[t + 2 : t + 3])
            Q[s][a] += 0.1 * (target - Q[s][a])
    return Q


@agent(None, UNKNOWN, game="cliff")
def double_q(env, n):
    tables = [np.zeros((48, 4)), np.zeros((48, 4))]
    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(sum(tables)[s], 0.1)
            s2, r, done, _, _ = env.step(a)
            one, other = random.sample(tables, 2)
            one[s, a] += 0.5 * (r + other[s2, one[s2].argmax()] - one[s, a])
            s = s2
    return sum(tables) / 2


@agent(None, UNKNOWN)
def expected_under_a_softmax(env, n):
    Q = rows(env)

    def pi(s):
        return np.exp(Q[s] / 0.2) / np.exp(Q[s] / 0.2).sum()

    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = int(random.random() < pi(s)[1])
            s2, r, done, _, _ = env.step(a)
            Q[s][a] += 0.1 * (r + (0 if done else pi(s2) @ Q[s2]) - Q[s][a])
            s = s2
    return Q


@agent(None, UNKNOWN, game="cliff")
def sarsa_from_random_values(env, n):
    Q = np.random.uniform(-1, 1, (48, 4))
    for _ in range(n):
        s, done = env.reset()[0], False
        a = soft(Q[s], 0.1)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = soft(Q[s2], 0.1)
            Q[s, a] += 0.2 * (r + (0 if done else Q[s2, a2]) - Q[s, a])
            s, a = s2, a2
    return Q
