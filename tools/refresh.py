"""Remake the exercises' answer key, and the saved outputs of the lessons.

uv run python tools/refresh.py          every lesson
uv run python tools/refresh.py 05 07    only these
"""

import json
import os
import runpy
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from blackjack_lab.exercises import EXERCISES
from blackjack_lab.exercises.key import KEY_FILE, make_key

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def refresh_key() -> None:
    solutions = runpy.run_path(str(NOTEBOOKS / "solutions.py"))
    lines = [f'"{name}": {json.dumps(make_key(exercise, solutions[name]))}' for name, exercise in EXERCISES.items()]
    KEY_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


def refresh_lesson(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, store_widget_state=False, record_timing=False, coalesce_streams=True)
    client.execute(cwd=NOTEBOOKS)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # Without this pointer to a dead widget, JupyterLab shows the saved picture instead of an error.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    refresh_key()
    for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
        if lesson.name.startswith(tuple(sys.argv[1:] or [""])):
            refresh_lesson(lesson)
            print(lesson.name)
