"""How observations map onto the rows of a table."""

import math
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

MAX_TABLE_SIZE = 10_000_000  # observations x actions


@dataclass(frozen=True)
class Spaces:
    """The observations and actions of a task. Tables are indexed from 0, wherever a space starts."""

    shape: tuple[int, ...]
    n_actions: int
    starts: tuple[int, ...]
    first_action: int
    is_tuple: bool

    @classmethod
    def of(cls, env: gym.Env) -> "Spaces":
        space, actions = env.observation_space, env.action_space
        parts: list[Any] = list(space.spaces) if isinstance(space, gym.spaces.Tuple) else [space]
        if not parts or not all(isinstance(part, gym.spaces.Discrete) for part in parts):
            raise ValueError(
                f"env must have Discrete or tuple-of-Discrete observations to fit in a table, "
                f"but {name_of(env)} has {type(space).__name__} observations"
            )
        if not isinstance(actions, gym.spaces.Discrete):
            raise ValueError(f"env must have Discrete actions, but {name_of(env)} has {type(actions).__name__}")
        shape = tuple(int(part.n) for part in parts)
        size = math.prod(shape) * int(actions.n)
        if size > MAX_TABLE_SIZE:
            raise ValueError(f"env needs a table of {size:,} entries; the limit is {MAX_TABLE_SIZE:,}")
        starts = tuple(int(part.start) for part in parts)
        return cls(shape, int(actions.n), starts, int(actions.start), isinstance(space, gym.spaces.Tuple))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def position(self, observation: Any) -> int:
        """Where an observation sits in a flattened table."""
        try:
            parts = zip(np.atleast_1d(observation).tolist(), self.starts, strict=True)
            return int(np.ravel_multi_index([part - start for part, start in parts], self.shape))
        except (TypeError, ValueError):
            raise ValueError(f"{observation!r} is not in the task's observation space") from None

    def observations(self, positions: np.ndarray) -> list[Any]:
        """The observations at some positions, as the environment would show them."""
        parts = np.transpose(np.unravel_index(positions, self.shape)) + self.starts
        return [tuple(part) if self.is_tuple else part[0] for part in parts.tolist()]


def name_of(env: gym.Env) -> str:
    spec = env.unwrapped.spec
    return spec.name + f"-v{spec.version}" * (spec.version is not None) if spec else type(env.unwrapped).__name__
