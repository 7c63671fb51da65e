"""Counts and lists every route that visits no cell twice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import ArrayLike

from gridpilot.errors import BadInput, NoPath
from gridpilot.grid.grid import Grid
from gridpilot.search._all_routes import AllRoutes
from gridpilot.search.cells import with_doorways
from gridpilot.search.method import NO_LIMIT
from gridpilot.search.moves import offsets
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.walls import blocked_cells

DEFAULT_BUDGET = 300_000_000  # steps: a few seconds
STEPS_AT_A_TIME = 4_000_000  # between chances to report progress, or to be interrupted


class RouteSearch:
    """The routes that visit no cell twice, in depth-first order. Each ends at its first goal.

    Iterate over it for the routes one by one, or call `count_all`. Both resume where the
    search last stopped, so a few routes can be shown and the rest only counted.

    Args:
        budget: the most steps, from one cell to the next, to spend.
        settings: `order`, `seed` and `allow_unknown`, as for a Planner.

    Attributes:
        shortest: a route with the fewest moves, or None if there is none. It is exact even when
            the count is not.
    """

    def __init__(
        self,
        grid: Grid,
        start: ArrayLike,
        goals: ArrayLike,
        moves: int | str = 4,
        budget: int = DEFAULT_BUDGET,
        **settings: Any,
    ) -> None:
        if budget < 1:
            raise BadInput(f"budget must be at least 1, not {budget}")
        planner = Planner(grid, "bfs", moves, **settings)
        self.budget = min(budget, NO_LIMIT)
        self.shortest: Route | None = None
        try:
            self.shortest = planner.plan(start, goals)
            grid = self.shortest.grid
        except NoPath:
            pass
        self._grid = grid
        self._kernel = kernel = AllRoutes(
            grid.shape, offsets(planner.settings.directions, grid.thin_walls)
        )
        kernel.set_walls(0, 0, blocked_cells(grid, planner.settings.allow_unknown))
        self._empty_routes = 0  # 1 once a start that is a goal has been counted as a route
        if self.shortest and self.shortest.moves:
            kernel.begin(kernel.index(start, "start"), kernel.goal_indexes(goals))

    @property
    def count(self) -> int:
        """The routes found so far: a lower bound until the search is `complete`."""
        return self._kernel.count + self._empty_routes

    @property
    def steps(self) -> int:
        return self._kernel.steps

    @property
    def complete(self) -> bool:
        """Whether every route has been found."""
        return not self._kernel.depth and (self.count > 0 or not self.shortest)

    def __iter__(self) -> Iterator[Route]:
        while self._unfinished():
            before = self.count
            self._advance(before + 1)
            if self._empty_routes and self.shortest:
                yield self.shortest
            elif self.count > before:
                cells = self._kernel.last_route()
                yield Route(self._grid, with_doorways(cells) if self._grid.thin_walls else cells)

    def count_all(
        self, limit: int | None = None, progress: Callable[[RouteSearch], object] | None = None
    ) -> int:
        """Count to the last route, to `limit` routes or to the end of the budget."""
        limit = NO_LIMIT if limit is None else min(limit, NO_LIMIT)
        while self._unfinished() and self.count < limit:
            self._advance(limit)
            if progress:
                progress(self)
        return self.count

    def _unfinished(self) -> bool:
        return not self.complete and self.steps < self.budget

    def _advance(self, until_count: int) -> None:
        if self._kernel.depth:
            self._kernel.advance(min(self.steps + STEPS_AT_A_TIME, self.budget), until_count)
        else:
            self._empty_routes = 1
