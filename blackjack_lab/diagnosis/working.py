"""Single updates of a replay, written out as one would work them by hand."""

import numpy as np

from blackjack_lab.diagnosis.evidence import Evidence, Theory
from blackjack_lab.diagnosis.replay import BEST, NEW, OLD, RATE
from blackjack_lab.model.spaces import Spaces


class Working:
    def __init__(self, evidence: Evidence, theory: Theory, spaces: Spaces) -> None:
        self.evidence, self.theory, self.spaces = evidence, theory, spaces
        drawn = BEST if theory.draws else None  # the likeliest of the actions that we could not see
        self.replay = evidence.replay(theory, drawn, logged=True)
        self.entries = self.replay.credited * evidence.table.shape[1] + self.replay.played

    def last_update(self, among: np.ndarray) -> int:
        """The last step to update the simplest of some entries: the one with the fewest updates."""
        counts = np.bincount(self.entries, self.replay.log[:, RATE] != 0, among.size)
        return int(np.flatnonzero(self.entries == np.where(among.ravel(), counts, np.inf).argmin())[-1])

    def typical_update(self) -> int:
        """An early update that shows all the parts of the rule, if there is one."""
        old, _, new = self.replay.log.T
        looks_ahead = (self._targets() != self.replay.paid.round(9)) & ~self.evidence.tape.terminated
        marks = np.array([new != old, old != self.theory.initial, looks_ahead]).sum(axis=0)
        return int(marks.argmax())

    def last_episode_learned(self) -> int:
        """If the replay passes through nearly all of the table's values, the episode by which it has. Otherwise 0."""
        evidence = self.evidence
        hits = np.flatnonzero(np.abs(self.replay.log[:, NEW] - evidence.table.flat[self.entries]) <= evidence.tolerance)
        entries, firsts = np.unique(self.entries[hits], return_index=True)
        return int(evidence.episode[hits[firsts].max()]) + 1 if len(entries) > 0.9 * evidence.judged.sum() else 0

    def _targets(self) -> np.ndarray:
        old, alpha, new = self.replay.log.T
        with np.errstate(all="ignore"):
            return np.where(alpha == 0, self.replay.paid, old + (new - old) / alpha).round(9)

    def first_difference(self, other: "Working") -> int:
        ours, theirs = (working.replay.log[:, NEW] - working.replay.log[:, OLD] for working in (self, other))
        gaps = np.nan_to_num(np.abs(ours - theirs) + (self.entries != other.entries) * np.abs(ours))
        return int(np.argmax(gaps > self.evidence.tolerance * self.evidence.scale))

    def story(self, t: int) -> str:
        evidence, tape = self.evidence, self.evidence.tape
        episode = evidence.episode[t]
        action = f" took action {tape.actions[t] + self.spaces.first_action} and" if evidence.table.shape[1] > 1 else ""
        after = f"You reached {self._state(tape.next_states[t])}{', and were cut off' if tape.cut[t] else ''}."
        when = f"Episode {episode + 1:,}, step {t - evidence.firsts[episode] + 1:,}"
        what = f"in {self._state(tape.states[t])} you{action} got a reward of {_number(tape.rewards[t])}"
        return f"{when}: {what}. {'That was the end.' if tape.terminated[t] else after}"

    def sums(self, t: int, label: str) -> str:
        replay, (old, alpha, new) = self.replay, self.replay.log[t]
        if alpha == 0:
            return f"  {label:7}no update"
        target, reward, parts = self._targets()[t], replay.paid[t], ""
        if not (self.theory.monte_carlo or replay.terminated[t] or replay.gamma == 0):
            parts = f"{_number(reward)} + {_number(replay.gamma)} × {_term((target - reward) / replay.gamma)} = "
        size = _number(abs(alpha)) if self.theory.alpha else f"1/{1 / abs(alpha):,.0f}"
        step = f"{_number(old)} {'+' if alpha > 0 else '−'} {size} × ({_number(target)} − {_term(old)})"
        name = "return" if self.theory.monte_carlo else "target"
        return f"  {label:7}{name} = {parts}{_number(target)}\n  {'':7}{self._entry(t)} = {step} = {_number(new)}"

    def held(self, t: int) -> str:
        value = self.evidence.table.flat[self.entries[t]]
        return f"  Yours  {self._entry(t)} {'is missing' if np.isnan(value) else '= ' + _number(value)}"

    def _entry(self, t: int) -> str:
        state = self._state(self.replay.credited[t])
        if self.evidence.table.shape[1] == 1:
            return f"V[{state}]"
        return f"Q[{state}][{self.replay.played[t] + self.spaces.first_action}]"

    def _state(self, row: int) -> str:
        position = self.evidence.tape.positions[[row]]
        return "the end" if position < 0 else str(self.spaces.observations(position)[0])


def _number(value: float) -> str:
    return f"{round(value, 9) + 0:.5g}".replace("-", "−")


def _term(value: float) -> str:
    return f"({_number(value)})" if round(value, 9) < 0 else _number(value)
