"""Runs one student's code, in a process of its own, a step at a time."""

import __future__

import ast
import linecache
import os
import signal
import sys
import types
from pathlib import Path
from typing import Any

import matplotlib

import blackjack_lab
from blackjack_lab.cli.course import LESSONS, SOLUTIONS
from blackjack_lab.cli.marking.plan import Answer, Statement
from blackjack_lab.exercises.catalogue import catalogue
from blackjack_lab.exercises.examiner import examiner
from blackjack_lab.exercises.verdict import Verdict

catalogue(LESSONS)  # read once, by the process that each worker is forked from


def work(pipe: Any, course: Path, lesson: str, seed: int, scratch: Path) -> None:
    """Reply once when ready, and then to each step: with a verdict, an error's text, or None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the marker answers Ctrl-C
    for stream in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    matplotlib.use("agg")
    os.chdir(scratch)
    sys.path.append(str(scratch))
    try:  # before any of the student's code can get in the way
        examiners = {one.name: examiner(one, seed) for one in catalogue(course, LESSONS).lessons[lesson]}
    except Exception as error:
        pipe.send(_describe(error))
        return
    sys.addaudithook(_withhold_solutions)
    sys.modules["__main__"] = types.ModuleType("__main__")
    names = vars(sys.modules["__main__"])
    names["display"] = print
    vars(blackjack_lab)["check"] = lambda *_, **__: True  # the plan has a step of its own for each check
    ours = [(vars(one), dict(vars(one))) for name, one in sys.modules.items() if name.startswith("blackjack_lab")]
    pipe.send(None)

    while step := pipe.recv():
        try:
            reply = _run(step, names)
        except BaseException as error:
            pipe.send(f"raised {_describe(error)}")
            continue
        if isinstance(step, Answer) and callable(reply):
            for current, original in ours:  # undo whatever the notebook replaced in the package
                current.update(original)
            try:
                reply = examiners[step.exercise](reply)
            except Exception as error:  # the student's own errors never get this far
                reply = Verdict("not run", f"The check could not run. {_describe(error)}")
        elif isinstance(step, Answer):
            reply = Verdict("missing", f"The notebook defines no function called {step.function}.")
        pipe.send(reply)


def _run(step: Statement | Answer, names: dict[str, Any]) -> Any:
    if isinstance(step, Answer):
        return names.get(step.function) if step.function.isidentifier() else eval(step.function, names)
    if isinstance(step.node, Exception):
        raise step.node
    file = f"<code cell {step.cell}>"
    linecache.cache[file] = len(step.source), None, step.source.splitlines(keepends=True), file
    # With this flag always on, one statement's `from __future__ import annotations` reaches the next.
    exec(compile(ast.Module([step.node], []), file, "exec", __future__.annotations.compiler_flag), names)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"


def _withhold_solutions(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and SOLUTIONS.search(str(details[0])):
        raise ImportError("the solutions cannot be read during marking")
