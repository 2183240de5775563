"""Course folders, students' notebooks and the course systems' files, for the tests and the benchmark."""

import ast
import io
import re
import zipfile

import nbformat
from common import NOTEBOOKS, ROOT
from nbformat.v4 import new_code_cell, new_notebook

from blackjack_lab.exercises.catalogue import catalogue


def first_release(folder):
    """The folder that 0.1.0's `copy` wrote, record and all. Outputs are cleared, except in lesson 00."""
    with zipfile.ZipFile(ROOT / "tests" / "data" / "course-0.1.0.zip") as archive:
        archive.extractall(folder)
    return folder


def notebook(*cells):
    return nbformat.writes(new_notebook(cells=[new_code_cell(cell) for cell in cells])).encode()


def solved(lesson, course=NOTEBOOKS, **answers):
    """A lesson as a student would hand it in: each exercise's cell holds the solution, or else the answer given."""
    path = next(course.rglob(f"{lesson}*.ipynb"))
    book, names = nbformat.read(path, as_version=4), [one.name for one in catalogue(NOTEBOOKS).lessons[path.stem]]
    own = course / "exercises" / f"{path.stem}.solutions.py"
    source = (own if own.exists() else course / "solutions.py").read_text(encoding="utf-8")
    everything = catalogue(NOTEBOOKS).exercises
    parts = [(getattr(node, "name", ""), ast.unparse(node)) for node in ast.parse(source).body]
    shared = [code for name, code in parts if name not in everything or name not in names]
    if not own.exists():  # the other lessons' solutions are no part of this one's
        shared = [code for name, code in parts if name not in everything]
    code = [cell for cell in book.cells if cell.cell_type == "code"]
    code[0].source += "\n" + "\n".join(shared)
    for name in names:
        cell = [cell for cell in code if re.search(rf"(?m)^(def|class) {name}\b", cell.source)][-1]
        cell.source = answers.get(name, f"{dict(parts)[name]}\n\n\nbl.check({name})")
    return nbformat.writes(book).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def a_class(size):
    """Canvas's download of lesson 05. Of every six students, four are right, one is wrong and one has a typo."""
    wrong = "def greedy_policy(q):\n    return np.eye(len(q))[q.argmax()]\nbl.check(greedy_policy)"
    kinds = [solved("05")] * 4 + [
        solved("05", greedy_policy=wrong),
        solved("05", learn_from_hand="def learn_from_hand("),
    ]
    return zipped({f"student{n}_{n + 100}_{n + 9000}_05_mc_control.ipynb": kinds[n % 6] for n in range(size)})
