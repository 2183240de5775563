"""Checks for assignment A2. Each agent plays Blackjack, the cliff and Taxi, and `diagnose` judges every update."""

import blackjack_lab as bl
from blackjack_lab import Exercise

from .referee import SECONDS, TAXI, one_step_judge

GAMES = ("CliffWalking-v1", 100, {}), (TAXI, 50, {})
LIMITS = "Leave the next value out of the target only if terminated. Leave the loop if terminated or truncated."

EXERCISES = [
    Exercise(
        "sarsa_agent(env, episodes, alpha, epsilon, gamma)",
        hints=[
            "Q = defaultdict(lambda: np.zeros(env.action_space.n)) suits all three games. Make it inside the function.",
            "Choose the first action before the inner loop. Inside: step, choose the next action, update, and carry "
            "both the state and the action over.",
            LIMITS,
        ],
        points=4,
        judge=one_step_judge(bl.sarsa, *GAMES),
        seconds=SECONDS,
    ),
    Exercise(
        "q_learning_agent(env, episodes, alpha, epsilon, gamma)",
        hints=[
            "The target needs no next action, so choose each action at the top of the inner loop.",
            "The next value is Q[next_state].max(): a value, where argmax would give an action.",
            LIMITS,
        ],
        points=4,
        judge=one_step_judge(bl.q_learning, *GAMES),
        seconds=SECONDS,
    ),
    Exercise(
        "expected_sarsa_agent(env, episodes, alpha, epsilon, gamma)",
        hints=[
            "Copy your Q-learning. Only the next value changes.",
            "With chance 1 - ε the next action is greedy, and with chance ε it is any action. So mix the row's "
            "maximum with its mean.",
        ],
        points=2,
        judge=one_step_judge(bl.expected_sarsa, *GAMES),
        seconds=SECONDS,
    ),
]
