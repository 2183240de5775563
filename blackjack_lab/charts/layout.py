"""Finds the chart among a file's lines: its header, its labels, and which way round it lies."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice, product, zip_longest
from typing import NamedTuple

from blackjack_lab.charts.labels import hands_of, play_of, upcard_of

ENOUGH = 5  # this many labels make a header, and this many plays make a row rather than a note
Cells = tuple[str, ...]


class Entry(NamedTuple):
    hand: str
    upcard: str
    text: str
    line: int


def entries(text: str) -> Iterator[Entry]:
    """Every cell of the chart in a file's text."""
    # The right delimiter is the one that uncovers the most of a chart.
    delimiter = max(";\t,", key=lambda delimiter: _recognised(_split(text, delimiter)))
    header: Cells = ()
    section, hands_across, read = "hard", False, set()
    for number, cells in _split(text, delimiter):
        if (header, section, cells) in read:
            continue  # a repeated row says nothing new
        is_row = _count(play_of, cells) >= ENOUGH
        if is_row and not header:
            raise ValueError(f"line {number} has plays, but no line above it names the dealer's cards")
        if not is_row:
            section = _heading(cells) or section
            if len(cells) >= ENOUGH and _count(lambda cell: upcard_of(cell) or hands_of(cell) or None, cells) >= ENOUGH:
                header, hands_across = cells, _hands_across(cells)
                continue
        if is_row or (header and _is_faulty_row(cells, section)):
            read.add((header, section, cells))
            yield from _row(number, header, cells, section, hands_across)
    if not header:
        raise ValueError("no line names the dealer's cards (2 to 10 and A), split by commas, semicolons or tabs")


def _split(text: str, delimiter: str) -> Iterator[tuple[int, Cells]]:
    """Each line that is not empty, with its number."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            while cells and not cells[-1].strip():  # a spreadsheet may pad its rows with thousands of cells
                cells.pop()
            if cells:
                yield reader.line_num, tuple(map(str.strip, cells))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not delimited text: {error}") from None


def _recognised(lines: Iterator[tuple[int, Cells]]) -> int:
    return sum(bool(play_of(cell) or upcard_of(cell)) for _, cells in islice(lines, 500) for cell in cells[:50])


def _count(meaning_of: Callable[[str], object], cells: Cells) -> int:
    return sum(meaning_of(cell) is not None for cell in cells)


def _is_faulty_row(cells: Cells, section: str) -> bool:
    """A line with few plays is a note, unless it begins with a hand or is as long as a row."""
    first, *rest = filter(None, cells)
    return len(rest) >= 10 or (all(len(cell) < 10 for cell in rest) and bool(hands_of(first, section)))


def _hands_across(header: Cells) -> bool:
    """Whether the chart is transposed. Only a hand can be called 12, or A,7."""
    return sum(bool(hands_of(cell)) and not upcard_of(cell) for cell in header) >= ENOUGH


def _heading(cells: Cells) -> str | None:
    """The kind of hand that a line such as "Soft totals" announces."""
    found = re.fullmatch(
        r"(hard|soft|pair|split)s?\W*(totals?|hands?|splitting|pairs)?\W*", next(filter(None, cells)).lower()
    )
    return found[1].replace("split", "pair") if found else None


def _row(number: int, header: Cells, cells: Cells, section: str, hands_across: bool) -> Iterator[Entry]:
    def hands(label: str) -> list[str]:
        return hands_of(label, section)

    def upcards(label: str) -> list[str]:
        return [upcard] if (upcard := upcard_of(label)) else []

    across, down = (hands, upcards) if hands_across else (upcards, hands)
    if across(header[0]) and play_of(cells[0]) is None and down(cells[0]) and all(map(across, filter(None, header))):
        header = "", *header  # typed with nothing in the corner
    if len(cells) > len(header) and play_of(cells[1]) is None and hands(f"{cells[0]},{cells[1]}"):
        cells = f"{cells[0]},{cells[1]}", *cells[2:]  # A,7 typed without quotes between commas
    pairs = list(zip_longest(header, cells, fillvalue=""))

    others = [(title, cell) for title, cell in pairs if cell and not across(title)]
    for title, cell in others:
        if play_of(cell) is not None:
            raise ValueError(f"line {number}: the play {cell!r} is under {title!r}, which is not a column that we know")
    # Beside the label there may be a row number or a remark. A row number has no title.
    labels = [cell for title, cell in others if down(cell) and (title or not any(name for name, _ in others))]
    labels = labels or [cell for _, cell in others[:1] if down(cell)]
    if len(labels) != 1:
        found = " and ".join(repr(cell) for _, cell in others) or "nothing"
        raise ValueError(
            f"line {number}: expected one {'upcard' if hands_across else 'hand'} as its label, found {found}"
        )
    for title, cell in pairs:
        for column, row in product(across(title), down(labels[0])):
            yield Entry(column, row, cell, number) if hands_across else Entry(row, column, cell, number)
