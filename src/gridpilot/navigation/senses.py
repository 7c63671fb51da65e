"""What the driver makes of scans: a corrected pose, and obstacles or a map of its own."""

from __future__ import annotations

import math

from gridpilot.errors import GridpilotError, NotLocated
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.motion.robot import Robot
from gridpilot.navigation.chart import split_factor
from gridpilot.navigation.settings import DriverSettings
from gridpilot.sensing.locator import Locator
from gridpilot.sensing.mapper import Mapper
from gridpilot.sensing.matcher import ScanMatcher
from gridpilot.sensing.obstacles import Obstacles
from gridpilot.sensing.scan import Scan
from gridpilot.sensing.sweep import Sweep

SILENT_AFTER = 0.7  # s without a scan, or three of the lidar's periods if that is longer


class Senses:
    """Each scan first corrects the pose, and is then laid on the map from there.

    Attributes:
        obstacles: the centres and the size of the cells that hold what the map lacks.
        mapper: builds the map when there is none, from the first scan on.
    """

    def __init__(self, robot: Robot, settings: DriverSettings, locator: Locator) -> None:
        self._robot, self._settings, self._locator = robot, settings, locator
        self._obstacles = Obstacles(robot)
        self.obstacles = self._obstacles.points, self._obstacles.size
        self.mapper: Mapper | None = None
        self._map: Grid | None = None
        self._matcher: ScanMatcher | None = None
        self._new_map = False
        self._placements = 0
        self._heard_at: float | None = None
        self._period = 0.2
        self._lost = ""
        if settings.unknown:
            locator.mark_start(Pose())  # the map begins where odometry does

    @property
    def seen(self) -> Clearance | None:
        """Without a given map, the space that scans have shown to be free."""
        return self.mapper.seen if self.mapper else None

    def set_map(self, grid: Grid) -> None:
        self._map, self._new_map = grid, True

    def check(self, now: float) -> None:
        """Raise NotLocated if the robot must not drive on what the lidar has said."""
        if self._lost:
            raise NotLocated(self._lost)
        if self._heard_at is None:
            if self._settings.unknown:
                raise NotLocated("no scan has arrived, and there is no map without one")
        elif now - self._heard_at > max(SILENT_AFTER, 3 * self._period):
            raise NotLocated("the lidar has fallen silent")

    def on_scan(self, scan: Scan, now: float, driving: bool) -> Box | None:
        """Take in a scan. Returns the box in which the walls of the built map changed."""
        numbers = scan.angle_min + scan.angle_step + scan.range_min + sum(scan.mount)
        if not (len(scan.ranges) and scan.angle_step and math.isfinite(numbers)):
            return None
        if not scan.range_max > 0:
            return None
        if self._heard_at is not None:
            self._period += 0.2 * (min(now - self._heard_at, 1.0) - self._period)
        self._heard_at = now
        try:
            self._locator.pose(now)
            pose = self._locate(scan)
            self._lost = ""
            if self._settings.unknown:
                return self._extend_map(scan, pose)
        except NotLocated:
            return None
        except GridpilotError as error:
            self._lost = str(error)
            return None
        self._find_obstacles(scan, pose, now, driving)
        return None

    def _locate(self, scan: Scan) -> Pose:
        """Where the robot was when it took the scan."""
        locator = self._locator
        if self._map and self._new_map:
            self._new_map = False
            walls = Clearance(self._map, self._settings.allow_unknown)
            self._obstacles.set_map(self._map, walls, split_factor(self._map, self._robot))
            self._matcher = self._matcher or ScanMatcher(self._map)
            self._matcher.set_map(self._map)
        if self._placements != locator.placements:
            self._placements = locator.placements
            self._obstacles.clear()
            if self._matcher:
                self._matcher.reset()
        odometry = locator.odometry_at(scan.stamp)
        pose = (locator.map_to_odom or Pose()).compose(odometry)
        if self._matcher and self._settings.localise and locator.source == "placed":
            pose = self._matcher.match(scan, pose)
            locator.correct(pose.compose(odometry.inverse()))
        return pose

    def _extend_map(self, scan: Scan, pose: Pose) -> Box | None:
        first = self.mapper is None
        mapper = self.mapper = self.mapper or Mapper(self._robot, pose)
        walls = mapper.update(Sweep(scan, pose, mapper.reach, self._robot.radius), pose)
        return (slice(0, 1), slice(0, 1)) if first else walls

    def _find_obstacles(self, scan: Scan, pose: Pose, now: float, driving: bool) -> None:
        found = self._obstacles
        if self._map:
            found.update(Sweep(scan, pose, found.reach, self._robot.radius), now, driving)
        if found.points is not self.obstacles[0]:
            self.obstacles = found.points, found.size
