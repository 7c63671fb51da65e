"""The way out for a start that is nearer to a wall than the robot's radius."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell, Grid, grow_box


def squared_clearance(blocked: NDArray[np.bool_], reach: int) -> NDArray[np.float32]:
    """From each centre to the edge of a wall or of the array; exact up to `reach` cells."""
    squares = np.where(np.pad(blocked, 1, constant_values=True), np.float32(0), np.float32(np.inf))
    for _ in ("down", "across"):
        nearest = squares.copy()
        for k in range(1, min(reach + 2, len(squares))):
            moved = squares + np.float32((k - 0.5) ** 2)
            np.minimum(nearest[k:], moved[:-k], out=nearest[k:])
            np.minimum(nearest[:-k], moved[k:], out=nearest[:-k])
        squares = nearest.T
    return squares[1:-1, 1:-1]


def ways_out(
    grid: Grid,
    allow_unknown: bool,
    radius_cells: float,
    start: Cell,
    moves: Sequence[Cell],
    is_clear: Callable[[Cell], bool],
) -> Iterator[list[Cell]]:
    """Paths from `start` to the clear cells around it, best first.

    None comes nearer to a wall than the start is, or strays more than three radii from it, which
    keeps a robot from creeping down a corridor that it does not fit. The best gives up the least
    clearance on its way, which is usually none, and is then the shortest.
    """
    reach = math.ceil(radius_cells)
    stray = 3 * reach + 1
    cell_box = slice(start[0], start[0] + 1), slice(start[1], start[1] + 1)
    box = grow_box(cell_box, stray + reach + 1, grid.shape)
    squares = squared_clearance(grid.blocked(allow_unknown, box), reach)
    top, left = box[0].start, box[1].start

    def room(row: int, col: int) -> float:
        near = max(abs(row - start[0]), abs(col - start[1])) <= stray and grid.contains(row, col)
        return squares.item(row - top, col - left) if near else 0.0

    least = room(*start)
    came_from: dict[Cell, Cell] = {}
    frontier = [(0.0, 0.0, start, start)]
    while frontier:
        lost, length, cell, parent = heapq.heappop(frontier)
        if cell in came_from:
            continue
        came_from[cell] = parent
        if is_clear(cell):
            path = [cell]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            yield path[::-1]
            continue
        row, col = cell
        here = room(row, col)
        for down, across in moves:
            to = row + down, col + across
            if to in came_from or (there := room(*to)) < least:
                continue
            if abs(down) == abs(across) and not (room(to[0], col) and room(row, to[1])):
                continue
            cost = lost + max(here - there, 0.0), length + math.hypot(down, across)
            heapq.heappush(frontier, (*cost, to, cell))
