"""Reads the forms in which a policy may be given."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from blackjack_lab import arguments
from blackjack_lab.chance import answers_of
from blackjack_lab.exact.from_q import from_q
from blackjack_lab.exact.result import Tables
from blackjack_lab.games.own_tables import numbers_in, read_table
from blackjack_lab.games.strategy import play_chart
from blackjack_lab.games.task import Task
from blackjack_lab.model.mdp import share


def policy_rows(task: Task, policy: Any, name: str = "policy") -> np.ndarray:
    """Turn any accepted form of policy into checked action probabilities, one row per table row."""
    return read_policy(task, policy, name)[0]


def read_policy(task: Task, policy: Any, name: str = "policy") -> tuple[np.ndarray, np.ndarray]:
    """`policy_rows`, and which rows the policy covers. At the others it plays any legal action."""
    spaces, covered = task.spaces, task.decides.copy()
    if isinstance(policy, pd.DataFrame):
        if policy.select_dtypes("number").notna().any(axis=None):
            raise ValueError(f"{name} holds numbers, so it is no chart. For action values, pass bl.from_q(Q, env).")
        return play_chart(task, policy), covered
    if holds_q(task, policy):
        policy = from_q(policy, task.env)
    if isinstance(policy, Tables) and task.n_counts > 1 >= policy.task.n_counts:  # it plays alike at every count
        rows, covered = read_policy(task.key, policy, name)
        return rows.repeat(task.n_counts, axis=0), covered.repeat(task.n_counts)

    if isinstance(policy, Tables) and policy.fits(task):
        covered &= policy.rows.seen | (policy.rows.policy != share(task.legal)).any(axis=1)
        given = policy.rows.policy[covered]
    elif isinstance(policy, Mapping):
        given, covered = _from_dict(task, policy, name)
    elif callable(policy):
        given = numbers_in(name, answers_of(name, policy, spaces.observations(task.positions[covered])))
        if given.shape[1:] not in [(), (spaces.n_actions,)]:
            raise ValueError(f"{name} must return one action, or {spaces.n_actions} probabilities")
    elif isinstance(policy, Tables | np.ndarray | list | tuple):
        given = read_table(spaces, getattr(policy, "policy", policy), name)[task.positions[covered]]
    else:
        forms = "a function from observation to action, an array, a dict, a chart or a result"
        raise TypeError(f"{name} must be {forms}, not {arguments.describe(policy)}")
    rows = share(task.legal)
    rows[covered] = _chances(task, covered, given, name)
    return rows, covered


def holds_q(task: Task, table: Any) -> bool:
    """Whether this is a dict of action values, and not of actions or of their probabilities."""
    if not isinstance(table, Mapping):
        return False
    found = read_table(task.spaces, table, "table", missing=0)[task.positions[task.decides]]
    return found.ndim == 2 and not (found.any() and _are_chances(found[found.any(axis=1)]).all())


def _from_dict(task: Task, policy: Mapping[Any, Any], name: str) -> tuple[np.ndarray, np.ndarray]:
    """The actions or probabilities that a dict gives, and the rows that they are for."""
    table = read_table(task.spaces, policy, name)[task.positions]
    default = getattr(policy, "default_factory", None)
    if default and np.shape(default()) == table.shape[1:]:
        lacks = np.isnan(table).reshape(len(table), -1).all(axis=1)
        table[lacks] = answers_of(name, lambda _: default(), [None])[0]
    covered = task.decides & (np.nan_to_num(table).any(axis=1) if table.ndim == 2 else ~np.isnan(table))
    return np.nan_to_num(table[covered]), covered


def _chances(task: Task, rows: np.ndarray, given: np.ndarray, name: str) -> np.ndarray:
    """Check an action, or a list of probabilities, for each of some rows."""
    legal, actions = task.legal[rows], task.spaces.first_action + np.arange(task.spaces.n_actions)

    def refuse(faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            observation = task.spaces.observations(task.positions[rows][faulty][:1])[0]
            raise ValueError(f"{name} gives {given[faulty][0].tolist()} at {observation}: {fault}")

    chances = given
    if given.ndim == 1:
        refuse(~np.isin(given, actions), f"that is not one of the {len(actions)} actions")
        chances = given[:, None] == actions
    chances = np.where(legal.sum(axis=1, keepdims=True) == 1, legal, chances)  # no choice to make
    advice = "If these are action values, pass bl.from_q(Q, env)."
    refuse(~_are_chances(chances), f"probabilities must be at least 0 and add up to 1. {advice}")
    refuse(((chances > 0) & ~legal).any(axis=1), "that plays an action which is not legal there")
    return share(chances)


def _are_chances(table: np.ndarray) -> np.ndarray:
    return (table >= 0).all(axis=1) & np.isclose(table.sum(axis=1), 1, rtol=0, atol=1e-6)
