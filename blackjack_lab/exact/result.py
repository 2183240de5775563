"""What learned and exact results have in common: tables that an observation indexes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from blackjack_lab.games.task import Task


class Rows(NamedTuple):
    """The tables in the compact form that the package works with: see `Task`."""

    q: np.ndarray
    v: np.ndarray
    policy: np.ndarray
    seen: np.ndarray  # false where nothing is known


@dataclass(eq=False, repr=False)
class Tables:
    task: Task
    gamma: float
    rows: Rows

    @cached_property
    def q(self) -> np.ndarray:
        """Action values. An illegal action has minus infinity; an observation that never occurs, 0."""
        return self._unfold(self.rows.q)

    @cached_property
    def v(self) -> np.ndarray:
        """State values."""
        return self._unfold(self.rows.v)

    @cached_property
    def policy(self) -> np.ndarray:
        """Action probabilities."""
        return self._unfold(self.rows.policy, 1 / self.task.spaces.n_actions)

    def _unfold(self, table: np.ndarray, elsewhere: float = 0) -> np.ndarray:
        table = table.copy()
        table[~self.task.decides] = elsewhere
        full = self.task.unfold(table, elsewhere)
        full.flags.writeable = False  # an edit would not reach the plots and grades: edit a .copy()
        return full
