"""A user's search on a grid: the problem that it is set, and its answer as a Route."""

from __future__ import annotations

import math
import operator
import reprlib
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell, Grid
from gridpilot.search.cells import with_doorways
from gridpilot.search.method import NO_LIMIT, Method
from gridpilot.search.moves import OFFSETS, UP_RIGHT_DOWN_LEFT
from gridpilot.search.own.attempt import attempt
from gridpilot.search.own.events import walk_events
from gridpilot.search.priority import BEST_HEURISTIC, Priority
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.trace import State, Trace


class GridProblem:
    """Its cells are counted as the user counts them: in a contest maze, without the rows of walls.

    The kernel of `method` is our A*, which holds the walls and finds the cheapest routes.
    `start` and `goals` are given as that kernel's indexes.
    """

    def __init__(
        self, grid: Grid, method: Method, settings: SearchSettings, start: int, goals: list[int]
    ) -> None:
        self._grid, self._kernel, self._goal_indexes = grid, method.kernel, goals
        kernel = method.kernel
        # The user's cell (r, c) is grid cell (scale * r + inset, scale * c + inset).
        self._scale, self._inset = (2, 1) if grid.thin_walls else (1, 0)
        self._rows, self._cols = (side // self._scale for side in grid.shape)
        self.size = self._rows * self._cols
        self.start, *others = (self._user_cell(kernel.cell(each)) for each in (start, *goals))
        self.goals = tuple(others)
        self._flags = kernel.flag_array.ravel().data
        self._first_index = kernel.index((self._inset, self._inset), "cell")
        self._width = kernel.width
        names = [name for name in settings.directions if method.move_set != "4" or len(name) == 1]
        self._steps = {name: OFFSETS[name] for name in names}  # in the order of the kernel's moves
        self._moves = [
            (rows, cols, math.sqrt(2) if abs(rows) == abs(cols) else 1.0)
            for rows, cols in self._steps.values()
        ]
        chosen = settings.heuristic
        heuristic = BEST_HEURISTIC[method.move_set] if chosen == "auto" else chosen
        least = 1.0 if grid.costs is None else grid.costs.min(where=grid.costs > 0, initial=np.inf)
        self._priority = Priority(heuristic, unit=float(least), goals=self.goals)
        self._estimates: dict[int, list[float]] = {}  # by row, as each is first asked for

    def node(self, value: Any) -> Cell:
        try:
            row, col = value
            cell = row, col = operator.index(row), operator.index(col)
        except (TypeError, ValueError):
            raise ValueError(f"{reprlib.repr(value)} is not a cell (row, col)") from None
        if not (0 <= row < self._rows and 0 <= col < self._cols):
            raise ValueError(f"{cell} is off the map")
        if self._flags[self._index(cell)]:
            is_wall = self._grid.occupancy[tuple(self.grid_cells([cell])[0])]
            raise ValueError(f"{cell} is {'a wall' if is_wall else 'too near a wall'}")
        return cell

    def moves(self, node: Cell) -> dict[Cell, float]:
        row, col = node
        moves = {}
        for move in self._kernel.open_moves(self._index(node)):
            rows, cols, length = self._moves[move]
            moves[row + rows, col + cols] = length
        if (costs := self._grid.costs) is not None:
            scale, inset = self._scale, self._inset
            for row, col in moves:
                moves[row, col] *= costs.item(scale * row + inset, scale * col + inset)
        return moves

    def why_no_move(self, node: Cell, other: Cell) -> str:
        step = other[0] - node[0], other[1] - node[1]
        if step == (0, 0):
            return "it stays in the same cell"
        if step not in self._steps.values():
            return f"that is not one of the moves {', '.join(self._steps)}"
        return "it cuts the corner of a wall" if all(step) else "a wall is in the way"

    def toward(self, node: Cell, direction: str) -> Cell:
        step = self._steps.get(str(direction).upper().translate(UP_RIGHT_DOWN_LEFT))
        if step is None:
            raise ValueError(f"{direction!r} is not one of the moves {', '.join(self._steps)}")
        return node[0] + step[0], node[1] + step[1]

    def heuristic(self, node: Cell) -> float:
        row, col = node
        if row not in self._estimates:
            cells = np.column_stack((np.full(self._cols, row), np.arange(self._cols)))
            self._estimates[row] = self._priority.h(cells).tolist()
        return self._estimates[row][col]

    def least_cost(self, node: Cell) -> float:
        stops = self._kernel.run(self._index(node), self._goal_indexes, NO_LIMIT, False)
        return math.inf if stops is None else Route(self._grid, self.with_doorways(stops)).cost

    def grid_cells(self, cells: list[Cell]) -> NDArray[np.intc]:
        numbers = np.fromiter(chain.from_iterable(cells), np.intc)
        return numbers.reshape(-1, 2) * self._scale + self._inset

    def with_doorways(self, stops: NDArray[np.intc]) -> NDArray[np.intc]:
        return with_doorways(stops) if self._grid.thin_walls else stops

    def _user_cell(self, cell: Cell) -> Cell:
        return cell[0] // self._scale, cell[1] // self._scale

    def _index(self, cell: Cell) -> int:
        return int(self._first_index + self._scale * (cell[0] * self._width + cell[1]))


def own_route(
    grid: Grid, method: Method, settings: SearchSettings, start: int, goals: list[int], trace: bool
) -> Route:
    """Run the user's search of `settings`. Raises SearchFailed or OwnCodeError."""
    problem = GridProblem(grid, method, settings, start, goals)
    result = attempt(problem, settings)
    recorded = None
    if trace:
        events = result.events()
        cells = problem.grid_cells([cell for _, cell, _ in events])
        parents = problem.grid_cells([parent for _, _, parent in events])
        recorded = Trace.from_events(grid, [state for state, _, _ in events], cells, parents)
    dead_ends = [cell for state, cell, _ in walk_events(result.walk) if state == State.BACKTRACKED]
    backed_out = problem.grid_cells(dead_ends).copy
    details = result.explored, result.looks.largest_frontier, recorded, backed_out
    if result.failure:
        raise result.failure(result.verdict, *details)
    route = problem.with_doorways(problem.grid_cells(result.cells))
    return Route(grid, route, *details, *method[:4], result.is_optimal, result.verdict)
