"""The lessons, solved and with every control moved. (nbval runs them unsolved.)"""

import ast
import re

import nbformat
import pytest
from common import LESSONS, NOTEBOOKS, ROOT
from nbclient import NotebookClient

from blackjack_lab.cli.course import copy_course
from blackjack_lab.exercises import EXERCISES

SOURCE = (NOTEBOOKS / "solutions.py").read_text(encoding="utf-8")
SOLUTIONS = {node.name: ast.unparse(node) for node in ast.parse(SOURCE).body if isinstance(node, ast.FunctionDef)}
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

MOVE_EVERYTHING = f"""
import sys
sys.path.append({str(ROOT / "tests")!r})
from controls import move_everything
from blackjack_lab.widgets.live import Panel

panels = [shown for shown in Out.values() if isinstance(shown, Panel)]
assert panels
for panel in panels:  # lesson 14's optimist ignores ε on purpose
    assert move_everything(panel, ["epsilon"] if "optimist" in globals() else [])
"""


def exercises_of(path):
    return [exercise for exercise in EXERCISES.values() if exercise.lesson == int(path.name[:2])]


@each_lesson
def test_solved_and_with_every_control_moved(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    stubs = [cell for cell in notebook.cells if "NotImplementedError" in cell.source]
    assert [cell.source.partition(":")[0] for cell in stubs] == [f"def {one.signature}" for one in exercises_of(path)]
    for cell, exercise in zip(stubs, exercises_of(path), strict=True):
        assert "is waiting for your code" in cell.outputs[0].data["text/plain"]
        cell.source = f"{SOLUTIONS[exercise.name]}\n\nassert bl.check({exercise.name})"
    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_EVERYTHING))
    copy_course(tmp_path, solutions=False)
    NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=tmp_path)


@each_lesson
def test_form(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert (
        re.search(r"About \d+ minutes", cells[0].source) and "## What you learned" in prose and "**Predict:**" in prose
    )
    assert all((NOTEBOOKS / link).exists() for link in re.findall(r"\]\(([^)]+)\)", prose))
    questions = [cell.source for cell in cells if "**Question" in cell.source]
    assert len(questions) in ((2, 3) if exercises_of(path) else (0,))
    assert all(question.count("**Yes.**") == 1 and question.count("**No.**") >= 2 for question in questions)
    for cell in cells:
        assert cell.metadata.slideshow.slide_type
        if cell.cell_type == "code":
            assert cell.execution_count and len(cell.source.splitlines()) <= 25
            for output in cell.outputs:
                data = output.get("data", {})
                assert output.get("name") != "stderr" and not any("widget" in kind for kind in data)
                assert "image/png" in data or not data.get("text/plain", "").startswith("<Figure")
