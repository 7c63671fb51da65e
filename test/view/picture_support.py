"""Reads pictures back, by what they show and not by how they were made."""

from xml.etree import ElementTree

import numpy as np
from PIL import Image

from gridpilot import Planner
from gridpilot.errors import SearchFailed

SVG = "{http://www.w3.org/2000/svg}"
LINE, BLACK, WALL = (0xD5, 0x5E, 0), (0, 0, 0), (0x2B, 0x2F, 0x38)
EXPLORED, DEAD_END, FRONTIER = (0xBF, 0xE1, 0xF6), (0xE3, 0xB5, 0xCF), (0xF0, 0xE4, 0x42)


def searched(grid, algorithm="dfs", start=None, goal=None, **settings):
    """The traced route, or the failure."""
    planner = Planner(grid, algorithm, **settings)
    try:
        return planner.plan(start or grid.start, goal or grid.goals, trace=True)
    except SearchFailed as failure:
        return failure


def texts_of(svg):
    return [each.text for each in ElementTree.parse(svg).iter(f"{SVG}text")]


class Drawn:
    """The map of a picture whose maze has walls all round, found by those walls."""

    def __init__(self, picture, shape):
        image = picture if isinstance(picture, Image.Image) else Image.open(picture)
        pixels = np.asarray(image.convert("RGB"))
        is_wall = (pixels == WALL).all(axis=2)
        rows, cols = (
            np.flatnonzero(counts > 0.9 * counts.max())
            for counts in (is_wall.sum(1), is_wall.sum(0))
        )
        self.pixels = pixels[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
        self.side = len(self.pixels) / shape[0]

    def at(self, row, col, down=0.5, right=0.5):
        return tuple(self.pixels[int((row + down) * self.side), int((col + right) * self.side)])

    def count(self, colour):
        return int((self.pixels == colour).all(axis=2).sum())
