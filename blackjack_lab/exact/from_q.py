"""`from_q`: anyone's table of action values, as a result like ours."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.exact.optimum import best_actions
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.games.own_tables import default_of, moved_from_start, read_table
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.model.mdp import share


class OwnTable(Tables):
    """A table that was learned elsewhere. `policy` is greedy in `q`, with ties shared."""

    def origin(self) -> tuple[str, str]:
        subject, settings = super().origin()
        return f"your table on {subject}", settings

    def __repr__(self) -> str:
        visited = f"{self.rows.seen.sum():,} of {self.task.decides.sum():,} states visited"
        return f"The greedy policy of your table on {self.task.name}: {visited}\n{self.verdict()}"


def from_q(Q: Mapping[Any, Any] | np.ndarray, env: gym.Env, *, gamma: float = 1.0) -> OwnTable:
    """Grade and draw your own action values: `Q[state][action]` or `Q[state, action]`, in a dict or an array.

    `gamma` is the discount at which its greedy policy is graded. Q itself is left as it is.
    """
    env, Q = env_first(env, Q)
    task = task_of(env)
    start = default_of(Q)
    full = read_table(task.spaces, Q, missing=start)
    if full.ndim == 1:
        raise ValueError(
            "Q needs a value for each action, but this table has one number for each state. If those are actions, "
            "pass it to evaluate or plot_policy; if they are state values, to plot_values."
        )
    tried = moved_from_start(task.spaces, full, start)[task.positions] & task.legal & task.decides[:, None]
    q = np.where(task.legal, full[task.positions], -np.inf)
    q[~task.decides] = 0
    v = q.max(axis=1)
    for row in np.flatnonzero(~np.isfinite(v))[:1]:
        state = task.spaces.observations(task.positions[[row]])[0]
        raise ValueError(f"Q holds {q[row].tolist()} at {state}. Did its updates diverge, or divide by a count of 0?")
    policy = share(best_actions(q, task.legal, tolerance=0))
    return OwnTable(task, arguments.number("gamma", gamma, 0, 1), Rows(q, v, policy, tried.any(axis=1), tried))
