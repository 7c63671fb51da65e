"""Shows the search for the goal in hand on the `search` topic."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from nav_msgs.msg import OccupancyGrid

from gridpilot.errors import SearchFailed
from gridpilot.grid.grid import Grid
from gridpilot.navigation.messages import PlanResult
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.messages import map_message
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import TICK_PERIOD
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.search.trace import Trace
from gridpilot.view.search_shades import search_shades

FAILURE_TIME = 2.0  # s for which a search that found no path stays, to show what is within reach


class SearchDisplay:
    """Publishes one frame at a time on the worker, so a new goal waits for one at most.

    With no search to show, the picture is blank: RViz warns of a Map display that has had none.
    """

    def __init__(self, node: HostedNode, inputs: Inputs, has_goal: Callable[[], bool]) -> None:
        self._node, self._inputs, self._has_goal = node, inputs, has_goal
        self._publisher = node.create_publisher(OccupancyGrid, "search", LATCHED)
        self._frames: Iterator[Grid] | None = None  # None while there is no search to show
        self._kept_until = -math.inf  # even if the goal has ended
        self._is_blank = False

    @property
    def is_watched(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def play(self, result: PlanResult, seconds: float) -> None:
        """Show the search behind a result, in place of the last. Call it on the worker."""
        self._frames = None
        if search := self._search_of(result):
            trace, grid = search
            shades = search_shades(trace, grid, round(seconds / TICK_PERIOD), not result.error)
            self._frames = (replace(grid, occupancy=each) for each in shades)
            self._kept_until = time.monotonic() + seconds + FAILURE_TIME if result.error else 0.0
            self.tick()

    def tick(self) -> None:
        if (self._frames or not self._is_blank) and self.is_watched:
            self._node.post(self._show_frame, key="search")

    def close(self) -> None:
        """RViz may outlive the node."""
        if self._frames and self.is_watched:
            self._frames = None
            self._show_frame()

    def _search_of(self, result: PlanResult) -> tuple[Trace, Grid] | None:
        """A failure does not name its grid, so one on a finer grid than the map is left out."""
        route, grid = result.path and result.path.route, self._inputs.grid
        failure = result.error and result.error.__cause__
        if route and route.trace:
            return route.trace, route.grid
        if isinstance(failure, SearchFailed) and failure.trace and grid:
            return (failure.trace, grid) if failure.trace.shape == grid.shape else None
        return None

    def _show_frame(self) -> None:
        if not self._has_goal() and time.monotonic() > self._kept_until:
            self._frames = None
        if frame := self._frames and next(self._frames, None):
            self._publish(frame, is_blank=False)
        elif not (self._frames or self._is_blank) and (grid := self._inputs.grid):
            self._publish(replace(grid, occupancy=np.zeros_like(grid.occupancy)), is_blank=True)

    def _publish(self, picture: Grid, is_blank: bool) -> None:
        self._is_blank = is_blank
        self._publisher.publish(map_message(self._inputs.header(), picture))
