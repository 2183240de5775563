"""What learned and exact results have in common: tables that an observation indexes, and a grade."""

from dataclasses import dataclass, replace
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
            words = _in_words(self.value, self.regret, has_choices=self.task.model.n_actions > 1)
        except ValueError as reason:
            return f"Not graded: {reason}"
        if self.value == -np.inf:
            return "This policy may never finish, so its exact return is -∞"
        if self.task.time_limit is not None:
            untimed = Tables(replace(self.task, time_limit=None), self.gamma, self.rows)
            try:
                without = _in_words(untimed.value, untimed.regret, has_choices=self.task.model.n_actions > 1)
                if np.allclose([untimed.value, untimed.regret], [self.value, self.regret], rtol=0, atol=5e-6):
                    words = without  # the limit changes no digit that we print
            except ValueError:
                without = "the rewards can go on for ever"
            if without != words:
                words += f", within {self.task.time_limit:,} steps\nq and v ignore that limit. Without it: {without}."
        return f"Exact {'expected' if self.gamma == 1 else 'discounted'} return {words}"

    def _unfold(self, table: np.ndarray, elsewhere: float = 0) -> np.ndarray:
        table = table.copy()
        table[~self.task.decides] = elsewhere
        full = self.task.unfold(table, elsewhere)
        full.flags.writeable = False  # an edit would not reach the plots and grades: edit a .copy()
        return full


def _in_words(value: float, regret: float, has_choices: bool) -> str:
    if value == -np.inf:
        return "-∞"
    places = 5 if abs(value) < 2 else 2
    if regret == 0:
        return f"{value:+.{places}f}, the best possible" if has_choices else f"{value:+.{places}f}"
    gap = f"{regret:.{places}f}" if regret >= 10**-places else f"{regret:.1g}"
    return f"{value:+.{places}f}, {gap} below the best"
