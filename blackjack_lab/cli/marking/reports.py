"""The marks, and the tables and pages that show them. Whatever a student named or wrote stays text."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from blackjack_lab.cli.marking.hand_ins import File, Student
from blackjack_lab.exercises.exercise import Exercise
from blackjack_lab.exercises.verdict import Verdict
from blackjack_lab.files import write_whole

PAGE = Path(__file__).with_name("feedback.html.j2")


@dataclass
class Sheet:
    """The marks of one notebook."""

    file: File
    exercises: list[Exercise]
    verdicts: dict[str, Verdict]

    @property
    def faults(self) -> list[str]:
        return list(dict.fromkeys(verdict.text for verdict in self.verdicts.values() if verdict.status == "not run"))

    @property
    def points(self) -> float:
        return sum(exercise.points for exercise in self.exercises if self.verdicts[exercise.name])

    def __str__(self) -> str:
        lines = [f"{self.file.path}: {sum(map(bool, self.verdicts.values()))} of {len(self.verdicts)} passed."]
        lines += [f"    {name:<24} {verdict.status:<12}{_cause(verdict)}" for name, verdict in self.verdicts.items()]
        return "\n".join(printable(line).rstrip() for line in lines)


@dataclass
class Mark:
    """What one student gets."""

    student: Student
    sheets: list[Sheet] = field(default_factory=list)

    @property
    def best(self) -> Sheet | None:
        """The notebook that counts. One that we failed to mark might have been the best."""
        return max(self.sheets, key=lambda sheet: (bool(sheet.faults), sheet.points), default=None)

    @property
    def points(self) -> float | None:
        """None unless every exercise was judged: a fault of ours costs the student nothing."""
        return self.best.points if self.best and not self.best.faults else None

    @property
    def note(self) -> str:
        notes = list(self.student.notes)
        if self.best and self.best.faults:
            notes += ["Not marked.", *self.best.faults]
        elif self.best and len(self.sheets) > 1:
            notes.append(f"{len(self.sheets)} notebooks; the best counts: {Path(self.best.file.path).name}.")
        return " ".join(notes)


def write_results(path: Path, marks: list[Mark]) -> None:
    table = [["notebook", "exercise", "result", "note"]]
    for mark in marks:
        if not mark.sheets:
            name = mark.student.files[0].path if mark.student.files else mark.student.name
            table.append([name, "", "not run", mark.note])
        for sheet in mark.sheets:
            table += [[sheet.file.path, name, one.status, _cause(one)] for name, one in sheet.verdicts.items()]
    _write_table(path, table)


def write_marks(path: Path, marks: list[Mark], out_of: float) -> None:
    table = [["student", "id", "points", "out_of", "note"]]
    for mark in marks:
        points = "" if mark.points is None else f"{mark.points:g}"
        table.append([mark.student.name, mark.student.id, points, f"{out_of:g}", mark.note])
    _write_table(path, table)


def write_feedback(folder: Path, marks: list[Mark], lesson: str, out_of: float) -> None:
    template = jinja2.Template(PAGE.read_text(encoding="utf-8"), autoescape=True)
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for mark in marks:
        name = "-".join(re.findall(r"\w+", f"{mark.student.name} {mark.student.id}"))[-60:]
        while name.lower() in taken:
            name += "-"
        taken.add(name.lower())
        page = template.render(mark=mark, lesson=lesson, out_of=out_of)
        write_whole(folder / f"{name}.feedback.html", page.encode(errors="replace"))


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def _cause(verdict: Verdict) -> str:
    """One line on why an exercise did not pass."""
    if verdict.status not in ("failed", "not run"):
        return ""
    if verdict.mistake:
        return f"Known mistake: {verdict.mistake}."
    errors = re.findall(r"(?m)^(?:It raised|Line \d+ of code cell) .*", verdict.text)
    return (errors[-1] if errors else " ".join(verdict.text.removeprefix("Not yet.").split()))[:200]


def _write_table(path: Path, table: list[list[str]]) -> None:
    # A spreadsheet would run a cell that starts like a formula; some split it at ; as well.
    safe = [[re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", printable(cell)) for cell in row] for row in table]
    text = io.StringIO()
    csv.writer(text).writerows(safe)
    write_whole(path, text.getvalue().encode("utf-8-sig", "replace"))  # the mark tells Excel that it is UTF-8
