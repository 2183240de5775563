"""Who handed in what, from notebooks, folders and the course systems' zips. A zip is read in memory, never unpacked."""

import io
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from blackjack_lab.cli.course import RECORD, SOLUTIONS, is_litter, parse_notebook

MAX_FILE = 100_000_000  # bytes in one file, or in all that we read of a zip within the download
MAX_DOWNLOAD = 2_000_000_000
NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.I)
# What each system puts in front of the name of a student's file or folder.
PREFIXES = [
    r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?",  # Moodle
    r".*_(?P<name>(?P<id>[^_]+))_attempt_(?=[\d-]{19})",  # Blackboard
    r"(?i)(?!gradebook_)(?P<name>.*?)_(?P<late>late_)?(?P<id>\d+)_(\d{3,}_|text\.|link\.)",  # Canvas
]


@dataclass
class File:
    path: str  # as it is shown
    parts: list[str]  # of the path below the folder or zip that was given: one of them may name a student
    size: int
    read: Callable[[], bytes]
    cells: list[str] | None = None  # a notebook's code
    problem: str = "it is not a notebook"
    content: bytes = b""  # of a module or a text file
    modules: dict[str, bytes] = field(default_factory=dict)  # those that the student handed in beside it


@dataclass
class Student:
    name: str
    id: str = ""
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_hand_ins(paths: list[Path]) -> list[Student]:
    """Where no course system named the files, each file or folder at the top stands for a student."""
    files, size = [], 0
    for file in (file for path in dict.fromkeys(paths) for entry in _entries(path) for file in _unpack(entry)):
        files.append(file)
        size += len(file.content) + (file.size if file.cells else 0)
        if size > MAX_DOWNLOAD:
            raise ValueError(f"the hand-ins come to more than {MAX_DOWNLOAD // 10**6:,} MB; mark them in parts")
    depth = len(os.path.commonprefix([Path(file.path).parent.parts for file in files]))  # noqa: RUF071  # of parts
    students: dict[str, Student] = {}
    modules: dict[tuple[str, Path], dict[str, bytes]] = defaultdict(dict)
    for file in files:
        path = Path(file.path)
        found = next((found for part in file.parts for one in PREFIXES if (found := re.match(one, part))), None)
        if found:
            owner = found.string[: found.end("id")].lower().replace("_late_", "_")
            student = students.setdefault(owner, Student(found["name"], found["id"]))
            if found.groupdict().get("late"):
                student.notes = ["Late."]
            name = re.sub(r"^[\d-]{19}_?", "", path.name.removeprefix(found[0]))
        else:
            owner, name = "", path.name
        file.modules = modules[owner, path.parent]
        if re.fullmatch(r"\w{1,100}\.py", name, re.A) and not SOLUTIONS.search(name):
            file.modules[name] = file.content
        if found and name == ".txt":  # Blackboard's receipt, which has the whole name
            if named := re.match(r"[^:]+: (.*) \((.+)\)", file.content.decode(errors="replace")):
                student.name, student.id = named.groups()
        else:
            students.setdefault(owner or path.parts[depth], Student(path.parts[depth])).files.append(file)
    return list(students.values())


def code_of(notebook: Any) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def _entries(given: Path) -> list[File]:
    if not given.exists():
        raise ValueError(f"{given} does not exist")
    if given.is_dir():
        pattern = "*.ipynb" if (given / RECORD).exists() else "*"  # a course folder's data is nobody's hand-in
        found = {path.relative_to(given): path for path in sorted(given.rglob(pattern)) if path.is_file()}
        kept = {name: path for name, path in found.items() if not is_litter(name.as_posix())}
        return [File(str(path), [*name.parts], path.stat().st_size, path.read_bytes) for name, path in kept.items()]
    if given.suffix.lower() != ".zip":
        return [File(str(given), [given.name], given.stat().st_size, given.read_bytes)]
    try:
        return _members(str(given), [], zipfile.ZipFile(given))
    except (ValueError, zipfile.BadZipFile) as error:
        raise ValueError(f"{given} cannot be read: {error}") from None


def _members(path: str, parts: list[str], archive: zipfile.ZipFile) -> list[File]:
    def read(info: zipfile.ZipInfo) -> bytes:
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others are read with no bound
            raise ValueError("it is packed by an unusual method")
        with archive.open(info) as stream:
            return stream.read(info.file_size)

    named = [(info.filename.replace("\\", "/"), info) for info in archive.infolist()]
    kept = [(name, info) for name, info in named if name.rpartition("/")[2].strip(".") and not is_litter(name)]
    if not kept:
        raise ValueError("it is an empty zip")
    return [File(f"{path}/{name}", parts + name.split("/"), info.file_size, partial(read, info)) for name, info in kept]


def _unpack(entry: File) -> Iterator[File]:
    """A file or, if it is a zip, all that it holds."""
    waiting, size = [entry], 0
    while waiting:
        file = waiting.pop()
        ending = Path(file.path).suffix.lower()
        try:
            if ending in (".zip", ".py", ".txt") or NOTEBOOK.search(file.path):
                size += max(file.size, 10_000)  # an empty file takes time too
                if size > MAX_FILE:
                    raise ValueError(f"it is past the limit of {MAX_FILE // 10**6} MB")
            if ending == ".zip":
                waiting += reversed(_members(file.path, file.parts, zipfile.ZipFile(io.BytesIO(file.read()))))
                continue
            if NOTEBOOK.search(file.path):
                file.cells = code_of(parse_notebook(file.read()))
            elif ending in (".py", ".txt"):
                file.content = file.read()
        except Exception as error:  # zipfile has many ways to say that a file is damaged, or locked
            file.problem = str(error)
        yield file
