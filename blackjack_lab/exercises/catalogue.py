"""Finding exercises and their solutions. Those of NAME.ipynb are listed in exercises/NAME.py."""

import dataclasses
import runpy
import sys
import types
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from blackjack_lab import arguments
from blackjack_lab.exercises.exercise import Exercise

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the course inside the package; a clone keeps it alongside.
LESSONS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


class Catalogue(NamedTuple):
    exercises: dict[str, Exercise]  # by name
    lessons: dict[str, list[Exercise]]  # by the notebook's name, without .ipynb
    faults: dict[str, str]  # why a lesson's file could not be read


def catalogue(*folders: Path) -> Catalogue:
    """The exercises of these course folders, and no others. The first folder to have a lesson's file wins."""
    found = Catalogue({}, {}, {})
    for file in (file for folder in folders for file in sorted(folder.resolve().glob("exercises/*.py"))):
        if "." in file.stem or file.stem in found.lessons or file.stem in found.faults:
            continue
        try:
            source = file.read_bytes()
            if b"EXERCISES" in source and b"blackjack_lab" in source:  # never run somebody's unrelated script
                found.lessons[file.stem] = _read(file, source)
        except (Exception, SystemExit) as error:
            found.faults[file.stem] = f"{file} could not be read. {type(error).__name__}: {error}"
        for exercise in found.lessons.get(file.stem, []):
            found.exercises.setdefault(exercise.name, exercise)
    return found


@cache  # by its source too, so that an edit shows without a restart
def _read(file: Path, source: bytes) -> list[Exercise]:
    package = types.ModuleType(f"_exercises_{abs(hash(file.parent))}")  # for `from .shared import ...`
    package.__path__ = [str(file.parent)]
    sys.modules.setdefault(package.__name__, package)
    listed = runpy.run_path(str(file), run_name=f"{package.__name__}.{file.stem}")["EXERCISES"]
    return [dataclasses.replace(exercise, file=file) for exercise in listed]


def course_folder() -> Path:
    """The working folder or, for a notebook in assignments/, the one above."""
    here = Path.cwd()
    return here.parent if not (here / "exercises").is_dir() and (here.parent / "exercises").is_dir() else here


def find(exercise: Any) -> Exercise:
    """The exercise that a function, or a name, belongs to: the course folder's, or else the package's."""
    name = getattr(exercise, "__name__", exercise)
    if not isinstance(name, str):
        raise TypeError(f"pass the exercise's function itself, without calling it; got {arguments.describe(exercise)}")
    known, _, faults = catalogue(course_folder(), LESSONS)
    if name not in known:
        advice = f"no exercise is called {name!r}; keep the name that the lesson gives.{arguments.guess(name, known)}"
        raise ValueError("\n".join([advice, *faults.values()]))
    return known[name]


def solutions_file(exercise: Exercise, folder: Path) -> Path:
    """Where a course folder keeps an exercise's solution, if it has one."""
    own = folder / "exercises" / f"{exercise.notebook}.solutions.py"
    return own if own.exists() else folder / "solutions.py"


def solution_of(exercise: Exercise) -> Any:
    """The solution in the exercise's own course folder, or None."""
    file = solutions_file(exercise, exercise.file.parents[1])
    return runpy.run_path(str(file), run_name="solutions").get(exercise.name) if file.exists() else None
