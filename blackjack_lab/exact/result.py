"""What learned and exact results have in common: tables that an observation indexes, and a grade."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from blackjack_lab.exact.evaluation import expected_return
from blackjack_lab.exact.optimum import ROUNDING, best_return
from blackjack_lab.games.task import Task


class Rows(NamedTuple):
    """The tables in the compact form that the package works with: see `Task`."""

    q: np.ndarray
    v: np.ndarray
    policy: np.ndarray
    seen: np.ndarray  # false where nothing is known
    tried: np.ndarray | None = None  # in a learned table, the entries of q that are more than a starting value


@dataclass(eq=False, repr=False)
class Tables:
    """A policy, with values that are learned or exact. Its grade counts a time limit; `q` and `v` do not."""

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

    @cached_property
    def value(self) -> float:
        """The exact expected return of `policy`."""
        return expected_return(self.task.model, self.rows.policy, self.gamma, self.task.time_limit)

    @property
    def regret(self) -> float:
        """How far `value` falls short of the best possible."""
        best = best_return(self.task.model, self.gamma, self.task.time_limit)
        return 0.0 if self.value >= best - ROUNDING else best - self.value

    def fits(self, task: Task) -> bool:
        """Whether another task's tables have the same rows."""
        return task.spaces == self.task.spaces and np.array_equal(task.positions, self.task.positions)

    def origin(self) -> tuple[str, str]:
        """What this is a result for, and the settings that made it."""
        return self.task.name, f"γ = {self.gamma:g}" if self.gamma < 1 else ""

    def verdict(self) -> str:
        """The grade in words, or why there is none. A second line tells of a time limit that matters."""
        try:
            value, regret = self.value, self.regret
        except ValueError as reason:
            return f"Not graded: {reason}"
        model, limit = self.task.model, self.task.time_limit
        if value == -np.inf:
            return "This policy may never finish, so its exact return is -∞"
        places = 5 if abs(value) < 2 else 2
        words = f"Exact expected return {value:+.{places}f}"
        if regret > 0:
            gap = f"{regret:.{places}f}" if regret >= 10**-places else f"{regret:.1g}"
            words += f", {gap} below the best"
        elif model.n_actions > 1:
            words += ", the best possible"
        if limit is None:
            return words
        try:
            untimed = expected_return(model, self.rows.policy, self.gamma)
        except ValueError:
            return (
                f"{words}, within {limit:,} steps\nq and v ignore that time limit. Without it, the return has no total."
            )
        if abs(untimed - value) < 10**-places:
            return words
        without = f"{untimed:+.{places}f}".replace("inf", "∞")
        return f"{words}, within {limit:,} steps\nq and v ignore that time limit. Without it, the return is {without}."

    def _unfold(self, table: np.ndarray, elsewhere: float = 0) -> np.ndarray:
        table = table.copy()
        table[~self.task.decides] = elsewhere
        full = self.task.unfold(table, elsewhere)
        full.flags.writeable = False  # an edit would not reach the plots and grades: edit a .copy()
        return full
