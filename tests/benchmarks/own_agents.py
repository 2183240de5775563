"""A student's own agent: the cost of diagnosing it."""

import random
import time

import gymnasium as gym
from agents import right, wrong

import blackjack_lab as bl


def diagnosis():
    yield ["`diagnose`, warm", "10,000 hands", "500,000 hands"]
    agents = {
        "Right Monte Carlo": right.plain_monte_carlo,
        "Right Q-learning": right.a_class_with_linear_decay,
        "Right Expected SARSA, ε falling": right.expected_with_linear_decay,
        "bootstraps-at-end": wrong.never_asks_if_it_is_over,
        "fresh-action": wrong.fresh_at_cards,
        "Two mistakes, one of them fresh-action": wrong.fresh_and_past_the_end,
        "Nothing matches": right.a_falling_step_size,
    }
    for name, agent in agents.items():
        row = [name]
        for hands in 10_000, 10_000, 500_000:  # the first warms up
            env = bl.record(bl.fast(gym.make("Blackjack-v1")))
            env.reset(seed=0)
            random.seed(0)
            Q = agent(env, hands)
            began = time.process_time()
            bl.diagnose(Q, env)
            row.append(f"{time.process_time() - began:.2f} s")
        yield [name, *row[2:]]
