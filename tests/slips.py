"""Slips as students make them, each one edit to a solution: (exercise, right, wrong, part of the mistake's name)."""

# ruff: noqa: E501

import ast

from common import NOTEBOOKS

SOURCE = (NOTEBOOKS / "solutions.py").read_text(encoding="utf-8")


def edited(name, right, wrong, solutions=SOURCE):
    """A solution, with one piece of its text replaced."""
    [node] = [node for node in ast.parse(solutions).body if getattr(node, "name", "") == name]
    source, student = ast.get_source_segment(solutions, node) + "\n", {"__name__": "student"}
    assert right in source
    exec(solutions + source.replace(right, wrong), student)
    return student[name]


SLIPS = [
    ("td_update", "reward if terminated else reward + gamma * next_value", "reward + gamma * next_value", "after the last step"),
    ("sarsa_update", "reward if terminated else reward + gamma * next_q[", "reward + gamma * next_q[", "after the last step"),
    ("td_episode", "target = reward if last", "target = reward + v[state] if last", "after the last step"),
    ("sarsa_episode", "alpha * (reward - q", "alpha * (reward + gamma * q[next_state, choose(next_state)] - q", "after the last step"),
    ("sarsa_episode", "next_state, next_action\n", "next_state, choose(next_state)\n", "fresh action"),
    ("sarsa_episode", "q[next_state, next_action]", "q[next_state].max()", "max in SARSA"),
    ("sarsa_update", "next_q[next_action]", "max(next_q)", "max in SARSA"),
    ("gradient_step", "estimate - alpha * slope", "estimate + alpha * slope", "Sign of the gradient"),
    ("update_mean", "/ (count + 1)", "/ count", "old count"),
    ("learn_from_hand", "/ counts[state, action]", "/ (counts[state, action] - 1)", "old count"),
    ("epsilon_greedy_policy", "(1 - epsilon) * best / best.sum() + epsilon / len(q)",
     "[1 - epsilon if a == q.argmax() else epsilon / (len(q) - 1) for a in range(len(q))]", "other actions only"),
    ("greedy_policy", "best = q == q.max()", "best = np.arange(len(q)) == np.argmax(q)", "ties to action 0"),
    ("best_action", "int(np.argmax(q))", "max([(0, 0), *zip(q, range(9))])[1]", "starts at 0"),
    ("q_learning_target", "gamma * next_q.max()\n", "gamma * max(0, *next_q)\n", "starts at 0"),
    ("all_returns", "G = reward + gamma * G\n        returns.append(G)", "returns.append(G)\n        G = reward + gamma * G", "off by one"),
    ("all_returns", "reversed(rewards):\n        G = reward + gamma * G\n        returns.append(G)",
     "rewards:\n        G = reward + gamma * G\n        returns.insert(0, G)", "Discounting forwards"),
    ("every_visit_values", "G += reward\n            returns.setdefault", "G += reward\n        returns.setdefault", "Only the first state"),
    ("learn_from_hand", "        counts[state, action] += 1\n        q[", "    counts[state, action] += 1\n    q[", "Only the first state"),
    ("first_visit_values", "earliest[state] = G", "returns.setdefault(state, []).append(G)", "First visit never checked"),
    ("sample_for_q", "np.prod(target[1:]) / np.prod(behaviour[1:])", "np.prod(target) / np.prod(behaviour)", "ratio of A_t"),
    ("hand_value", "1 in cards and total + 10 <= 21", "1 in cards", "Aces"),
    ("hand_value", "return total, False", "return total, 1 in cards", "Aces"),
    ("hand_value", "total + 10 <= 21", "total + 10 * cards.count(1) <= 21", "Aces"),
    # The old Gym, and states that stand still
    ("play_hand", "state, _ = env.reset()", "state = env.reset()", "old Gym"),
    ("play_hand", "terminated, truncated, _ = env", "terminated, _ = env", "old Gym"),
    ("sarsa_episode", "state, _ = env.reset()", "state = env.reset()", "old Gym"),
    ("sarsa_episode", "terminated, _, _ = env", "terminated, _ = env", "old Gym"),
    ("my_q_learning", "state, done = world.reset(), False", "(state, _), done = world.reset(), False", "not a Gymnasium"),
    ("my_q_learning", "truncated = world.step", "truncated, _ = world.step", "not a Gymnasium"),
    ("play_hand", "state, done = next_state, terminated", "done = terminated", "never advanced"),
    ("sarsa_episode", "state, action = next_state, next_action", "action = next_action", "never advanced"),
    ("sarsa_episode", "state, action = next_state, next_action", "pass", "never advanced"),
    ("sarsa_episode", "state, action = next_state, next_action", "state = next_state", "action is never"),
    ("my_q_learning", "state, done = next_state, terminated", "done = terminated", "never advanced"),
    ("play_hand", "(state, action, reward)", "(next_state, action, reward)", "next state"),
    ("play_hand", "env.step(action)", "env.step(policy(state))", "asked twice"),
    # What is kept from the last episode
    ("every_visit_values", "    for episode in episodes:\n        G = 0\n", "    G = 0\n    for episode in episodes:\n", "kept from the last"),
    ("first_visit_values", "    for episode in episodes:\n        G, earliest = 0, {}", "    G = 0\n    for episode in episodes:\n        earliest = {}", "kept from the last"),
    ("first_visit_values", "returns.setdefault(state, []).append(first)", "returns.setdefault(state, [first])", "kept from the last"),
    ("every_visit_values", "reversed(episode)", "episode", "forwards"),
    ("every_visit_values", "np.mean(found)", "sum(found)", "not averaged"),
    ("first_visit_values", "np.mean(found)", "found[-1]", "not averaged"),
    ("first_visit_values", "G += reward", "G = reward", "reward in place"),
    ("learn_from_hand", "reversed(hand)", "hand", "forwards"),
    ("learn_from_hand", "counts[state, action] += 1\n        q[state, action] += (G - q[state, action]) / counts[state, action]",
     "q[state, action] += (G - q[state, action]) / (counts[state, action] + 1)", "never counted"),
    ("learn_from_hand", "counts[state, action] += 1", "pass", "never counted"),
    ("learn_from_hand", "counts[state, action] += 1", "counts[state] += 1", "per state"),
    ("learn_from_hand", "(G - q[state, action])", "G", "estimate is not subtracted"),
    # The last step
    ("td_update", "reward if terminated", "0 if terminated", "target of 0"),
    ("td_episode", "reward if last", "0 if last", "target of 0"),
    ("sarsa_update", "reward if terminated", "0 if terminated", "target of 0"),
    ("sarsa_episode", "alpha * (reward - q", "alpha * (0 - q", "target of 0"),
    ("q_learning_target", "reward if terminated", "0 if terminated", "target of 0"),
    ("expected_sarsa_target", "reward if terminated", "0 if terminated", "target of 0"),
    ("double_q_target", "reward if terminated", "0 if terminated", "target of 0"),
    ("backup", "(reward + (0 if terminated else gamma * v[after]))", "(0 if terminated else reward + gamma * v[after])", "target of 0"),
    ("my_q_learning", "reward if terminated", "0 if terminated", "target of 0"),
    ("td_episode", "enumerate(episode)", "enumerate(episode[:-1])", "last step is lost"),
    ("sarsa_episode", "q[state, action] += alpha * (reward - q[state, action])", "pass", "last step is lost"),
    ("td_update", "    target =", "    if terminated:\n        return reward\n    target =", "jumps"),
    ("my_q_learning", "reward if terminated", "reward if terminated or truncated", "Truncation taken"),
    ("my_q_learning", "terminated or truncated", "terminated", "Truncation ignored"),
    # The update
    ("td_update", "(target - value)", "target", "estimate is not subtracted"),
    ("sarsa_update", "value + alpha", "alpha", "change, not the new"),
    ("update_mean", "mean + (sample", "(sample", "change, not the new"),
    ("update_mean", "mean + (sample - mean) / (count + 1)", "(mean + sample) / 2", "counts as one"),
    ("td_episode", "enumerate(episode)", "reversed(list(enumerate(episode)))", "backwards"),
    ("my_q_learning", "agent.gamma * ", "", "γ is left out"),
    ("my_q_learning", "agent.visit(state, action)", "0.1", "step size"),
    ("my_q_learning", ".max()", ".argmax()", "not its value"),
    ("double_q_target", "gamma * ", "", "γ is left out"),
    ("double_q_target", "judge[picker.argmax()]", "picker.argmax()", "not its value"),
    ("expected_sarsa_target", "(1 - epsilon) * next_q.max() + epsilon * next_q.mean()", "next_q.mean()", "plain average"),
    ("expected_sarsa_target", "next_q.mean()", "next_q.sum()", "not shared"),
    ("epsilon_greedy_policy", "epsilon / len(q)", "epsilon", "not shared"),
    ("epsilon_greedy_policy", "epsilon / len(q)", "epsilon / 2", "two actions"),
    ("epsilon_greedy_policy", " / best.sum()", "", "Ties do not share"),
    ("legal_policy", "legal.sum()", "len(q)", "illegal actions too"),
    # Discounts and weights
    ("n_step_return", "gamma**n", "gamma", "γ for γⁿ"),
    ("n_step_return", "gamma**k * reward", "reward", "rewards are not discounted"),
    ("n_step_return", "gamma**k", "gamma**(k + 1)", "off by one"),
    ("n_step_return", " if n < len(rewards) else G", "", "past the end"),
    ("all_returns", "gamma * G", "G", "γ is left out"),
    ("lambda_return", "(1 - lam) * sum", "sum", "add up to 1"),
    ("lambda_return", "lam**k", "lam**(k + 1)", "start at 0"),
    ("sample_weights", "(n - 1 - i)", "(n - i)", "once too often"),
    ("sample_weights", "alpha * (1 - alpha)", "(1 - alpha)", "α is left out"),
    ("weighted_estimate", "/ sum(ratios) if sum(ratios) > 0 else 0.0", "/ max(sum(ratios), 1)", "small sum"),
    ("weighted_estimate", " if sum(ratios) > 0 else 0.0", "", "0 / 0"),
    ("importance_ratio", "ratio *=", "ratio =", "one step"),
    ("sample_for_q", "G * np.prod", "np.prod", "return is left out"),
    # Tables
    ("value_iteration", "new = np.array([max(backup(outcomes, v, gamma) for outcomes in P[state].values()) for state in P])",
     "new = v\n        for s in P:\n            new[s] = max(backup(outcomes, v, gamma) for outcomes in P[s].values())", "copied"),
    ("value_iteration", "if np.abs(new - v).max() < 1e-6", "if True", "one sweep"),
    ("value_iteration", " for state in P])", " for state in P], dtype=int)", "array of integers"),
    ("value_iteration", "np.abs(new - v)", "(new - v)", "stops too soon"),
    ("all_returns", "returns[::-1]", "np.array(returns[::-1], dtype=int)", "array of integers"),
    ("greedy_policy", "best / best.sum()", "(best / best.sum()).astype(int)", "array of integers"),
    ("backup", "p * (reward + (0 if terminated else gamma * v[after]))", "p * reward + (0 if terminated else gamma * v[after])", "whole target"),
    ("stick_value", "win - lose", "win", "chance of winning"),
    ("stick_value", "final < total", "final <= total", "draw"),
    # The casino, and the optimist
    ("hand_value", "<= 21", "< 21", "Aces"),
    ("double_value", ", 10, 10, 10, 10]", ", 10]", "Four of the thirteen"),
    ("double_value", "card, -1)", "card, 0)", "bust"),
    ("action_mask", "fresh and cards[0]", "cards[0]", "third card"),
    ("action_mask", " and hands < max_hands", "", "limit on hands"),
    ("action_mask", "int(fresh), int(split)", "int(fresh and hands == 1), int(split)", "after a split"),
    ("follow_code", '[2, 1], "Ds": [2, 0], "R": [4, 1]', '[2, 0], "Ds": [2, 0], "R": [4, 0]', "always to stick"),
    ("follow_code", '"R": [4, 1], "Rs": [4, 0]', '"R": [3, 1], "Rs": [3, 0]', "action 4"),
    ("optimistic_action", "np.sqrt(visits + 1)", "(visits + 1)", "square root"),
    ("optimistic_action", "(visits + 1)", "(visits)", "the + 1"),
    ("optimistic_action", "np.argmax", "np.max", "not the action"),
]  # fmt: skip
