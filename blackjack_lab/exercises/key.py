"""The answer key: what the solution, and each known mistake, gives on each case.

It is made from notebooks/solutions.py and kept as data, so checks work when the solutions are withheld.
"""

import json
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from blackjack_lab.exercises.exercise import Case, Exercise

KEY_FILE = Path(__file__).with_name("answers.json")


def attempt(exercise: Exercise, function: Callable[..., Any], case: Case) -> tuple[Any, BaseException | None]:
    """A function's answer to a case. An exception is an answer too: some mistakes show that way."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return exercise.answer(function, case), None
    except (Exception, SystemExit) as error:
        return f"raises {type(error).__name__}", error


def make_key(exercise: Exercise, solution: Callable[..., Any]) -> list[list[Any]]:
    """The solution's answers, and then each mistake's."""
    functions: list[Any] = [solution, *(partial(mistake.imitate, solution) for mistake in exercise.mistakes)]
    return [[rounded(attempt(exercise, function, case)[0], 10) for case in exercise.cases()] for function in functions]


def rounded(value: Any, places: int) -> Any:
    if isinstance(value, dict):
        return {key: rounded(entry, places) for key, entry in value.items()}
    if isinstance(value, list):
        return [rounded(entry, places) for entry in value]
    if isinstance(value, float):
        return round(value, places) + 0.0 if abs(value) < float("inf") else "not finite"
    return value


@cache
def load_key() -> dict[str, list[list[Any]]]:
    return json.loads(KEY_FILE.read_text(encoding="utf-8"))
