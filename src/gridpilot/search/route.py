"""The result of a search."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import no_cells
from gridpilot.grid.grid import Cell, Grid
from gridpilot.search.moves import OFFSETS
from gridpilot.search.trace import Trace, as_cells

NAMES = {offset: name for name, offset in OFFSETS.items()}


@dataclass(eq=False, repr=False)
class Route:
    """A way from the start to a goal, and what it took to find it.

    Attributes:
        grid: the map.
        cells: (n, 2) rows and columns of every cell from the start to the goal.
        explored: how many cells the search took from its frontier.
        largest_frontier: the most cells that the frontier held; for dfs, the deepest stack.
        trace: what the search did, if that was asked for.
        backed_out: a function that returns `dead_ends` as an (n, 2) array; quicker for many.
    """

    grid: Grid
    cells: NDArray[np.intc]
    explored: int = 0
    largest_frontier: int = 0
    trace: Trace | None = None
    backed_out: Callable[[], NDArray[np.intc]] = field(default=no_cells)

    # Set by gridpilot/__init__.py, so that the searches need not import the drawing code.
    png_renderer: ClassVar[Callable[[Route], bytes]]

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
        return self.cells[1:] - self.cells[:-1]

    def _repr_png_(self) -> bytes:
        """The picture that Jupyter shows."""
        return Route.png_renderer(self)

    def __repr__(self) -> str:
        start, goal = map(tuple, self.cells[[0, -1]].tolist())
        return f"<Route from {start} to {goal}: {self.moves} moves, {self.explored} explored>"


def with_doorways(stops: NDArray[np.intc]) -> NDArray[np.intc]:
    """A path through the cells of a thin-walled maze, with the doorways between them.

    For example, (1, 1), (1, 3) becomes (1, 1), (1, 2), (1, 3).
    """
    cells = stops.repeat(2, axis=0)
    return (cells[:-1] + cells[1:]) // 2
