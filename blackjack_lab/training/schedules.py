"""Settings that change as training goes on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from blackjack_lab import arguments


@dataclass(frozen=True)
class Decay:
    """Falls from `start` to `end` by a constant factor per episode (in a straight line, if either is 0).

    It takes `over` episodes and then stays at `end`. By default it takes the whole run.
    """

    start: float
    end: float
    over: int | None = None

    def __post_init__(self) -> None:
        arguments.number("start", self.start, 0, 1)
        arguments.number("end", self.end, 0, 1)
        if self.over is not None:
            arguments.whole("over", self.over, 1, 10**12)

    def at(self, episode: np.ndarray, episodes: int) -> np.ndarray:
        progress = np.minimum(episode / (self.over or max(episodes - 1, 1)), 1)
        if self.start == 0 or self.end == 0:
            return self.start + (self.end - self.start) * progress
        return self.start * (self.end / self.start) ** progress

    def __str__(self) -> str:
        return f"{self.start:g} to {self.end:g}" + (f" over {self.over:,.0f}" if self.over else "")


@dataclass(frozen=True)
class Harmonic:
    """The step size c / (N + c - 1), where N counts an entry's own updates.

    c = 1 is the sample average. A larger c forgets early targets sooner, which suits TD learners.
    """

    c: float

    def __post_init__(self) -> None:
        arguments.number("c", self.c, 1, 1_000_000)

    def __str__(self) -> str:
        return "1/N" if self.c == 1 else f"{self.c:g}/(N + {self.c - 1:g})"


@lru_cache(maxsize=1)
def _all_stage_starts() -> np.ndarray:
    starts = [0]
    while starts[-1] < 10**12:
        starts.append(starts[-1] + 1 + starts[-1] // 256)
    return np.array(starts)


def stage_starts(episodes: int) -> np.ndarray:
    """When a schedule is read: at every episode at first, then each time the count grows by 1/256.

    That follows any smooth schedule closely, and lets a plain Python function steer compiled code.
    """
    starts = _all_stage_starts()
    return starts[starts < max(episodes, 1)]


def by_stage(name: str, setting: Any, episodes: int) -> np.ndarray:
    """The value of a number, a `Decay` or a function of the episode number, in each stage."""
    starts = stage_starts(episodes)
    if isinstance(setting, Decay):
        return setting.at(starts, episodes)
    if callable(setting):
        arguments.takes(name, setting, "episode")
        return np.array([arguments.number(f"{name} at episode {i:,}", setting(i), 0, 1) for i in starts.tolist()])
    return np.full(len(starts), arguments.number(name, setting, 0, 1))
