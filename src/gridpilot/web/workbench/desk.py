"""One page's maze, as the server knows it."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gridpilot.grid.grid import Grid
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer
from gridpilot.web.workbench import maze_messages


class Desk:
    """A copy of the maze that a page is editing, for searches and drives to run on.

    The page owns the maze. It sends all of it when it connects or opens another, and after that
    only the cells that change. So the server has nothing to keep for a page that has left.

    Attributes:
        viewer: the page.
        options: those of `gridpilot web`.
    """

    def __init__(self, viewer: Viewer, options: Mapping[str, Any], grid: Grid) -> None:
        self.viewer, self.options = viewer, options
        self._grid = grid
        self._is_shared = True  # someone else may hold its arrays, so an edit must copy them
        self._lock = threading.Lock()
        viewer.on("maze.set", self._set)
        viewer.on("maze.edit", self._edit)
        # A desk and its viewer refer to each other, so a large maze would wait for the collector.
        viewer.on_leave(lambda: self._replace(grid, is_shared=True))

    @property
    def grid(self) -> Grid:
        """The maze now. Later edits leave it as it is. It may lack a start or goals."""
        with self._lock:
            self._is_shared = True
            return self._grid

    def _set(self, request: Request) -> None:
        self._replace(maze_messages.read_maze(request), is_shared=False)

    def _edit(self, request: Request) -> None:
        """New values for some cells, and the marks. It has costs if the maze now has terrain."""
        shape = self._grid.shape
        maze_messages.check_fits(*shape, request.has("costs"))
        cells = maze_messages.read_indices(request, "cells", shape[0] * shape[1], shape)
        new_occupancy, new_costs = maze_messages.read_cells(request, len(cells))
        start, goals = maze_messages.read_marks(request, shape)
        with self._lock:
            occupancy, costs = self._grid.occupancy, None if new_costs is None else self._grid.costs
            if len(cells):
                if self._is_shared:
                    occupancy, costs = occupancy.copy(), None if costs is None else costs.copy()
                    self._is_shared = False
                occupancy.put(cells, new_occupancy)
            grid = replace(self._grid, occupancy=occupancy, start=start, goals=goals)
            if new_costs is not None:
                if costs is None:
                    costs = np.where(grid.blocked(allow_unknown=True), 0.0, 1.0)
                costs.put(cells, new_costs)
            self._grid = replace(grid, costs=costs)

    def _replace(self, grid: Grid, is_shared: bool) -> None:
        with self._lock:
            self._grid, self._is_shared = grid, is_shared
