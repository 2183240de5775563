"""How observations map onto the rows of a table."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

MAX_TABLE_SIZE = 10_000_000  # observations x actions


class Named(gym.Space):
    """A space of any hashable values. Tables hold them in the order given."""

    def __init__(self, names: Iterable[Hashable]) -> None:
        super().__init__()
        self.number = {name: i for i, name in enumerate(dict.fromkeys(names))}
        self.names = tuple(self.number)

    def sample(self, mask: Any = None, probability: Any = None) -> Hashable:
        return self.names[self.np_random.integers(len(self.names))]

    def contains(self, x: Any) -> bool:
        return x in self.names

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Named) and self.names == other.names


@dataclass(frozen=True)
class Spaces:
    """The observations and actions of a task. A table has an axis for each integer in an observation.

    Tables are indexed from 0, wherever a space starts. Only a shoe's count wraps round, so that -1 comes last.
    """

    shape: tuple[int, ...]
    n_actions: int
    starts: tuple[int, ...]
    first_action: int
    space: gym.Space = field(compare=False)
    wraps: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, env: gym.Env) -> "Spaces":
        space: Any = getattr(env, "observation_space", None)
        actions = getattr(env, "action_space", None)
        if space is None or not isinstance(actions, Discrete):
            raise ValueError(f"env needs an observation_space and Discrete actions, but {name_of(env)} has {actions}")
        axes = _axes(space)
        shape = tuple(axis.stop - axis.start for axis in axes)
        at_shoe = space is getattr(env.unwrapped, "sparse_space", None)
        if not at_shoe:  # where we keep rows for few of the observations
            check_size(math.prod(shape) * int(actions.n))
        return cls(shape, int(actions.n), tuple(axis.start for axis in axes), int(actions.start), space, at_shoe)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def position(self, observation: Any) -> int:
        """Where an observation sits in a flattened table. Its integers may come in tuples, however nested."""
        try:
            if isinstance(self.space, Named):
                return self.space.number[observation]
            position = 0
            for number, start, size in zip(_numbers(observation, self.space), self.starts, self.shape, strict=True):
                if number != int(number) or not start <= number < start + size:
                    raise ValueError
                position = position * size + int(number) - start
            return position
        except (TypeError, ValueError, KeyError, OverflowError):
            raise ValueError(f"{observation!r} is not in the task's observation space") from None

    def to_axes(self, flat: np.ndarray) -> np.ndarray:
        """A table with a row for each position, in the shape that users index."""
        table = flat.reshape(self.shape + flat.shape[1:])
        return np.roll(table, self.starts[-1], len(self.shape) - 1) if self.wraps else table

    def to_rows(self, table: np.ndarray) -> np.ndarray:
        table = np.roll(table, -self.starts[-1], len(self.shape) - 1) if self.wraps else table
        return table.reshape(self.size, *table.shape[len(self.shape) :])

    def integers(self, positions: np.ndarray) -> np.ndarray:
        """The observations at some positions, each as a row of integers."""
        return np.transpose(np.unravel_index(positions, self.shape)) + self.starts

    def observations(self, positions: np.ndarray) -> list[Any]:
        """The observations at some positions, as the environment would show them."""
        rows = self.integers(positions).tolist()
        if isinstance(self.space, Tuple) and all(isinstance(part, Discrete) for part in self.space):
            return list(map(tuple, rows))  # the usual case, and much quicker
        return [_observation(iter(row), self.space) for row in rows]


def check_size(entries: int) -> None:
    if entries > MAX_TABLE_SIZE:
        size = f"{entries:,}" if entries < 10**18 else "over 10¹⁸"
        raise ValueError(f"env needs a table of {size} entries; the limit is {MAX_TABLE_SIZE:,}")


def name_of(env: gym.Env) -> str:
    spec = env.unwrapped.spec
    return spec.id.rpartition("/")[2] if spec else type(env.unwrapped).__name__


def _axes(space: Any) -> list[range]:
    """The values that each integer of an observation can take."""
    if isinstance(space, Tuple | Dict) and len(space):
        parts = space.values() if isinstance(space, Dict) else space
        return [axis for part in parts for axis in _axes(part)]
    if isinstance(space, Named):
        return [range(len(space.names))]
    if isinstance(space, MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, Discrete | MultiDiscrete):
        low, high = space.start, space.start + (space.n if isinstance(space, Discrete) else space.nvec) - 1
    elif isinstance(space, Box) and space.dtype.kind in "biu" and space.is_bounded():
        low, high = space.low, space.high
    else:
        raise ValueError(
            f"env must have finitely many observations to fit in a table, but it has a {type(space).__name__} space. "
            "Give a Box bounds and an integer dtype, or cut it into bins with gym.wrappers.DiscretizeObservation."
        )
    return [range(a, b + 1) for a, b in zip(np.ravel(low).tolist(), np.ravel(high).tolist(), strict=True)]


def _numbers(value: Any, space: Any) -> list[Any]:
    """All the numbers in an observation. Those of a dict come in the order of its space."""
    if isinstance(value, int | np.generic):
        return [value]
    if isinstance(value, np.ndarray):
        return value.ravel().tolist()
    if isinstance(value, tuple | list):
        if isinstance(space, Tuple) and len(value) < len(space):
            raise ValueError  # ((16, 10), 1) is no hand of Blackjack, but a state and an action
        parts = space.spaces if isinstance(space, Tuple) and len(space) == len(value) else [None] * len(value)
        return [number for item, part in zip(value, parts, strict=True) for number in _numbers(item, part)]
    if isinstance(value, Mapping) and isinstance(space, Dict):
        return [number for key, part in space.items() for number in _numbers(value[key], part)]
    return [value]


def _observation(numbers: Iterator[int], space: Any) -> Any:
    if isinstance(space, Discrete):
        return next(numbers)
    if isinstance(space, Named):
        return space.names[next(numbers)]
    if isinstance(space, Tuple):
        return tuple(_observation(numbers, part) for part in space)
    if isinstance(space, Dict):
        return {key: _observation(numbers, part) for key, part in space.items()}
    return np.fromiter(numbers, space.dtype, math.prod(space.shape)).reshape(space.shape)
