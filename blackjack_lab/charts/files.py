"""Reading and writing chart files."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import webencodings

from blackjack_lab import arguments
from blackjack_lab.charts.convert import to_chart
from blackjack_lab.charts.labels import play_of
from blackjack_lab.charts.layout import entries
from blackjack_lab.exact.result import Tables
from blackjack_lab.files import write_whole
from blackjack_lab.games.strategy import COLUMNS, HARD, PAIRS, ROWS, SOFT, codes_of, make_chart

MAX_BYTES = 1_000_000


def write_chart(chart: pd.DataFrame | Tables, path: str | os.PathLike[str], *, sep: str = ",") -> None:
    """Save a chart, or a result's chart, replacing the file in one step. A blank cell is written as "?"."""
    arguments.one_of("sep", sep, [",", ";", "\t"])
    table = make_chart(codes_of(to_chart(chart) if isinstance(chart, Tables) else chart)).replace("", "?")
    write_whole(_path(path), table.to_csv(sep=sep, lineterminator="\n").encode())


def read_chart(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a chart as people keep them. docs/charts.md lists the spellings, and the rows we fill in."""
    with _path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise ValueError("the file is over 1 MB, far more than any chart")
        if data.startswith(b"PK\x03\x04"):
            raise ValueError("this is a spreadsheet's own format; save it as CSV")
        rows = _fill(_gather(webencodings.decode(data, "utf-8")[0]))
        return make_chart(codes_of(make_chart(np.array([rows[row] for row in ROWS]))))
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def _path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a file name, not {arguments.describe(path)}")
    return Path(path).expanduser()


def _gather(text: str) -> dict[str, list[str]]:
    """The rows that the file gives, each complete and free of contradictions."""
    found: dict[str, dict[str, str]] = {}
    for hand, upcard, cell, line in entries(text):
        code = play_of(cell)
        where = f"line {line}, row {'soft 12' if hand == 'A,1' else hand}, column {upcard}"
        if code is None:
            raise ValueError(f"{where}: {arguments.describe(cell)} is not a play" if cell else f"{where} is empty")
        earlier = found.setdefault(hand, {}).setdefault(upcard, code)
        if earlier != code:
            raise ValueError(f"{where}: {cell!r} conflicts with {earlier or '?'!r}, given for the same cell")
    if not found:
        raise ValueError("there are no plays under the header")
    for hand, plays in found.items():
        if missing := [upcard for upcard in COLUMNS if upcard not in plays]:
            raise ValueError(f"row {hand} has no column {missing[0]}")
    return {hand: [plays[upcard] for upcard in COLUMNS] for hand, plays in found.items()}


def _fill(rows: dict[str, list[str]]) -> dict[str, list[str]]:
    """Add the rows that charts leave out as obvious."""
    hits, stands = ["H"] * 10, ["S"] * 10
    doubles = any(code.startswith("D") for plays in rows.values() for code in plays)
    for row in HARD[: HARD.index("9" if doubles else "12")]:
        if row in rows:
            break
        rows[row] = hits
    for kind in HARD, SOFT:
        given = [row for row in kind if row in rows]
        if given and set(rows[given[-1]]) <= {"S", "Ds", "Rs"}:
            rows |= dict.fromkeys(kind[kind.index(given[-1]) + 1 :], stands)
        if missing := [row for row in kind if row not in rows]:
            raise ValueError(f"row {missing[0]} is missing, and how to play it is not obvious")
    for card, pair in enumerate(PAIRS[:-1], 2):
        rows.setdefault(pair, rows[str(2 * card)])
    soft_12 = rows.pop("A,1", hits)
    if rows.setdefault("A,A", soft_12) != soft_12 != hits:
        raise ValueError("row soft 12 conflicts with row A,A: aces that are not split can only hit")
    return rows
