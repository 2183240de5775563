"""The result of training, and its grade."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from blackjack_lab.exact.evaluation import expected_return
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.exact.solution import judge, optimum
from blackjack_lab.learners.agent import Agent
from blackjack_lab.model.jit import compile_cached
from blackjack_lab.model.mdp import share
from blackjack_lab.model.tally import Tally
from blackjack_lab.training.plan import Plan
from blackjack_lab.training.schedules import Decay
from blackjack_lab.training.settings import Settings


@dataclass(eq=False, repr=False)
class Run(Tables):
    """What a learner knew after some episodes. `policy` is greedy in `q`, or the one predicted."""

    learner: str
    settings: Settings
    seed: int
    episodes: int
    steps: int
    total_reward: float  # earned while learning, exploration included
    predicts: bool
    visit_rows: np.ndarray
    tables: dict[str, np.ndarray]  # those that the learner declares
    memory: dict[str, np.ndarray]  # the agent's own tables once it has finished, for a later run to start from
    caption: str  # the settings that made it, for a picture's heading
    advice: str  # what to try if it has failed to learn
    note: str  # why a student's learner was not compiled, if it was not

    @cached_property
    def visits(self) -> np.ndarray:
        """How many updates each action value has had."""
        return self._unfold(self.visit_rows)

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
        weights = visits[met]
        return math.sqrt((learned[met] - exact[met]) ** 2 @ weights / weights.sum())

    def origin(self) -> tuple[str, str]:
        return f"{self.learner} on {self.task.name}, {self.episodes:,} episodes", self.caption

    def verdict(self) -> str:
        if not self.predicts:
            return super().verdict()
        try:
            return f"RMS error against the exact values: {self.error:.4f}"
        except ValueError as reason:
            return f"Not graded: {reason}"

    def __repr__(self) -> str:
        text = f"{self.learner} on {self.task.name}: {self.episodes:,} episodes, seed {self.seed}\n{self.verdict()}"
        return f"{text}\n{self.advice}" if self._has_failed() else text

    def _has_failed(self) -> bool:
        """In a game with loops: whether it may never finish, or has come under 3/4 of the way from random play."""
        model = self.task.known_model
        if self.predicts or model is None or not model.has_loops:
            return False
        try:
            at_random = replace(self, rows=self.rows._replace(policy=share(self.task.legal)))
            if self.regret > at_random.regret / 4:
                return True
            return self.regret > 0 and expected_return(model, self.rows.policy, 1) == -np.inf
        except ValueError:  # the rewards have no total
            return False


def make_run(plan: Plan, agent: Agent, tally: Tally, seed: int, done: int, note: str) -> Run:
    """A record of what an agent knows now, which later training leaves alone."""
    settings = replace(plan.settings, seed=seed, episodes=done)
    for name, value in plan.in_use.items():
        if isinstance(value, Decay) and value.over is None and done < plan.settings.episodes:
            # Part of a run repeats only if its schedules keep the pace of the whole.
            paced: Any = {name: replace(value, over=max(plan.settings.episodes - 1, 1))}
            settings = replace(settings, **paced)
    return Run(
        task=plan.task,
        gamma=agent.gamma,
        rows=_rows(plan, agent),
        learner=plan.learner.__name__,
        settings=settings,
        seed=seed,
        episodes=done,
        steps=int(tally.total_steps()),
        total_reward=float(tally.earned[0]),
        predicts=len(agent.policy) > 0,
        visit_rows=agent.visits.copy(),
        tables={name: getattr(agent, name).copy() for name in plan.table_names(agent)},
        memory=plan.memory_of(agent) if done == plan.settings.episodes else {},
        caption=", ".join([*plan.spelled, f"seed {seed}"]),
        advice=_advice(plan),
        note=note,
    )


def _advice(plan: Plan) -> str:
    if "alpha" in plan.in_use and plan.settings.alpha is None:
        return "It has not learned this game. 1/N is slow to forget early targets: try alpha=bl.Harmonic(10)."
    return f"It has not learned this game. {plan.declared.advice or 'Try more episodes, or another alpha or epsilon.'}"


def _rows(plan: Plan, agent: Agent) -> Rows:
    start = plan.first_values
    q, v, policy, seen, tried = _read(agent.q, agent.visits, agent.legal, agent.n_legal, agent.policy, start)
    if not np.isfinite(v + agent.v).all():
        raise ValueError(
            f"{plan.learner.__name__} left NaN or infinity in its table. Either the updates diverged, "
            "or a sum took in illegal actions, whose value is minus infinity."
        )
    learned = agent.v != start
    if learned.any() or agent.state_visits.any():
        v = agent.v.copy()
    return Rows(q, v, policy, seen | learned, tried)


@compile_cached  # a sweep reads thousands of tables
def _read(table: Any, visits: Any, legal: Any, n_legal: Any, predicted: Any, start: Any) -> tuple[np.ndarray, ...]:
    """The rows that an agent's q implies. Anything amiss in q makes v NaN or infinite."""
    q, policy, tried = np.full(table.shape, -np.inf), np.zeros(table.shape), np.zeros(table.shape, np.bool_)
    v, seen = np.zeros(len(q)), np.zeros(len(q), np.bool_)
    for state in range(len(q)):
        top, ties = -np.inf, 0
        for k in range(n_legal[state]):
            action = legal[state, k]
            value = q[state, action] = table[state, action]
            tried[state, action] = visits[state, action] > 0 or value != start[state]
            seen[state] |= tried[state, action]
            top, ties = (value, 1) if value > top else (top, ties + (value == top))
        for k in range(n_legal[state]):
            action = legal[state, k]
            greedy_chance = 1 / ties if q[state, action] == top else 0.0
            policy[state, action] = predicted[state, action] if len(predicted) else greedy_chance
            v[state] += policy[state, action] * q[state, action]
    return q, v, policy, seen, tried
