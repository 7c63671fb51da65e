"""The ends of a maze that marks none: the gaps in its outer wall."""

from __future__ import annotations

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell, Grid

MIN_WALLED = 0.7  # the share of its border that is wall, in a maze with an outer wall


def gap_ends(
    maze: Grid, start: Cell | None = None, goal: Cell | None = None
) -> tuple[Cell | None, tuple[Cell, ...], str]:
    """The start and the goals, with gaps in place of missing marks, and a note that says so.

    That needs one gap for each missing mark; otherwise the marks come back with no note. The
    first gap in reading order is the start, unless the cells `start` and `goal` say otherwise.
    """
    marks = {maze.start, *maze.goals}
    missing = (maze.start is None) + (not maze.goals)
    gaps = [gap for gap in _gaps(maze) if not marks & _near(gap, maze)] if missing else []
    if not gaps or len(gaps) != missing:
        return maze.start, maze.goals, ""
    if start in _near(gaps[-1], maze) or goal in _near(gaps[0], maze):
        gaps.reverse()
    first, last = (gap[len(gap) // 2] for gap in (gaps[0], gaps[-1]))
    if missing == 2:
        return first, (last,), "the start and the goal are the two gaps in the outer wall"
    note = f"the {'goal' if maze.start else 'start'} is the gap in the outer wall"
    return maze.start or first, maze.goals or (last,), note


def border_gaps(walls: NDArray[np.bool_]) -> list[list[Cell]] | None:
    """The runs of open cells along the border, in reading order. None with no outer wall."""
    rows, cols = walls.shape
    if min(rows, cols) < 3:
        return None
    ring = [(0, col) for col in range(cols - 1)] + [(row, cols - 1) for row in range(rows - 1)]
    ring += [(rows - 1 - row, cols - 1 - col) for row, col in ring]
    shut = walls[tuple(np.transpose(ring))]
    if shut.mean() < MIN_WALLED:
        return None
    around = np.roll(np.arange(len(ring)), -shut.argmax())  # from a wall, so that no gap is split
    runs = groupby(around, shut.__getitem__)
    return sorted(sorted(ring[index] for index in run) for wall, run in runs if not wall)


def _gaps(maze: Grid) -> list[list[Cell]]:
    """The cells of each gap; in a thin-walled maze, the cells just inside it."""
    rows, cols = maze.shape
    gaps = border_gaps(maze.blocked(allow_unknown=True)) or []
    if maze.thin_walls:
        return [[(min(r | 1, rows - 2), min(c | 1, cols - 2)) for r, c in gap] for gap in gaps]
    return gaps


def _near(gap: list[Cell], maze: Grid) -> set[Cell | None]:
    """The cells of a gap and those beside them, where a mark may stand for the gap."""
    steps = ((0, 0),) if maze.thin_walls else ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0))
    return {(row + down, col + across) for row, col in gap for down, across in steps}
