"""Where the cells of a map lie in a picture."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.grid.grid import Box
from gridpilot.view.scene import Scene

EVEN_FROM = 10  # pixels; cells of this size are all alike, at the price of a little unused room
THIN_WALLS_FROM = 5  # pixels from one maze cell to the next, below which walls are as wide as cells
WALL_SHARE = 1 / 8


def page_box(scene: Scene) -> Box:
    """What a picture shows of a map. Of one that was read from a picture that is all, upright."""
    if scene.grid.picture is None:
        return scene.box
    rows, cols = scene.grid.picture.upright(scene.grid.occupancy).shape
    return slice(0, rows), slice(0, cols)


@dataclass(frozen=True, eq=False)
class Scale:
    """The part `box` of a map, with its top left corner at (`left`, `top`).

    A map with more cells than pixels is reduced: `step` x `step` cells make one block.
    `cell` is the pixels from one cell to the next; in a thin-walled maze, past the wall between.
    """

    box: Box
    thin_walls: bool
    cell: float
    step: int = 1
    left: int = 0
    top: int = 0

    @classmethod
    def fitting(
        cls, box: Box, thin_walls: bool, width: float, height: float, largest: float, fill: bool
    ) -> Scale:
        """The largest scale that fits, up to `largest` pixels a cell.

        Blocks are a whole number of pixels, unless they are small and must `fill` the room.
        """
        rows, cols = (side.stop - side.start for side in box)
        if thin_walls:
            cell = min(width / (cols // 2 + WALL_SHARE), height / (rows // 2 + WALL_SHARE), largest)
            if cell >= THIN_WALLS_FROM:
                return cls(box, True, int(cell))
        pixels = min(width / cols, height / rows, largest)
        step = math.ceil(1 / pixels - 1e-9)
        if not fill or pixels >= EVEN_FROM:
            pixels = int(pixels * step + 1e-9) / step
        return cls(box, thin_walls, pixels * (2 if thin_walls else 1), step)

    @cached_property
    def xs(self) -> NDArray[np.intp]:
        """The edges of the blocks, from left to right."""
        return self.left + self._edges(self.box[1])

    @cached_property
    def ys(self) -> NDArray[np.intp]:
        return self.top + self._edges(self.box[0])

    @property
    def width(self) -> int:
        return int(self.xs[-1]) - self.left

    @property
    def height(self) -> int:
        return int(self.ys[-1]) - self.top

    def centres(self, cells: ArrayLike) -> NDArray[np.float64]:
        """The (x, y) of the middle of each of (n, 2) cells."""
        rows, cols = np.asarray(cells, np.intc).reshape(-1, 2).T
        xs, ys = self._middles
        return np.column_stack((xs.take(cols, mode="clip"), ys.take(rows, mode="clip")))

    @cached_property
    def _middles(self) -> list[NDArray[np.float64]]:
        """For each column of the map the x of its block's middle, and for each row the y."""
        return [
            ((edges[1:] + edges[:-1]) / 2)[(np.arange(side.stop) - side.start).clip(0) // self.step]
            for edges, side in ((self.xs, self.box[1]), (self.ys, self.box[0]))
        ]

    def _edges(self, side: slice) -> NDArray[np.intp]:
        blocks = np.arange(math.ceil((side.stop - side.start) / self.step) + 1)
        if self.thin_walls and self.cell >= THIN_WALLS_FROM:
            wall = max(1, int(self.cell * WALL_SHARE))
            return blocks // 2 * int(self.cell) + blocks % 2 * wall
        block = self.cell * self.step / (2 if self.thin_walls else 1)
        return (blocks * block + 1e-6).astype(np.intp)
