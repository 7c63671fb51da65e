"""What the console hears of the robot, and whether that is still true."""

from __future__ import annotations

import math
import time
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2

from gridpilot.geometry import Points, Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.ros.adapters import input_report, messages, state_report
from gridpilot.ros.adapters.mask_files import KEEPOUT, NO_ZONES, SPEED, read_mask
from gridpilot.ros.adapters.qos import LATCHED, SENSOR
from gridpilot.ros.adapters.state_report import DriverState
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.grid_topic import GridTopic
from gridpilot.ros.tools.survey import Verdict, read_verdicts

STALE_AFTER = 1.5  # s without a state, or without new odometry
SCAN_STALE_AFTER = 2.5  # s; some lidars scan once a second
NOWHERE: Points = np.empty((0, 2))


class RobotView:
    """Maps and masks are always heard. The rest costs the driver work, so only while watched.

    Attributes:
        frame: the map's.
        verdicts: what the driver last said of each of its inputs.
    """

    def __init__(self, client: ConsoleClient) -> None:
        self.frame = MAP_FRAME
        self.verdicts: dict[str, Verdict] = {}
        self.path = self.obstacles = self._scan = NOWHERE
        self._client = client
        self._grids: dict[str, Grid] = {}
        self._state: DriverState | None = None
        self._state_at = self._odometry_at = self._scan_at = -math.inf
        self._first_state_at, self._watched_since = -math.inf, math.inf
        self._subscriptions: list[Any] = []
        self._topics = {
            "map": GridTopic(client, "map", self._on_map),
            **{n: GridTopic(client, n, partial(self._on_mask, n)) for n in (KEEPOUT, SPEED)},
        }

    @property
    def state(self) -> DriverState | None:
        """None unless the driver has spoken lately."""
        return self._state if time.monotonic() - self._state_at < STALE_AFTER else None

    @property
    def has_heard_driver(self) -> bool:
        """Whether it has spoken since someone began to watch."""
        return self._state_at > self._watched_since

    @property
    def watched_for(self) -> float:
        return time.monotonic() - self._watched_since

    @property
    def is_new(self) -> bool:
        """Whether the driver has only just been heard, so that little can be said yet."""
        return time.monotonic() - self._first_state_at < STALE_AFTER / 2

    @property
    def is_stale(self) -> bool:
        """Whether the driver's odometry has stopped, as it also does in a paused simulation."""
        return time.monotonic() - self._odometry_at >= STALE_AFTER

    @property
    def pose(self) -> Pose | None:
        """Never an old one."""
        state = self.state
        return state.pose if state and not self.is_stale else None

    @property
    def scan(self) -> Points:
        return self._scan if time.monotonic() - self._scan_at < SCAN_STALE_AFTER else NOWHERE

    @property
    def grid(self) -> Grid | None:
        """The map."""
        return self._in_force().get("map")

    @property
    def masks(self) -> dict[str, Grid]:
        """By the name of their topic, such as `keepout_filter_mask`."""
        return {name: grid for name, grid in self._in_force().items() if name != "map"}

    @property
    def map_topic(self) -> str:
        return self._topics["map"].topic

    def tick(self, is_watched: bool) -> None:
        """Call often, and always from the same thread."""
        if is_watched and not self._subscriptions:
            self._watch()
        while self._subscriptions and not is_watched:
            self._client.node.destroy_subscription(self._subscriptions.pop())
            self._watched_since = math.inf
        if state := self._state:
            for name, each in self._topics.items():
                each.follow(state.topics[name])

    def _in_force(self) -> dict[str, Grid]:
        """A grid from before a restart is withheld if the new driver has no such thing."""
        state, grids = self.state, self._grids.copy()
        return {name: grid for name, grid in grids.items() if not state or name in state.grids}

    def _watch(self) -> None:
        self._watched_since = time.monotonic()
        self._subscriptions = [
            self._client.subscribe(*each)
            for each in (
                (DiagnosticStatus, state_report.TOPIC, self._on_state, SENSOR),
                (PointCloud2, state_report.SCAN_TOPIC, self._on_scan, SENSOR),
                (DiagnosticArray, input_report.TOPIC, self._on_verdicts, 1),
                (Path, "plan", self._on_path, LATCHED),
                (GridCells, "obstacles", self._on_obstacles, LATCHED),
            )
        ]

    def _on_state(self, message: DiagnosticStatus) -> None:
        last, state, now = self.state, DriverState.read(message), time.monotonic()
        if not last:
            self.verdicts, self._first_state_at = {}, now
        if state.odometry_at is None:
            self._odometry_at = -math.inf
        elif not self._state or state.odometry_at != self._state.odometry_at:
            self._odometry_at = now if last else now - STALE_AFTER  # one reading proves nothing
        self._state, self._state_at = state, now

    def _on_verdicts(self, message: DiagnosticArray) -> None:
        self.verdicts = read_verdicts(message)

    def _on_scan(self, message: PointCloud2) -> None:
        self._scan, self._scan_at = state_report.read_scan_points(message), time.monotonic()

    def _on_path(self, message: Path) -> None:
        self.path = messages.read_cell_path(message).points

    def _on_obstacles(self, message: GridCells) -> None:
        self.obstacles = messages.read_obstacles(message)

    def _on_map(self, message: OccupancyGrid) -> None:
        grid = messages.read_map(message)
        self._grids["map"], self.frame = grid, messages.frame_of(message) or MAP_FRAME

    def _on_mask(self, name: str, message: OccupancyGrid) -> None:
        if (mask := read_mask(message)) is NO_ZONES:
            self._grids.pop(name, None)
        else:
            self._grids[name] = mask
