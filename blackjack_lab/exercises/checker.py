"""`check`: run a student's function on the cases, and say what a teaching assistant would."""

import contextlib
import html
import inspect
import io
import linecache
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from blackjack_lab import arguments
from blackjack_lab.exercises import EXERCISES
from blackjack_lab.exercises.exercise import Exercise, Mistake
from blackjack_lab.exercises.key import attempt, load_key, rounded
from blackjack_lab.guard import guarded

COLOURS = {"passed": "#009E73", "not started": "#888888", "failed": "#D55E00"}


@dataclass(repr=False)
class Verdict:
    """True if the exercise is solved. `mistake` names what went wrong, when we recognise it."""

    status: str
    text: str
    mistake: str | None = None

    def __bool__(self) -> bool:
        return self.status == "passed"

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        style = f"border-left:5px solid {COLOURS[self.status]};padding:6px 12px;white-space:pre-wrap;word-break:normal"
        return f'<pre style="{style}">{html.escape(self.text)}</pre>'


def find(exercise: Any) -> Exercise:
    """The exercise that a function, or a name, belongs to."""
    name = getattr(exercise, "__name__", exercise)
    if not isinstance(name, str):
        raise TypeError(f"pass the exercise's function itself, without calling it; got {arguments.describe(exercise)}")
    if name not in EXERCISES:
        raise ValueError(
            f"no exercise is called {name!r}; keep the name that the lesson gives.{arguments.guess(name, EXERCISES)}"
        )
    return EXERCISES[name]


def check(function: Callable[..., Any], name: str | None = None) -> Verdict:
    """Check an exercise. It is known by its function's name, unless you give `name`."""
    if not callable(function):
        raise TypeError(f"pass the exercise's function itself, without calling it; got {arguments.describe(function)}")
    exercise = find(name or function)
    expected, *wrong_answers = load_key()[exercise.name]
    try:
        inspect.signature(function).bind(*exercise.parameters)
    except TypeError:
        return Verdict("failed", f"Keep the first line as the lesson gives it: def {exercise.signature}:")

    safe, answers, errors, printed = guarded(function), [], [], []
    for case in exercise.cases():
        with contextlib.redirect_stdout(io.StringIO()) as output:
            answer, error = attempt(exercise, safe, case)
        answers.append(rounded(answer, 12))
        errors.append(error)
        printed.append(output.getvalue())
        if isinstance(error, RuntimeError):  # not begun, or endless: more cases would tell us nothing
            break
    if isinstance(errors[0], NotImplementedError) and _raised_in(errors[0], exercise.name, function):
        return Verdict(
            "not started", f'{exercise.name} is waiting for your code. For a nudge, run bl.hint("{exercise.name}").'
        )
    failed = [i for i, answer in enumerate(answers) if not exercise.same(answer, expected[i])]
    if not failed:
        return Verdict("passed", f"Correct: {exercise.name} passes all {len(answers)} cases.")

    mistake, shown = _diagnose(exercise, answers, failed, wrong_answers)
    lines = [f"Not yet. {exercise.name} goes wrong on this input:"]
    lines += [
        f"    {name} = {_spell(value)}"
        for name, value in zip(exercise.parameters, exercise.cases()[shown], strict=True)
    ]
    subject = f"{exercise.changes} afterwards" if exercise.changes else "answer"
    lines.append(f"Expected {subject}: {rounded(expected[shown], 6)!r}")
    error = errors[shown]
    lines.append(_locate(error, function) if error else f"Your {subject}: {rounded(answers[shown], 6)!r}"[:600])
    if answers[shown] is None:
        lines.append("Is a return statement missing?")
    if printed[shown]:
        lines.append(f"It printed:\n{printed[shown][:600].rstrip()}")
    if mistake:
        lines.append(f"\nThis looks like a known mistake: {mistake.name}.\n{mistake.why}")
    return Verdict("failed", "\n".join(lines), mistake.name if mistake else None)


def _diagnose(
    exercise: Exercise, answers: list[Any], failed: list[int], wrong_answers: list[Any]
) -> tuple[Mistake | None, int]:
    """The known mistake that best explains the wrong answers, and a case that shows it."""
    best: tuple[Mistake | None, int] = None, failed[0]
    top = 0, 0
    for mistake, imitated in zip(exercise.mistakes, wrong_answers, strict=True):
        alike = [i for i, answer in enumerate(answers) if exercise.same(answer, imitated[i])]
        explained = [i for i in failed if i in alike]
        # Where answers are few, such as one action of two, some matches are luck.
        if (len(explained), len(alike)) > top and 2 * len(explained) >= len(failed) and 2 * len(alike) >= len(answers):
            best, top = (mistake, explained[0]), (len(explained), len(alike))
    return best


def _raised_in(error: BaseException, name: str, function: Callable[..., Any]) -> bool:
    """False if the error came from another exercise, unsolved, that this one calls."""
    raiser = traceback.extract_tb(error.__traceback__)[-1].name
    return raiser in (name, getattr(function, "__name__", "")) or raiser not in EXERCISES


def _locate(error: BaseException, function: Callable[..., Any]) -> str:
    """The error, with the last line of the student's own that it passed through."""
    words = f"It raised {type(error).__name__}: {str(error)[:300]}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == function.__module__:
            source = linecache.getline(frame.f_code.co_filename, line).strip()
            return f"{words}\n    in {frame.f_code.co_name}, line {line}: {source}"
    return words


def _spell(value: Any) -> str:
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)
