"""`record`: a wrapper that notes every step, whatever code is playing."""

import warnings
from array import array
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab.games.task import Watching, task_of

MAX_ENTRIES = 5_000_000  # resets and steps, at 12 bytes each
TOO_LONG = f"A record holds {MAX_ENTRIES:,} resets and steps at most. To be diagnosed, train for fewer episodes."
RESET = OUTSIDE = -1  # in place of an action; in place of a last observation that is not in the space


class Tape(NamedTuple):
    """A record as arrays, with an item for each step. States are numbered among those that were seen."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray
    terminated: np.ndarray
    cut: np.ndarray  # the episode stopped here without ending: at a time limit, or by the agent's own choice
    positions: np.ndarray  # [state]: where it sits in the observation space
    legal: np.ndarray  # [state, action]


class Record(Watching, gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env) -> None:
        self.task = task_of(env)
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        # Few different things can happen. Each is described once, and from then on costs only its number.
        self.events: dict[tuple[int, int, bool], int] = {}
        self.shortcuts: dict[Any, int] = {}  # the same numbers, by the very values that the agent and env used
        self.masks: dict[int, np.ndarray] = {}
        self.history, self.rewards = array("i"), array("d")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observation, info = result = self.env.reset(seed=seed, options=options)
        self._note((None, observation, False), 0.0, info)
        return result

    def step(self, action: Any) -> Any:
        observation, reward, terminated, _, info = result = self.env.step(action)
        self._note((action, observation, terminated), reward, info)
        return result

    def _note(self, event: tuple[Any, Any, bool], reward: Any, info: dict[str, Any]) -> None:
        if len(self.history) > MAX_ENTRIES:
            return
        try:
            number = self.shortcuts[event]
        except KeyError:
            number = self.shortcuts[event] = self._number(*event, info)
        except TypeError:  # an array or a dict cannot be a key
            number = self._number(*event, info)
        self.history.append(number)
        self.rewards.append(reward)
        if len(self.history) > MAX_ENTRIES:
            warnings.warn(TOO_LONG, stacklevel=3)  # an error here would cost the student their training

    def _number(self, action: Any, observation: Any, terminated: bool, info: dict[str, Any]) -> int:
        outside = terminated and observation not in self.observation_space
        position = OUTSIDE if outside else self.task.spaces.position(observation)
        if "action_mask" in info and not terminated:
            self.masks[position] = np.array(info["action_mask"], dtype=bool)
        column = RESET if action is None else int(action) - self.task.spaces.first_action
        return self.events.setdefault((column, position, bool(terminated)), len(self.events))

    def tape(self) -> Tape:
        if len(self.history) > MAX_ENTRIES:
            raise ValueError(TOO_LONG)
        if all(action == RESET for action, _, _ in self.events):
            raise ValueError("The record is empty. Your agent must call reset and step on the env that bl.record gave.")
        columns, places, ends = np.array(list(self.events)).T
        rows, positions = pd.factorize(places)
        history = np.array(self.history)
        is_step = np.append(columns[history] != RESET, False)
        at = np.flatnonzero(is_step)
        states, actions, terminated = rows[history[at - 1]], columns[history[at]], ends[history[at]] == 1
        anything = np.ones(self.task.spaces.n_actions, bool)
        legal = np.array([self.masks.get(position, anything) for position in positions.tolist()])
        if not legal[states, actions].all():  # the masks are only advice, as in Taxi, and were ignored
            legal[:] = True
        cut = ~is_step[at + 1] & ~terminated
        return Tape(states, actions, np.array(self.rewards)[at], rows[history[at]], terminated, cut, positions, legal)


def record(env: gym.Env) -> Record:
    """Wrap an environment so that `diagnose` can see what an agent did in it. The game is unchanged."""
    return Record(env)
