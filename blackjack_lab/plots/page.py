"""Lays a painted board out on a sheet, under its heading and above its legend."""

import math
from typing import NamedTuple

from matplotlib.colors import to_rgba

from blackjack_lab.plots.boards import Board, Panel
from blackjack_lab.plots.figure import INK
from blackjack_lab.plots.paint import BLANK, Paint
from blackjack_lab.plots.sheet import WIDTH, Sheet, width_of

TOP, ROOM, MARGIN = 72, 420, 14  # in pixels; ROOM is the most height that the panels get
SCENERY, GOAL = to_rgba("#555555"), to_rgba("#BFE6D8")


class Heading(NamedTuple):
    title: str
    verdict: str
    settings: str


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def lay_out(board: Board, paint: Paint, heading: Heading) -> Sheet:
    sheet, room = Sheet(". ".join(filter(None, heading))), WIDTH - 2 * MARGIN
    sheet.write(heading.title, MARGIN, 15, 18, bold=True, centred=False, room=room)
    sheet.write(heading.verdict, MARGIN, 38, 16, centred=False, room=room)
    sheet.write(heading.settings, MARGIN, 58 if heading.verdict else 38, 14, "#444444", centred=False, room=room)

    down = math.ceil(math.sqrt(len(board.panels) / 3))
    across = math.ceil(len(board.panels) / down)
    width, height = (WIDTH - 8) / across, ROOM / down
    bottom = 0
    for i, panel in enumerate(board.panels):
        box = Box(8 + i % across * width, TOP + i // across * height, width - 8, height)
        bottom = max(bottom, _add_panel(sheet, board, panel, paint, box))

    lettering = sum(width_of(meaning) for _, meaning in paint.legend)
    x, size = float(MARGIN), min(14, (room - 44 * len(paint.legend)) / (lettering or 1))
    for colour, meaning in paint.legend:
        sheet.box(x, bottom + 8, 22, 18, colour if colour is not None else to_rgba("white"), outlined=colour is None)
        sheet.write(meaning, x + 27, bottom + 17, size, centred=False)
        x += 44 + size * width_of(meaning)
    sheet.height = bottom + 32
    return sheet


def _add_panel(sheet: Sheet, board: Board, panel: Panel, paint: Paint, box: Box) -> int:
    """Fit a panel inside a box, and return where its lower edge fell."""
    n_rows, n_columns = panel.cells.shape
    margin = min(max(48, 8 + 15 * max(map(width_of, panel.row_labels))), 200) if panel.row_labels else 0
    head = (22 if panel.title else 0) + (20 if panel.column_labels else 0)
    w, h = int((box.width - margin) / n_columns), int((box.height - head) / n_rows)
    if board.actions:  # only a chart of cards is stretched to fill its box
        h = min(h, w, 90)
        w = min(w, int(1.4 * h))
    left, top = round(box.left + (box.width + margin - w * n_columns) / 2), round(box.top + head)
    sheet.write(panel.title, left + w * n_columns / 2, top - head + 10, 15, bold=True, room=box.width)
    for c, label in enumerate(panel.column_labels):
        sheet.write(label, left + (c + 0.5) * w, top - 10, 15, room=w - 2)
    for r, label in enumerate(panel.row_labels):
        sheet.write(label, left - margin / 2, top + (r + 0.5) * h, min(15, h), room=margin - 4)

    centres = {}
    for r, cells in enumerate(panel.cells.tolist()):
        for c, cell in enumerate(cells):
            _add_cell(sheet, board, paint, cell, Box(left + c * w, top + r * h, w, h))
            centres[cell] = left + (c + 0.5) * w, top + (r + 0.4) * h
    sheet.walls += [[(left + (c + 1) * w, top + (r + end) * h) for end in (0, 1)] for r, c in panel.walls]
    if paint.route and all(cell in centres for cell in paint.route):
        sheet.routes.append([centres[cell] for cell in paint.route])
    return top + n_rows * h


def _add_cell(sheet: Sheet, board: Board, paint: Paint, cell: int, box: Box) -> None:
    left, top, w, h = box
    x, y, room = left + w / 2, top + h / 2, max(w - 5, 1)
    note, label, colour = board.notes.get(cell, ""), paint.labels[cell], paint.colours[cell].tolist()
    if not board.shown[cell]:
        colour = GOAL if note == "goal" else SCENERY if note else BLANK
    sheet.box(left + 1, top + 1, w - 2, h - 2, colour, outlined=cell in paint.wrong)
    ink = INK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.48 else "white"
    if not board.shown[cell]:
        sheet.write(note, x, y, 16, ink, room=room)
        return
    sheet.write(note, x, y - 0.36 * h, min(13, h / 4.5), ink, room=room)
    if paint.captions:
        sheet.write(label, x, y - 0.1 * h + (0.06 * h if note else 0), 0.45 * h, ink, bold=True, room=room)
        sheet.write(paint.captions[cell], x, y + 0.31 * h, min(15, 0.28 * h), ink, room=room)
    else:
        sheet.write(label, x, y, min(0.72 * h, 18 if label.isalpha() else 15), ink, bold=label.isalpha(), room=room)
