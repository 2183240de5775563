"""Checks on what callers pass in. Each error names the argument and what is allowed."""

import difflib
import inspect
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np


def number(name: str, value: Any, low: float, high: float) -> float:
    """Return `value` as a float, if it is a number from `low` to `high`."""
    allowed = f"{name} must be a number from {low:,} to {high:,}"
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{allowed}, not {describe(value)}")
    if not (value >= low and value <= high):  # type: ignore[operator]  # NaN fails too
        raise ValueError(f"{allowed}, not {value}")
    return float(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int, if it is a whole number from `low` to `high`. 1e6 counts."""
    allowed = f"{name} must be a whole number from {low:,} to {high:,}"
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{allowed}, not {describe(value)}")
    given: Any = value
    if not low <= given <= high or given != int(given):
        raise ValueError(f"{allowed}, not {value}")
    return int(given)


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool. A string such as "False" would count as true, so it is refused."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {describe(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return `value`, if it is one of `choices`."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        kind = ValueError if isinstance(value, str) else TypeError
        raise kind(f"{name} must be one of {', '.join(choices)}, not {describe(value)}.{guess(value, choices)}")
    return value


def takes(name: str, function: Any, *parameters: str) -> None:
    """Refuse a function that cannot be called with these arguments."""
    try:
        inspect.signature(function).bind(*parameters)
    except ValueError:
        pass  # a built-in, such as a dict's get, that does not say what it takes
    except TypeError:
        raise TypeError(f"{name} must be a function that takes ({', '.join(parameters)})") from None


def guess(word: Any, choices: Iterable[str]) -> str:
    """Suggest the choice that a misspelt word was meant to be."""
    near = difflib.get_close_matches(str(word), list(choices), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""


def describe(value: Any) -> str:
    """Show a value in a message without flooding it."""
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"
