"""Runs students' notebooks, each in a fresh kernel, and reports which exercises pass."""

import ast
import contextlib
import csv
import io
import queue
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from blackjack_lab import arguments
from blackjack_lab.cli.course import copy_course, read_notebook
from blackjack_lab.exercises import EXERCISES
from blackjack_lab.files import write_whole

GRACE = 10  # seconds for one exercise's check, and for a kernel to answer an interrupt


def mark_all(paths: list[Path], timeout: float, csv_file: Path | None) -> None:
    timeout = arguments.number("--timeout", timeout, 1, 86_400)
    if csv_file and (csv_file.suffix == ".ipynb" or csv_file.is_dir() or not csv_file.resolve().parent.is_dir()):
        raise ValueError(f"--csv needs the name of a file to write, in a folder that exists, not {csv_file}")
    notebooks: list[Path] = []
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        found = sorted(path.rglob("*.ipynb")) if path.is_dir() else [path]
        notebooks += [one for one in found if one == path or ".ipynb_checkpoints" not in one.parts]
    if not notebooks:
        raise ValueError("found no notebooks")
    if csv_file and csv_file.resolve() in [path.resolve() for path in notebooks]:
        raise ValueError(f"--csv would replace the notebook {csv_file}")

    table = [["notebook", "exercise", "result", "note"]]
    for path in dict.fromkeys(notebooks):
        results, note = mark(path, timeout)
        print(_printable(f"{path}: {list(results.values()).count('passed')} of {len(results)} passed. {note}".strip()))
        for name, result in results.items():
            print(f"    {name:<24} {result}")
        table += [[str(path), name, result, note] for name, result in results.items() or [("", "not run")]]
    if csv_file:
        text = io.StringIO()
        csv.writer(text).writerows([[_as_text(cell) for cell in row] for row in table])
        write_whole(csv_file, text.getvalue().encode("utf-8-sig", "replace"))  # the mark tells Excel it is UTF-8


def mark(path: Path, timeout: float) -> tuple[dict[str, str], str]:
    """The result of each exercise in the notebook's lesson, and a note of any trouble."""
    try:
        cells = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]
    except (OSError, ValueError):
        return {}, "Not a readable notebook."
    mentioned = set(re.findall(r"(?:def\s+|check\()(\w+)", "\n".join(cells)))
    lessons = {exercise.lesson for name, exercise in EXERCISES.items() if name in mentioned}
    results = {name: "not run" for name, exercise in EXERCISES.items() if exercise.lesson in lessons}
    if not results:
        return {}, "It has none of the course's exercises."

    note = ""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # for whatever it saves
        copy_course(Path(folder), solutions=False)
        try:
            with contextlib.closing(Kernel(folder)) as kernel:
                kernel.run(
                    f"import sys; sys.dont_write_bytecode = True; sys.path.append({str(path.resolve().parent)!r})", 60
                )
                deadline = time.monotonic() + timeout
                for number, cell in enumerate(cells, 1):
                    if kernel.run(cell, deadline - time.monotonic()) is None:
                        note = f"Stopped in code cell {number}, after {timeout:g} seconds."
                        break
                for name in results:
                    results[name] = _result(kernel, name)
        except RuntimeError as error:
            note = f"{note} {error}".strip()
    return results, note


def _result(kernel: "Kernel", name: str) -> str:
    ask = f"__import__('blackjack_lab').check({name}, {name!r}).status if {name!r} in globals() else 'missing'"
    reply = kernel.run("", GRACE, status=ask)
    status = reply and reply.get("user_expressions", {}).get("status", {}).get("data", {}).get("text/plain")
    return ast.literal_eval(status) if status in ("'passed'", "'not started'", "'missing'") else "failed"


class Kernel:
    def __init__(self, folder: str) -> None:
        from jupyter_client.manager import start_new_kernel

        quiet = subprocess.DEVNULL
        self.manager, self.client = start_new_kernel(kernel_name="python3", cwd=folder, stdout=quiet, stderr=quiet)

    def run(self, code: str, seconds: float, **expressions: str) -> dict[str, Any] | None:
        """Run code and return the kernel's reply; or interrupt it, when its time is up, and return None."""
        self.client.execute(code, user_expressions=expressions, allow_stdin=False, stop_on_error=False)
        reply = self._wait(seconds)
        if reply is None:
            self.manager.interrupt_kernel()
            if self._wait(GRACE) is None:
                raise RuntimeError("It could not be interrupted.")
        return reply

    def _wait(self, seconds: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + max(seconds, 0.2)
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                return self.client.get_shell_msg(timeout=0.1)["content"]
            if not self.manager.is_alive():
                raise RuntimeError("Its kernel died.")
        return None

    def close(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; some split it at ; as well."""
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", _printable(cell))


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
