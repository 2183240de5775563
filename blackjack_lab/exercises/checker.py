"""`check`."""

from IPython import get_ipython

from blackjack_lab import arguments
from blackjack_lab.exercises.catalogue import find
from blackjack_lab.exercises.examiner import examiner
from blackjack_lab.exercises.exercise import Function
from blackjack_lab.exercises.verdict import Verdict, show_unseen, unseen


def check(function: Function, name: str | None = None) -> Verdict:
    """Check an exercise. It is known by its function's name, unless you give `name`."""
    if not callable(function):
        raise TypeError(f"pass the exercise's function itself, without calling it; got {arguments.describe(function)}")
    exercise = find(name or function)
    try:
        verdict = examiner(exercise)(function)
    except Exception as error:  # the student's own errors never get this far
        text = f"The check of {exercise.name} could not run, which says nothing of your answer."
        verdict = Verdict("fault", f"{text}\n{type(error).__name__}: {error}")
    if shell := get_ipython():
        unseen[id(verdict)] = verdict
        shell.events.register("post_run_cell", show_unseen)
    return verdict
