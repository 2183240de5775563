"""Starting JupyterLab, and Voila for the lecture hall."""

import contextlib
import tempfile
from pathlib import Path

import nbformat

from blackjack_lab.cli.course import LESSONS, copy_course, read_notebook

STYLE = Path(__file__).with_name("templates") / "present.css"


def open_lab(folder: Path, extra: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    # An argument that is given twice is an error, so leave this one to the user if they set it.
    first_page = ["--LabApp.default_url=/lab/tree/00_start_here.ipynb"] * all("default_url" not in a for a in extra)
    with contextlib.chdir(folder):
        LabApp.launch_instance([*first_page, *extra])


def present(lesson: str, extra: list[str]) -> None:
    """Serve a copy of the lesson without its exercises, which need an editor."""
    from voila.app import Voila

    path = find_lesson(lesson).resolve()
    notebook = read_notebook(path)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        stage = Path(temporary)
        copy_course(stage, solutions=False)
        home = stage if path.parent == LESSONS.resolve() else path.parent  # where its data is, and what it saves
        opening = nbformat.v4.new_code_cell(f"import os; os.chdir({str(home)!r})", metadata={"tags": ["setup"]})
        style = nbformat.v4.new_markdown_cell(f"<style>\n{STYLE.read_text(encoding='utf-8')}</style>")
        left_out = {"exercise", "navigation"}
        notebook.cells = [
            style,
            opening,
            *(c for c in notebook.cells if not left_out & set(c.metadata.get("tags", []))),
        ]
        page = stage / "page" / path.name
        page.parent.mkdir()
        nbformat.write(notebook, page)
        token = ["--token"] * all("token" not in argument for argument in extra)
        Voila.launch_instance([str(page), "--strip_sources=False", "--show_tracebacks=True", *token, *extra])


def find_lesson(lesson: str) -> Path:
    if Path(lesson).is_file():
        return Path(lesson)
    lessons = sorted(LESSONS.glob("*.ipynb"))
    for path in lessons:
        if lesson.zfill(2) in (path.name, path.stem, path.stem[:2], path.stem[3:]):
            return path
    raise ValueError(f"there is no lesson or file called {lesson!r}. The lessons: {', '.join(p.stem for p in lessons)}")
