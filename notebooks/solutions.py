"""Solutions to the exercises, for bl.solution. The checks do not need this file."""

import numpy as np

# 01: the game


def hand_value(cards):
    total = sum(cards)
    if 1 in cards and total + 10 <= 21:
        return total + 10, True
    return total, False


def play_hand(env, policy):
    state, _ = env.reset()
    trajectory, done = [], False
    while not done:
        action = policy(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        trajectory.append((state, action, reward))
        state, done = next_state, terminated or truncated
    return trajectory


# 02: returns


def all_returns(rewards, gamma):
    G, returns = 0, []
    for reward in reversed(rewards):
        G = reward + gamma * G
        returns.append(G)
    return returns[::-1]


def state_value(q, policy):
    return (policy * q).sum()


def best_action(q):
    return int(np.argmax(q))


# 03: incremental means


def update_mean(mean, count, sample):
    return mean + (sample - mean) / (count + 1)


def gradient_step(estimate, sample, alpha):
    slope = estimate - sample
    return estimate - alpha * slope


def sample_weights(alpha, n):
    return [alpha * (1 - alpha) ** (n - 1 - i) for i in range(n)]


# 04: Monte Carlo prediction


def every_visit_values(episodes):
    returns = {}
    for episode in episodes:
        G = 0
        for state, reward in reversed(episode):
            G += reward
            returns.setdefault(state, []).append(G)
    return {state: np.mean(found) for state, found in returns.items()}


def first_visit_values(episodes):
    returns = {}
    for episode in episodes:
        G, earliest = 0, {}
        for state, reward in reversed(episode):
            G += reward
            earliest[state] = G  # going backwards, an earlier visit overwrites a later one
        for state, first in earliest.items():
            returns.setdefault(state, []).append(first)
    return {state: np.mean(found) for state, found in returns.items()}


# 05: Monte Carlo control


def greedy_policy(q):
    best = q == q.max()
    return best / best.sum()


def epsilon_greedy_policy(q, epsilon):
    best = q == q.max()
    return (1 - epsilon) * best / best.sum() + epsilon / len(q)


def learn_from_hand(q, counts, hand):
    G = 0
    for state, action, reward in reversed(hand):
        G += reward
        counts[state, action] += 1
        q[state, action] += (G - q[state, action]) / counts[state, action]


# 06: TD prediction


def td_update(value, reward, next_value, terminated, alpha, gamma):
    target = reward if terminated else reward + gamma * next_value
    return value + alpha * (target - value)


def td_episode(v, episode, alpha):
    for t, (state, reward) in enumerate(episode):
        last = t == len(episode) - 1
        target = reward if last else reward + v[episode[t + 1][0]]
        v[state] += alpha * (target - v[state])


# 07: SARSA


def sarsa_update(value, reward, next_q, next_action, terminated, alpha, gamma):
    target = reward if terminated else reward + gamma * next_q[next_action]
    return value + alpha * (target - value)


def legal_policy(q, legal, epsilon):
    policy = epsilon * legal / legal.sum()
    policy[np.where(legal, q, -np.inf).argmax()] += 1 - epsilon
    return policy


def sarsa_episode(env, q, choose, alpha, gamma):
    state, _ = env.reset()
    action = choose(state)
    while True:
        next_state, reward, terminated, _, _ = env.step(action)
        if terminated:
            q[state, action] += alpha * (reward - q[state, action])
            return
        next_action = choose(next_state)
        q[state, action] += alpha * (reward + gamma * q[next_state, next_action] - q[state, action])
        state, action = next_state, next_action


# 08: Q-learning


def q_learning_target(reward, next_q, terminated, gamma):
    return reward if terminated else reward + gamma * next_q.max()


def expected_sarsa_target(reward, next_q, terminated, gamma, epsilon):
    expected = (1 - epsilon) * next_q.max() + epsilon * next_q.mean()
    return reward if terminated else reward + gamma * expected


def double_q_target(reward, picker, judge, terminated, gamma):
    return reward if terminated else reward + gamma * judge[picker.argmax()]


# 09: off-policy Monte Carlo


def importance_ratio(target, behaviour):
    ratio = 1.0
    for pi, b in zip(target, behaviour, strict=True):
        ratio *= pi / b
    return ratio


def weighted_estimate(returns, ratios):
    return np.dot(ratios, returns) / sum(ratios) if sum(ratios) > 0 else 0.0


def sample_for_q(G, target, behaviour):
    return G * np.prod(target[1:]) / np.prod(behaviour[1:])


# 10: steps and traces


def n_step_return(rewards, values, n, gamma):
    G = sum(gamma**k * reward for k, reward in enumerate(rewards[:n]))
    return G + gamma**n * values[n] if n < len(rewards) else G


def lambda_return(n_step_returns, lam):
    *early, full = n_step_returns
    return (1 - lam) * sum(lam**k * G for k, G in enumerate(early)) + lam ** len(early) * full


# 11: exact answers


def stick_value(total, dealer):
    win = sum(chance for final, chance in dealer.items() if final == 22 or final < total)
    lose = sum(chance for final, chance in dealer.items() if total < final < 22)
    return win - lose


def backup(outcomes, v, gamma):
    return sum(p * (reward + (0 if terminated else gamma * v[after])) for p, after, reward, terminated in outcomes)


def value_iteration(P, gamma):
    v = np.zeros(len(P))
    while True:
        new = np.array([max(backup(outcomes, v, gamma) for outcomes in P[state].values()) for state in P])
        if np.abs(new - v).max() < 1e-6:
            return new
        v = new


# 12: doubling


def shortcut_play(q_stick, q_hit):
    if q_hit <= q_stick:
        return "S"
    return "D" if q_hit > 0 else "H"


def double_value(total, stick):
    ace = 11 if total + 11 <= 21 else 1
    results = [stick.get(total + card, -1) for card in [ace, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10]]
    return 2 * np.mean(results)


# 13: splitting


def action_mask(cards, hands, max_hands):
    fresh = len(cards) == 2
    split = fresh and cards[0] == cards[1] and hands < max_hands
    return [1, 1, int(fresh), int(split), int(fresh and hands == 1)]


def follow_code(code, mask):
    choices = {"S": [0], "H": [1], "D": [2, 1], "Ds": [2, 0], "R": [4, 1], "Rs": [4, 0]}
    return next(action for action in choices[code] if mask[action])


# 14: your own learner


def my_q_learning(world, agent):
    q = agent.q
    state, done = world.reset(), False
    while not done:
        action = agent.act(state)
        next_state, reward, terminated, truncated = world.step(action)
        target = reward if terminated else reward + agent.gamma * q[next_state].max()
        q[state, action] += agent.visit(state, action) * (target - q[state, action])
        state, done = next_state, terminated or truncated


def optimistic_action(q, visits, c):
    return np.argmax(q + c / np.sqrt(visits + 1))
