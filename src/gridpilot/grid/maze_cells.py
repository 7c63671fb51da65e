"""The cells of a map at scale, as its user counts them."""

from __future__ import annotations

import re

from gridpilot.errors import BadInput
from gridpilot.grid.grid import BLOCKED_FROM, Cell, Grid
from gridpilot.grid.scale import CORRIDOR


def parse_cell(text: str, option: str) -> Cell:
    """A cell from ROW,COL. Raises BadInput, naming the option."""
    found = re.fullmatch(r"[(\[\s]*(-?\d{1,9})\s*[,;\s]\s*(-?\d{1,9})[)\]\s]*", text)
    if not found:
        raise BadInput(f"--{option} must be ROW,COL in whole numbers, as in 0,4; not {text!r}")
    return int(found[1]), int(found[2])


def grid_cell(grid: Grid, cell: Cell, name: str, wall_hint: str = "") -> Cell:
    """The grid cell for one that the user named; in a contest maze, the user counts rooms.

    Raises BadInput if it is off the map, or in a wall: that message ends with `wall_hint`.
    """
    row, col = (2 * index + 1 for index in cell) if grid.thin_walls else cell
    if not grid.contains(row, col):
        rows, cols = (side // 2 if grid.thin_walls else side for side in grid.shape)
        size = f"rows 0 to {rows - 1} and columns 0 to {cols - 1}"
        raise BadInput(f"the {name} {cell} is off the map, which has {size}")
    if grid.occupancy[row, col] >= BLOCKED_FROM:
        raise BadInput(f"the {name} {cell} is in a wall{wall_hint}")
    return row, col


class MazeCells:
    """In a contest maze one cell covers many of the grid's. On any other map the two are alike."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.has_thin_walls = round(grid.pitch / grid.resolution) == CORRIDOR + 1
        self._span = CORRIDOR + 1 if self.has_thin_walls else 1  # in grid cells
        self.side = grid.pitch if self.has_thin_walls else grid.resolution  # in metres
        self.shape = grid.shape[0] // self._span, grid.shape[1] // self._span

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def at(self, x: float, y: float) -> Cell:
        """The cell that holds a position. It may lie off the map."""
        row, col = self._grid.world_to_cell(x, y)
        return row // self._span, col // self._span

    def centre(self, cell: Cell) -> tuple[float, float]:
        if not self.has_thin_walls:
            return self._grid.cell_to_world(*cell)
        x, y = self._grid.cell_to_world(*((index + 0.5) * self._span for index in cell))
        return round(x, 12) + 0.0, round(y, 12) + 0.0  # so that the start is exactly 0,0

    def describe(self) -> str:
        walls = f", with walls of {1000 * self._grid.resolution:.3g} mm" * self.has_thin_walls
        return f"a cell is {self.side:g} m{walls}"
