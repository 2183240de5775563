"""The files that make up a course, and copying them to a working folder."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import nbformat

from blackjack_lab.exercises.catalogue import LESSONS
from blackjack_lab.files import write_whole

RECORD = ".blackjack-lab.json"  # what we last wrote, which tells a student's changes from an upgrade's
FIRST_EDITION = Path(__file__).with_name("lessons-0.1.0.json")  # that release recorded no digests of cells
# Named one by one, because a lecturer's folder may also hold marks and students' work.
PARTS = re.compile(
    r"(assignments/)?([^/]+\.(ipynb|py|png|jpe?g|gif|svg|webp)|(data|exercises|pictures|images)/.+)", re.I
)
SOLUTIONS = re.compile(r"(^|[\\/._ -])solutions[.-][^\\/]+$", re.I)  # also an editor's backup, or Python's cache


def course_files(source: Path) -> dict[str, Path]:
    """Every part of the course in a folder, by its name there."""
    files = {path.relative_to(source).as_posix(): path for path in sorted(source.rglob("*")) if path.is_file()}
    parts = {name: path for name, path in files.items() if PARTS.fullmatch(name) and not is_litter(name)}
    if not any(name.endswith(".ipynb") for name in parts):
        raise ValueError(f"there are no notebooks in {source}")
    return parts


def is_called(stem: str, typed: str) -> bool:
    """Whether 05_mc_control, say, is what somebody means by 5 or by mc_control."""
    return typed.lower().zfill(2) in (stem.lower(), *stem.lower().split("_", 1))


def is_litter(name: str) -> bool:
    """Whether a path is one of those that Python, Jupyter and file managers leave about."""
    return bool(re.search(r"(^|/)(\.[^./]|(__pycache__|__MACOSX)/|(Thumbs\.db|desktop\.ini)$)", name))


def own_exercises() -> Path | None:
    """A file of exercises in the working folder that is not the package's, if there is one."""
    for file in sorted(Path().glob("exercises/*.py")):
        content, ours = file.read_bytes(), LESSONS / file
        lists_exercises = b"EXERCISES" in content and b"blackjack_lab" in content
        if lists_exercises and not (ours.exists() and ours.read_bytes() == content):
            return file
    return None


def copy_course(folder: Path, solutions: bool | None = None, source: Path | None = None) -> str:
    """Bring a folder up to date with our lessons, or with a lecturer's in `source`, and say what was done."""
    if folder.resolve() in (LESSONS.resolve(), (source or LESSONS).resolve()):
        raise ValueError(f"{folder} holds the original lessons; choose another folder")
    files = course_files(source or LESSONS)
    record = _read_record(folder)
    if record["own_course"] and source is None:
        if solutions is not None:
            raise ValueError(f"{folder} holds a lecturer's own course; give --source to change it")
        return f"The course is in {folder.resolve()}. It is a lecturer's own, so only --source brings it up to date."
    record["own_course"] = source is not None
    if solutions is not None:
        record["solutions"] = solutions

    folder.mkdir(parents=True, exist_ok=True)
    _write_record(folder, record)  # first, so that the choice outlives an interrupted copy
    try:
        outcomes = {name: _update(folder, name, path.read_bytes(), record) for name, path in files.items()}
    finally:
        _write_record(folder, record)

    without = "" if record["solutions"] else ", without solutions"
    lines = [f"The course is in {folder.resolve()}{without}. Files written: {[*outcomes.values()].count('written')}."]
    for name, outcome in outcomes.items():
        if outcome == "kept":
            lines.append(f"Kept your {name}.")
        elif outcome == "outdated":
            lines.append(f"Kept your {name}. To get the course's own version, rename yours and run this again.")
    if source is not None:
        taken = {name.partition("/")[0] for name in files}
        if left := sorted(p.name for p in source.iterdir() if p.name not in taken and not is_litter(f"{p.name}/")):
            lines.append(f"Left out: {', '.join(left)}. What the lessons read belongs in data/ or pictures/.")
    elif (own := own_exercises()) and not folder.samefile("."):
        lines.append(f"Left out: your {own}. To copy this folder's course, add --source .")
    if not record["solutions"]:
        copies = [path for path in sorted(folder.rglob("*solutions*")) if SOLUTIONS.search(path.name)]
        lines += [f"A copy of the solutions remains in {path}. Delete it before you hand this out." for path in copies]
    return "\n".join(lines)


def _update(folder: Path, name: str, content: bytes, record: dict[str, Any]) -> str:
    """Write one file, unless that would lose somebody's work, and say what happened to it."""
    target = folder / name
    found = target.read_bytes() if target.exists() else None
    untouched = found is None or found == content or _digest(found) == record["files"].get(name)
    if SOLUTIONS.search(name) and not record["solutions"]:
        if untouched:
            target.unlink(missing_ok=True)
        return "withheld"
    edition = cells_digest(content)
    if found is not None and not untouched:
        cells, given = cells_digest(found), record["cells"].get(name)
        if cells == edition:  # only run, and there is nothing newer: its outputs can stay
            record["cells"][name] = edition
            return "current"
        if cells != (given or json.loads(FIRST_EDITION.read_bytes()).get(name)):
            return "kept" if edition == given or _digest(content) == record["files"].get(name) else "outdated"
    if found != content:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, content)
    record["files"][name], record["cells"][name] = _digest(content), edition
    return "current" if found == content else "written"


def cells_digest(content: bytes) -> str:
    """A digest of what a person wrote in a notebook, which running and saving it leave the same."""
    try:
        cells = [cell for cell in parse_notebook(content).cells if cell.source.strip()]
    except ValueError:
        return _digest(content)
    written = [[c.cell_type, c.source, c.metadata.get("tags") or [], c.metadata.get("slideshow")] for c in cells]
    return _digest(json.dumps(written).encode())


def read_notebook(path: Path) -> Any:
    try:
        return parse_notebook(path.read_bytes())
    except ValueError:
        raise ValueError(f"{path} is not a readable notebook") from None


def parse_notebook(content: bytes) -> Any:
    try:
        notebook = nbformat.convert(nbformat.reader.reads(content), 4)
        if all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.cells):
            return notebook
    except (ValueError, AttributeError, TypeError, KeyError, RecursionError, nbformat.ValidationError):
        pass
    raise ValueError("it is not a readable notebook")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_record(folder: Path) -> dict[str, Any]:
    # Lessons with no solutions beside them were handed out that way, even if the record is lost.
    withheld = (folder / "00_start_here.ipynb").exists() and not (folder / "solutions.py").exists()
    record: Any = {"format": 1, "solutions": not withheld, "own_course": False, "files": {}, "cells": {}}
    path = folder / RECORD
    try:
        saved = record | json.loads(path.read_bytes()) if path.exists() else record
        return saved | {"files": dict(saved["files"]), "cells": dict(saved["cells"])}
    except (ValueError, TypeError):
        raise ValueError(f"{path} is damaged. Delete it and run this again; your files will be kept.") from None


def _write_record(folder: Path, record: dict[str, Any]) -> None:
    write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
