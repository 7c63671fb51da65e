"""The way out for a start that is nearer to a wall than the robot's radius."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell, Grid, grow_box


def squared_clearance(blocked: NDArray[np.bool_], reach: int) -> NDArray[np.float32]:
    """The squared distance from each cell's centre to the edge of a wall or of the array.

    This is a distance transform, done one axis at a time. It is exact up to `reach` cells.
    """
    squares = np.where(np.pad(blocked, 1, constant_values=True), np.float32(0), np.float32(np.inf))
    for _ in ("down", "across"):
        nearest = squares.copy()
        for k in range(1, min(reach + 2, len(squares))):
            moved = squares + np.float32((k - 0.5) ** 2)
            np.minimum(nearest[k:], moved[:-k], out=nearest[k:])
            np.minimum(nearest[:-k], moved[k:], out=nearest[:-k])
        squares = nearest.T
    return squares[1:-1, 1:-1]


def escape_paths(
    grid: Grid,
    allow_unknown: bool,
    radius_cells: float,
    start: Cell,
    moves: Sequence[Cell],
    outside_margin: Callable[[Cell], bool],
) -> Iterator[list[Cell]]:
    """Paths from `start` out of the safety margin, best first, by Dijkstra's algorithm.

    No path comes nearer to a wall than the start is, or goes more than three radii from the start.
    That keeps a robot from creeping down a corridor that it does not fit. Paths are ranked by how
    much they move towards walls, which is usually not at all, and then by length.
    """
    reach = math.ceil(radius_cells)
    max_distance = 3 * reach + 1
    cell_box = slice(start[0], start[0] + 1), slice(start[1], start[1] + 1)
    box = grow_box(cell_box, max_distance + reach + 1, grid.shape)
    squares = squared_clearance(grid.blocked(allow_unknown, box), reach)
    top, left = box[0].start, box[1].start

    def clearance_at(row: int, col: int) -> float:
        """Squared; 0 for a cell that is off the map or too far from the start."""
        distance = max(abs(row - start[0]), abs(col - start[1]))
        in_range = distance <= max_distance and grid.contains(row, col)
        return squares.item(row - top, col - left) if in_range else 0.0

    start_clearance = clearance_at(*start)
    parents: dict[Cell, Cell] = {}
    frontier = [(0.0, 0.0, start, start)]
    while frontier:
        clearance_lost, length, cell, parent = heapq.heappop(frontier)
        if cell in parents:
            continue
        parents[cell] = parent
        if outside_margin(cell):
            path = [cell]
            while path[-1] != start:
                path.append(parents[path[-1]])
            yield path[::-1]
            continue
        row, col = cell
        here = clearance_at(row, col)
        for rows, cols in moves:
            neighbour = row + rows, col + cols
            if neighbour in parents or (there := clearance_at(*neighbour)) < start_clearance:
                continue
            diagonal = abs(rows) == abs(cols)
            if diagonal and not (clearance_at(row + rows, col) and clearance_at(row, col + cols)):
                continue  # it would cut a corner
            cost = clearance_lost + max(here - there, 0.0), length + math.hypot(rows, cols)
            heapq.heappush(frontier, (*cost, neighbour, cell))
