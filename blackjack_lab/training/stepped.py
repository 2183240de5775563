"""Lets a learner play a real Gymnasium environment."""

import math
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import TaxiEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from blackjack_lab.games.task import Task
from blackjack_lab.learners.agent import Agent
from blackjack_lab.model.mdp import END
from blackjack_lab.model.sampler import ILLEGAL, NO_EPISODE, READY, RESET_TWICE, STATE, STEPS, TOTAL_STEPS


class SteppedWorld:
    """Behaves like `Sampler`, but calls the environment's own `reset` and `step`."""

    def __init__(self, task: Task, agent: Agent, max_steps: int) -> None:
        self.task, self.agent, self.max_steps = task, agent, max_steps
        self.now, self.earned = [READY, 0, 0], [0.0]
        self._seed: int | None = int(agent.rng.integers(2**63))
        self._env = task.env
        while isinstance(self._env, OrderEnforcing | PassiveEnvChecker) and task.known_model:
            self._env = self._env.env  # these only check how a game is called, and this one is known
        self._actions = list(np.arange(task.spaces.n_actions) + task.spaces.first_action)
        self._rows: dict[Any, int] = {}
        self._legal: dict[int, list[int]] = {}
        self._masks: dict[int, bytes] = {}
        # Taxi's mask is only advice: it allows every action, and charges for a silly one.
        self._heeds_masks = task.known_model is None and not isinstance(task.env.unwrapped, TaxiEnv)

    def reset(self) -> int:
        if self.now[STATE] != READY:
            raise RuntimeError(RESET_TWICE)
        observation, info = self._env.reset(seed=self._seed)
        self._seed = None  # seed once, or every episode would be the same
        self.now[STATE], self.now[STEPS] = self._row(observation, info), 0
        return self.now[STATE]

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        now = self.now
        state = now[STATE]
        if state < 0:
            raise RuntimeError(NO_EPISODE)
        if action not in self._legal[state]:
            raise ValueError(ILLEGAL)
        observation, paid, terminated, truncated, info = self._env.step(self._actions[action])
        reward = float(paid)
        if not math.isfinite(reward):
            raise ValueError(f"env gave a reward of {reward}")
        now[STEPS] += 1
        now[TOTAL_STEPS] += 1
        self.earned[0] += reward
        if not terminated:
            state = self._row(observation, info)
        truncated = not terminated and (truncated or now[STEPS] >= self.max_steps)
        now[STATE] = END if terminated or truncated else state
        return state, reward, bool(terminated), bool(truncated)

    def _row(self, observation: Any, info: dict[str, Any]) -> int:
        key = observation if type(observation) in (tuple, int) else tuple(np.ravel(observation))
        row = self._rows.get(key)
        if row is None:
            row = self._rows[key] = self.task.row_of(observation)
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
