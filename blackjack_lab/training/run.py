"""The result of training, and its grade."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from blackjack_lab.exact.evaluation import state_values
from blackjack_lab.exact.result import Tables
from blackjack_lab.exact.solution import expected_return, judge, optimum


@dataclass(eq=False, repr=False)
class Run(Tables):
    """What a learner knew after some episodes. `policy` is greedy in `q`, or the one predicted."""

    learner: str
    settings: dict[str, Any]
    seed: int
    episodes: int
    steps: int
    total_reward: float  # earned while learning, exploration included
    predicts: bool
    visit_rows: np.ndarray

    @cached_property
    def visits(self) -> np.ndarray:
        """How many updates each action value has had."""
        return self._unfold(self.visit_rows)

    @cached_property
    def value(self) -> float:
        """The exact expected return of `policy`."""
        model = self.task.model
        return expected_return(model, state_values(model, self.rows.policy[model.row], self.gamma))

    @property
    def regret(self) -> float:
        """How far `value` falls short of the best possible."""
        best = optimum(self.task, self.gamma).value
        return 0.0 if self.value >= best - 1e-12 else best - self.value

    @cached_property
    def error(self) -> float:
        """The RMS error, weighted by visits: of v against a predicted policy's, else of q against q*."""
        if self.predicts:
            exact = judge(self.task, self.rows.policy, self.gamma).rows.v
            learned, visits = self.rows.v, self.visit_rows.sum(axis=1)
        else:
            exact, learned, visits = optimum(self.task, self.gamma).rows.q, self.rows.q, self.visit_rows
        if not visits.any():  # a learner that keeps no counts
            visits = (np.isfinite(learned).T & self.rows.seen).T
        met = visits > 0
        if not met.any():
            return float("nan")
        return float(np.sqrt(np.average((learned[met] - exact[met]) ** 2, weights=visits[met])))

    def __repr__(self) -> str:
        heading = f"{self.learner} on {self.task.name}: {self.episodes:,} episodes, seed {self.seed}"
        try:
            if self.predicts:
                return f"{heading}\nRMS error against the exact values: {self.error:.4f}"
            if self.value == -np.inf:
                advice = "\nOn long episodes 1/N is very slow: try alpha=0.1" * (self.settings["alpha"] is None)
                verdict = "Its greedy policy may never finish, so its exact return is minus infinity"
                return f"{heading}\n{verdict}{advice * (self.learner != 'off_policy_mc')}"
            return f"{heading}\nExact return of its greedy policy: {self.value:+.4f}, {self.regret:.4f} below the best"
        except ValueError as reason:
            return f"{heading}\nNot graded: {reason}"
