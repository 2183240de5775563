"""Reading a function's answer to a case, so that right answers of any style compare equal."""

import math
import warnings
from collections.abc import Iterable, Mapping
from itertools import islice
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from blackjack_lab.exercises.exercise import Case, Exercise, Function


def answer(exercise: Exercise, function: Function, case: Case) -> tuple[Any, BaseException | None]:
    """The answer, and any error. An error is an answer too: some mistakes show that way."""
    given = SimpleNamespace(**dict(zip(exercise.parameters, case, strict=True)))
    tables = {name: attrgetter(name)(given) for name in exercise.changes.replace(",", " ").split()}
    before = plain(tables)
    try:
        with warnings.catch_warnings(action="ignore"):
            returned = function(*case)
            if not tables:
                return plain(returned), None
            # A table may be updated in place, or returned as a new one.
            for name, new in zip(tables, returned if isinstance(returned, tuple) else [returned], strict=False):
                if plain(tables[name]) == before[name] and isinstance(new, type(tables[name])):
                    tables[name] = new
            return plain(tables if len(tables) > 1 else tables.popitem()[1]), None
    except (Exception, SystemExit) as error:
        return f"raises {type(error).__name__}{' in unpacking' if 'unpack' in str(error) else ''}", error


def plain(value: Any, places: int = 12) -> Any:
    """A value as JSON would hold it, so that a tuple, a list and an array can all be right."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(entry, places) for key, entry in value.items()}
    if isinstance(value, Iterable):
        entries = [plain(entry, places) for entry in islice(value, 100_000)]
        return sorted(entries, key=str) if isinstance(value, set | frozenset) else entries
    if hasattr(value, "__float__"):
        return round(float(value), places) + 0.0 if math.isfinite(value) else "not finite"
    return repr(value)


def same(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key], tolerance) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(same(a, b, tolerance) for a, b in zip(one, other, strict=True))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)
    return bool(one == other)
