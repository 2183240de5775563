"""The lessons that come with the package, and copying them to a working folder."""

import hashlib
import json
import warnings
from pathlib import Path
from typing import Any

import nbformat

from blackjack_lab.exercises.help import SOLUTIONS
from blackjack_lab.files import write_whole

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the lessons inside the package; a clone keeps them beside it.
LESSONS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"
RECORD = ".blackjack-lab.json"  # what we last wrote, which tells a student's changes from an upgrade's


def copy_course(folder: Path, solutions: bool | None = None) -> str:
    """Bring a folder up to date, and say what was done."""
    if folder.resolve() == LESSONS.resolve():
        raise ValueError(f"{folder} holds the original lessons; choose another folder")
    record = _read_record(folder / RECORD)
    if solutions is not None:
        record["solutions"] = solutions
    written, notes = 0, []
    for source in [*sorted(LESSONS.glob("*.ipynb")), *sorted(LESSONS.glob("data/*")), LESSONS / SOLUTIONS]:
        name, content = source.relative_to(LESSONS).as_posix(), source.read_bytes()
        target = folder / name
        found = _digest(target.read_bytes()) if target.exists() else None
        wanted = record["solutions"] or name != SOLUTIONS
        if found not in (None, record["files"].get(name), _digest(content)):
            newer = record["files"].get(name) != _digest(content) and wanted
            notes.append(
                f"Kept your {name}." + " To get the course's own version, rename yours and run this again." * newer
            )
        elif not wanted:
            target.unlink(missing_ok=True)
        else:
            if found != _digest(content):
                target.parent.mkdir(parents=True, exist_ok=True)
                write_whole(target, content)
                written += 1
            record["files"][name] = _digest(content)
    write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
    without = "" if record["solutions"] else ", without solutions"
    return "\n".join([f"The course is in {folder.resolve()}{without}. Files written: {written}.", *notes])


def read_notebook(path: Path) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        if all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.cells):
            return notebook
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError):
        pass
    raise ValueError(f"{path} is not a readable notebook")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_record(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {"format": 1, "solutions": True, "files": {}}
    try:
        record = json.loads(path.read_bytes())
        return {"format": 1, "solutions": bool(record["solutions"]), "files": dict(record["files"])}
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is damaged. Delete it and run this again; your files will be kept.") from None
