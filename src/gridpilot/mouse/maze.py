"""A micromouse maze in the coordinates of mms: x to the right and y up, from the start's corner.

A cell is (x, y). A point is counted in half steps, so the centre of cell (x, y) is the point
(2x + 1, 2y + 1). Posts stand where both numbers are even, and walls where one is.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.formats.micromouse import contest_maze
from gridpilot.grid.grid import Grid

XY = tuple[int, int]

MAX_SIDE = 256  # cells
START: XY = (1, 1)
NORTH = 0
# One half step in each heading. Headings count eighths of a turn, clockwise from north.
HEADINGS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
SIDES = dict(zip("nesw", HEADINGS[::2], strict=True))


def centre_of(cell: XY) -> XY:
    return 2 * cell[0] + 1, 2 * cell[1] + 1


@dataclass(frozen=True, eq=False)
class Maze:
    """`blocked[x, y]` says whether there is a post or a wall at a point. `goals` are cells."""

    blocked: NDArray[np.bool_] = field(repr=False)
    goals: frozenset[XY]
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> XY:
        """The width and the height, in cells."""
        return self.blocked.shape[0] // 2, self.blocked.shape[1] // 2

    @classmethod
    def from_grid(cls, grid: Grid, goal: str = "centre") -> Maze:
        """The maze as mms would have it: closed all round, and started at the bottom left.

        `goal` is "centre", "marks" for the file's own, or cells such as "7,7 7,8".
        Raises BadInput.
        """
        try:
            grid = grid if grid.thin_walls else contest_maze(grid)
        except BadInput:
            raise BadInput(
                "not a micromouse maze, whose walls stand between its cells; "
                "give one that is drawn with posts (o---o or +---+), or a .num file"
            ) from None
        blocked = grid.blocked()[::-1].T.copy()
        width, height = blocked.shape[0] // 2, blocked.shape[1] // 2
        if max(width, height) > MAX_SIDE:
            raise BadInput(f"{width} x {height} cells is over the limit of {MAX_SIDE} a side")
        notes = []
        if not (blocked[[0, -1], 1::2].all() and blocked[1::2, [0, -1]].all()):
            notes.append("the gaps in the outer wall are closed, as mms requires")
        blocked[::2, ::2] = blocked[[0, -1]] = blocked[:, [0, -1]] = True

        def cell_at(row: int, col: int) -> XY:
            return min(col // 2, width - 1), min((2 * height - row) // 2, height - 1)

        if grid.start and cell_at(*grid.start) != (0, 0):
            notes.append("the mouse starts at the bottom left, as in mms, and not at the mark")
        centre = {(x // 2, y // 2) for x in (width - 1, width) for y in (height - 1, height)}
        marks = {cell_at(*cell) for cell in grid.goals} or centre
        if goal == "centre" and marks != centre:
            notes.append("the goal is the centre, as in mms; --goal marks takes the file's own")
        if goal == "marks" and marks != centre:
            notes.append("the goal is the file's own; --goal centre takes that of mms")
        goals = {"centre": centre, "marks": marks}.get(goal) or _cells(goal, width, height)
        return cls(blocked, frozenset(goals), tuple(notes))

    def as_grid(self) -> Grid:
        """The maze as `load_map` gives one, with its start and goals marked."""
        top = self.blocked.shape[1] - 1
        start, *goals = ((top - y, x) for x, y in (START, *map(centre_of, sorted(self.goals))))
        occupancy = Grid.from_array(self.blocked.T[::-1]).occupancy
        return Grid(occupancy, start=start, goals=tuple(goals), scaled=False, thin_walls=True)


def _cells(text: str, width: int, height: int) -> set[XY]:
    pair = r"(\d{1,9}), *(\d{1,9})"
    if not re.fullmatch(rf"{pair}([ ;]+{pair})*", text.strip()):
        raise BadInput(f"the goal must be centre, marks or cells such as '7,7 7,8', not {text!r}")
    cells = {(int(x), int(y)) for x, y in re.findall(pair, text)}
    for x, y in cells:
        if x >= width or y >= height:
            raise BadInput(f"the goal {x},{y} is outside the maze of {width} x {height} cells")
    return cells
