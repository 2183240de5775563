"""Checks for assignment A3. A repair passes if `diagnose` confirms it as the algorithm that it claims to be."""

import blackjack_lab as bl
from blackjack_lab import Exercise

from .referee import SECONDS, Referee, examine, one_step_judge, wrong_epsilon

SHORT_CLIFF = "CliffWalking-v1", 200, {"max_episode_steps": 30}


def judge_monte_carlo(agent, chance):
    epsilon, meant = chance.choice([0.2, 0.25, 0.3]), {"meant": bl.mc_control, "alpha": None, "gamma": 1}
    report, fault = examine(lambda env: agent(env, 6000, epsilon), Referee("Blackjack-v1", chance), 6000, **meant)
    return fault or wrong_epsilon(report, epsilon) or True


def repair(signature, judge, *hints):
    return Exercise(signature, hints=hints, points=2, judge=judge, seconds=SECONDS)


EXERCISES = [
    repair(
        "repaired_a(env, episodes, alpha, epsilon, gamma)",
        one_step_judge(bl.q_learning),
        "No hand pays more than 1. Which action's values have grown past that?",
        "After a stick, Gymnasium shows the same state again. What should follow the end of a hand?",
    ),
    repair(
        "repaired_b(env, episodes, epsilon)",
        judge_monte_carlo,
        "A hit on 11 or less cannot bust, so its own reward is always 0. Is its return?",
        "Follow G through the hand 11, hit, 20, stick, win. What is it when (11, hit) is updated?",
    ),
    repair(
        "repaired_c(env, episodes, epsilon)",
        judge_monte_carlo,
        "Lesson 05 has a picture like this one, under the heading Greedy gets stuck.",
        "Suppose that the first if is true. Which line sets the action last?",
    ),
    repair(
        "repaired_d(env, episodes, alpha, epsilon, gamma)",
        one_step_judge(bl.sarsa, ("CliffWalking-v1", 100, {})),
        "Which algorithm of lesson 08 walks along the edge, and what is in its target?",
        "Look at the default for epsilon in choose.",
        "There is a second line to mend. Is the action in the target the one that is played next?",
    ),
    repair(
        "repaired_e(env, episodes, alpha, epsilon, gamma)",
        one_step_judge(bl.q_learning, SHORT_CLIFF),
        "The values are all too low, as if some walks had ended in a hole that were still on the ice.",
        "When the time limit strikes, the target is the reward alone. Had anything really ended?",
    ),
]
