"""Makes room for a robot at the ends of a maze that was read from a picture."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from gridpilot.grid.grid import Cell, Grid, grow_box


def with_roomy_ends(maze: Grid, corridor: float) -> Grid:
    """The maze with its start and goals moved to the middle of a corridor, this many cells wide.

    An opening has the blocked outside right behind it, and a mark may lie against a wall.
    """

    def middle(cell: Cell) -> Cell:
        row, col = cell
        box = grow_box(np.s_[row : row + 1, col : col + 1], int(2 * corridor), maze.shape)
        corner = np.array((box[0].start - 1, box[1].start - 1))
        floor = np.pad(~maze.blocked(box=box), 1)
        rows, cols = np.indices(floor.shape) + (corner - cell)[:, None, None]
        away = np.hypot(rows, cols)
        regions, _ = ndimage.label(floor & (away <= corridor))
        room = ndimage.distance_transform_edt(floor) * (regions == regions[away == 0])
        away[room < min(0.45 * corridor, room.max())] = np.inf
        row, col = (np.unravel_index(away.argmin(), away.shape) + corner).tolist()
        return row, col

    start = maze.start and middle(maze.start)
    return replace(maze, start=start, goals=tuple(map(middle, maze.goals)))
