"""Runs lessons for `export --live`, so that their real widgets can be recorded."""

import copy
import re
import shutil
import subprocess
import tempfile
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from tqdm import tqdm

from blackjack_lab.cli.frames import FRAMES
from blackjack_lab.training.sweep import usable_cores

WIDGET_CALL = re.compile(r"\b(explore|slide|step_through|play)\(")


def add_frames(notebooks: dict[Path, Any], source: Path) -> list[str]:
    """Replace the outputs of each widget's cell with a recording. Returns notes on what was left out."""
    chosen = {path: notebook for path, notebook in notebooks.items() if any(map(_has_widget, notebook.cells))}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        stage = Path(temporary) / "course"  # lessons write files, so they run in a copy
        shutil.copytree(source, stage, ignore=shutil.ignore_patterns(".*", "venv", "blackjack-lab-files"))
        with ThreadPool(min(usable_cores(), 4)) as pool:  # unlike an executor, it lets Ctrl-C end the program
            done = pool.imap(lambda path: _record(stage / path.relative_to(source), chosen[path]), chosen)
            return [note for notes in tqdm(done, "Recording", len(chosen), unit="lesson") for note in notes]


def _has_widget(cell: Any) -> bool:
    saved = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    shown = any(text.startswith("Run this cell to use its controls") for text in saved)
    return cell.cell_type == "code" and (shown or bool(WIDGET_CALL.search(cell.source)))


def _record(path: Path, notebook: Any) -> list[str]:
    last = max(i for i, cell in enumerate(notebook.cells) if _has_widget(cell))
    cells = [cell for cell in notebook.cells[: last + 1] if cell.cell_type == "code"]
    script = new_notebook()
    for cell in cells:
        order = f"__import__('blackjack_lab.cli.frames').cli.frames.record_widgets({cell.metadata.get('live', [])!r})"
        script.cells += [new_code_cell(order), copy.deepcopy(cell)]
    client = NotebookClient(
        script, timeout=1800, store_widget_state=False, resources={"metadata": {"path": path.parent}}
    )
    try:
        client.execute(stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise ValueError(f"{path.name} must run from top to bottom to be recorded. {error}") from None
    notes = []
    for cell, ran in zip(cells, script.cells[1::2], strict=True):
        if _has_widget(ran):
            cell.outputs = [kept for kept in ran.outputs if kept.get("name") != "stderr"]
        for output in ran.outputs:
            if recording := output.get("data", {}).get(FRAMES):
                notes += [f"{path.name}: {note}" for note in recording["notes"]]
    return notes
