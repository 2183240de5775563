"""Marking one notebook against the lecturer's course: which lesson it is, and the verdict on each exercise."""

import contextlib
import multiprocessing
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from blackjack_lab.cli.course import LESSONS, SOLUTIONS, course_files, is_called, read_notebook
from blackjack_lab.cli.marking.hand_ins import File, code_of
from blackjack_lab.cli.marking.plan import Answer, Statement, make_plan, statements
from blackjack_lab.cli.marking.worker import work
from blackjack_lab.exercises.catalogue import catalogue, solution_of
from blackjack_lab.exercises.verdict import Verdict

ASIDE = 1  # seconds for a statement that no answer needs
MAX_MEMORY = 4_000_000_000
BEST_LAST = ["missing", "not started", "failed", "not run", "passed"]
# Where it is safe, each process is forked from one that has already imported the libraries.
PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


class Marker:
    def __init__(self, course: Path, timeout: float) -> None:
        self.course, self.timeout, self.files = course.resolve(), timeout, course_files(course)
        self.seed = secrets.randbelow(2**31)  # cases that nobody has seen, and the same for the whole class
        self.stop = threading.Event()
        _, lessons, faults = catalogue(course, LESSONS)
        if faults:
            raise ValueError("\n".join(faults.values()))
        self.places = {Path(name).stem: Path(name) for name in self.files if name.endswith(".ipynb")}
        self.exercises = {stem: lessons[stem] for stem in self.places if lessons.get(stem)}
        self.cells = {stem: code_of(read_notebook(course / self.places[stem])) for stem in self.exercises}
        for exercise in (one for listed in self.exercises.values() for one in listed):
            if exercise.draw and solution_of(exercise) is None:
                raise ValueError(f"{course} has no solution to {exercise.name}, and fresh cases need one")
        PROCESSES.set_forkserver_preload([__name__, "seaborn"])

    def find_lesson(self, name: str) -> str:
        found = [stem for stem in self.exercises if is_called(stem, Path(name).stem)]
        if len(found) != 1:
            raise ValueError(f"--lesson must be one of {', '.join(found or self.exercises)}, not {name!r}")
        return found[0]

    def lesson_of(self, cells: list[str], wanted: str | None = None) -> str | None:
        """The wanted lesson, if the notebook has most of its exercises; or else the one that it is most like."""
        names = {name for one in statements(cells) for name in [*one.binds, *(name for _, name in one.checks)]}
        counts = {stem: sum(one.name in names for one in listed) for stem, listed in self.exercises.items()}
        if wanted and 2 * counts[wanted] > len(self.exercises[wanted]):
            return wanted
        likeness = {stem: count + len(set(cells) & set(self.cells[stem])) for stem, count in counts.items() if count}
        return max(likeness, key=likeness.__getitem__, default=None)

    def mark(self, file: File, lesson: str, plan: list[Statement | Answer]) -> dict[str, Verdict]:
        """A step that overruns, or ends its process, is left out, and a new process runs the rest without it."""
        seconds = {exercise.name: exercise.seconds for exercise in self.exercises[lesson]}
        verdicts = {name: Verdict("missing", "") for name in seconds}
        needed = {one for step in plan if isinstance(step, Answer) for one in step.needs}
        troubles: dict[Statement | Answer, str] = {}
        while not all(verdicts.values()) and any(isinstance(step, Answer) for step in plan):
            with self._process(file, lesson) as ask:
                for step in list(plan):
                    if all(verdicts.values()):
                        break
                    try:
                        if isinstance(step, Statement):
                            reply = ask(step, self.timeout if step in needed else ASIDE)
                        else:  # the exercise's own time limit comes first, and says more
                            reply = verdicts[step.exercise] or ask(step, seconds[step.exercise] + self.timeout)
                        alive = True
                    except ChildProcessError as error:
                        reply, alive = str(error), False
                    if isinstance(reply, str):
                        troubles[step] = f"{_place(step)} {reply}"
                    if isinstance(step, Answer):
                        verdict = _explain(reply, [troubles[one] for one in [*step.needs, step] if one in troubles])
                        verdicts[step.exercise] = max(verdict, verdicts[step.exercise], key=_rank)
                    if isinstance(step, Answer) or not alive:
                        plan.remove(step)
                    if not alive:
                        break
        return verdicts

    def plan(self, file: File, lesson: str) -> list[Statement | Answer]:
        return make_plan(file.cells or [], self.cells[lesson], [exercise.name for exercise in self.exercises[lesson]])

    @contextlib.contextmanager
    def _process(self, file: File, lesson: str) -> Iterator[Callable[[Any, float], Any]]:
        """A new process in a scratch copy of the course, and a function that has it take one step."""

        def ask(step: Any, limit: float) -> Any:
            """The limit is on processor time, so that a busy machine fails nobody, and ten times that on the clock."""
            try:
                began, used = time.monotonic(), sum(usage.cpu_times()[:2])
                if step:
                    ours.send(step)
                while not ours.poll(0.05):
                    if self.stop.is_set():
                        raise InterruptedError
                    if sum(usage.cpu_times()[:2]) - used > limit or time.monotonic() - began > 10 * limit:
                        raise ChildProcessError(f"was stopped after {limit:g} s.")
                    if usage.memory_info().rss > MAX_MEMORY:
                        raise ChildProcessError(f"was stopped at {MAX_MEMORY / 1e9:g} GB of memory.")
                return ours.recv()
            except (EOFError, ConnectionError, psutil.NoSuchProcess):
                raise ChildProcessError("made Python exit.") from None

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            home = Path(scratch, self.places[lesson].parent)
            home.mkdir(exist_ok=True)
            for name, path in self.files.items():
                if not name.endswith(".ipynb") and not SOLUTIONS.search(name):
                    Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, Path(scratch, name))
            for name, content in file.modules.items():
                (home / name).write_bytes(content)
            ours, theirs = PROCESSES.Pipe()
            process = PROCESSES.Process(target=work, args=(theirs, self.course, lesson, self.seed, home))
            process.start()
            theirs.close()
            usage = psutil.Process(process.pid)
            try:
                if fault := ask(None, 300):
                    raise RuntimeError(fault)
                yield ask
            finally:
                with contextlib.suppress(psutil.Error):
                    for one in [usage, *usage.children(recursive=True)]:
                        one.kill()
                process.join()
                ours.close()


def _place(step: Statement | Answer) -> str:
    if isinstance(step, Answer):
        return step.function
    return f"Line {getattr(step.node, 'lineno', 1)} of code cell {step.cell}"


def _explain(reply: Verdict | str, troubles: list[str]) -> Verdict:
    """An answer that could not be tried, or that depends on a statement that went wrong, fails with that cause."""
    if isinstance(reply, Verdict) and (not troubles or reply.status in ("passed", "not run")):
        return reply
    if isinstance(reply, Verdict) and reply.status == "failed":
        return Verdict("failed", "\n".join([reply.text, *troubles]))  # a named mistake would hide the cause
    return Verdict("failed", "\n".join(troubles))


def _rank(verdict: Verdict) -> int:
    return BEST_LAST.index(verdict.status)
