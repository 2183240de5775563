"""Filling in the gradebook that Canvas, Moodle or Blackboard exported. Only the marks' own bytes change."""

import re
from dataclasses import dataclass
from pathlib import Path

import webencodings

from blackjack_lab.files import write_whole

# For each system: the headings that identify it, the first of which holds the id; and its columns of marks.
SYSTEMS = [
    (["id", "student"], r".*\(\d+\)"),  # Canvas
    (["id", "lastname"], r".*\(\d+\)"),  # Canvas, with names split
    (["identifier", "grade"], r"grade"),  # Moodle
    (["username"], r".*(\[total pts.*|\|\s*\d+)"),  # Blackboard
]
NAMES = ["student", "full name", "first name", "last name", "firstname", "lastname"]
MAXIMUM = r"\d+([.,](\d\d?|\d{4,}|\d+E\+\d+))?"  # not 1,000 or 1.000, which could be one or a thousand
Field = re.Match[str]


@dataclass
class Entry:
    name: str
    id: str
    mark: Field
    maximum: str  # as the file spells it
    notes: list[str]


class Gradebook:
    def __init__(self, path: Path, column: str | None) -> None:
        self.path, self.copy = path, path.with_stem(f"{path.stem}.marked")
        self.content = path.read_bytes()
        if self.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise ValueError(f"{path} is in a spreadsheet's own format; save it as CSV")
        # Bytes of any other encoding pass through unchanged, and so does the byte order mark.
        self.text, self.encoding = webencodings.decode(self.content, "utf-8", "surrogateescape")
        try:
            self.column, self.entries = _entries(self.text, column)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    def write(self, points: dict[str, float], out_of: float) -> None:
        """Give each of these ids its points, scaled to the column's maximum."""
        text = self.text
        for entry in reversed(self.entries.values()):
            if key(entry.id) in points:
                mark = f"{points[key(entry.id)] / (out_of or 1) * float(entry.maximum.replace(',', '.')):.2f}"
                if "," in entry.maximum:
                    mark = mark.replace(".", ",")
                if entry.mark[1].startswith('"') or "," in mark:
                    mark = f'"{mark}"'
                text = text[: entry.mark.start(1)] + mark + text[entry.mark.end(1) :]
        old, new = (self.encoding.codec_info.encode(one, "surrogateescape")[0] for one in (self.text, text))
        write_whole(self.copy, self.content.removesuffix(old) + new)


def key(identifier: str) -> str:
    """An id, without what a spreadsheet might add to it or take away."""
    return re.sub(r"^(participant\s*|')?0*|[.,]0+$", "", identifier.strip().lower())


def _value(field: Field) -> str:
    text = field[1].strip()
    return text[1:-1].replace('""', '"').strip() if text.startswith('"') else text


def _entries(text: str, wanted: str | None) -> tuple[str, dict[str, Entry]]:
    """The heading of the column to fill, and each student's place in it."""
    header, rows, id_heading, pattern = _table(text)
    columns = [heading for heading in header if re.fullmatch(pattern, heading)]
    chosen = [heading for heading in columns if (wanted or "").strip().lower() in heading]
    exact = [heading for heading in chosen if re.split(r" [\[(]", heading)[0] == (wanted or "").lower()]
    if len(exact or chosen) != 1:
        listed = "; ".join(columns) or "none, so make the assignment and export again"
        raise ValueError(f"name one column with --column. Its columns of marks: {listed}")
    column = (exact or chosen)[0]

    stated = re.search(r"total pts: (?:up to )?([\d.,]+)", column)
    maximum, entries = stated[1] if stated else "", {}
    for fields in rows:
        row = {heading: _value(field) for heading, field in zip(header, fields, strict=False)}
        if "points possible" in map(str.lower, row.values()):
            maximum = row.get(column, "")
        if not re.search(r"." if id_heading == "username" else r"\d", row.get(id_heading, "")):  # not a student's row
            continue
        name = " ".join(row[heading] for heading in NAMES if heading in row)
        entry_id, most = re.sub(r"(?i)^participant\s*", "", row[id_heading]), row.get("maximum grade", maximum)
        if column not in row or len(fields) > len(header):
            raise ValueError(f"the row of {entry_id} does not line up with the headings")
        if not re.fullmatch(MAXIMUM, most) or not float(most.replace(",", ".")):
            raise ValueError(f"{column!r} needs a number for its points possible, or maximum grade, not {most!r}")
        if key(entry_id) in entries:
            raise ValueError(f"{entry_id} has two rows")
        notes = ["Late."] if re.search(r"\blate\b", row.get("status", "")) else []
        if re.match(r"\d|EX$", row[column]):  # a mark, or excused
            notes.append(f"The gradebook had {row[column]}.")
        entries[key(entry_id)] = Entry(name, entry_id, fields[header.index(column)], most, notes)
    return column, entries


def _table(text: str) -> tuple[list[str], list[list[Field]], str, str]:
    """The headings, the rows below them, the heading of the ids, and the pattern of the headings of marks."""
    for separator in ",;\t":
        rows: list[list[Field]] = [[]]
        # The csv module would not say where each field lies.
        for field in re.finditer(rf'( *"(?:[^"]|"")*" *|[^{separator}\r\n]*)({separator}|\r\n|\n|\r|$)', text):
            rows[-1].append(field)
            if field[2] != separator:
                rows.append([])
        for number, row in enumerate(rows):
            header = [_value(field).lower() for field in row]
            for headings, pattern in SYSTEMS:
                if set(headings) <= set(header):
                    return header, rows[number + 1 :], headings[0], pattern
    raise ValueError(
        "found no headings of a gradebook. Export it in English: Canvas has Student and ID, "
        "Moodle's grading worksheet has Identifier and Grade, and Blackboard has Username"
    )
