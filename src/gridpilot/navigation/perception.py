"""Turns odometry, scans and maps into a pose and a costmap."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gridpilot.costmap.costmap import Costmap
from gridpilot.costmap.local_view import LocalView
from gridpilot.costmap.obstacle_layer import ObstacleLayer
from gridpilot.costmap.zones import Keepout, SpeedZones, Zones
from gridpilot.geometry import Points, Pose, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localization import Localization
from gridpilot.localization.localizers import Anchor, FixedAnchor
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import Robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.scan import Scan

if TYPE_CHECKING:
    from gridpilot.navigation.live_map import LiveMap

RELOCATED = 0.25  # m; a larger correction of the pose


class Perception:
    """Each scan first corrects the pose. From there it marks obstacles, or extends our own map.

    Attributes:
        view: the latest scan, which needs neither a map nor a pose.
        zones: those in force. Scans are compared with the map alone, never with zones.
        costmap: None until there is a map.
        live_map: builds the map when none is given.
    """

    def __init__(self, robot: Robot, settings: DriverSettings) -> None:
        self.localization = Localization(robot)
        self.lidar = Lidar(robot, self.localization.odometry, self._has_walls_in_view)
        self.lidar.must_see = settings.unknown
        self.view = LocalView(robot)
        self._allow_unknown = settings.allow_unknown or settings.unknown
        self.obstacles = ObstacleLayer(robot, self._allow_unknown)
        self.zones = Zones()
        self.costmap: Costmap | None = None
        self.last_scan: tuple[Scan, Pose] | None = None  # cleaned, and with its odometry pose
        self.live_map: LiveMap | None = None
        self.robot, self._settings = robot, settings
        self._walls: Clearance | None = None  # of the map alone, made when a scan needs it
        self._to_map: Pose | None = None  # the pose of odometry's frame at the last such scan
        if settings.unknown:
            from gridpilot.navigation import live_map  # SciPy is large, and only SLAM needs it

            self.live_map = live_map.LiveMap(robot, self.localization)

    @property
    def built_map(self) -> Grid | None:
        mapper = self.live_map and self.live_map.mapper
        return mapper.grid if mapper else None

    @property
    def seen(self) -> Clearance | None:
        """On a map that we build, the clearance from all that is not known to be free."""
        mapper = self.live_map and self.live_map.mapper
        return mapper.seen if mapper else None

    @property
    def map_moves(self) -> int:
        """How often a loop closure has moved the map."""
        return self.live_map.moves if self.live_map else 0

    @property
    def has_obstacles(self) -> bool:
        return len(self.obstacles.points) > 0

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a given map. A robot that builds its own has no use for one."""
        if not self.live_map:
            self._set_costmap(grid, box)

    def set_keepout(self, keepout: Keepout | None) -> None:
        self.zones.keepout = keepout
        if self.costmap:
            self.costmap.set_keepout(keepout)

    def set_speed_zones(self, zones: SpeedZones | None) -> None:
        self.zones.speed = zones

    def stop_mapping(self) -> None:
        """For an outside SLAM, whose map comes through `set_map` from now on."""
        self.live_map = None

    def anchor(self, place: Pose) -> Anchor:
        return self.live_map.anchor(place) if self.live_map else FixedAnchor(place)

    def echoes(self, pose: Pose) -> Points:
        """The last good scan on the map, placed by the robot's present pose."""
        if not self.last_scan:
            return np.empty((0, 2))
        (scan, seen_from), odometry = self.last_scan, self.localization.odometry
        origins, directions = scan.beams(pose.compose(odometry.pose.inverse()).compose(seen_from))
        hit = np.isfinite(scan.ranges)
        return as_xy(origins[hit] + directions[hit] * scan.ranges[hit])

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Returns the box in which the walls of `built_map` changed. Raises NavigationError."""
        usable, odometry = self.lidar.accept(scan, now), self.localization.odometry
        if not (usable and odometry.has_arrived):
            return None
        seen_from = odometry.pose_at(usable.stamp)
        self.last_scan = usable, seen_from
        self.view.update(usable, seen_from, odometry.unbroken_since)
        matches = self._settings.localise and not self._settings.unknown
        grid = self.costmap.map if self.costmap and matches else None
        pose = self.localization.on_scan(usable, grid, now)
        if pose and self.live_map:
            to_map = pose.compose(seen_from.inverse())
            self.obstacles.fade(self.view, to_map, now, self.localization.is_driving)
            return self._extend_map(self.live_map, usable, pose, now)
        if pose and self.costmap:
            self._find_obstacles(self.costmap.map, pose, seen_from, now)
        return None

    def on_bump(self, pose: Pose, now: float) -> None:
        self.obstacles.on_bump(self.anchor(pose), now)
        self._show_obstacles()

    def on_near_miss(self, pose: Pose, now: float) -> None:
        """Echoes that were taken for walls on the map have stopped the robot at this pose."""
        local = self.localization.odometry.pose.inverse().place(self.view.echoes)
        self.obstacles.insist(pose.place(local[np.abs(local) < self.robot.roomy]), now)
        self._show_obstacles()

    def forget_unseen(self, now: float) -> None:
        self.obstacles.forget_unseen(now)
        self._show_obstacles()

    def forget_obstacles(self) -> None:
        """All of them. The next scan marks those again that are in view."""
        self.obstacles.clear()
        self._show_obstacles()

    def forget_bumps(self, older_than: float) -> None:
        self.obstacles.forget_bumps(self.localization.odometry.time - older_than)
        self._show_obstacles()

    def _extend_map(self, live_map: LiveMap, scan: Scan, pose: Pose, now: float) -> Box | None:
        old, box = live_map.mapper, live_map.update(scan, pose, now)
        if box and live_map.mapper:
            self._set_costmap(live_map.mapper.grid, box)
        if live_map.mapper is not old:
            self.obstacles.on_map_moved()
        self._show_obstacles()
        return box

    def _find_obstacles(self, grid: Grid, pose: Pose, seen_from: Pose, now: float) -> None:
        if self._to_map and self._to_map.compose(seen_from).distance(pose) > RELOCATED:
            self.obstacles.clear()  # they were put on the map from a wrong pose
        self._to_map = to_map = pose.compose(seen_from.inverse())
        self._walls = self._walls or Clearance(grid, self._allow_unknown)
        self.obstacles.update(self.view, self._walls, to_map, now, self.localization.is_driving)
        self._show_obstacles()

    def _show_obstacles(self) -> None:
        if self.costmap and self.costmap.obstacles is not self.obstacles.points:
            self.costmap.set_obstacles(self.obstacles.points)

    def _set_costmap(self, grid: Grid, box: Box | None) -> None:
        self._walls = None
        self.obstacles.set_map(grid)
        if self.costmap:
            self.costmap.set_map(grid, box)
        else:
            self.costmap = Costmap(grid, self.robot, self._allow_unknown)
            self.costmap.set_keepout(self.zones.keepout)

    def _has_walls_in_view(self, reach: float) -> bool:
        odometry = self.localization.odometry
        localizer = self.localization.active(odometry.time)
        if not (self.costmap and localizer) or self.localization.is_searching:
            return False
        return self.costmap.has_walls_in_view(localizer.map_to_odom.compose(odometry.pose), reach)
