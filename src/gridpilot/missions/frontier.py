"""Seeing everything: go to the nearest unseen place that fits the robot, until none is left."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import FREE, UNKNOWN, Cell, Grid
from gridpilot.missions.explorer import Explorer
from gridpilot.missions.mission import Mission
from gridpilot.slam.mapper import CELLS_PER_RADIUS
from gridpilot.slam.rays import REACH_CELLS

STRIDE = CELLS_PER_RADIUS // 2  # cells between two samples of the frontier


def see_everything(explorer: Explorer) -> Mission:
    while True:
        grid = explorer.grid
        here = grid.world_to_cell(explorer.pose.x, explorer.pose.y)
        place = explorer.nearest(frontier(grid, here, REACH_CELLS))
        place = place or explorer.nearest(frontier(grid, here, max(grid.shape)))
        if place:
            yield from explorer.look_at(place)
        elif explorer.is_shut_in():
            yield from explorer.wait_while(explorer.is_shut_in)
        else:
            return


def frontier(grid: Grid, centre: Cell, reach: int) -> NDArray[np.intp]:
    """A sample of the unknown cells next to free ones, within `reach` cells of `centre`."""
    top, left = (max(at - reach, 0) // STRIDE * STRIDE for at in centre)
    cells = grid.occupancy[top : centre[0] + reach : STRIDE, left : centre[1] + reach : STRIDE]
    free = np.pad(cells == FREE, 1)
    beside = free[:-2, 1:-1] | free[2:, 1:-1] | free[1:-1, :-2] | free[1:-1, 2:]
    return np.argwhere(beside & (cells == UNKNOWN)) * STRIDE + (top, left)
