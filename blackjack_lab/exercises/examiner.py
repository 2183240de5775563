"""Running a student's code, and saying what a teaching assistant would."""

import contextlib
import inspect
import io
import linecache
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from blackjack_lab.exercises.answers import answer, plain, same
from blackjack_lab.exercises.catalogue import catalogue, solution_of
from blackjack_lab.exercises.exercise import Exercise, Function, Mistake
from blackjack_lab.exercises.key import Key, fresh_key, stored_key
from blackjack_lab.exercises.time_limit import TimeUp, time_limit
from blackjack_lab.exercises.verdict import Verdict
from blackjack_lab.guard import guarded


def examiner(exercise: Exercise, seed: int | None = None) -> Callable[[Function], Verdict]:
    """Read all that a check needs, and return a function that makes it. A seed gives fresh random cases.

    Whatever a student's code does, it gets a verdict. An exception is a fault of the exercise's own.
    """
    key: Key = []
    if not exercise.judge:
        solution = solution_of(exercise)
        if solution is None:  # withheld, so only the key's own cases can be checked
            seed = None
        key = stored_key(exercise, solution) if seed is None else fresh_key(exercise, solution, seed)
    others = catalogue(exercise.file.parents[1]).exercises.keys() - {exercise.name}

    def examine(function: Function) -> Verdict:
        try:
            inspect.signature(function).bind(*exercise.parameters)
        except (TypeError, ValueError):
            return Verdict("failed", f"Keep the first line as the lesson gives it: we call {exercise.signature}.")
        try:
            with time_limit(exercise.seconds):
                if exercise.judge:
                    return _judge(exercise, function, seed)
                return _compare(exercise, function, seed, key)
        except TimeUp as error:
            return Verdict("failed", f"Not yet. It was stopped after {exercise.seconds:g} s.{_where(error, function)}")
        except NotImplementedError as error:
            raiser = traceback.extract_tb(error.__traceback__)[-1].name
            if raiser in others and raiser != getattr(function, "__name__", ""):
                return Verdict("failed", f"Not yet. {exercise.name} calls {raiser}, which is waiting for your code.")
            name = exercise.name
            return Verdict("not started", f'{name} is waiting for your code. For a nudge, run bl.hint("{name}").')

    return examine


def _judge(exercise: Any, function: Function, seed: int | None) -> Verdict:
    """A judge gets the student's code untouched: a training loop may go round as often as it likes."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            found = exercise.judge(function, exercise.chance(seed))
    except NotImplementedError:
        raise
    except (Exception, SystemExit) as error:
        if _where(error, function):
            found = _raised(error, function)
        elif isinstance(error, AssertionError) and error.args:
            found = error.args[0]
        else:
            raise
    if isinstance(found, Mistake):
        return Verdict("failed", f"Not yet. This looks like a known mistake: {found.name}.\n{found.why}", found.name)
    if isinstance(found, str):
        return Verdict("failed", f"Not yet. {found}")
    if not isinstance(found, bool | np.bool_):
        raise TypeError(f"a judge must return True, a message or a Mistake, not {found!r}")
    return Verdict("passed", f"Correct: {exercise.name} passes.") if found else Verdict("failed", "Not yet.")


def _compare(exercise: Exercise, function: Function, seed: int | None, key: Key) -> Verdict:
    expected = key[0]
    safe, answers, errors, printed = guarded(function), [], [], []
    for case in exercise.deal(seed):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            value, error = answer(exercise, safe, case)
        answers.append(value)
        errors.append(error)
        printed.append(output.getvalue())
        if isinstance(error, RuntimeError):  # not begun, or endless: more cases would tell us nothing
            break
    if isinstance(errors[0], NotImplementedError):
        raise errors[0]
    failed = [i for i, value in enumerate(answers) if not same(value, expected[i], exercise.tolerance)]
    if not failed:
        return Verdict("passed", f"Correct: {exercise.name} passes all {len(answers)} cases.")

    mistake, shown = _diagnose(exercise, answers, failed, key)
    lines = [f"Not yet. {exercise.name} goes wrong on this input:"]
    for name, value in zip(exercise.parameters, exercise.deal(seed)[shown], strict=True):
        spelt = f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)
        lines.append(f"    {name} = {spelt}")
    subject = f"{exercise.changes} afterwards" if exercise.changes else "answer"
    lines.append(f"Expected {subject}: {plain(expected[shown], 6)!r}")
    lines.append(
        _raised(error, function) if (error := errors[shown]) else f"Your {subject}: {plain(answers[shown], 6)!r}"[:600]
    )
    if answers[shown] is None:
        lines.append("Is a return statement missing?")
    elif not error and not mistake and _form(answers[shown]) != _form(expected[shown]):
        lines.append(f"That is {_form(answers[shown])}, and the exercise asks for {_form(expected[shown])}.")
    if printed[shown]:
        lines.append(f"It printed:\n{printed[shown][:600].rstrip()}")
    if mistake:
        lines.append(f"\nThis looks like a known mistake: {mistake.name}.\n{mistake.why}")
    return Verdict("failed", "\n".join(lines), mistake.name if mistake else None)


def _diagnose(exercise: Exercise, answers: list[Any], failed: list[int], key: Key) -> tuple[Mistake | None, int]:
    """The known mistake that best explains the wrong answers, and a case that shows it."""
    best: tuple[Mistake | None, int] = None, failed[0]
    top = 0, 0
    for mistake, wrong in zip(exercise.mistakes, key[1:], strict=True):
        shows = [i for i in range(len(answers)) if not same(wrong[i], key[0][i], exercise.tolerance)]
        explained = [i for i in shows if same(answers[i], wrong[i], exercise.tolerance)]
        score = len(explained), -len(shows)
        # A few matches may be luck, and a few misses may be a second mistake.
        if score > top and explained and len(explained) >= max(0.8 * len(shows), 0.5 * len(failed)):
            best, top = (mistake, explained[0]), score
    return best


def _form(value: Any) -> str:
    if isinstance(value, list):
        return f"a sequence of {len(value)}"
    return f"a dict of {len(value)}" if isinstance(value, dict) else "a single value"


def _raised(error: BaseException, function: Function) -> str:
    return f"It raised {type(error).__name__}: {str(error)[:300]}{_where(error, function)}"


def _where(error: BaseException, function: Function) -> str:
    """The last line of the student's own that an error passed through, if any."""
    module = getattr(function, "func", function).__module__
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "builtins") == (module or "builtins"):
            source = linecache.getline(frame.f_code.co_filename, line).strip()
            return f"\n    in {frame.f_code.co_name}, line {line}: {source}"
    return ""
