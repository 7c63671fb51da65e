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

from gridpilot.errors import BadInput, GoingInCircles, NoPath, OutOfTries, no_cells
from gridpilot.grid.grid import UNKNOWN, Box, Grid, box_to_update, grow_box
from gridpilot.grid.inflation import inflate
from gridpilot.search._astar import AStar
from gridpilot.search._bfs import BreadthFirstSearch
from gridpilot.search._dfs import DepthFirstSearch
from gridpilot.search._jps import JumpPointSearch
from gridpilot.search._kernel import SearchKernel
from gridpilot.search._tree_dfs import TreeDepthFirstSearch
from gridpilot.search._wall_follower import WallFollower
from gridpilot.search.margin import escape_paths
from gridpilot.search.moves import offsets
from gridpilot.search.regions import Regions
from gridpilot.search.route import Route, with_doorways
from gridpilot.search.settings import HAND_RULES, TREE_SEARCH_TRIES, SearchSettings
from gridpilot.search.trace import Trace

NO_LIMIT = 2**62


class Planner:
    """Finds routes on one map. It may be called from several threads; one search runs at a time.

    Args:
        grid: the map.
        algorithm: bfs, dfs, astar, jps, right-hand or left-hand.
        moves: 4, 8 or "knight". By default 8 for jps and otherwise 4. With other moves than 8
            there is nothing to jump over, and jps is A*.
        radius: how far, in metres, the centres of a route's cells stay from every wall.
        settings: the other fields of SearchSettings, such as `order`.
    """

    def __init__(
        self,
        grid: Grid,
        algorithm: str = "bfs",
        moves: int | str = "auto",
        radius: float = 0.0,
        **settings: Any,
    ) -> None:
        if not isinstance(grid, Grid):
            raise BadInput("a Planner needs a Grid; see load_map and Grid.from_array")
        if not (
            isinstance(radius, int | float | np.floating | np.integer) and 0 <= radius < math.inf
        ):
            raise BadInput(f"radius must be 0 or more metres, not {radius!r}")
        chosen = {"algorithm": algorithm, "moves": str(moves), **settings}
        self.settings = SearchSettings().changed(chosen)
        self.grid, self.radius = grid, float(radius)
        self._radius_cells = min(self.radius / grid.resolution, sum(grid.shape))
        walls = self._walls(None)
        self._kernel = kernel = _kernel_for(self.settings, grid)
        kernel.set_walls(0, 0, walls)
        may_never_end = isinstance(kernel, TreeDepthFirstSearch)
        default_tries = TREE_SEARCH_TRIES + walls.size if may_never_end else NO_LIMIT
        self._max_tries = self.settings.max_tries or default_tries
        self._flags = kernel.flag_array.ravel().data
        self._regions = Regions(kernel)
        self._lock = threading.Lock()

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
            free_goals = kernel.without_walls(goals)
            if free_goals and not self._flags[start_index]:
                return self._search(start_index, free_goals, trace)
            self._refuse_wall([start_index], "start")
            if free_goals:
                return self._leave_margin(start_index, free_goals, trace)
            self._refuse_wall(goals, "goal")
            raise NoPath(f"no path: {self._margin_message(goals[0], 'goal')}")

    def passable(self, cells: ArrayLike) -> NDArray[np.bool_]:
        """For (n, 2) cells, whether a route may use each. Off the map it may not."""
        cells = np.asarray(cells, np.int64).reshape(-1, 2)
        rows, cols = (cells.clip(-1, self.grid.shape) + self._kernel.border).T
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
            self.grid = grid
            if box is not None:
                self._update_walls(box)

    def _update_walls(self, box: Box) -> None:
        # Inflation spreads the change by the radius, and depends on walls a radius further out.
        reach, shape = math.ceil(self._radius_cells) + 1, self.grid.shape
        rows, cols = changed = grow_box(box, reach, shape)
        around = grow_box(changed, reach, shape)
        top, left, border = around[0].start, around[1].start, self._kernel.border
        walls = self._walls(around)
        walls = walls[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        if (self._kernel.flag_array[border:, border:][changed] > walls).any():  # a wall has gone
            self._regions.forget()
        self._kernel.set_walls(rows.start, cols.start, walls)

    def _walls(self, box: Box | None) -> NDArray[np.bool_]:
        """The cells that a search must avoid: the blocked ones and the safety margin."""
        blocked = self.grid.blocked(self.settings.allow_unknown, box)
        return inflate(blocked, self._radius_cells) if self._radius_cells > 0.5 else blocked

    def _search(self, start: int, goals: list[int], trace: bool) -> Route:
        """Run the search between cells outside the margin. Raises the reason if it fails."""
        kernel = self._kernel
        if not trace and self._regions.known_disconnected(start, goals):
            raise NoPath(self._no_path_message(start, goals))
        cells = kernel.run(start, goals, self._max_tries, trace)
        recorded = self._trace() if trace else None
        dead_ends: Callable[[], NDArray[np.intc]] = no_cells
        if kernel.packed_dead_ends:
            dead_ends = partial(_unpack, kernel.packed_dead_ends, kernel.width, kernel.border)
        details = kernel.explored, kernel.largest_frontier, recorded, dead_ends
        if cells is not None:
            return Route(
                self.grid, with_doorways(cells) if self.grid.thin_walls else cells, *details
            )
        if kernel.out_of_tries:
            message = f"out of tries: no route after {self._max_tries:,}, though there may be one"
            raise OutOfTries(message, *details)
        if not self._regions.known_disconnected(start, goals):
            self._regions.label(start, goals)
        if self._regions.known_disconnected(start, goals):
            raise NoPath(self._no_path_message(start, goals), *details)
        message = f"the {self.settings.algorithm} rule goes round in a circle and misses the goal"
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
            if failure and self._regions.known_disconnected(exit_index, goals):
                continue
            try:
                route = self._search(exit_index, goals, trace)
            except GoingInCircles:
                raise
            except NoPath as error:
                failure, error.args = error, (self._no_path_message(start, goals),)
            else:
                route.cells = np.concatenate((np.array(escape[:-1], np.intc), route.cells))
                return route
        raise failure or NoPath(f"no path: {self._margin_message(start, 'start')}, with no way out")

    def _trace(self) -> Trace:
        states, cells, parents = np.frombuffer(self._kernel.packed_events, np.intc).reshape(-1, 3).T
        cells, parents = (self._kernel.unpack_bytes(each.tobytes()) for each in (cells, parents))
        return Trace(self.grid.shape, states.astype(np.uint8), cells, parents, self.grid.thin_walls)

    def _in_maze_cells(self, indexes: list[int]) -> bool:
        """Whether all are cells of a thin-walled maze (odd row and column), and not doorways."""
        return all(row & col & 1 for row, col in map(self._kernel.cell, indexes))

    def _refuse_wall(self, indexes: list[int], name: str) -> None:
        """Raise BadInput if these cells are all blocked on the map itself, whatever the radius."""
        cells = [self._kernel.cell(index) for index in indexes]
        boxes = ((slice(row, row + 1), slice(col, col + 1)) for row, col in cells)
        if all(self.grid.blocked(self.settings.allow_unknown, box).item() for box in boxes):
            unknown = self.grid.occupancy[cells[0]] == UNKNOWN
            where = "unknown space, which allow_unknown would open" if unknown else "a wall"
            raise BadInput(f"the {name} {cells[0]} is in {where}")

    def _margin_message(self, index: int, name: str) -> str:
        return (
            f"the {name} {self._kernel.cell(index)} is in the safety margin, "
            f"nearer to a wall than the radius of {self.radius:g} m"
        )

    def _no_path_message(self, start: int, goals: list[int]) -> str:
        goal = self._kernel.cell(goals[0]) if len(goals) == 1 else f"any of {len(goals)} goals"
        size = f" for a radius of {self.radius:g} m" if self.radius else ""
        return f"no path from {self._kernel.cell(start)} to {goal}{size}"


def _kernel_for(settings: SearchSettings, grid: Grid) -> SearchKernel:
    """The kernel that does the search."""
    algorithm, directions, shape = settings.algorithm, settings.directions, grid.shape
    if algorithm in HAND_RULES:
        # The four directions from the first, clockwise for the right hand.
        compass = "NESWNES" if algorithm == "right-hand" else "NWSENWS"
        facing = compass.index(directions[0])
        return WallFollower(shape, offsets(compass[facing : facing + 4], grid.thin_walls))
    moves = offsets(directions, grid.thin_walls)
    if algorithm == "bfs":
        return BreadthFirstSearch(shape, moves)
    if algorithm == "dfs" and settings.cycle_check == "visited":
        return DepthFirstSearch(shape, moves)
    if algorithm == "dfs":
        return TreeDepthFirstSearch(shape, moves, settings.cycle_check)
    if algorithm == "jps" and settings.move_set == "8" and not grid.thin_walls:
        return JumpPointSearch(shape)
    return AStar(shape, moves)


def _unpack(packed: bytes, width: int, border: int) -> NDArray[np.intc]:
    """A kernel's indexes as (n, 2) cells. A Route keeps this, and so need not keep the kernel."""
    return np.column_stack(np.divmod(np.frombuffer(packed, np.intc), width)) - border
