"""`solve` and `evaluate`, and the result that they share."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.exact.evaluation import action_values, expected_visits, state_values
from blackjack_lab.exact.optimum import optimal_policy
from blackjack_lab.exact.policies import policy_rows
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.games.task import Task, task_of
from blackjack_lab.model.mdp import Model


@dataclass(eq=False, repr=False)
class Solution(Tables):
    """A policy and its exact values. `value` is the expected return of an episode."""

    value: float

    def __repr__(self) -> str:
        return f"Exact values for a policy on {self.task.name}: expected return {self.value:+.6f}"


def solve(env: gym.Env, *, epsilon: float = 0.0, gamma: float = 1.0) -> Solution:
    """The optimal policy and its values; with `epsilon`, the best ε-soft policy."""
    return optimum(task_of(env), arguments.number("gamma", gamma, 0, 1), arguments.number("epsilon", epsilon, 0, 1))


def evaluate(env: gym.Env, policy: Any, *, gamma: float = 1.0) -> Solution:
    """The exact values of a policy: an array of probabilities, a function, a chart, or a run."""
    task = task_of(env)
    task.require_model()
    return judge(task, policy_rows(task, policy), arguments.number("gamma", gamma, 0, 1))


def optimum(task: Task, gamma: float, epsilon: float = 0.0) -> Solution:
    return Solution(task, gamma, *_optimal_values(task.model, gamma, epsilon))


def judge(task: Task, policy: np.ndarray, gamma: float) -> Solution:
    """`evaluate`, for a policy that is already in rows."""
    return Solution(task, gamma, *_remembered_values(task.model, policy.tobytes(), gamma))


def expected_return(model: Model, values: np.ndarray) -> float:
    dealt = model.start > 0  # leaving out the rest avoids 0 x infinity
    return float((model.start[dealt] * values[dealt]).sum())


@lru_cache(maxsize=2)  # few, for each keeps its model alive
def _optimal_values(model: Model, gamma: float, epsilon: float) -> tuple[Rows, float]:
    policy = np.full((len(model.positions), model.n_actions), 1 / model.n_actions)
    policy[model.row] = optimal_policy(model, gamma, epsilon)
    return _values(model, policy, gamma)


@lru_cache(maxsize=2)  # a sweep grades every checkpoint against the same policy
def _remembered_values(model: Model, policy: bytes, gamma: float) -> tuple[Rows, float]:
    return _values(model, np.frombuffer(policy).reshape(-1, model.n_actions), gamma)


def _values(model: Model, policy: np.ndarray, gamma: float) -> tuple[Rows, float]:
    v = state_values(model, policy[model.row], gamma)
    q = action_values(model, v, gamma)
    # States that look alike show one value: their mix, by how often each is met.
    weight = np.ones(model.n_states)
    if np.bincount(model.row).max() > 1:
        weight = expected_visits(model, policy[model.row]) + 1e-30
    weight /= np.bincount(model.row, weight)[model.row]

    def mix(values: np.ndarray) -> np.ndarray:
        return np.bincount(model.row, weight * values, len(policy))

    rows = Rows(np.transpose([mix(column) for column in q.T]), mix(v), policy, mix(np.ones(model.n_states)) > 0)
    return rows, expected_return(model, v)
