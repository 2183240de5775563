"""What an exercise is made of, and how an answer to it is read."""

import copy
import math
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

Case = tuple[Any, ...]
RANDOM_CASES = 12


class Mistake(NamedTuple):
    name: str
    why: str
    # Takes the solution and a case, and answers as a student with this mistake would.
    imitate: Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    lesson: int
    signature: str  # "name(first, second)"
    fixed: list[Case]
    draw: Callable[[random.Random], Case]
    hints: list[str]
    mistakes: list[Mistake] = field(default_factory=list)
    changes: str = ""  # the argument that is updated in place, if any
    tolerance: float = 1e-7

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return self.signature.partition("(")[2].rstrip(")").split(", ")

    def cases(self) -> list[Case]:
        """Fresh copies, the same every time: small fixed cases, then seeded random ones."""
        chance = random.Random(self.name)
        return copy.deepcopy(self.fixed) + [self.draw(chance) for _ in range(RANDOM_CASES)]

    def answer(self, function: Callable[..., Any], case: Case) -> Any:
        """Call a function. A table may be updated in place or returned as a new one."""
        if not self.changes:
            return plain(function(*case))
        name, *inside = self.changes.split(".")
        table = case[self.parameters.index(name)]
        table = attrgetter(*inside)(table) if inside else table
        before = plain(table)
        returned = function(*case)
        if plain(table) != before or not isinstance(returned, tuple | type(table)):
            return plain(table)
        return plain(returned[0] if isinstance(returned, tuple) and returned else returned)

    def same(self, one: Any, other: Any) -> bool:
        if isinstance(one, dict) and isinstance(other, dict):
            return one.keys() == other.keys() and all(self.same(one[key], other[key]) for key in one)
        if isinstance(one, list) and isinstance(other, list):
            return len(one) == len(other) and all(map(self.same, one, other))
        if isinstance(one, int | float) and isinstance(other, int | float):
            return math.isclose(one, other, rel_tol=self.tolerance, abs_tol=self.tolerance)
        return bool(one == other)


def plain(value: Any) -> Any:
    """Strip an answer of its types, so that a tuple, a list and an array can all be right."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(entry) for key, entry in value.items()}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Iterable):
        return [plain(entry) for entry, _ in zip(value, range(10_000), strict=False)]
    return float(value) if hasattr(value, "__float__") else repr(value)


def numbers(chance: random.Random, count: int, low: float = -1, high: float = 1) -> list[float]:
    """Different numbers with two decimals, so that a case is easy to work by hand."""
    return [n / 100 for n in chance.sample(range(round(low * 100), round(high * 100) + 1), count)]


def discount(chance: random.Random) -> float:
    return chance.choice([1.0, 0.9, 0.5])
