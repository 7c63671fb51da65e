"""A patch is a window of a map's cells with new values, in which some cells may be left alone."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import OCCUPIED, UNKNOWN, Box, Grid

UNCHANGED = -128  # a patch's value for a cell that it leaves alone


def patch_of(grid: Grid, box: Box, cells: NDArray[np.int8]) -> Grid:
    """The patch that gives these values to a box of a map."""
    x, y = grid.cell_to_world(box[0].stop - 0.5, box[1].start - 0.5)
    return Grid(cells, grid.resolution, Pose(x, y, grid.origin.yaw))


def box_under(grid: Grid, patch: Grid) -> Box:
    """The map's cells that a patch covers. Raises BadInput unless its cells lie on the map's."""
    x, y, yaw = grid.origin.inverse().compose(patch.origin)
    corner, (rows, cols) = np.array([x, y]) / grid.resolution, patch.shape
    # A message holds the resolution as a float32, so a far corner is only nearly on the lattice.
    is_aligned = np.allclose(corner, corner.round(), rtol=0, atol=0.01) and math.cos(yaw) > 1 - 1e-9
    if not (is_aligned and math.isclose(patch.resolution, grid.resolution, rel_tol=1e-6)):
        raise BadInput("the patch's cells do not lie on the map's")
    left, bottom = round(corner[0]), grid.shape[0] - round(corner[1])
    if not (grid.contains(bottom - rows, left) and grid.contains(bottom - 1, left + cols - 1)):
        raise BadInput("the patch reaches off the map")
    return slice(bottom - rows, bottom), slice(left, left + cols)


def patched(grid: Grid, patch: Grid) -> Grid:
    """A copy of the map with a patch applied. Raises BadInput."""
    box, cells = box_under(grid, patch), patch.occupancy
    is_set = cells != UNCHANGED
    if ((cells[is_set] < UNKNOWN) | (cells[is_set] > OCCUPIED)).any():
        raise BadInput(f"a patch's cell is from {UNKNOWN} to {OCCUPIED}, or else {UNCHANGED}")
    occupancy = grid.occupancy.copy()
    np.copyto(occupancy[box], cells, where=is_set)
    return replace(grid, occupancy=occupancy)
