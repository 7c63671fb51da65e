"""Gives a maze a size in metres, so that a robot can drive it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Cell, Grid, check_size

BODY_SHARE = 0.7  # by default, the robot's diameter is at most this share of a corridor's width
SIZE_STEP = 0.05  # default cell sizes are multiples of this, in metres
CLASSIC_PITCH, HALF_SIZE_PITCH = 0.18, 0.09  # of the two kinds of contest maze, in metres
CLASSIC_CELLS = 16  # a contest maze with more cells than this along a side is half-size
CORRIDOR = 14  # a contest corridor's width in wall thicknesses: 168 mm to 12 mm


def at_scale(grid: Grid, radius: float, cell_size: float | None = None) -> Grid:
    """The map in metres. One that has a scale comes back as it is.

    A maze's cells get `cell_size`, by default one that a robot of `radius` fits comfortably.
    The centre of its start cell is at (0, 0), so the centre of every maze cell is at a
    multiple of `pitch`. A micromouse maze becomes a raster of thin walls and posts.
    """
    if grid.scaled:
        return grid
    if cell_size is not None and not 0 < cell_size < math.inf:
        raise BadInput(f"the cell size must be a positive number of metres, not {cell_size:g}")
    corridor = 2 * radius / BODY_SHARE
    if grid.thin_walls:
        needed = corridor * (CORRIDOR + 1) / CORRIDOR
        pitch = cell_size or _contest_pitch(grid, needed)
        grid, resolution = _raster(grid), pitch / (CORRIDOR + 1)
        # A corridor is an even number of raster cells wide, so its centre is a cell's corner.
        inset = 0.0
    else:
        width = max(1.0, grid.picture.corridor) if grid.picture else 1.0  # a corridor's, in cells
        if width > 2:
            from gridpilot.grid.room import with_roomy_ends  # SciPy is slow to import

            grid = with_roomy_ends(grid, width)
        pitch = resolution = cell_size or round(_round_up(corridor) / width, 6)
        inset = 0.5
    origin = Pose()
    if grid.start is not None:
        row, col = grid.start
        origin = Pose(-(col + inset) * resolution, -(grid.shape[0] - 1 - row + inset) * resolution)
    return replace(grid, resolution=resolution, origin=origin, pitch=pitch, scaled=True)


def _contest_pitch(maze: Grid, needed: float) -> float:
    """The pitch of the maze's own contest, or a larger one if the robot needs that."""
    is_half_size = max(maze.shape) // 2 > CLASSIC_CELLS
    pitches = (HALF_SIZE_PITCH, CLASSIC_PITCH) if is_half_size else (CLASSIC_PITCH,)
    return next((pitch for pitch in pitches if needed <= pitch), _round_up(needed))


def _round_up(size: float) -> float:
    return round(max(1, math.ceil(size / SIZE_STEP - 1e-9)) * SIZE_STEP, 6)


def _raster(maze: Grid) -> Grid:
    """A thin-walled maze as an ordinary grid, with rooms CORRIDOR cells wide and walls one.

    A room then has no middle cell, so a start or goal goes just above and right of its centre.
    """
    heights, widths = (np.where(np.arange(side) % 2, CORRIDOR, 1) for side in maze.shape)
    check_size(int(heights.sum()), int(widths.sum()))

    def middle(cell: Cell) -> Cell:
        row, col = (index // 2 * (CORRIDOR + 1) + CORRIDOR // 2 for index in cell)
        return row, col + 1

    return replace(
        maze,
        occupancy=maze.occupancy.repeat(heights, axis=0).repeat(widths, axis=1),
        start=maze.start and middle(maze.start),
        goals=tuple(map(middle, maze.goals)),
        thin_walls=False,
    )
