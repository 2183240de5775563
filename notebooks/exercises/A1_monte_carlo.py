"""Checks for assignment A1. Each runs the student's program, and judges what it did."""

import copy
import numbers
from collections import defaultdict

import numpy as np

import blackjack_lab as bl
from blackjack_lab import Exercise, Mistake

from .referee import SECONDS, Referee, examine, neglected_action, wrong_epsilon


def judge_prediction(predict, chance):
    limit, moves = chance.randint(17, 20), [chance.choice([1, 2]) for _ in range(16)]
    games = ("Blackjack-v1", 2000, lambda state: int(state[0] < limit)), ("FrozenLake-v1", 1500, moves.__getitem__)
    for game, episodes, policy in games:
        referee, gamma = Referee(game, chance, max_episode_steps=20), chance.choice([0.8, 0.9])
        report, fault = examine(
            lambda env: predict(env, policy, episodes, gamma),  # noqa: B023  # called at once
            referee,
            episodes,
            meant=bl.mc_prediction,
            alpha=None,
            gamma=gamma,
        )
        if fault:
            return fault
        if any(action != policy(state) for steps in referee.played for state, action, _ in steps):
            return "It does not always take the action that policy(state) gives."
    if not report.first_visit:
        why = "On FrozenLake an episode can come back to a state. Only the return from its first visit should count."
        return Mistake("First visit never checked", why)
    return True


def judge_control(control, chance):
    def run(game, episodes, epsilon, **options):
        gamma = chance.choice([0.8, 0.9])
        meant = {"meant": bl.mc_control, "alpha": None, "gamma": gamma}
        referee = Referee(game, chance, **options)
        return examine(lambda env: control(env, episodes, epsilon, gamma), referee, episodes, **meant)

    report, fault = run("Blackjack-v1", 6000, lambda episode: 0.3)
    if fault := fault or wrong_epsilon(report, 0.3):
        return fault
    report, fault = run("Blackjack-v1", 6000, lambda episode: 0.7 if episode < 3000 else 0.1)
    if fault or not 0.25 < report.settings["epsilon"] < 0.55:
        return fault or "It does not follow the schedule. Call epsilon(episode) for each episode, counting from 0."
    _, fault = run("CliffWalking-v1", 300, lambda episode: 0.3, max_episode_steps=30)
    return fault or neglected_action(lambda env, episodes: control(env, episodes, lambda _: 1.0, 1.0), chance) or True


def judge_trial(trial, chance):
    Q = defaultdict(lambda: np.zeros(2))
    for total, upcard, ace in np.ndindex(22, 11, 2):
        Q[total, upcard, ace][:] = chance.random(), chance.random()
    referee, episodes, given = Referee("Blackjack-v1", chance), chance.randint(400, 600), copy.deepcopy(Q)
    answer = trial(referee, given, episodes)
    referee.check_count(episodes)
    if any((given[state] != Q[state]).any() for state in Q):
        return "It changed Q. A trial only plays."
    if any(action != Q[state].argmax() for steps in referee.played for state, action, _ in steps):
        return "It does not always take the greedy action. A trial has no ε."
    pair = isinstance(answer, tuple | list | np.ndarray) and len(answer) == 2
    if not pair or not all(isinstance(part, numbers.Real) for part in answer):
        return f"It must return two numbers, the mean and its standard error, and not {answer!r:.80}."
    returns = [sum(reward for _, _, reward in steps) for steps in referee.played]
    mean, spread = np.mean(returns), np.std(returns)
    if not abs(answer[0] - mean) < 1e-6:
        return f"Its {episodes} hands had a mean return of {mean:.4f}, but it returned {answer[0]:.4f}."
    if abs(answer[1] / spread - 1) < 0.005:
        return Mistake("The spread of one hand", "That is the standard deviation. Divide it by √episodes.")
    error = spread / np.sqrt(episodes)  # the margin allows for n − 1 in place of n
    return bool(abs(answer[1] / error - 1) < 0.005) or f"The standard error is {error:.4f}, and not {answer[1]:.4f}."


EXERCISES = [
    Exercise(
        "predict_values(env, policy, episodes, gamma)",
        hints=[
            "Begin with a helper that plays one episode, and returns its list of (state, action, reward).",
            "Walk that list backwards, with G = reward + gamma * G. Keep a sum of returns and a count for each state.",
            "Step t is a first visit if its state is not among the states of the steps before t. A set that you fill "
            "while walking backwards would find the last visit instead.",
        ],
        points=3,
        judge=judge_prediction,
        seconds=SECONDS,
    ),
    Exercise(
        "soft_control(env, episodes, epsilon, gamma)",
        hints=[
            "Make Q and N with defaultdict(lambda: np.zeros(env.action_space.n)), inside the function.",
            "Your helper from part 1 can play the episode, if you hand it a policy that is ε-greedy in Q.",
            "For each step, backwards: update G, add 1 to N[state][action], and move Q[state][action] by "
            "(G - Q[state][action]) / N[state][action].",
        ],
        points=5,
        judge=judge_control,
        seconds=SECONDS,
    ),
    Exercise(
        "greedy_trial(env, Q, episodes)",
        hints=[
            "Play with the policy lambda state: Q[state].argmax(), and list each episode's total reward.",
            "The standard error of a mean is the standard deviation, divided by the square root of the count.",
        ],
        points=2,
        judge=judge_trial,
    ),
]
