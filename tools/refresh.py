"""Remake the exercises' keys, and the saved outputs of the lessons and assignments.

uv run python tools/refresh.py             all of them
uv run python tools/refresh.py 05 A1       only these
uv run python tools/refresh.py --keys 05   only the key
"""

import argparse
import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from blackjack_lab.exercises.authoring import make_keys

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def refresh_lesson(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, store_widget_state=False, record_timing=False, coalesce_streams=True)
    client.execute(cwd=path.parent)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # Without this pointer to a dead widget, JupyterLab shows the saved picture instead of an error.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("starts", nargs="*", default=[""], help="how the notebooks' names start")
    parser.add_argument("--keys", action="store_true", help="leave the notebooks alone")
    options = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    print(make_keys(NOTEBOOKS, tuple(options.starts)))
    for lesson in sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("assignments/*.ipynb")]):
        if lesson.name.startswith(tuple(options.starts)) and not options.keys:
            refresh_lesson(lesson)
            print(lesson.name)
