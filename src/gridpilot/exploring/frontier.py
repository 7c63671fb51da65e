"""Seeing everything: go to the nearest unseen place that fits the robot, until none is left."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.exploring.scout import Mission, Scout
from gridpilot.grid.grid import FREE, UNKNOWN, Cell, Grid
from gridpilot.sensing.mapper import CELLS_PER_RADIUS, REACH_CELLS

STRIDE = CELLS_PER_RADIUS // 2  # every cell is no better than every fourth


def see_everything(scout: Scout) -> Mission:
    tried: set[tuple[float, float]] = set()
    while True:
        grid = scout.chart.grid
        here = grid.world_to_cell(scout.pose.x, scout.pose.y)
        for reach in (2 * REACH_CELLS, max(grid.shape)):
            cells = frontier(grid, here, reach)
            if tried:
                spent = grid.world_to_cells(list(tried))
                cells = cells[~np.isin(cells @ (1 << 32, 1), spent @ (1 << 32, 1))]
            if place := scout.nearest(cells):
                break
        else:
            return

        def is_seen(x: float = place.x, y: float = place.y) -> bool:
            grid = scout.chart.grid
            return bool(grid.occupancy[grid.world_to_cell(x, y)] != UNKNOWN)

        yield from scout.look_at(place, is_seen)
        if not is_seen():
            tried.add((place.x, place.y))


def frontier(grid: Grid, centre: Cell, reach: int) -> NDArray[np.intp]:
    """A sample of the unknown cells next to free ones, within `reach` cells of `centre`."""
    top, left = (max(at - reach, 0) // STRIDE * STRIDE for at in centre)
    cells = grid.occupancy[top : centre[0] + reach : STRIDE, left : centre[1] + reach : STRIDE]
    free = np.pad(cells == FREE, 1)
    beside = free[:-2, 1:-1] | free[2:, 1:-1] | free[1:-1, :-2] | free[1:-1, 2:]
    return np.argwhere(beside & (cells == UNKNOWN)) * STRIDE + (top, left)
