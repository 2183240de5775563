"""Makes a figure of boxes and words. All boxes are one artist and all words another, which is what makes it quick."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from blackjack_lab.plots.figure import INK, PALETTE, Picture

WIDTH = 1000


class Word(NamedTuple):
    text: str
    x: float
    y: float
    shape: Path
    ink: str


class Sheet:
    """Collects shapes, in pixels from the top left. `description` is for those who cannot see the picture."""

    def __init__(self, description: str) -> None:
        self.description, self.height = description, 0
        self.boxes: list[Any] = []
        self.fills: list[Any] = []
        self.outlines: list[Any] = []
        self.walls: list[Any] = []
        self.routes: list[Any] = []
        self.words: list[Word] = []

    def box(self, x: float, y: float, w: float, h: float, colour: Any, outlined: bool) -> None:
        self.boxes.append([(x, y), (x + w, y), (x + w, y + h), (x, y + h)])
        self.fills.append(colour)
        if outlined:
            self.outlines.append(self.boxes[-1])

    def write(
        self, text: str, x: float, y: float, size: float, ink: str = INK, *, bold: bool = False,
        centred: bool = True, room: float = math.inf,
    ) -> None:  # fmt: skip
        """Add a line of text, shrunk if it needs more than `room`."""
        if text:
            self.words.append(Word(text, x, y, _lettering(text, size, bold, centred, room), ink))

    def finish(self) -> Picture:
        picture = Picture(WIDTH, self.height)
        picture.set_label(self.description)
        place = Affine2D().scale(1 / WIDTH, -1 / self.height).translate(0, 1) + picture.transFigure
        boxes: Any = np.array(self.boxes)  # as one array, matplotlib takes a much faster path
        artists = [
            PolyCollection(boxes, facecolors=np.array(self.fills), linewidths=0, transform=place),
            LineCollection(self.routes, colors=PALETTE[4], linewidths=9, alpha=0.75, transform=place),
            PolyCollection(self.outlines, facecolors="none", edgecolors=INK, linewidths=2.2, transform=place),
            LineCollection(self.walls, colors=PALETTE[1], linewidths=3.5, transform=place),
            PathCollection(
                [word.shape for word in self.words],
                offsets=[(word.x, word.y) for word in self.words],
                facecolors=[word.ink for word in self.words],
                linewidths=0,
                offset_transform=place,
                transform=Affine2D().scale(0.01) + picture.dpi_scale_trans,
                snap=False,
            ),
        ]
        for artist in artists:
            artist.set_zorder(1)
            picture.add_artist(artist)
        return picture


def width_of(text: str, bold: bool = False) -> float:
    """The width of a line of text, in multiples of its size."""
    return sum(_glyph(letter, bold)[2] for letter in text)


@lru_cache(maxsize=4096)
def _lettering(text: str, size: float, bold: bool, centred: bool, room: float) -> Path:
    """The outline of a line of text, placed about its anchor."""
    width = width_of(text, bold)
    vertices, codes, x = [], [], -width / 2 if centred else 0.0
    for letter in text:
        shape, strokes, advance = _glyph(letter, bold)
        vertices.append(shape + np.array([x, -0.36]))
        codes.append(strokes)
        x += advance
    return Path(np.concatenate(vertices) * min(size, room / (width or 1)), np.concatenate(codes))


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
