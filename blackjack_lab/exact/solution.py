"""`solve` and `evaluate`, and the result that they share."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.exact.evaluation import action_values, expected_visits, state_values
from blackjack_lab.exact.from_q import from_q
from blackjack_lab.exact.optimum import optimal_policy
from blackjack_lab.exact.policies import holds_q, read_policy
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.games.task import Task, env_first, task_of
from blackjack_lab.model.mdp import Model


@dataclass(eq=False, repr=False)
class Solution(Tables):
    """A policy and its exact values."""

    epsilon: float = 0.0  # if it is the best ε-soft policy

    def origin(self) -> tuple[str, str]:
        subject, settings = super().origin()
        return f"{subject}, the best ε-soft policy at ε = {self.epsilon:g}" if self.epsilon else subject, settings

    def __repr__(self) -> str:
        heading = f"Exact values for a policy on {self.task.name}"
        if unknown := (self.task.decides & ~self.rows.seen).sum():
            heading += f", playing at random in the states that it leaves out ({unknown:,})"
        return f"{heading}\n{self.verdict()}"


def solve(env: gym.Env, *, epsilon: float = 0.0, gamma: float = 1.0) -> Solution:
    """The optimal policy and its values; with `epsilon`, the best ε-soft policy."""
    return optimum(task_of(env), arguments.number("gamma", gamma, 0, 1), arguments.number("epsilon", epsilon, 0, 1))


def evaluate(env: gym.Env, policy: Any, *, gamma: float = 1.0) -> Solution:
    """The exact values of a policy: a function, an array, a dict, a chart, or a result."""
    env, policy = env_first(env, policy)
    task = task_of(env)
    task.require_model()
    chances, given = read_policy(task, policy)
    exact = judge(task, chances, arguments.number("gamma", gamma, 0, 1))
    return replace(exact, rows=exact.rows._replace(seen=exact.rows.seen & given))


def result_of(policy: Any, env: gym.Env | None) -> Tables:
    """Whatever a plot, chart or grade is given, as a result. It keeps its own values, if it has any."""
    env, policy = env_first(env, policy)
    if isinstance(policy, Tables) and env is None:
        return policy
    if env is None:
        raise TypeError(f"{arguments.describe(policy)} is not a result, so it needs env=, to say which game it is for")
    task = task_of(env)
    if isinstance(policy, Tables) and policy.fits(task) and task.known_model in (policy.task.known_model, None):
        return replace(policy, task=task)  # its time limit may differ
    if holds_q(task, policy):
        return from_q(policy, env)
    if task.known_model:
        return evaluate(env, policy, gamma=policy.gamma if isinstance(policy, Tables) else 1.0)
    chances, given = read_policy(task, policy)
    return Tables(task, 1.0, Rows(np.full(chances.shape, np.nan), np.full(len(chances), np.nan), chances, given))


def optimum(task: Task, gamma: float, epsilon: float = 0.0) -> Solution:
    return Solution(task, gamma, _optimal_rows(task.model, gamma, epsilon), epsilon)


def judge(task: Task, policy: np.ndarray, gamma: float) -> Solution:
    """`evaluate`, for a policy that is already in rows."""
    return Solution(task, gamma, _exact_rows(task.model, policy.tobytes(), gamma))


@lru_cache(maxsize=2)
def _optimal_rows(model: Model, gamma: float, epsilon: float) -> Rows:
    policy = np.full((len(model.positions), model.n_actions), 1 / model.n_actions)
    policy[model.row] = optimal_policy(model, gamma, epsilon)
    return _exact_rows(model, policy.tobytes(), gamma)


@lru_cache(maxsize=2)  # a sweep grades every checkpoint against the same policy
def _exact_rows(model: Model, packed: bytes, gamma: float) -> Rows:
    policy = np.frombuffer(packed).reshape(-1, model.n_actions)
    v = state_values(model, policy[model.row], gamma)
    q = action_values(model, v, gamma)
    # States that look alike show one value: their mix, by how often each is met.
    weight = np.ones(model.n_states)
    if np.bincount(model.row).max() > 1:
        weight = expected_visits(model, policy[model.row]) + 1e-30
    weight /= np.bincount(model.row, weight)[model.row]

    def mix(values: np.ndarray) -> np.ndarray:
        return np.bincount(model.row, weight * values, len(policy))

    return Rows(np.transpose([mix(column) for column in q.T]), mix(v), policy, mix(np.ones(model.n_states)) > 0)
