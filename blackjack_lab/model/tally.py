"""What every world keeps count of, and the order of calls that it insists on."""

from typing import Any, NamedTuple

import numpy as np

from blackjack_lab.model.jit import jit_methods

EPISODE_STEPS, ALL_STEPS = range(2)  # the entries of `counts`
READY, OVER = -1, -2  # in place of the episode's steps, before it and after it

RESET_TWICE = "world.reset() was called twice. A learner plays one episode; train does the looping."
NO_EPISODE = (
    "world.step() was called outside an episode. Call world.reset() first, and stop once terminated or truncated."
)
UNFINISHED = "The learner returned early. It must reset, then step until terminated or truncated."
ILLEGAL = "world.step() was given an action that is not legal in this state."


class Tally(NamedTuple):
    """Make one with `make_tally`."""

    counts: Any
    earned: Any  # one number: all rewards so far
    max_steps: int

    def begin_episode(self) -> None:
        if self.counts[EPISODE_STEPS] != READY:
            raise RuntimeError(RESET_TWICE)
        self.counts[EPISODE_STEPS] = 0

    def begin_step(self) -> None:
        if self.counts[EPISODE_STEPS] < 0:
            raise RuntimeError(NO_EPISODE)

    def end_step(self, reward: float, terminated: bool) -> bool:
        """Count a step, and say whether it is truncated."""
        steps = self.counts[EPISODE_STEPS] + 1
        truncated = not terminated and steps >= self.max_steps
        self.counts[EPISODE_STEPS] = OVER if terminated or truncated else steps
        self.counts[ALL_STEPS] += 1
        self.earned[0] += reward
        return truncated

    def end_episode(self) -> None:
        if self.counts[EPISODE_STEPS] != OVER:
            raise RuntimeError(UNFINISHED)
        self.counts[EPISODE_STEPS] = READY

    def total_steps(self) -> int:
        return self.counts[ALL_STEPS]


jit_methods(Tally)


def make_tally(max_steps: int) -> Tally:
    return Tally(np.array([READY, 0]), np.zeros(1), max_steps)
