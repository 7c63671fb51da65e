"""The result of a search."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import no_cells
from gridpilot.grid.grid import Cell, Grid
from gridpilot.search._terrain import path_cost
from gridpilot.search.cells import CellArray, as_cells
from gridpilot.search.moves import OFFSETS
from gridpilot.search.trace import Trace

NAMES = {offset: name for name, offset in OFFSETS.items()}


@dataclass(eq=False, repr=False)
class Route:
    """A way from the start to a goal, and what it took to find it.

    Attributes:
        grid: the map.
        cells: (n, 2) rows and columns of every cell from the start to the goal.
        explored: how many cells the search took from its frontier.
        largest_frontier: the most cells that the frontier held; for a "path", the deepest stack.
        trace: what the search did, if that was asked for.
        backed_out: a function that returns `dead_ends` as an (n, 2) array; quicker for many.
        algorithm: the name of the search.
        frontier_kind: "queue", "stack", "priority queue", "path", or "" for none; see trace.py.
        move_set: the moves that the search made: "4", "8" or "knight".
        notes: remarks for the user on the search, such as that its heuristic overestimates.
        optimal, verdict: for a user's own search, whether no route is cheaper, and that in words.
    """

    grid: Grid
    cells: NDArray[np.intc]
    explored: int = 0
    largest_frontier: int = 0
    trace: Trace | None = None
    backed_out: Callable[[], NDArray[np.intc]] = field(default=no_cells)
    algorithm: str = "search"
    frontier_kind: str = ""
    move_set: str = "4"
    notes: tuple[str, ...] = ()
    optimal: bool | None = None
    verdict: str = ""

    reason: ClassVar[str] = "found"  # a failure has its own

    def __post_init__(self) -> None:
        if type(self.cells) is not CellArray:
            self.cells = np.asarray(self.cells, np.intc).view(CellArray)
        if self.grid.costs is not None:  # now, since the costs may later be changed in place
            self.__dict__["cost"] = path_cost(self.grid.costs, self.stops)

    def __contains__(self, cell: Any) -> bool:
        """Whether the route passes through the grid cell (row, col)."""
        return np.shape(cell) == (2,) and cell in self.cells

    @property
    def stops(self) -> NDArray[np.intc]:
        """The start and the end of each move: `cells`, less the doorways of a thin-walled maze."""
        return self.cells[::2] if self.grid.thin_walls else self.cells

    @property
    def moves(self) -> int:
        return len(self.stops) - 1

    @cached_property
    def length(self) -> float:
        """The distance along the route, in cells."""
        rows, cols = self._steps.T
        counts = np.bincount(rows * rows + cols * cols)
        return float(sum(int(count) * math.sqrt(square) for square, count in enumerate(counts)))

    @cached_property
    def cost(self) -> float:
        """The sum of the moves' costs: that of the cell entered, times √2 for a diagonal."""
        rows, cols = np.abs(np.diff(np.asarray(self.stops), axis=0)).T
        diagonals = int(np.count_nonzero(rows == cols))
        return self.moves - diagonals + diagonals * math.sqrt(2)

    @cached_property
    def actions(self) -> list[str]:
        """The direction of each move: N, NE and so on, or NNE and so on for a knight."""
        steps = self._steps[::2] if self.grid.thin_walls else self._steps
        return [NAMES[step] for step in as_cells(steps)]

    @cached_property
    def corners(self) -> NDArray[np.intc]:
        """(n, 2): the start, the cells where the direction changes, and the goal."""
        changes = self._steps[1:] != self._steps[:-1]
        keep = np.ones(len(self.cells), bool)
        keep[1:-1] = changes[:, 0] | changes[:, 1]
        return self.cells[keep]

    @cached_property
    def dead_ends(self) -> list[Cell]:
        """The cells that a depth-first search or a hand rule backed out of, in that order."""
        return as_cells(self.backed_out())

    @cached_property
    def _steps(self) -> NDArray[np.intc]:
        cells = np.asarray(self.cells)
        return cells[1:] - cells[:-1]

    def __repr__(self) -> str:
        start, goal = map(tuple, self.cells[[0, -1]].tolist())
        return f"<Route from {start} to {goal}: {self.moves} moves, {self.explored} explored>"
