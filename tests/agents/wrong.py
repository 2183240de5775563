"""Agents with a bug. Those marked UNKNOWN have one with no name, and must not be confirmed."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

import blackjack_lab as bl

from . import UNKNOWN, labeller
from .right import averaging, hand, rows, soft, textbook_sarsa

CASES = []
agent = labeller(CASES)


@agent(bl.q_learning, "bootstraps-at-end", alpha=0.1, gamma=0.95)
def never_asks_if_it_is_over(env, n):
    Q = np.zeros((32, 11, 2, 2))
    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(Q[s], 0.1)
            s2, r, done, _, _ = env.step(a)
            Q[s][a] += 0.1 * (r + 0.95 * Q[s2].max() - Q[s][a])
            s = s2
    return Q


@agent(bl.sarsa, "bootstraps-at-end", alpha=0.05, gamma=1)
def sarsa_past_the_end(env, n):
    Q = defaultdict(lambda: [0.0, 0.0])
    for _ in range(n):
        s, done = env.reset()[0], False
        a = soft(Q[s], 0.2)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = soft(Q[s2], 0.2)
            Q[s][a] += 0.05 * (r + Q[s2][a2] - Q[s][a])
            s, a = s2, a2
    return Q


@agent(bl.td_prediction, "bootstraps-at-end", alpha=None)
def td_past_the_end(env, n):
    V, N = defaultdict(float), Counter()
    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            s2, r, done, _, _ = env.step(int(s[0] < 18))
            N[s] += 1
            V[s] += (r + V[s2] - V[s]) / N[s]
            s = s2
    return V


@agent(bl.q_learning, "bootstraps-at-end", game="lake", alpha=0.2, initial=0.5)
def optimism_about_the_holes(env, n):
    Q = np.ones((16, 4)) / 2
    for _ in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = soft(Q[s], 0.3)
            s2, r, *flags, _ = env.step(a)
            Q[s, a] = 0.8 * Q[s, a] + 0.2 * (r + 0.9 * Q[s2].max())
            s, over = s2, any(flags)
    return Q


@agent(bl.q_learning, "stops-at-truncation", game="taxi", alpha=0.1, gamma=0.99)
def done_is_either_flag(env, n):
    Q = np.zeros((500, 6))
    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(Q[s], 0.1)
            s2, r, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            Q[s, a] += 0.1 * (r + 0.99 * Q[s2].max() * (not done) - Q[s, a])
            s = s2
    return Q


@agent(bl.sarsa, "stops-at-truncation", game="short cliff", alpha=0.5)
def a_last_update_of_its_own(env, n):
    Q = defaultdict(lambda: dict.fromkeys(range(4), 0.0))
    for _ in range(n):
        s = env.reset()[0]
        a = soft(list(Q[s].values()), 0.1)
        while True:
            s2, r, term, trunc, _ = env.step(a)
            if term or trunc:
                Q[s][a] += 0.5 * (r - Q[s][a])
                break
            a2 = soft(list(Q[s2].values()), 0.1)
            Q[s][a] += 0.5 * (r + Q[s2][a2] - Q[s][a])
            s, a = s2, a2
    return Q


def chooses_twice(env, n, alpha, gamma, epsilon, stops=True):
    Q = rows(env)
    for episode in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = soft(Q[s], epsilon(episode))
            s2, r, term, trunc, _ = env.step(a)
            later = 0 if term and stops else Q[s2][soft(Q[s2], epsilon(episode))]
            Q[s][a] += alpha * (r + gamma * later - Q[s][a])
            s, over = s2, term or trunc
    return Q


@agent(bl.sarsa, "fresh-action", told={"meant": bl.sarsa}, alpha=0.1, gamma=1)
def fresh_at_cards(env, n):
    return chooses_twice(env, n, 0.1, 1, lambda episode: 0.1)


@agent(bl.sarsa, "fresh-action", game="cliff", told={"alpha": 0.5, "gamma": 1}, alpha=0.5, gamma=1)
def fresh_on_the_cliff(env, n):
    return chooses_twice(env, n, 0.5, 1, lambda episode: 0.1)


@agent(bl.sarsa, "fresh-action", game="taxi", alpha=0.2, gamma=0.95)
def fresh_with_decay(env, n):
    return chooses_twice(env, n, 0.2, 0.95, lambda episode: 0.98**episode)


@agent(bl.sarsa, "fresh-action bootstraps-at-end", alpha=0.1, gamma=0.9)
def fresh_and_past_the_end(env, n):
    return chooses_twice(env, n, 0.1, 0.9, lambda episode: 0.2, stops=False)


@agent(bl.q_learning, "other-algorithm", told={"meant": bl.sarsa})
def the_greedy_action_in_sarsas_target(env, n):
    Q = rows(env)
    for _ in range(n):
        s, done = env.reset()[0], False
        a = soft(Q[s], 0.1)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = soft(Q[s2], 0.1)
            Q[s][a] += 0.1 * (r + (0 if done else Q[s2][np.argmax(Q[s2])]) - Q[s][a])
            s, a = s2, a2
    return Q


@agent(bl.expected_sarsa, "other-algorithm", game="windy", told={"meant": bl.q_learning})
def averages_where_it_should_maximise(env, n):
    return averaging(env, n, 0.5, 1, lambda episode, visits: 0.1)


@agent(bl.sarsa, "other-algorithm", told={"meant": bl.sarsa, "gamma": 0.9}, gamma=1)
def forgets_to_discount(env, n):
    return textbook_sarsa(env, n, 0.1, 1, lambda episode: 0.1)


@agent(bl.q_learning, "argmax-for-max", game="cliff", alpha=0.3, gamma=0.9)
def adds_the_number_of_an_action(env, n):
    Q, s = np.zeros((48, 4)), env.reset()[0]
    for _ in range(40 * n):
        a = soft(Q[s], 0.3)
        s2, r, done, _, _ = env.step(a)
        Q[s, a] += 0.3 * (r + 0.9 * np.argmax(Q[s2]) * (not done) - Q[s, a])
        s = env.reset()[0] if done else s2
    return Q


@agent(bl.q_learning, "argmax-for-max bootstraps-at-end", alpha=0.05)
def two_slips_in_one_target(env, n):
    Q = rows(env)
    for _ in range(n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(Q[s], 0.2)
            s2, r, done, _, _ = env.step(a)
            Q[s][a] += 0.05 * (r + Q[s2].argmax() - Q[s][a])
            s = s2
    return Q


@agent(bl.mc_control, "wrong-sign", alpha=0.01)
def climbs_the_gradient(env, n):
    Q = defaultdict(float)
    for _ in range(n):
        steps = hand(env, lambda s: soft([Q[s, 0], Q[s, 1]], 0.1))
        for s, a, _ in steps:
            gradient = Q[s, a] - steps[-1][2]
            Q[s, a] += 0.01 * gradient
    return Q


@agent(bl.q_learning, "wrong-sign", alpha=0.5)
def blows_up(env, n):
    Q = rows(env)
    for _ in range(4 * n):
        s, done = env.reset()[0], False
        while not done:
            a = soft(Q[s], 0.1)
            s2, r, done, _, _ = env.step(a)
            Q[s][a] -= 0.5 * (r + (0 if done else Q[s2].max()) - Q[s][a])
            s = s2
    return Q


@agent(bl.q_learning, "state-not-advanced", alpha=0.1, gamma=0.9)
def stuck_in_the_first_state(env, n):
    @dataclass
    class Learner:
        table: dict = field(default_factory=lambda: rows(env))

        def episode(self):
            self.state, done = env.reset()[0], False
            while not done:
                action = soft(self.table[self.state], 0.2)
                state, reward, done, _, _ = env.step(action)
                error = reward + (0 if done else 0.9 * self.table[state].max()) - self.table[self.state][action]
                self.table[self.state][action] += 0.1 * error

    learner = Learner()
    for _ in range(n):
        learner.episode()
    return learner.table


@agent(bl.mc_control, "state-not-advanced", alpha=None)
def a_first_visit_to_the_only_state(env, n):
    Q, N = rows(env), rows(env)
    for _ in range(n):
        s, done, pairs = env.reset()[0], False, set()
        while not done:
            a = soft(Q[s], 0.3)
            _, r, done, _, _ = env.step(a)
            pairs.add((s, a))
        for s, a in pairs:
            N[s][a] += 1
            Q[s][a] += (r - Q[s][a]) / N[s][a]
    return Q


@agent(bl.mc_prediction, "next-state-updated", alpha=None)
def appends_after_the_step(env, n):
    returns = defaultdict(list)
    for _ in range(n):
        s, done, states = env.reset()[0], False, []
        while not done:
            s, r, done, _, _ = env.step(int(s[0] < 19))
            states.append(s)
        for s in states:
            returns[s].append(r)
    return {s: sum(gs) / len(gs) for s, gs in returns.items()}


@agent(bl.q_learning, "next-state-updated", game="taxi", alpha=0.2)
def moves_on_too_soon(env, n):
    Q = np.zeros((500, 6))
    for _ in range(n):
        s, term, trunc = env.reset()[0], False, False
        while not (term or trunc):
            a = soft(Q[s], 0.1)
            s, r, term, trunc, _ = env.step(a)
            Q[s, a] += 0.2 * (r + (0 if term else 0.9 * Q[s].max()) - Q[s, a])
    return Q


@agent(bl.mc_control, "returns-forwards", game="short cliff", alpha=None, gamma=0.9)
def forgets_to_reverse(env, n):
    Q, N = rows(env), rows(env)
    for _ in range(n):
        G = 0
        for s, a, r in hand(env, lambda s: soft(Q[s], 0.2)):
            G = 0.9 * G + r
            N[s][a] += 1
            Q[s][a] += (G - Q[s][a]) / N[s][a]
    return Q


@agent(bl.mc_prediction, "returns-forwards", alpha=None, gamma=0.8)
def discounts_from_the_deal(env, n):
    total, count = defaultdict(float), defaultdict(int)
    for _ in range(n):
        steps = hand(env, lambda s: int(s[0] < 20))
        for t, (s, _, _) in enumerate(steps):
            total[s] += sum(0.8**k * steps[k][2] for k in range(t, len(steps)))
            count[s] += 1
    return {s: total[s] / count[s] for s in total}


@agent(bl.mc_control, "reward-for-return returns-forwards", told={"meant": bl.mc_control}, alpha=None)
def averages_rewards(env, n):
    Q, N = rows(env), Counter()
    for _ in range(n):
        for s, a, r in hand(env, lambda s: soft(Q[s], 0.1)):
            N[s, a] += 1
            Q[s][a] += (r - Q[s][a]) / N[s, a]
    return Q


@agent(bl.sarsa, "reward-for-return", game="short cliff", told={"meant": bl.sarsa}, alpha=0.1)
def a_discount_of_nothing(env, n):
    return textbook_sarsa(env, n, 0.1, 0, lambda episode: 0.3)


@agent(bl.mc_control, "first-step-only", alpha=None)
def the_update_is_outside_the_loop(env, n):
    Q, N = {}, {}
    for _ in range(n):
        G = 0
        for s, a, r in hand(env, lambda s: soft([Q.get((s, b), 0) for b in (0, 1)], 0.1))[::-1]:  # noqa: B007
            G += r
        N[s, a] = N.get((s, a), 0) + 1
        Q[s, a] = Q.get((s, a), 0) + (G - Q.get((s, a), 0)) / N[s, a]
    return Q


@agent(bl.mc_control, "count-per-state")
def one_count_for_both_actions(env, n):
    Q, N = rows(env), Counter()
    for _ in range(n):
        steps = hand(env, lambda s: soft(Q[s], 0.1))
        for s, a, _ in steps:
            N[s] += 1
            Q[s][a] += (steps[-1][2] - Q[s][a]) / N[s]
    return Q


@agent(bl.mc_control, "count-per-state")
def a_sum_over_the_wrong_count(env, n):
    Q, total, N = rows(env), rows(env), Counter()
    for _ in range(n):
        steps = hand(env, lambda s: soft(Q[s], 0.25))
        for s, a, _ in steps:
            total[s][a] += steps[-1][2]
            N[s] += 1
            Q[s][a] = total[s][a] / N[s]
    return Q


@agent(bl.mc_prediction, "count-off-by-one")
def counts_start_at_one(env, n):
    total, count = np.zeros((32, 11, 2)), np.ones((32, 11, 2))
    for _ in range(n):
        steps = hand(env, lambda s: int(s[0] < 20))
        for s, _, _ in steps:
            total[s] += steps[-1][2]
            count[s] += 1
    return total / count


@agent(bl.q_learning, "count-off-by-one", game="lake", gamma=0.95)
def guards_against_dividing_by_zero(env, n):
    Q, N = np.zeros((16, 4)), np.zeros((16, 4))
    for _ in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = soft(Q[s], 0.8)
            s2, r, term, trunc, _ = env.step(a)
            N[s, a] += 1
            Q[s, a] += (r + 0.95 * Q[s2].max() - Q[s, a]) / (N[s, a] + 1)
            s, over = s2, term or trunc
    return Q


def monte_carlo(env, n, choose):
    Q, N = rows(env), rows(env)
    for _ in range(n):
        steps = hand(env, lambda s: choose(Q[s], s))
        for s, a, _ in steps:
            N[s][a] += 1
            Q[s][a] += (steps[-1][2] - Q[s][a]) / N[s][a]
    return Q


@agent(bl.mc_control, "never-explores", epsilon=0)
def randint_never_gives_less(env, n):
    return monte_carlo(env, n, lambda q, s: random.randint(0, 1) if random.randint(1, 10) < 0.1 else q.argmax())


@agent(None, "never-explores", game="cliff", told={"meant": bl.sarsa})
def epsilon_rounds_down_to_nothing(env, n):
    return textbook_sarsa(env, n, 0.5, 1, lambda episode: 1 // (episode + 2))


@agent(bl.mc_control, "never-improves", told={"meant": bl.mc_control})
def plays_at_random(env, n):
    return monte_carlo(env, n, lambda q, s: env.action_space.sample())


@agent(bl.mc_control, "never-improves", told={"meant": bl.mc_control})
def keeps_its_first_policy(env, n):
    return monte_carlo(env, n, lambda q, s: soft([s[0] >= 17, s[0] < 17], 0.2))


@agent(bl.mc_control, "never-improves")
def prefers_its_worst_action(env, n):
    return monte_carlo(env, n, lambda q, s: soft(-q, 0.1))


@agent(bl.q_learning, UNKNOWN, game="taxi")  # soon stuck on one action, as a fixed policy might be
def argmin_off_policy(env, n):
    Q = np.zeros((500, 6))
    for _ in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = env.action_space.sample() if random.random() < 0.2 else Q[s].argmin()
            s2, r, term, trunc, _ = env.step(a)
            Q[s, a] += 0.1 * (r + (0 if term else Q[s2].max()) - Q[s, a])
            s, over = s2, term or trunc
    return Q


def one_step(env, n, new_value, dtype=float):
    Q = defaultdict(lambda: np.zeros(env.action_space.n, dtype))
    for _ in range(n):
        s, over = env.reset()[0], False
        while not over:
            a = soft(Q[s], 0.2)
            s2, r, term, trunc, _ = env.step(a)
            Q[s][a] = new_value(Q[s][a], r, Q[s2] * (not term), a)
            s, over = s2, term or trunc
    return Q


@agent(None, UNKNOWN)
def brackets_in_the_wrong_place(env, n):
    return one_step(env, n, lambda q, r, later, a: q + 0.1 * (r + 0.9 * later.max()) - q)


@agent(None, UNKNOWN, game="cliff")
def the_same_action_in_the_target(env, n):
    return one_step(env, n // 3, lambda q, r, later, a: q + 0.1 * (r + 0.9 * later[a] - q))


@agent(None, UNKNOWN)
def the_same_action_at_cards(env, n):
    return one_step(env, n, lambda q, r, later, a: q + 0.1 * (r + later[a] - q))


@agent(None, UNKNOWN)
def the_minimum_in_the_target(env, n):
    return one_step(env, n, lambda q, r, later, a: q + 0.1 * (r + later.min() - q))


@agent(None, UNKNOWN)
def a_maximum_that_starts_at_zero(env, n):
    return one_step(env, n, lambda q, r, later, a: q + 0.1 * (r + max(0, *later) - q))


@agent(None, UNKNOWN, game="short cliff")
def a_table_of_integers(env, n):
    return one_step(env, n, lambda q, r, later, a: q + 0.5 * (r + later.max() - q), int)


@agent(None, UNKNOWN, game="short lake")
def last_visit_for_first(env, n):
    Q, N = rows(env), Counter()
    for _ in range(n):
        G, seen = 0, set()
        for s, a, r in reversed(hand(env, lambda s: soft(Q[s], 0.9))):
            G = r + 0.9 * G
            if (s, a) not in seen:
                seen.add((s, a))
                N[s, a] += 1
                Q[s][a] += (G - Q[s][a]) / N[s, a]
    return Q


@agent(None, UNKNOWN)
def keeps_g_from_the_last_hand(env, n):
    V, N, G = defaultdict(float), Counter(), 0
    for _ in range(n):
        for s, _, r in reversed(hand(env, lambda s: int(s[0] < 20))):
            G = r + 0.9 * G
            N[s] += 1
            V[s] += (G - V[s]) / N[s]
    return V


@agent(bl.sarsa, UNKNOWN)
def the_test_of_epsilon_is_backwards(env, n):
    return textbook_sarsa(env, n, 0.1, 1, lambda episode: 1 - max(0.1, 1 - 2 * episode / n))
