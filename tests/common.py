"""Small things that several test files and the benchmark share."""

from pathlib import Path

import gymnasium as gym
import numpy as np

import blackjack_lab as bl

ROOT = Path(__file__).parents[1]
NOTEBOOKS = ROOT / "notebooks"
LESSONS = sorted(NOTEBOOKS.glob("*.ipynb"))
TAXI = "Taxi-v4" if "Taxi-v4" in gym.registry else "Taxi-v3"
LEARNERS = bl.learners.ALL
PREDICTORS = [bl.mc_prediction, bl.td_prediction]
CONTROLLERS = [learner for learner in LEARNERS if learner not in PREDICTORS]


def table(**rules):
    return gym.make("blackjack_lab/Casino-v0", **rules)


def bold(state):
    return int(state[0] < 20)


def needs(learner):
    """The settings without which a learner cannot run on a card game."""
    return {"policy": bold} if learner in PREDICTORS else {}


def random_mdp(seed, ending=0.3):
    """A few states, each with some legal actions; each action ends the episode with chance `ending`."""
    rng = np.random.default_rng(seed)
    n_states, n_actions = int(rng.integers(2, 6)), int(rng.integers(2, 4))

    def outcomes():
        chances = rng.dirichlet([2, 2]) * (1 - ending)
        going_on = [(p, int(rng.integers(n_states)), rng.uniform(-1, 1), False) for p in chances]
        return [*going_on, (ending, 0, rng.uniform(-1, 1), True)]

    P = {s: {a: outcomes() for a in range(n_actions) if a == s % 2 or rng.random() < 0.7} for s in range(n_states)}
    return bl.TableEnv(P, start=[1 / n_states] * n_states)
