"""The cells that a search must avoid: the blocked ones, and the safety margin round them."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Box, Grid, grow_box
from gridpilot.grid.inflation import inflate


def blocked_cells(grid: Grid, allow_unknown: bool, box: Box | None = None) -> NDArray[np.bool_]:
    """`Grid.blocked`, and any other cell whose terrain cost is 0."""
    blocked = grid.blocked(allow_unknown, box)
    if grid.costs is not None:
        blocked |= (grid.costs if box is None else grid.costs[box]) == 0
    return blocked


def walls_of(
    grid: Grid, allow_unknown: bool, radius_cells: float, box: Box | None = None
) -> NDArray[np.bool_]:
    """The walls of the whole map, or of `box` as if that were the whole map."""
    blocked = blocked_cells(grid, allow_unknown, box)
    return inflate(blocked, radius_cells) if radius_cells > 0.5 else blocked


def walls_near(
    grid: Grid, allow_unknown: bool, radius_cells: float, box: Box
) -> tuple[Box, NDArray[np.bool_]]:
    """The rectangle in which a change of the map inside `box` can move walls, and its walls."""
    # Inflation spreads the change by the radius, and depends on walls a radius further out.
    reach = math.ceil(radius_cells) + 1
    rows, cols = changed = grow_box(box, reach, grid.shape)
    around = grow_box(changed, reach, grid.shape)
    top, left = around[0].start, around[1].start
    walls = walls_of(grid, allow_unknown, radius_cells, around)
    return changed, walls[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
