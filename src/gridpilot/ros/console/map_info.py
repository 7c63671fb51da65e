"""What our map node says of itself on `map_info`."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus

from gridpilot.grid.grid import Grid
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.robot_view import RobotView


class MapInfo:
    """`save_as` is the file that `save_map` replaces, if it has one."""

    def __init__(self, client: ConsoleClient, robot: RobotView) -> None:
        self._robot, self._topic, self._pitch = robot, "", 0.0
        self.save_as = ""
        client.subscribe(DiagnosticStatus, "map_info", self._receive, LATCHED)

    @property
    def is_of_our_map(self) -> bool:
        """Whether that node publishes on the topic from which the driver has its map."""
        return self._topic == self._robot.map_topic

    def with_pitch(self, grid: Grid) -> Grid:
        """The map with its maze's pitch, which an OccupancyGrid does not carry."""
        return replace(grid, pitch=self._pitch) if self.is_of_our_map else grid

    def _receive(self, message: DiagnosticStatus) -> None:
        values = messages.values_of(message)
        with suppress(KeyError, ValueError):
            if 0 <= (pitch := float(values["pitch"])) < math.inf:
                self._topic, self._pitch, self.save_as = values["topic"], pitch, values["save_as"]
