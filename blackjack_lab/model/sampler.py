"""Plays a model: `reset` and `step`, at one random number each."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from blackjack_lab.model.jit import compile_cached, jit_methods
from blackjack_lab.model.mdp import END, Model
from blackjack_lab.model.tally import ILLEGAL, Tally
from blackjack_lab.model.uniform import FRACTION_BITS, spin

OUTCOME = np.dtype([("keep", "i8"), ("reward", "f8"), ("next_state", "i4"), ("next_row", "u4")], align=True)


class Sampler(NamedTuple):
    """The world that compiled learners play in. Make one with `make_sampler`.

    Indices are cast to unsigned, which spares compiled code the test for a negative one.
    """

    rng: np.random.Generator
    tally: Tally
    state: np.ndarray  # one number: the model's state, which the player may not see in full
    n_actions: int
    first: np.ndarray  # the slots of pair i run from first[i] to first[i + 1]; the starts come last
    outcomes: np.ndarray  # the alias method: slot i holds entries 2i and 2i + 1, and the chance to keep the first

    def draw(self, pair: int | np.uint32) -> tuple[float, int, int]:
        """Choose one of a pair's outcomes, in a time that does not depend on how many there are."""
        entry = np.uint32(2 * self.first[pair])
        count = int(self.first[pair + np.uint32(1)] - self.first[pair])
        if count > 1:
            whole, fraction = spin(self.rng, count)  # the whole part picks a slot, and the fraction a side
            entry = np.uint32(entry + 2 * whole)
            entry = np.uint32(entry + (fraction >= self.outcomes[entry]["keep"]))
        outcome = self.outcomes[entry]
        # numba would leave the row unsigned, and a student's `row - other` could then wrap round.
        return outcome["reward"], outcome["next_state"], int(np.int64(outcome["next_row"]))

    def reset(self) -> int:
        """Begin an episode, and return its first state."""
        self.tally.begin_episode()
        _, self.state[0], row = self.draw(len(self.first) - 2)
        return row

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """Take an action. Returns next_state, reward, terminated, truncated."""
        self.tally.begin_step()
        if not 0 <= action < self.n_actions or action != int(action):
            raise ValueError(ILLEGAL)
        pair = np.uint32(self.state[0] * self.n_actions + action)
        if self.first[pair] == self.first[pair + np.uint32(1)]:
            raise ValueError(ILLEGAL)
        reward, next_state, row = self.draw(pair)
        self.state[0] = next_state
        terminated = bool(next_state == END)
        return row, reward, terminated, self.tally.end_step(reward, terminated)


jit_methods(Sampler)


def make_sampler(model: Model, rng: np.random.Generator, tally: Tally) -> Sampler:
    first, outcomes = _tables(model)
    return Sampler(rng, tally, np.array([END]), model.n_actions, first, outcomes)


@lru_cache(maxsize=3)
def _tables(model: Model) -> tuple[np.ndarray, ...]:
    starts = np.flatnonzero(model.start)
    n_pairs = model.n_states * model.n_actions
    pair = np.append(model.pair, np.full(len(starts), n_pairs))
    first = np.searchsorted(pair, np.arange(n_pairs + 2)).astype(np.uint32)
    keep = np.append(model.probability, model.start[starts]) * np.diff(first)[pair]
    alias = np.arange(len(pair), dtype=np.uint32)
    _level(first.astype(int), keep, alias)
    next_state = np.append(model.next_state, starts)
    next_row = np.append(model.next_row, model.row[starts])
    reward = np.append(model.reward, np.zeros(len(starts)))
    outcomes = np.rec.fromarrays([np.round(keep * 2**FRACTION_BITS), reward, next_state, next_row], dtype=OUTCOME)
    return first, np.column_stack([outcomes, outcomes[alias]]).ravel().view(OUTCOME, np.ndarray)


@compile_cached
def _level(first: np.ndarray, keep: np.ndarray, alias: np.ndarray) -> None:
    """Walker's alias method: top up each slot that holds less than 1 from one that holds more."""
    for pair in range(len(first) - 1):
        begin, end = first[pair], first[pair + 1]
        donor = begin
        for slot in range(begin, end):
            short = slot
            while keep[short] < 1 and alias[short] == short:
                while donor < end and keep[donor] <= 1:
                    donor += 1
                if donor == end:
                    break  # only rounding error is left
                alias[short] = donor
                keep[donor] -= 1 - keep[short]
                short = donor  # it may have given too much, and need topping up in turn
