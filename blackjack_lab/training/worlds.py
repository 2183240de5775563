"""The world that a run plays in: a compiled one where we know the game, or else the real environment."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import RecordEpisodeStatistics

from blackjack_lab.games.fast import fast
from blackjack_lab.games.masks import masks_bind
from blackjack_lab.games.shoe import ShoeEnv, make_world
from blackjack_lab.games.task import OLD_GYM, Task
from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.model.mdp import Model
from blackjack_lab.model.sampler import make_sampler
from blackjack_lab.model.tally import ILLEGAL, Tally
from blackjack_lab.training.settings import Settings

WorldMaker = Callable[[np.random.Generator, Tally], World]


def world_maker(task: Task, settings: Settings) -> WorldMaker | None:
    """How to make a compiled world. None if the real environment must be stepped."""
    why_real = task.why_unknown if settings.compiled else "compiled=False"
    env = task.env
    while isinstance(env, gym.Wrapper):
        if isinstance(env, RecordEpisodeStatistics):
            why_real = f"{type(env).__name__} must see every step"
        env = env.env
    if not settings.exploring_starts and settings.start is None:
        if task.shoe and why_real == task.why_unknown:  # it has no model, but we can deal it
            return partial(make_world, task.shoe, settings.gamma)
        return None if why_real else partial(make_sampler, task.model)
    if settings.exploring_starts and settings.start is not None:
        raise ValueError("give exploring_starts or start, not both")
    if why_real:
        raise ValueError(
            f"exploring_starts and start need a model, as a real environment chooses its own start; here {why_real}"
        )
    return partial(make_sampler, _started(task.model, None if settings.start is None else task.row_of(settings.start)))


@lru_cache(maxsize=2)
def _started(model: Model, row: int | None) -> Model:
    """The same game from one observation, or from all alike."""
    start = 1 / np.bincount(model.row)[model.row]
    if row is not None:
        start = np.where(model.row == row, start, 0)
    return replace(model, start=start / start.sum())


def viewed(agent: Agent) -> Agent:
    """The same tables as memoryviews, whose single entries plain Python reads much faster."""
    views: dict[str, Any] = {
        name: table.data if table.ndim < 3 else [layer.data for layer in table]
        for name, table in agent._asdict().items()
        if isinstance(table, np.ndarray)
    }
    views |= {name: list(views[name]) for name in ("dials", "states", "actions", "rewards", "chances")}  # faster still
    return agent._replace(**views)


class SteppedWorld:
    """Behaves like `Sampler`, but calls the environment's own `reset` and `step`."""

    def __init__(self, task: Task, agent: Agent, tally: Tally) -> None:
        self.task, self.agent, self._state = task, agent, 0
        self.tally = tally._replace(counts=tally.counts.tolist(), earned=[0.0])  # Python reads lists faster
        self._seed: int | None = int(agent.rng.integers(2**63))
        self._env, self._game, self._is_cards = fast(task.env), task.env.unwrapped, task.is_cards
        self._actions = list(np.arange(task.spaces.n_actions) + task.spaces.first_action)
        self._rows: dict[Any, int] = {}
        self._legal: dict[int, list[int]] = {}
        self._masks: dict[int, bytes] = {}
        self._heeds_masks = task.known_model is None and masks_bind(task.env)

    def reset(self) -> int:
        self.tally.begin_episode()
        began = self._env.reset(seed=self._seed)
        if not (isinstance(began, tuple) and len(began) == 2 and isinstance(began[1], dict)):
            raise TypeError(OLD_GYM)
        self._seed = None  # seed once, or every episode would be the same
        self._state = self._row(*began)
        return self._state

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        self.tally.begin_step()
        if action not in self._legal[self._state]:
            raise ValueError(ILLEGAL)
        outcome = self._env.step(self._actions[action])
        if len(outcome) != 5:
            raise TypeError(OLD_GYM)
        observation, paid, terminated, truncated, info = outcome
        reward = float(paid)
        if not math.isfinite(reward):
            raise ValueError(f"env gave a reward of {reward}")
        if not terminated:
            self._state = self._row(observation, info)
        elif not self._is_cards:  # a finished hand shows the state that it was left in
            self._state = self.task.final_row(observation, self._state)
        cut = self.tally.end_step(reward, terminated or truncated)
        if isinstance(self._game, ShoeEnv):
            reward += self._game.advance(self.agent.gamma)
        return self._state, reward, bool(terminated), bool(not terminated and (truncated or cut))

    def in_shoe(self, card: int) -> int:
        """At a shoe: how many of a card it held as this round began."""
        return self._env.get_wrapper_attr("in_shoe")(card)

    def _row(self, observation: Any, info: dict[str, Any]) -> int:
        try:
            row = self._rows[observation]
        except KeyError:
            row = self._rows[observation] = self.task.row_of(observation)
        except TypeError:  # an array or a dict cannot be a key
            row = self.task.row_of(observation)
        if self._heeds_masks and "action_mask" in info:
            self._heed(row, np.asarray(info["action_mask"], dtype=bool), observation)
        if row not in self._legal:
            self._legal[row] = self.agent.legal[row, : self.agent.n_legal[row]].tolist()
        return row

    def _heed(self, row: int, mask: np.ndarray, observation: Any) -> None:
        """Tell the agent which actions a state allows, the first time it is met."""
        agent = self.agent
        if row not in self._masks:
            if mask.shape != agent.q[row].shape or not mask.any():
                raise ValueError(f"env's action_mask at {observation} must have an entry per action, and allow one")
            self._masks[row] = mask.tobytes()
            self._legal.pop(row, None)
            agent.n_legal[row] = mask.sum()
            agent.legal[row, : mask.sum()] = np.flatnonzero(mask)
            agent.q[row, ~mask] = agent.twins[:, row, ~mask] = -np.inf
            for policy in agent.policy, agent.behaviour:  # a fixed policy keeps to the legal actions
                if len(policy) and mask.sum() == 1:
                    policy[row] = mask
                elif len(policy) and policy[row, mask].any():
                    policy[row] = policy[row] * mask / policy[row, mask].sum()
        elif self._masks[row] != mask.tobytes():
            raise ValueError(f"env's action_mask at {observation} changed; a table needs one mask per observation")
