"""Seeing everything: go to the nearest unseen place that fits the robot, until none is left."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.exploring.scout import Mission, Scout
from gridpilot.grid.grid import FREE, UNKNOWN, Cell, Grid
from gridpilot.sensing.mapper import CELLS_PER_RADIUS, REACH_CELLS

STRIDE = CELLS_PER_RADIUS // 2  # every cell is no better than every fourth


def see_everything(scout: Scout) -> Mission:
    while True:
        grid = scout.chart.grid
        here = grid.world_to_cell(scout.pose.x, scout.pose.y)
        place = scout.nearest(frontier(grid, here, 2 * REACH_CELLS))
        place = place or scout.nearest(frontier(grid, here, max(grid.shape)))
        if place is None:
            return
        yield from scout.look_at(place)


def frontier(grid: Grid, centre: Cell, reach: int) -> NDArray[np.intp]:
    """A sample of the unknown cells next to free ones, within `reach` cells of `centre`."""
    top, left = (max(at - reach, 0) // STRIDE * STRIDE for at in centre)
    cells = grid.occupancy[top : centre[0] + reach : STRIDE, left : centre[1] + reach : STRIDE]
    free = np.pad(cells == FREE, 1)
    beside = free[:-2, 1:-1] | free[2:, 1:-1] | free[1:-1, :-2] | free[1:-1, 2:]
    return np.argwhere(beside & (cells == UNKNOWN)) * STRIDE + (top, left)
