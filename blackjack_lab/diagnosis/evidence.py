"""A student's table beside their tape: how well does a theory of their agent explain it?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from blackjack_lab.diagnosis.flaws import Flaw, forwards_mc
from blackjack_lab.diagnosis.record import Tape
from blackjack_lab.diagnosis.replay import ARGMAX, BEST, MEAN, WORST, Replay, player
from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction
from blackjack_lab.learners.one_step import expected_sarsa, sarsa

HUGE = 1e30  # an entry that has blown up matches any other that has
TICKS = 2000  # in a schedule for ε
SAMPLE = 2_000_000  # the most values that we keep of the rows in which an agent chose


@dataclass(frozen=True)
class Theory:
    learner: Callable[..., None]
    alpha: float | None = None  # None is 1/N
    gamma: float = 1.0
    initial: float = 0.0
    epsilons: tuple[float, ...] = ()  # in a target that averages: one value, or points along a schedule
    clock: str = "episode"  # what that schedule follows
    visits: str = "every visit"  # or "first visit", or "every visit, in the order of play"
    at_cut: str = "estimates"  # or "stops", or "skips" the update
    flaws: tuple[Flaw, ...] = ()

    @property
    def monte_carlo(self) -> bool:
        return self.learner in (mc_prediction, mc_control)

    @property
    def draws(self) -> bool:
        """Whether some of its targets use an action that was chosen but never played."""
        return self.learner is sarsa and bool(self.epsilons)


class Evidence:
    def __init__(self, tape: Tape, table: np.ndarray, judged: np.ndarray, random_start: bool) -> None:
        """`table` is [state, action], and NaN where it has no entry. Only `judged` entries are compared."""
        self.tape, self.table, self.judged, self.random_start = tape, table, judged, random_start
        self.steps = len(tape.states)
        self.ends = tape.terminated | tape.cut
        self.episode = np.cumsum(self.ends) - self.ends
        self.firsts = np.flatnonzero(np.diff(self.episode, prepend=-1))
        self.longest = np.bincount(self.episode).max()
        self.scale = float(np.abs(tape.rewards).max()) or 1.0
        self.tried = self.updates(tape.states) > 0
        self.one_track = self.tried.sum(axis=1).max() == 1  # no state has seen two different actions
        untried = ~self.tried & self.tried.any(axis=1, keepdims=True) & tape.legal & (np.abs(table) < HUGE)
        self.spare = np.unique(table[untried])  # these still hold their starting values
        with np.errstate(over="ignore"):
            single = np.array_equal(table[judged], table[judged].astype(np.float32), equal_nan=True)
        self.tolerance = 5e-5 if single else 1e-8  # float32 rounds every update
        self.staged, self.clock, self.distance = lru_cache(4)(self._staged), cache(self._clock), cache(self._distance)

    def updates(self, states: np.ndarray) -> np.ndarray:
        entries = states * self.table.shape[1] + self.tape.actions
        return np.bincount(entries, minlength=self.table.size).reshape(self.table.shape)

    def first_visits(self, states: np.ndarray) -> np.ndarray:
        return ~pd.Index(
            (self.episode * len(self.table) + states) * self.table.shape[1] + self.tape.actions
        ).duplicated()

    def _staged(self, theory: Theory) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The tape as the theory's learner is to meet it, and the entries that begin at the theory's value."""
        tape, flaws = self.tape, theory.flaws
        credited, terminated, counted = tape.states, tape.terminated, np.ones(self.steps, bool)
        if Flaw.STATE_NOT_ADVANCED in flaws:
            credited = tape.states[self.firsts][self.episode]
        if Flaw.NEXT_STATE_UPDATED in flaws:
            credited = tape.next_states
        if Flaw.BOOTSTRAPS_AT_END in flaws:
            terminated = np.zeros(self.steps, bool)
        if Flaw.STOPS_AT_TRUNCATION in flaws or theory.at_cut == "stops":
            terminated = terminated | tape.cut
        if Flaw.FIRST_STEP_ONLY in flaws:
            counted = np.roll(self.ends, 1)
        if theory.visits == "first visit":
            counted &= self.first_visits(credited)
        if theory.at_cut == "skips":
            counted &= ~(tape.cut[self.ends][self.episode] if theory.monte_carlo else tape.cut)
        next_actions = np.full(self.steps, ARGMAX if Flaw.ARGMAX_FOR_MAX in flaws else MEAN)
        if theory.learner is sarsa and Flaw.FRESH_ACTION not in flaws:
            next_actions = np.where(self.ends, MEAN, np.roll(tape.actions, -1))
        ends = self.ends if theory.monte_carlo else np.ones(self.steps, bool)  # TD can take each step on its own
        arrays = dict(credited=credited, terminated=terminated, counted=counted, next_actions=next_actions, ends=ends)
        return arrays, self.tried | (self.updates(credited) > 0) | ~(np.abs(self.table) < HUGE)

    def _clock(self, name: str) -> np.ndarray:
        """How far each step is along a schedule, in ticks. Early times are stretched, since ε falls fast then."""
        time = 1 + (self.episode if name == "episode" else np.arange(self.steps))
        if name == "visit":
            time = 1 + np.roll(pd.Series(time).groupby(self.tape.states).cumcount(), -1)
        return ((time / time.max() + np.log(time) / np.log(time.max() + 1)) / 2 * (TICKS - 1)).astype(int)

    def epsilons(self, theory: Theory) -> np.ndarray:
        if len(theory.epsilons) < 2:
            return np.array(theory.epsilons or [0], dtype=float)
        from scipy.interpolate import CubicSpline  # here, as it is slow to import

        curve = CubicSpline(np.linspace(0, TICKS, len(theory.epsilons)), theory.epsilons)
        return curve(np.arange(TICKS))[self.clock(theory.clock)]

    def replay(self, theory: Theory, guess: Any = None, logged: bool = False) -> Replay:
        """`guess` stands in for the next actions that the record does not show."""
        tape, flaws, learner = self.tape, theory.flaws, theory.learner
        arrays, fresh = self.staged(replace(theory, alpha=None, gamma=1, initial=0, epsilons=()))
        if guess is not None:
            arrays = arrays | {"next_actions": np.where(arrays["next_actions"] == MEAN, guess, arrays["next_actions"])}
        if Flaw.ARGMAX_FOR_MAX in flaws or theory.draws:
            learner = expected_sarsa  # whose target takes whatever we tell it to
        if theory.visits.endswith("order of play") or max(flaws, default=0) >= Flaw.RUNNING_RETURN:
            learner = forwards_mc
        q = np.where(tape.legal, np.where(fresh, theory.initial, self.table), -np.inf)
        stride = 1 + self.steps * q.shape[1] // SAMPLE
        replay = Replay(
            **arrays,
            played=tape.actions,
            paid=tape.rewards,
            next_states=tape.next_states,
            epsilons=self.epsilons(theory),
            alpha=float(theory.alpha or 0),
            gamma=0.0 if Flaw.REWARD_FOR_RETURN in flaws else float(theory.gamma),
            flaws=np.array([flaw in flaws for flaw in Flaw]),
            now=np.zeros(4, np.int64),
            q=q,
            v=q.reshape(-1),
            visits=np.zeros(q.shape),
            divisors=np.zeros(q.shape),
            states=np.empty(self.longest, np.int64),
            actions=np.empty(self.longest, np.int64),
            rewards=np.empty(self.longest),
            log=np.empty((self.steps if logged else 0, 3)),
            rows=np.empty((len(range(0, self.steps, stride)) if logged else 0, q.shape[1])),
            stride=stride,
        )
        player(learner)(replay)
        return replay

    def errors(self, theory: Theory, guess: Any = None) -> np.ndarray:
        """How far the replay is from each judged entry, on a scale where a huge one does not drown the rest."""
        held = np.where(np.isnan(self.table), theory.initial, self.table)
        both = np.array([self.replay(theory, guess).q[self.judged], held[self.judged]])
        ours, theirs = np.arcsinh(np.where(np.abs(both) < HUGE, both, HUGE) / self.scale)
        return ours - theirs

    def outside(self, theory: Theory, errors: Any = 0) -> np.ndarray:
        """How far each entry is from all that a theory allows, whatever actions were chosen but never played."""
        bounds = self.errors(theory, WORST), self.errors(theory, BEST)
        return np.clip(errors, np.minimum(*bounds), np.maximum(*bounds)) - errors

    def _distance(self, theory: Theory) -> float:
        return float(np.linalg.norm(self.errors(theory)))

    def vanish(self, errors: np.ndarray) -> bool:
        return bool(np.abs(errors).max() <= self.tolerance)
