"""Grading and drawing a student's own tables."""

from functools import partial

import gymnasium as gym
import numpy as np
from benchmarks.baselines import seconds
from common import TAXI, table

import blackjack_lab as bl
from blackjack_lab.plots.figure import to_png


def grades():
    small, large = gym.make("Blackjack-v1"), table(max_hands=4)

    def own_q(env):
        best = bl.solve(env)
        return dict(zip(best.task.spaces.observations(best.task.positions), best.rows.q, strict=True))

    def timed_value(env):
        return bl.evaluate(env, np.zeros(env.observation_space.n)).value

    def curve(returns):
        return to_png(bl.plot_curves(returns))

    def chain(states):
        return {s: {a: [(1.0, s + a + 1, -1.0, s + a + 1 >= states)] for a in (0, 1)} for s in range(states)}

    timed = gym.make("FrozenLake-v1"), gym.make(TAXI, max_episode_steps=10_000)
    yield "Call", "Small", "Large"
    for name, function, inputs in [
        ("`from_q` and its regret: Blackjack-v1; four hands at the casino", lambda both: bl.from_q(*both).regret,
         [(own_q(env), env) for env in (small, large)]),
        ("`evaluate` of a function: the same two", lambda env: bl.evaluate(env, lambda _: 0).value, [small, large]),
        ("A value within a time limit: the lake, 100 steps; Taxi, 10,000", timed_value, timed),
        ("`plot_curves` of a list: 1,000 returns; 1,000,000", curve, [[1.0, -1.0] * n for n in (500, 500_000)]),
        ("`TableEnv`: 100 states; 100,000", lambda P: bl.TableEnv(P), [chain(100), chain(100_000)]),
    ]:  # fmt: skip
        yield name, *(f"{1000 * seconds(partial(function, given)):,.1f} ms" for given in inputs)
