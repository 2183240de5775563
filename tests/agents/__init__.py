"""Whole agents in many styles, right and wrong, each labelled with what `diagnose` should say of it."""

import random
import warnings
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from common import TAXI, random_mdp

import blackjack_lab as bl


class Grid(gym.Env):
    """Observations are dicts of arrays, as in Gymnasium's tutorial."""

    def __init__(self):
        square = gym.spaces.Box(0, 2, (2,), int)
        self.observation_space = gym.spaces.Dict({"agent": square, "target": square})
        self.action_space = gym.spaces.Discrete(4)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.goal = self.np_random.integers(3, size=(2, 2))
        return {"agent": self.at, "target": self.goal}, {}

    def step(self, action):
        self.at = np.clip(self.at + [(1, 0), (0, 1), (-1, 0), (0, -1)][action], 0, 2)
        arrived = bool((self.at == self.goal).all())
        return {"agent": self.at, "target": self.goal}, float(arrived), arrived, False, {}


GAMES = {  # each with its number of episodes
    "cards": (lambda: bl.fast(gym.make("Blackjack-v1")), 5000),
    "natural": (lambda: bl.fast(gym.make("Blackjack-v1", sab=False, natural=True)), 5000),
    "casino": (lambda: gym.make("blackjack_lab/Casino-v0"), 4000),
    "cliff": (lambda: gym.make("CliffWalking-v1"), 150),
    "short cliff": (lambda: gym.make("CliffWalking-v1", max_episode_steps=40), 200),
    "taxi": (lambda: gym.make(TAXI), 150),
    "lake": (lambda: gym.make("FrozenLake-v1"), 1500),
    "short lake": (lambda: gym.make("FrozenLake-v1", max_episode_steps=12), 2500),
    "windy": (lambda: gym.make("blackjack_lab/WindyGridworld-v0"), 80),
    "walk": (lambda: gym.make("blackjack_lab/RandomWalk-v0"), 300),
    "grid": (Grid, 600),
    "mdp": (lambda: random_mdp(4), 2000),
}
UNKNOWN = "neither confirmed nor accused"


@dataclass
class Case:
    train: Any  # (env, episodes) -> table
    learner: Any
    mistakes: Any
    game: str
    told: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    def report(self, seed=0, episodes=None):
        make, usual = GAMES[self.game]
        env = bl.record(make())
        env.reset(seed=seed)
        env.action_space.seed(seed)
        random.seed(seed)
        np.random.seed(seed)
        with warnings.catch_warnings(action="ignore"):  # some of them overflow
            table = self.train(env, episodes or usual)
        return bl.diagnose(table, env, **self.told)

    def check(self, report):
        assert bool(report) == (not self.mistakes), report
        assert set(report.mistakes) == set(() if self.mistakes == UNKNOWN else self.mistakes.split()), report
        assert self.learner in (None, report.learner), report
        for name, value in self.settings.items():
            found = report.settings[name]
            assert found == value or abs(found - value) < (0.04 if name == "epsilon" else 1e-6), report


def labeller(cases):
    def agent(learner, mistakes="", game="cards", told=None, **settings):
        def add(train):
            cases.append(Case(train, learner, mistakes, game, told or {}, settings))
            return train

        return add

    return agent
