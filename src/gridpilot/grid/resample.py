"""Makes a map that a robot has built fit to be saved: cropped, and with cells of the usual size."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Grid, box_of, check_size

USUAL_SIZE = 0.05  # m
FINE_SIZE = 0.01  # m; only a tiny robot makes such cells
NARROW = 0.35  # m; cells of the usual size may shut a corridor that is narrower
FREE_TO, OCCUPIED_FROM = 25, 65  # as ROS's map saver reads a map of probabilities
NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def known_part(grid: Grid) -> Grid:
    """A copy of a built map without the unknown ground round it."""
    box = box_of(grid.occupancy != UNKNOWN)
    if box is None:
        return grid
    corner = grid.cell_to_world(box[0].stop - 0.5, box[1].start - 0.5)
    origin = Pose(round(corner[0], 9), round(corner[1], 9), grid.origin.yaw)
    return Grid(grid.occupancy[box].copy(), grid.resolution, origin)


def for_saving(grid: Grid, size: float | None = None) -> Grid:
    """The known part as wall, floor and unknown, in cells of `size`: by default `fitting_size`."""
    grid = known_part(grid)
    cells = np.full_like(grid.occupancy, UNKNOWN)
    cells[(grid.occupancy >= 0) & (grid.occupancy <= FREE_TO)] = FREE
    cells[grid.occupancy >= OCCUPIED_FROM] = OCCUPIED
    grid = replace(grid, occupancy=cells)
    size = size or fitting_size(grid)
    return grid if math.isclose(size, grid.resolution) else known_part(_resampled(grid, size))


def fitting_size(grid: Grid) -> float:
    """5 cm; but a tiny robot's map of narrow corridors, such as a contest maze, keeps its cells.

    A corridor's width is twice its area over the length of its walls.
    """
    if grid.resolution > FINE_SIZE:
        return USUAL_SIZE
    rows, cols = np.nonzero(grid.occupancy == OCCUPIED)
    faces = sum(_is_floor(grid, rows + i, cols + j).sum() for i, j in NEIGHBOURS if not i * j)
    width = 2 * np.count_nonzero(grid.occupancy == FREE) * grid.resolution / (faces or 1e-9)
    return grid.resolution if width < NARROW else USUAL_SIZE


def without_hidden_walls(grid: Grid) -> Grid:
    """Make unknown, in place, the wall cells that touch no floor: noise has put them there."""
    rows, cols = np.nonzero(grid.occupancy == OCCUPIED)
    is_hidden = ~np.any([_is_floor(grid, rows + i, cols + j) for i, j in NEIGHBOURS], axis=0)
    grid.occupancy[rows[is_hidden], cols[is_hidden]] = UNKNOWN
    return grid


def _resampled(grid: Grid, size: float) -> Grid:
    """Each new cell takes the old one at its centre, and then no wall is let fall between two."""
    scale = size / grid.resolution
    shape = [math.ceil(side / scale) + 2 for side in grid.shape]
    check_size(*shape)
    corner = grid.origin.compose(Pose(-size, -size))
    origin = Pose(round(corner.x, 9), round(corner.y, 9), corner.yaw)
    rows, cols = (
        np.floor((np.arange(new) - 0.5) * scale).clip(-1, old).astype(int) + 1
        for new, old in zip(shape, grid.shape, strict=True)
    )
    cells = np.pad(grid.occupancy[::-1], 1, constant_values=UNKNOWN)[np.ix_(rows, cols)][::-1]
    result = replace(grid, occupancy=cells.copy(), resolution=size, origin=origin)
    if scale > 1:
        faces = result.world_to_cells(grid.cells_to_world(_faces(grid, (scale - 1) / 2)))
        result.occupancy[tuple(faces.T)] = OCCUPIED
    return result


def _faces(grid: Grid, depth: float) -> NDArray[np.float64]:
    """For each wall cell that touches floor, a place `depth` cells further from that floor.

    A large cell that holds this place has its edge nearest to the wall's, so doors keep their
    width. Where the place would be floor again, as for a chair's leg, the cell's own is taken.
    """
    walls = np.argwhere(grid.occupancy == OCCUPIED)
    beside = np.column_stack([_is_floor(grid, *(walls + step).T) for step in NEIGHBOURS])
    walls, beside = walls[beside.any(axis=1)], beside[beside.any(axis=1)]
    inwards = -(beside @ np.array(NEIGHBOURS))
    places = walls + depth * inwards / np.abs(inwards).max(axis=1, keepdims=True).clip(min=1)
    is_through = _is_floor(grid, *places.round().astype(int).T)
    return np.where(is_through[:, None], walls, places)


def _is_floor(
    grid: Grid, rows: NDArray[np.integer], cols: NDArray[np.integer]
) -> NDArray[np.bool_]:
    is_on_map = (rows >= 0) & (rows < grid.shape[0]) & (cols >= 0) & (cols < grid.shape[1])
    return is_on_map & (grid.occupancy[rows * is_on_map, cols * is_on_map] == FREE)
