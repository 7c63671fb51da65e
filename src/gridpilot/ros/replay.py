"""Shows a search on the `search` topic, for RViz's costmap palette."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from rclpy.node import Node

from gridpilot.grid.grid import Grid
from gridpilot.ros.inputs import Inputs
from gridpilot.ros.messages import map_message
from gridpilot.ros.process import CHORE_PERIOD, LATCHED, Process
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


class Replay:
    """Publishes one frame at a time on the heavy lane, so a new goal waits for one at most."""

    def __init__(self, process: Process, node: Node, inputs: Inputs) -> None:
        self._lane, self._inputs = process.heavy, inputs
        self._publisher = node.create_publisher(OccupancyGrid, "search", LATCHED)
        self._frames: Iterator[Grid] | None = None
        self._queued = False
        process.chores.append(self._queue_frame)

    @property
    def watched(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def play(self, trace: Trace, grid: Grid, seconds: float) -> None:
        self._frames = (
            replace(grid, occupancy=SHADE_OF_STATE[states]) for states in _states(trace, seconds)
        )
        self._queue_frame()

    def _queue_frame(self) -> None:
        if self._frames and not self._queued:
            self._queued = True
            self._lane.later(self._show_frame)

    def _show_frame(self) -> None:
        self._queued = False
        if frame := self._frames and next(self._frames, None):
            self._publisher.publish(map_message(self._inputs.header(), frame))
        else:
            self._frames = None


def _states(trace: Trace, seconds: float) -> Iterator[NDArray[np.uint8]]:
    if frames := round(seconds / CHORE_PERIOD):
        yield from (frame.states for frame in trace.replay(frames))
    else:
        yield trace.final_states()
