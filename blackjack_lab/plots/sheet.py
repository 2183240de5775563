"""Draws a board. All cells are one artist and all lettering another, which is what makes it quick."""

import math
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from blackjack_lab.plots.boards import Board, Panel
from blackjack_lab.plots.figure import INK, PALETTE, Picture

WIDTH, TOP, BOTTOM, ROOM = 1000, 62, 36, 420  # in pixels; ROOM is the most height that the panels get
BLANK, SCENERY, GOAL = to_rgba("#F4F4F4"), to_rgba("#555555"), to_rgba("#BFE6D8")


@dataclass
class Paint:
    """What a view puts in each cell of a board."""

    colours: np.ndarray
    labels: list[str]
    legend: list[tuple[Any, str]]  # a colour of None stands for the outline of a wrong cell
    wrong: np.ndarray
    captions: list[str] = field(default_factory=list)  # in small type, under the labels
    route: list[int] = field(default_factory=list)


def draw_sheet(board: Board, paint: Paint, title: str, verdict: str) -> Picture:
    sheet = Sheet()
    across = min(len(board.panels), 4)
    down = math.ceil(len(board.panels) / across)
    bottom = TOP
    for i, panel in enumerate(board.panels):
        box = (
            8 + i % across * (WIDTH - 8) / across,
            TOP + i // across * ROOM / down,
            (WIDTH - 8) / across - 8,
            ROOM / down,
        )
        bottom = max(bottom, math.ceil(_draw_panel(sheet, board, panel, paint, *box)))

    x = 14.0
    for colour, meaning in paint.legend:
        sheet.box(x, bottom + 10, 22, 18, colour if colour is not None else "white", outlined=colour is None)
        x += 50 + sheet.write(meaning, x + 28, bottom + 19, 14, centred=False)
    sheet.write(title, 14, 18, 18, bold=True, centred=False, room=WIDTH - 28)
    sheet.write(verdict, 14, 44, 16, centred=False, room=WIDTH - 28)
    picture = sheet.finish(bottom + BOTTOM)
    picture.set_label(f"{title}. {verdict}")  # for those who cannot see it
    return picture


def _draw_panel(
    sheet: "Sheet", board: Board, panel: Panel, paint: Paint, left: float, top: float, width: float, height: float
) -> float:
    """Draw a panel inside a box, and return where its lower edge fell."""
    n_rows, n_columns = panel.cells.shape
    margin, head = 48 * bool(panel.row_labels), 22 * bool(panel.title) + 20 * bool(panel.column_labels)
    w, h = int((width - margin) / n_columns), int((height - head) / n_rows)
    if board.square:
        h = min(h, w, 90)
        w = min(w, int(1.4 * h))
    left, top = round(left + (width + margin - w * n_columns) / 2), round(top + head)
    sheet.write(panel.title, left + w * n_columns / 2, top - head + 10, 15, bold=True, room=w * n_columns + 60)
    for c, label in enumerate(panel.column_labels):
        sheet.write(label, left + (c + 0.5) * w, top - 10, 15, room=w - 2)
    for r, label in enumerate(panel.row_labels):
        sheet.write(label, left - 24, top + (r + 0.5) * h, min(15, h), room=44)

    centres = {}
    for (r, c), cell in np.ndenumerate(panel.cells):
        x, y = centres[cell] = left + (c + 0.5) * w, top + (r + 0.5) * h
        note, playable = board.notes.get(cell, ""), board.rows[cell] >= 0
        scenery = note not in ("", "start")
        colour = (GOAL if note == "goal" else SCENERY) if scenery else paint.colours[cell] if playable else BLANK
        sheet.box(x - w / 2 + 1, y - h / 2 + 1, w - 2, h - 2, colour, outlined=playable and paint.wrong[cell])
        ink = INK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.48 else "white"
        if note:
            sheet.write(note, x, y if scenery else y - 0.36 * h, 16 if scenery else min(13, h / 4.5), ink, room=w - 6)
        if playable and not scenery and paint.captions:
            sheet.write(paint.labels[cell], x, y - 0.1 * h, 0.5 * h, ink, bold=True, room=w - 6)
            sheet.write(paint.captions[cell], x, y + 0.29 * h, min(15, 0.28 * h), ink, room=w - 6)
        elif playable and not scenery:
            label = paint.labels[cell]
            sheet.write(label, x, y, min(0.72 * h, 18 if label.isalpha() else 15), ink, label.isalpha(), room=w - 5)
    sheet.walls += [[(left + (c + 1) * w, top + (r + end) * h) for end in (0, 1)] for r, c in panel.walls]
    if paint.route and all(cell in centres for cell in paint.route):
        sheet.routes.append([(centres[cell][0], centres[cell][1] - 0.1 * h) for cell in paint.route])
    return top + n_rows * h


class Sheet:
    """Collects shapes, in pixels from the top left, and then makes a figure of them."""

    def __init__(self) -> None:
        self.boxes: list[Any] = []
        self.fills: list[Any] = []
        self.outlines: list[Any] = []
        self.walls: list[Any] = []
        self.routes: list[Any] = []
        self.words: list[tuple[Path, tuple[float, float], str]] = []

    def box(self, x: float, y: float, w: float, h: float, colour: Any, outlined: bool) -> None:
        self.boxes.append([(x, y), (x + w, y), (x + w, y + h), (x, y + h)])
        self.fills.append(colour if len(colour) == 4 else to_rgba(colour))
        if outlined:
            self.outlines.append(self.boxes[-1])

    def write(
        self, text: str, x: float, y: float, size: float, ink: str = INK, bold: bool = False,
        centred: bool = True, room: float = math.inf,
    ) -> float:  # fmt: skip
        """Add a line of text, shrunk if it needs more than `room`, and return its width."""
        if not text:
            return 0
        path, width = _lettering(text, size, bold, room)
        self.words.append((path, (x - width / 2 * centred, y), ink))
        return width

    def finish(self, height: int) -> Picture:
        picture = Picture(WIDTH, height)
        place = Affine2D().scale(1 / WIDTH, -1 / height).translate(0, 1) + picture.transFigure
        paths, offsets, inks = zip(*self.words, strict=True)
        boxes: Any = np.array(self.boxes)  # as one array, matplotlib takes a much faster path
        artists = [
            PolyCollection(boxes, facecolors=np.array(self.fills), linewidths=0, transform=place),
            LineCollection(self.routes, colors=PALETTE[4], linewidths=9, alpha=0.75, transform=place),
            PolyCollection(self.outlines, facecolors="none", edgecolors=INK, linewidths=2.2, transform=place),
            LineCollection(self.walls, colors=PALETTE[1], linewidths=3.5, transform=place),
            PathCollection(
                paths, offsets=offsets, offset_transform=place, facecolors=[_rgba(ink) for ink in inks], linewidths=0,
                transform=Affine2D().scale(0.01) + picture.dpi_scale_trans, snap=False,
            ),
        ]  # fmt: skip
        for artist in artists:
            artist.set_zorder(1)
            picture.add_artist(artist)
        return picture


_rgba = cache(to_rgba)


@lru_cache(maxsize=4096)
def _lettering(text: str, size: float, bold: bool, room: float) -> tuple[Path, float]:
    """The outline of a line of text, centred on its height, and its width."""
    vertices, codes, width = [], [], 0.0
    for letter in text:
        shape, strokes, advance = _glyph(letter, bold)
        vertices.append(shape + np.array([width, -0.36]))
        codes.append(strokes)
        width += advance
    size = min(size, room / width)
    return Path(np.concatenate(vertices) * size, np.concatenate(codes)), width * size


@cache
def _glyph(letter: str, bold: bool) -> tuple[np.ndarray, np.ndarray, float]:
    font = FontProperties(
        family=["DejaVu Sans", *rcParams["font.family"]], weight="bold" if bold else "normal", size=100
    )
    advance = text_to_path.get_text_width_height_descent(f"|{letter}|", font, False)[0]
    advance -= text_to_path.get_text_width_height_descent("||", font, False)[0]
    if letter.isspace():
        return np.zeros((0, 2)), np.zeros(0, dtype=np.uint8), advance / 100
    path = TextPath((0, 0), letter, prop=font)
    return np.asarray(path.vertices) / 100, np.asarray(path.codes), advance / 100
