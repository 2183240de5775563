"""`blackjack-lab key`: try a folder's exercises out on their solutions, and write the keys."""

import json
from pathlib import Path

from blackjack_lab.exercises.answers import same
from blackjack_lab.exercises.catalogue import catalogue, solution_of
from blackjack_lab.exercises.examiner import examiner
from blackjack_lab.exercises.exercise import Exercise
from blackjack_lab.exercises.key import digest, fresh_key
from blackjack_lab.files import write_whole


def make_keys(folder: Path, only: tuple[str, ...] = ("",)) -> str:
    """Write the key of each lesson in a course folder whose name starts with one of `only`, and say what was done."""
    known, lessons, faults = catalogue(folder)
    if not lessons and not faults:
        raise ValueError(f"found no file in {folder / 'exercises'} that imports blackjack_lab and lists EXERCISES")
    problems, done = [fault for lesson, fault in faults.items() if lesson.startswith(only)], []
    for lesson in (lesson for lesson in lessons if lesson.startswith(only)):
        try:
            lines = [line for exercise in lessons[lesson] if (line := _key_line(exercise, known))]
            if lines:
                write_whole(folder / "exercises" / f"{lesson}.key.json", ("{\n" + ",\n".join(lines) + "\n}\n").encode())
            done.append(f"{lesson}: {', '.join(exercise.name for exercise in lessons[lesson])}")
        except Exception as error:  # the author's own code; the other lessons still get their keys
            problems.append(f"{lesson}.py has no new key. {type(error).__name__}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return "\n".join(done)


def _key_line(exercise: Exercise, known: dict[str, Exercise]) -> str:
    """Nothing for a judged exercise, which has no key."""
    name, solution = exercise.name, solution_of(exercise)
    if known[name] is not exercise:
        raise ValueError(f"{known[name].file.name} has an exercise called {name} too")
    if solution is None:
        raise ValueError(f"{name} has no solution in {exercise.file.with_suffix('.solutions.py')}")
    if not (verdict := examiner(exercise, seed=0)(solution)):
        raise ValueError(f"the solution to {name} does not pass, or answers differently each time. {verdict}")
    if exercise.judge:
        return ""
    right, *wrong = fresh_key(exercise, solution)
    if all(one is None for one in right):
        raise ValueError(f"the solution to {name} returns nothing. If it updates an argument, name that in changes=")
    for mistake, answers in zip(exercise.mistakes, wrong, strict=True):
        if same(right, answers, exercise.tolerance) or all(one == "raises TypeError" for one in answers):
            raise ValueError(f"no case shows {mistake.name!r}. Is it imitated by a function of (solution, *case)?")
    return f'"{name}": ' + json.dumps({"for": digest(exercise), "answers": [right, *wrong]})
