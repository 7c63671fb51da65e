"""The planner: set up once for a map, then asked for any number of routes."""

from __future__ import annotations

import dataclasses
import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.errors import BadInput, GoingInCircles, NoPath, OutOfTries, SearchFailed, no_cells
from gridpilot.grid.grid import Box, Cell, Grid, box_to_update
from gridpilot.search.cells import with_doorways
from gridpilot.search.ends import margin_message, no_path_message, refuse_wall
from gridpilot.search.margin import escape_paths
from gridpilot.search.method import choose_method
from gridpilot.search.moves import offsets
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.trace import Trace
from gridpilot.search.walls import walls_near, walls_of
from gridpilot.settings import check_name

SETTING_NAMES = [each.name for each in SearchSettings.describe()]
NUMBERS = int, float, np.floating, np.integer
BACKWARD = 8  # added to an event of a search from the goal; see constants.pxd


class Planner:
    """Finds routes on one map. It may be called from several threads; one search runs at a time.

    Args:
        grid: the map.
        algorithm: bfs, dfs, iddfs, ucs, bidirectional, greedy, astar, jps, right-hand or
            left-hand. By default bfs, but astar on terrain costs or with a heuristic or weight.
        moves: 4, 8 or "knight". By default 8 for jps and otherwise 4. Where it cannot jump, jps
            is A*, and the route's `notes` say so.
        radius: how far, in metres, the centres of a route's cells stay from every wall.
        settings: the other fields of SearchSettings, such as `order`, `heuristic` or `weight`.
    """

    def __init__(
        self,
        grid: Grid,
        algorithm: str | Callable[..., Any] = "auto",
        moves: int | str = "auto",
        radius: float = 0.0,
        **settings: Any,
    ) -> None:
        if not isinstance(grid, Grid):
            raise BadInput("a Planner needs a Grid; see load_map and Grid.from_array")
        if not (isinstance(radius, NUMBERS) and 0 <= radius < math.inf):
            raise BadInput(f"radius must be 0 or more metres, not {radius!r}")
        for name in settings:
            check_name(name, SETTING_NAMES)
        self.settings = SearchSettings(algorithm, str(moves), **settings)  # type: ignore[arg-type]
        self.radius, self._is_own = float(radius), self.settings.is_own
        self._radius_cells = min(self.radius / grid.resolution, sum(grid.shape))
        self._lock = threading.Lock()
        self._set_up(grid)

    def _set_up(self, grid: Grid) -> None:
        walls = walls_of(grid, self.settings.allow_unknown, self._radius_cells)
        method = choose_method(self.settings, grid)
        kernel = method.kernel
        if grid.costs is not None:
            kernel.set_costs(grid.costs, None)
        kernel.set_walls(0, 0, walls)
        self.grid, self._method, self._kernel, self._about = grid, method, kernel, method[:4]
        self._max_tries = self.settings.max_tries or method.max_tries
        self._flags = kernel.flag_array.ravel().data

    def plan(self, start: ArrayLike, goal: ArrayLike, trace: bool = False) -> Route:
        """A route from the `start` cell to the `goal` cell, or to any one of several.

        The cells nearer to a wall than the radius are the safety margin. A route that starts in
        the margin first leaves it.

        Raises:
            BadInput: an end is off the map or in a wall.
            NoPath: nothing joins the two, or the goal is nearer to a wall than the radius.
            OutOfTries: the search reached `max_tries`.
        """
        kernel = self._kernel
        start_index, goals = kernel.index(start, "start"), kernel.goal_indexes(goal)
        if self.grid.thin_walls and not self._in_maze_cells([start_index, *goals]):
            # Moves of a whole maze cell are no use from a doorway: move by single grid cells.
            plain_grid = dataclasses.replace(self.grid, thin_walls=False)
            settings = dataclasses.asdict(self.settings)
            return Planner(plain_grid, radius=self.radius, **settings).plan(start, goal, trace)
        with self._lock:
            try:
                free_goals = kernel.without_walls(goals)
                if free_goals and not self._flags[start_index]:
                    return self._search(start_index, free_goals, trace)
                allow_unknown = self.settings.allow_unknown
                refuse_wall(self.grid, allow_unknown, self._cells([start_index]), "start")
                if free_goals:
                    return self._leave_margin(start_index, free_goals, trace)
                refuse_wall(self.grid, allow_unknown, self._cells(goals), "goal")
                raise NoPath(margin_message(kernel.cell(goals[0]), "goal", self.radius))
            except SearchFailed as failure:
                failure.describe(
                    self.grid, kernel.cell(start_index), self._cells(goals), *self._about
                )
                raise

    def passable(self, cells: ArrayLike) -> NDArray[np.bool_]:
        """For (n, 2) cells, whether a route may use each. Off the map it may not."""
        cells = np.asarray(cells, np.int64).reshape(-1, 2)
        rows, cols = (np.minimum(np.maximum(cells, -1), self.grid.shape) + self._kernel.border).T
        with self._lock:
            return self._kernel.flag_array[rows, cols] == 0

    def update(self, grid: Grid, box: Box | slice | None) -> None:
        """Take a map that differs from the last only inside `box`, in time proportional to the box.

        Args:
            grid: the new map. It may be the same array, changed in place.
            box: slices of the rows and columns, such as `np.s_[3:, :5]`. None, which
                `Grid.changed_box` gives for equal maps, means that no cell has changed.
        """
        box = box_to_update("Planner", self.grid.layout, grid, box)
        with self._lock:
            if (grid.costs is None) != (self.grid.costs is None):  # it needs another kernel
                return self._set_up(grid)
            if grid.costs is not None:
                self._kernel.set_costs(grid.costs, box or np.s_[:0, :0])
            self.grid = grid
            if box is not None:
                self._update_walls(box)

    def _update_walls(self, box: Box) -> None:
        changed, walls = walls_near(self.grid, self.settings.allow_unknown, self._radius_cells, box)
        border = self._kernel.border
        if (self._kernel.flag_array[border:, border:][changed] != walls).any():
            self._kernel.set_walls(changed[0].start, changed[1].start, walls)

    def _search(self, start: int, goals: list[int], trace: bool) -> Route:
        """Run the search between cells outside the margin. Raises the reason if it fails."""
        kernel = self._kernel
        if self._is_own:
            from gridpilot.search.own.on_grid import own_route

            return own_route(self.grid, self._method, self.settings, start, goals, trace)
        cells = kernel.run(start, goals, self._max_tries, trace)
        recorded = self._trace(goals) if trace else None
        dead_ends: Callable[[], NDArray[np.intc]] = no_cells
        if kernel.packed_dead_ends:
            dead_ends = partial(_unpack, kernel.packed_dead_ends, kernel.width, kernel.border)
        explored, largest = kernel.explored, kernel.largest_frontier
        if cells is not None:
            cells = with_doorways(cells) if self.grid.thin_walls else cells
            name, kind, moves, notes = self._about  # quicker than `*`, in a query of 2 microseconds
            return Route(
                self.grid, cells, explored, largest, recorded, dead_ends, name, kind, moves, notes
            )
        details = explored, largest, recorded, dead_ends
        if kernel.out_of_tries:
            raise OutOfTries.after(self._max_tries, *details)
        if not kernel.are_connected(start, goals):
            raise NoPath(self._no_path_message(start, goals), *details)
        message = f"the {self._method.algorithm} rule goes round in a circle and misses the goal"
        raise GoingInCircles(f"{message}, which another search would reach", *details)

    def _leave_margin(self, start: int, goals: list[int], trace: bool) -> Route:
        """Search from each exit of the margin in turn, best first, until one leads to a goal."""
        failure: NoPath | None = None
        for escape in escape_paths(
            self.grid,
            self.settings.allow_unknown,
            self._radius_cells,
            self._kernel.cell(start),
            offsets(self.settings.directions),
            lambda cell: not self._flags[self._kernel.index(cell, "start")],
        ):
            exit_index = self._kernel.index(escape[-1], "start")
            if failure and self._kernel.known_disconnected(exit_index, goals):
                continue
            try:
                route = self._search(exit_index, goals, trace)
            except GoingInCircles:
                raise
            except NoPath as error:
                failure, error.args = error, (self._no_path_message(start, goals),)
            else:
                cells = np.concatenate((np.array(escape[:-1], np.intc), route.cells))
                return dataclasses.replace(route, cells=cells)
        message = margin_message(self._kernel.cell(start), "start", self.radius)
        raise failure or NoPath(f"{message}, with no way out")

    def _trace(self, goals: list[int]) -> Trace:
        kernel, priority = self._kernel, self._method.priority
        states, cells, parents = kernel.take_events()
        is_bidirectional = self._method.algorithm == "bidirectional"
        return Trace.from_kernel(
            self.grid,
            states % BACKWARD if is_bidirectional else states,
            cells,
            parents,
            frontier_kind=self._method.frontier_kind,
            priority=priority and priority._replace(unit=kernel.unit, goals=self._cells(goals)),
            duplicates=self._method.algorithm == "dfs" and self.settings.cycle_check == "path",
            backward=states >= BACKWARD if is_bidirectional else None,
            first_limit=getattr(kernel, "first_limit", None),
        )

    def _cells(self, indexes: list[int]) -> list[Cell]:
        return [self._kernel.cell(index) for index in indexes]

    def _in_maze_cells(self, indexes: list[int]) -> bool:
        """Whether all are cells of a thin-walled maze (odd row and column), and not doorways."""
        return all(row & col & 1 for row, col in map(self._kernel.cell, indexes))

    def _no_path_message(self, start: int, goals: list[int]) -> str:
        return no_path_message(self._kernel.cell(start), self._cells(goals), self.radius)


def _unpack(packed: bytes, width: int, border: int) -> NDArray[np.intc]:
    """A kernel's indexes as (n, 2) cells. A Route keeps this, and so need not keep the kernel."""
    indexes = np.frombuffer(packed, np.intc)
    cells = np.empty((len(indexes), 2), np.intc)
    np.divmod(indexes, width, out=(cells[:, 0], cells[:, 1]))
    cells -= border
    return cells
