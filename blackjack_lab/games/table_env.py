"""Tasks given as a table of outcomes: Gymnasium's `P`, and `TableEnv`."""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games.masks import LegalActions
from blackjack_lab.model.mdp import END, Model, build_model

# P[state][action] lists (probability, next state, reward, terminated). A missing action is illegal.
Outcomes = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]


def table_model(P: Outcomes, start: np.ndarray, n_actions: int) -> Model:
    """Turn a table of outcomes into a model, if it describes one."""
    rows = []
    for state, actions in P.items():
        for action, outcomes in actions.items():
            where = f"P[{state}][{action}]"
            if state not in range(len(start)) or action not in range(n_actions):
                raise ValueError(f"{where}: states and actions must be numbered from 0")
            if any(len(outcome) != 4 for outcome in outcomes):
                raise ValueError(f"{where} must list (probability, next state, reward, terminated)")
            chances = [outcome[0] for outcome in outcomes]
            if not abs(sum(chances) - 1) < 1e-9 or min(chances) < 0:
                raise ValueError(f"{where}: probabilities must be at least 0 and add up to 1, not {chances}")
            for chance, after, reward, terminated in outcomes:
                if not math.isfinite(reward):
                    raise ValueError(f"{where} has a reward of {reward}")
                if not terminated and not P.get(after):
                    raise ValueError(f"{where} leads to state {after}, which has no actions, without terminating")
                rows.append((int(state), int(action), float(chance), float(reward), END if terminated else int(after)))
    if not abs(start.sum() - 1) < 1e-9 or start.min() < 0 or not all(P.get(int(s)) for s in np.flatnonzero(start)):
        raise ValueError("start must give probabilities that add up to 1, over states that have actions")
    return build_model(
        n_actions, start, np.arange(len(start)), [np.array(column) for column in zip(*rows, strict=True)]
    )


class TableEnv(gym.Env):
    """Any finite MDP as a Gymnasium environment. `start` is a state, or each state's chance."""

    def __init__(self, P: Outcomes, start: int | Sequence[float] = 0) -> None:
        if not isinstance(P, Mapping) or not all(isinstance(actions, Mapping) for actions in P.values()):
            raise TypeError("P must be a dict of dicts: P[state][action] lists that action's outcomes")
        if not any(P.values()):
            raise ValueError("P must have at least one state with an action")
        if not all(isinstance(key, numbers.Integral) for state in P for key in [state, *P[state]]):
            raise ValueError("P's states and actions must be numbered from 0")
        self.P = P
        after = [outcome[1] for actions in P.values() for outcomes in actions.values() for outcome in outcomes]
        n_states = max([*P, *after]) + 1
        self.n_actions = max(max(actions, default=0) for actions in P.values()) + 1
        self.observation_space = gym.spaces.Discrete(n_states)
        self.action_space: LegalActions = LegalActions(self.n_actions)
        self.initial_state_distrib = np.zeros(n_states)
        if np.ndim(start) == 0:
            self.initial_state_distrib[arguments.whole("start", start, 0, n_states - 1)] = 1
        else:
            self.initial_state_distrib[: np.size(start)] = start
        table_model(P, self.initial_state_distrib, self.n_actions)  # refuse a bad table now
        self.state: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self._choose(self.initial_state_distrib)
        return self.state, self.action_space.allow(self.P[self.state])

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self.state is None:
            raise gym.error.ResetNeeded("The episode is over. Call reset() to begin the next one.")
        if action not in list(self.P[self.state]):
            raise ValueError(f"action {action!r} is not legal here; choose from {list(self.P[self.state])}")
        outcomes = self.P[self.state][int(action)]
        _, after, reward, terminated = outcomes[self._choose([outcome[0] for outcome in outcomes])]
        self.state = None if terminated else after
        return after, float(reward), terminated, False, self.action_space.allow(self.P.get(after, []))

    def _choose(self, chances: Any) -> int:
        return int(np.argmax(np.cumsum(chances) > self.np_random.random()))
