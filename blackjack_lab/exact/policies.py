"""Reads the forms in which a policy may be given."""

from typing import Any

import numpy as np
import pandas as pd

from blackjack_lab import arguments
from blackjack_lab.exact.result import Tables
from blackjack_lab.games.strategy import play_chart
from blackjack_lab.games.task import Task
from blackjack_lab.model.mdp import share


def policy_rows(task: Task, policy: Any, name: str = "policy") -> np.ndarray:
    """Turn any accepted form of policy into checked action probabilities, one row per table row."""
    spaces, legal, positions = task.spaces, task.legal[task.decides], task.positions[task.decides]
    if isinstance(policy, pd.DataFrame):
        return play_chart(task, policy)
    if isinstance(policy, Tables) and task.n_counts > 1 >= policy.task.n_counts:  # it plays alike at every count
        return policy_rows(task.key, policy, name).repeat(task.n_counts, axis=0)
    if isinstance(policy, Tables):
        policy = policy.policy
    if callable(policy):
        arguments.takes(name, policy, "observation")
        given = _numbers(name, [policy(observation) for observation in spaces.observations(positions)])
        if given.ndim == 1:
            given = given - spaces.first_action
        elif given.shape != legal.shape:
            raise ValueError(f"{name} must return one action, or {spaces.n_actions} probabilities")
    elif isinstance(policy, np.ndarray | list | tuple):
        given = _numbers(name, policy)
        if given.shape not in (spaces.shape, (*spaces.shape, spaces.n_actions)):
            raise ValueError(
                f"{name} has shape {given.shape}, but {task.name} needs {(*spaces.shape, spaces.n_actions)}. "
                "Is it for another game?"
            )
        given = task.fold(given)[task.decides]
    else:
        raise TypeError(
            f"{name} must be an array of action probabilities, a function from observation to action, "
            f"or a chart, not {arguments.describe(policy)}"
        )

    def refuse(faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            observation = spaces.observations(positions[row : row + 1])[0]
            raise ValueError(f"{name} gives {given[row].tolist()} at {observation}: {fault}")

    chances = given
    if given.ndim == 1:
        refuse(~np.isin(given, range(spaces.n_actions)), f"that is not one of the {spaces.n_actions} actions")
        chances = np.eye(spaces.n_actions)[given.astype(int)]
    chances = np.where(legal.sum(axis=1, keepdims=True) == 1, legal, chances)  # no choice to make
    valid = (chances >= 0).all(axis=1) & np.isclose(chances.sum(axis=1), 1, rtol=0, atol=1e-6)
    refuse(~valid, "probabilities must be at least 0 and add up to 1")
    refuse(((chances > 0) & ~legal).any(axis=1), "that plays an action which is not legal there")
    rows = share(task.legal)
    rows[task.decides] = share(chances)
    return rows


def _numbers(name: str, values: Any) -> np.ndarray:
    try:
        found = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must give every observation an entry of the same shape") from None
    if found.dtype.kind not in "biuf":
        stray = next((value for value in found.ravel().tolist() if not isinstance(value, int | float)), found)
        raise TypeError(f"{name} must give numbers, not {arguments.describe(stray)}")
    return found.astype(float)
