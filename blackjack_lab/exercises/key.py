"""The answer key: what the solution, and then each known mistake, gives on each case.

It is kept as data beside the exercises, so that checks work when the solutions are withheld.
"""

import hashlib
import json
import re
from functools import partial
from typing import Any

from blackjack_lab.exercises.answers import answer, plain, same
from blackjack_lab.exercises.exercise import Exercise, Function

Key = list[list[Any]]


def fresh_key(exercise: Exercise, solution: Function, seed: int | None = None) -> Key:
    for case in exercise.deal(seed):
        if error := answer(exercise, solution, case)[1]:
            raise ValueError(f"the solution to {exercise.name} raises {error!r} on {case!r}")
    functions: list[Function] = [solution, *(partial(mistake.imitate, solution) for mistake in exercise.mistakes)]
    return [[answer(exercise, function, case)[0] for case in exercise.deal(seed)] for function in functions]


def stored_key(exercise: Exercise, solution: Function | None) -> Key:
    """The key beside an exercise, unless the exercise or its solution has changed since."""
    file = exercise.file.with_suffix(".key.json")
    stored = json.loads(file.read_bytes()).get(exercise.name, {}) if file.exists() else {}
    if stored.get("for") == digest(exercise) and (
        solution is None or same(stored["answers"], fresh_key(exercise, solution), exercise.tolerance)
    ):
        return stored["answers"]
    raise ValueError(f'{file.name} is missing or out of date. To remake it: blackjack-lab key "{file.parents[1]}"')


def digest(exercise: Exercise) -> str:
    """A mark of all that a key depends on, apart from the solution."""
    text = str(plain([exercise.deal(), exercise.changes, [mistake.name for mistake in exercise.mistakes]], 6))
    return hashlib.sha256(re.sub(r"<\S+ object at \w+>| at 0x\w+", "", text).encode()).hexdigest()[:16]
