"""A second solution to each exercise, written in another style than notebooks/solutions.py."""

import itertools
import math
from collections import defaultdict

import numpy as np


def hand_value(cards):
    total, high = sum(11 if card == 1 else card for card in cards), cards.count(1)
    while total > 21 and high:
        total, high = total - 10, high - 1
    return [np.int64(total), high]


def play_hand(env, policy):
    state = env.reset()[0]
    while True:
        action = policy(state)
        step = env.step(action)
        yield [state, action, step[1]]
        if step[2]:
            return
        state = step[0]


def all_returns(rewards, gamma):
    return np.array([np.polyval(rewards[t:][::-1], gamma) for t in range(len(rewards))])


def state_value(q, policy):
    return np.average(q, weights=policy)


def best_action(q):
    return max(range(len(q)), key=q.__getitem__)


def update_mean(mean, count, sample):
    return (mean * count + sample) / (count + 1)


def gradient_step(estimate, sample, alpha):
    return np.float32((1 - alpha) * estimate + alpha * sample)


def sample_weights(alpha, n):
    return () if n == 0 else (*(w * (1 - alpha) for w in sample_weights(alpha, n - 1)), alpha)


def _means(episodes, counts):
    v, n = defaultdict(float), defaultdict(int)
    for episode in episodes:
        states, rewards = zip(*episode, strict=True)
        for t, state in enumerate(states):
            if counts(state, states[:t]):
                n[state] += 1
                v[state] += (sum(rewards[t:]) - v[state]) / n[state]
    return v


def every_visit_values(episodes):
    return _means(episodes, lambda state, earlier: True)


def first_visit_values(episodes):
    return _means(episodes, lambda state, earlier: state not in earlier)


def greedy_policy(q):
    values = list(q)
    return [1 / values.count(value) if value == max(values) else 0 for value in values]


def epsilon_greedy_policy(q, epsilon):
    return [p + epsilon * (1 / len(q) - p) for p in greedy_policy(q)]


def learn_from_hand(q, counts, hand):
    q = q.copy()
    for t, (state, action, _) in enumerate(hand):
        counts[state][action] += 1
        q[state][action] += (sum(step[2] for step in hand[t:]) - q[state][action]) / counts[state][action]
    return q, counts


def td_update(value, reward, next_value, terminated, alpha, gamma):
    return (1 - alpha) * value + alpha * (reward + gamma * next_value * (not terminated))


def td_episode(v, episode, alpha):
    for (state, reward), after in itertools.zip_longest(episode, episode[1:]):
        v[state] = td_update(v[state], reward, v[after[0]] if after else 0, after is None, alpha, 1)
    return v


def sarsa_update(value, reward, next_q, next_action, terminated, alpha, gamma):
    return td_update(value, reward, next_q[next_action], terminated, alpha, gamma)


def legal_policy(q, legal, epsilon):
    allowed = [action for action in range(len(q)) if legal[action]]
    best = max(allowed, key=q.__getitem__)
    return [(a in allowed) * epsilon / len(allowed) + (a == best) * (1 - epsilon) for a in range(len(q))]


def sarsa_episode(env, q, choose, alpha, gamma):
    s = env.reset(seed=0)[0]
    a, done = choose(s), False
    while not done:
        s2, r, done, *_ = env.step(a)
        a2 = choose(s2)  # also after the last step, where it is not used
        q[s, a] = sarsa_update(q[s, a], r, q[s2], a2, done, alpha, gamma)
        s, a = s2, a2


def q_learning_target(reward, next_q, terminated, gamma):
    return reward + (1 - terminated) * gamma * sorted(next_q)[-1]


def expected_sarsa_target(reward, next_q, terminated, gamma, epsilon):
    return reward + (1 - terminated) * gamma * np.dot(epsilon_greedy_policy(next_q, epsilon), next_q)


def double_q_target(reward, picker, judge, terminated, gamma):
    return reward + (1 - terminated) * gamma * max(zip(picker, judge, strict=True))[1]


def importance_ratio(target, behaviour):
    return math.prod(target) / math.prod(behaviour)


def weighted_estimate(returns, ratios):
    estimate = weight = 0
    for G, ratio in zip(returns, ratios, strict=True):
        weight += ratio
        estimate += ratio / weight * (G - estimate) if ratio else 0
    return estimate


def sample_for_q(G, target, behaviour):
    return G * importance_ratio(target[1:], behaviour[1:])


def n_step_return(rewards, values, n, gamma):
    if not rewards:
        return 0
    return values[0] if n == 0 else rewards[0] + gamma * n_step_return(rewards[1:], values[1:], n - 1, gamma)


def lambda_return(n_step_returns, lam):
    G = n_step_returns.pop()
    while n_step_returns:
        G = (1 - lam) * n_step_returns.pop() + lam * G
    return G


def stick_value(total, dealer):
    return sum(chance * np.sign(total - final % 22) for final, chance in dealer.items())


def backup(outcomes, v, gamma):
    return np.average([r + gamma * v[s] * (not end) for _, s, r, end in outcomes], weights=[o[0] for o in outcomes])


def value_iteration(P, gamma):
    v = [0] * len(P)
    for _, state in itertools.product(range(60), P):
        v[state] = max(backup(P[state][action], v, gamma) for action in P[state])
    return v


def shortcut_play(q_stick, q_hit):
    return "SHD"[(q_hit > q_stick) + (q_hit > max(q_stick, 0))]


def double_value(total, stick):
    totals = [hand_value([total, min(card, 10)])[0] for card in range(1, 14)]
    return sum(-2 if after > 21 else 2 * stick[after] for after in totals) / 13


def action_mask(cards, hands, max_hands):
    if len(cards) > 2:
        return np.array([1, 1, 0, 0, 0], dtype=np.int8)
    return True, True, True, len(set(cards)) == 1 and hands != max_hands, hands == 1


def follow_code(code, mask):
    first = "SHDPR".index(code[0])
    return first if mask[first] else int(len(code) == 1)


def my_q_learning(world, agent):
    state = world.reset()
    action = agent.act(state)
    while True:
        after, reward, terminated, truncated = world.step(action)
        error = reward + (0 if terminated else agent.gamma * agent.max_q(after)) - agent.q[state][action]
        agent.q[state][action] += agent.visit(state, action) * error
        if terminated or truncated:
            break
        state, action = after, agent.act(after)


def optimistic_action(q, visits, c):
    scores = [value + c * (count + 1) ** -0.5 for value, count in zip(q, visits, strict=True)]
    return scores.index(max(scores))


def band_features(total, bands):
    lows, highs = np.transpose(bands)
    return (lows <= total) & (total <= highs)


def linear_step(w, x, target, alpha):
    error = target - sum(w * x)
    for i, feature in enumerate(x):
        w[i] += alpha * error * feature
    return w


def linear_q_update(w, x, action, reward, next_x, terminated, alpha):
    future = max(np.dot(row, next_x) for row in w) * (not terminated)
    linear_step(w[action], x, reward + future, alpha)


def total_regret(means, pulled):
    return len(pulled) * max(means) - np.bincount(pulled, minlength=len(means)) @ means


def upper_bounds(q, counts, c):
    return [value + c * (math.log(1 + sum(counts)) / n) ** 0.5 for value, n in zip(q, counts, strict=True)]


def new_preferences(preferences, arm, reward, baseline, alpha):
    weights = np.exp(preferences - preferences.max())
    for other, weight in enumerate(weights):
        preferences[other] += alpha * (reward - baseline) * ((other == arm) - weight / weights.sum())
    return preferences


def optimistic_player(payouts, initial, alpha):
    values = [initial for _ in payouts[0]]
    for t in range(len(payouts)):
        arm = values.index(max(values))
        values[arm] = (1 - alpha) * values[arm] + alpha * payouts[t][arm]
    return values


def shaped_rewards(states, rewards, terminated, potential, gamma):
    now = np.array([potential[state] for state in states], dtype=float)
    ahead = np.append(now[1:-1], now[-1] * (not terminated))
    return rewards + gamma * ahead - now[:-1]


def replay(q, model, pairs, alpha, gamma):
    q = q.copy()
    for pair in pairs:
        r, s, done = model[pair]
        q[pair] = (1 - alpha) * q[pair] + alpha * (r + gamma * max(q[s]) * (1 - done))
    return q


def curious_target(q, outcome, last_tried, now, kappa, gamma):
    return outcome[0] + kappa * (now - last_tried) ** 0.5 + (not outcome[2]) * gamma * q.max(axis=1)[outcome[1]]


def counted_value(q, steps, state, action, gamma):
    paid, went_to, n = 0, np.zeros(len(q)), 0
    for step in steps:
        if step[0] == state and step[1] == action:
            paid, n = paid + step[2], n + 1
            went_to[step[3]] += not step[4]
    return (paid + gamma * went_to @ q.max(axis=1)) / n
