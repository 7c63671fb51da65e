"""Shows a search on the `search` topic, for RViz's costmap palette."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray

from gridpilot.grid.grid import Grid
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.messages import map_message
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import TICK_PERIOD
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.search.trace import State, Trace

# The palette draws 0 clear, 1 to 98 from blue to red, 99 cyan and 100 purple.
SHADES = {
    State.UNSEEN: 0,
    State.EXPLORED: 1,
    State.BACKTRACKED: 50,
    State.PATH: 98,
    State.FRONTIER: 99,
}
SHADE_OF_STATE = np.array([SHADES[state] for state in State], np.int8)


class SearchDisplay:
    """Publishes one frame at a time on the worker, so a new goal waits for one at most."""

    def __init__(self, node: HostedNode, inputs: Inputs) -> None:
        self._node, self._inputs = node, inputs
        self._publisher = node.create_publisher(OccupancyGrid, "search", LATCHED)
        self._frames: Iterator[Grid] | None = None

    @property
    def is_watched(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def play(self, trace: Trace, grid: Grid, seconds: float) -> None:
        """Show a search of `grid`. One that was made on a finer grid is left out."""
        if trace.shape == grid.shape:
            shades = (SHADE_OF_STATE[states] for states in _states(trace, seconds))
            self._frames = (replace(grid, occupancy=each) for each in shades)
            self.tick()

    def tick(self) -> None:
        if self._frames:
            self._node.post(self._show_frame, key="search")

    def _show_frame(self) -> None:
        if frame := self._frames and next(self._frames, None):
            self._publisher.publish(map_message(self._inputs.header(), frame))
        else:
            self._frames = None


def _states(trace: Trace, seconds: float) -> Iterator[NDArray[np.uint8]]:
    if frames := round(seconds / TICK_PERIOD):
        yield from (frame.states for frame in trace.replay(frames))
    else:
        yield trace.final_states()
