"""The marks that pictures of a drive share: discs, a legend's keys and a scale bar."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray
from PIL import ImageDraw

from gridpilot.view.canvas import Canvas
from gridpilot.view.pictures import TEXT, font


def image_points(canvas: Canvas, cells: NDArray[np.float64]) -> list[tuple[float, float]]:
    return [(x, y) for y, x in canvas.pixels(cells).tolist()]


def draw_disc(
    draw: ImageDraw.ImageDraw,
    centre: tuple[float, float],
    radius: float,
    colour: str | tuple[int, ...],
) -> None:
    x, y = centre
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour)


def draw_keys(draw: ImageDraw.ImageDraw, x: int, y: int, names: dict[str, str]) -> None:
    for row, (colour, name) in enumerate(names.items()):
        draw_disc(draw, (x, y + 8 + 20 * row), 6, colour)
        draw.text((x + 12, y + 20 * row), name, TEXT, font())


def draw_scale(draw: ImageDraw.ImageDraw, y: int, per_metre: float, x: int = 290) -> None:
    most = 170 / per_metre
    unit = 10.0 ** math.floor(math.log10(most))
    length = max(n * unit for n in (1, 2, 5) if n * unit <= most * 1.001)
    draw.line((x, y + 8, x + length * per_metre, y + 8), TEXT, 3)
    draw.text((x, y + 20), f"{length:g} m", TEXT, font())
