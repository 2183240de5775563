"""`blackjack-lab check`: from a class's hand-ins to their marks. docs/marking.md states the rules."""

import argparse
import os
import statistics
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from blackjack_lab import arguments
from blackjack_lab.cli.course import LESSONS, own_exercises
from blackjack_lab.cli.marking import reports
from blackjack_lab.cli.marking.gradebook import Gradebook, key
from blackjack_lab.cli.marking.hand_ins import Student, read_hand_ins
from blackjack_lab.cli.marking.marker import Marker
from blackjack_lab.cli.marking.reports import Mark, Sheet
from blackjack_lab.exercises.verdict import Verdict
from blackjack_lab.training.sweep import usable_cores


def check(options: argparse.Namespace) -> None:
    timeout = arguments.number("--timeout", options.timeout, 1, 86_400)
    book = Gradebook(options.gradebook, options.column) if options.gradebook else None
    _check_outputs(options, book)
    students = read_hand_ins(options.paths)
    if not options.source and (own := own_exercises()):  # this may be a student's folder, so never just trust it
        raise ValueError(f"{own} is not the package's. If it is yours, add --source . If not, run this elsewhere")
    marker = Marker(options.source or LESSONS, timeout)
    lesson = marker.find_lesson(options.lesson) if options.lesson else None
    if not lesson and (options.marks or options.feedback or book):  # these compare like with like
        found = (marker.lesson_of(file.cells or []) for student in students for file in student.files)
        likeliest = statistics.multimode(filter(None, found))
        if len(likeliest) != 1:
            raise ValueError("say with --lesson which lesson this is")
        lesson = likeliest[0]
        print(f"Marking {lesson}, which most of the notebooks are.")
    marks = [mark for student in students for mark in _sort_out(student, marker, lesson)]
    if book:
        _enrol(marks, book)

    sheets = [sheet for mark in marks for sheet in mark.sheets]
    try:
        _mark(sheets, marker)
    finally:  # Ctrl-C keeps the marks so far
        out_of = sum(exercise.points for exercise in marker.exercises[lesson]) if lesson else 0
        if options.csv:
            reports.write_results(options.csv, marks)
        if options.marks:
            reports.write_marks(options.marks, marks, out_of)
        if book:
            book.write({key(mark.student.id): mark.points for mark in marks if mark.points is not None}, out_of)
            print(reports.printable(f"Filled in the column {book.column!r}. Import {book.copy}."))
        if options.feedback:
            reports.write_feedback(options.feedback, marks, str(lesson), out_of)
        for mark in marks:
            if mark.note:
                print(reports.printable(f"{mark.student.name}: {mark.note}"))
        print(f"Marked {sum(mark.points is not None for mark in marks)} of {len(marks)}.")
    if not sheets:
        raise ValueError(f"found no notebook with the exercises of {lesson or 'any lesson'}")
    if unmarked := sum(bool(sheet.faults) for sheet in sheets):
        raise ValueError(f"{unmarked} of the notebooks could not be marked, through no fault of their authors")


def _check_outputs(options: argparse.Namespace, book: Gradebook | None) -> None:
    """Refuse now what could not be written at the end, or would replace something that we were given."""
    taken = [path.resolve() for path in [*options.paths, options.gradebook] if path]
    for option, path in {"--csv": options.csv, "--marks": options.marks, "--gradebook": book and book.copy}.items():
        if path:
            folder = path.resolve().parent
            if path.suffix.lower() in (".ipynb", ".zip", ".py") or path.is_dir() or not os.access(folder, os.W_OK):
                raise ValueError(f"{option} needs the name of a table to write, in a folder that exists, not {path}")
            if path.resolve() in taken:
                raise ValueError(f"{option} would replace {path}")
            taken.append(path.resolve())
    if options.feedback and options.feedback.is_file():
        raise ValueError(f"--feedback needs a folder, and {options.feedback} is a file")


def _sort_out(student: Student, marker: Marker, wanted: str | None) -> list[Mark]:
    """A blank sheet for each of a student's notebooks that is to be marked, and a note of their other files."""
    sheets, others = [], []
    for file in student.files:
        lesson, name = marker.lesson_of(file.cells or [], wanted), Path(file.path).name
        if lesson is None:
            others.append(f"{name}: {file.problem if file.cells is None else 'it has none of the exercises'}")
        elif wanted and lesson != wanted:
            others.append(f"{name}: it is {lesson}, the wrong lesson")
        else:
            blank = {one.name: Verdict("not run", "Marking was interrupted.") for one in marker.exercises[lesson]}
            sheets.append(Sheet(file, marker.exercises[lesson], blank))
    if others or not sheets:
        listed = "; ".join([*others[:3], f"and {len(others) - 3} more"] if len(others) > 3 else others)
        student.notes.append(f"{'Left aside' if sheets else 'Not marked'}: {listed or 'no file was handed in'}.")
    if student.id or len(sheets) < 2:
        return [Mark(student, sheets)]
    # Nothing says that a plain folder is one student's, so none of its notebooks may stand for another.
    return [Mark(Student(sheet.file.path, notes=student.notes.copy()), [sheet]) for sheet in sheets]


def _enrol(marks: list[Mark], book: Gradebook) -> None:
    """Set the hand-ins beside the class list, and give the absent a row."""
    handed_in = {key(mark.student.id) for mark in marks}
    if not handed_in & book.entries.keys():
        raise ValueError(f"no hand-in is from anybody in {book.path}; give the download with its file names unchanged")
    for mark in marks:
        if entry := book.entries.get(key(mark.student.id)):
            mark.student.name = entry.name if entry.name and entry.name.isprintable() else mark.student.name
            mark.student.notes += entry.notes
        else:
            mark.student.notes.append("Not in the gradebook.")
    absent = [entry for identifier, entry in book.entries.items() if identifier not in handed_in]
    marks += [Mark(Student(entry.name, entry.id, notes=["Nothing handed in."])) for entry in absent]


def _mark(sheets: list[Sheet], marker: Marker) -> None:
    """Each thread only watches over a process, one for each core."""
    pool = ThreadPoolExecutor(usable_cores())
    try:
        running = {}
        for sheet in sheets:
            lesson = sheet.exercises[0].notebook
            running[pool.submit(marker.mark, sheet.file, lesson, marker.plan(sheet.file, lesson))] = sheet
        for future in tqdm(as_completed(running), total=len(sheets), unit="notebook", leave=False, disable=None):
            sheet = running[future]
            try:
                sheet.verdicts = future.result()
            except Exception as error:  # ours, and the rest of the class can still be marked
                sheet.verdicts = dict.fromkeys(sheet.verdicts, Verdict("not run", f"The marker failed: {error}"))
            tqdm.write(str(sheet))
    finally:
        marker.stop.set()
        pool.shutdown(cancel_futures=True)
