"""The few shapes that every picture of a search is made of.

`board.py` and `sheet.py` decide what to draw, as a Figure. `raster.py` and `svg.py` only know how
to draw each shape. Positions are (x, y) in pixels from the top left, and colours are "#rrggbb".
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

CHARACTER_WIDTH = 0.56  # of the font's size: a digit in a sans-serif font, or a wide word
LINE_SPACING = 1.4


class Mosaic(NamedTuple):
    """A table of rectangles. Column i runs from `xs[i]` to `xs[i + 1]`, and rows likewise.

    `indexes` has each rectangle's place in `palette`, which is (n, 3) RGB.
    """

    xs: NDArray[np.intp]
    ys: NDArray[np.intp]
    indexes: NDArray[np.uint8]
    palette: NDArray[np.uint8]


class Photo(NamedTuple):
    x: int
    y: int
    image: Image


class Lines(NamedTuple):
    """Polylines with round corners. `paths` is (lines, points of each, 2)."""

    paths: NDArray[np.float64]
    colour: str
    width: float


class Rectangle(NamedTuple):
    """Filled, or with `border` only a frame of that width inside the edge."""

    x: int
    y: int
    width: int
    height: int
    colour: str
    border: int = 0


class Disc(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str


class Label(NamedTuple):
    """A line of text, whose digits are centred on `y`. `anchor` is start, middle or end."""

    x: float
    y: float
    text: str
    size: int
    colour: str
    anchor: str = "start"
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.35 * self.size


Shape = Mosaic | Photo | Lines | Rectangle | Disc | Label


class Figure(NamedTuple):
    """Shapes on a white page, the last on top. `description` is for those who cannot see it."""

    width: int
    height: int
    shapes: Sequence[Shape]
    description: str


def text_width(text: str, size: float) -> float:
    """About how wide a text is. An SVG's font is the viewer's choice, so none is measured."""
    narrow = sum(map(text.count, " ,.:()fijlrt"))
    return (len(text) - 0.42 * narrow) * CHARACTER_WIDTH * size


def wrapped(widths: Sequence[float], room: float) -> list[list[int]]:
    """The numbers of the items on each line, when items of these widths fill lines in turn."""
    lines: list[list[int]] = []
    used = 0.0
    for number, width in enumerate(widths):
        if not lines or used + width > room:
            lines.append([])
            used = 0
        lines[-1].append(number)
        used += width
    return lines
