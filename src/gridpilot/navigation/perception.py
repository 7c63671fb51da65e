"""Turns odometry, scans and maps into a pose and a costmap."""

from __future__ import annotations

import numpy as np

from gridpilot.costmap.costmap import Costmap
from gridpilot.costmap.local_view import LocalView
from gridpilot.costmap.obstacle_layer import ObstacleLayer
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localization import Localization
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import Robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.scan import Scan
from gridpilot.slam.mapper import Mapper

RELOCATED = 0.25  # m; a larger correction of the pose


class Perception:
    """Each scan first corrects the pose. From there it marks obstacles, or extends our own map.

    Attributes:
        view: the latest scan, which needs neither a map nor a pose.
        costmap: None until there is a map.
        mapper: builds the map when none is given, from the first scan on.
    """

    def __init__(self, robot: Robot, settings: DriverSettings) -> None:
        self.localization = Localization(robot)
        self.lidar = Lidar(robot, self.localization.odometry, self._has_walls_in_view)
        self.view = LocalView(robot)
        self.obstacles = ObstacleLayer(robot)
        self.costmap: Costmap | None = None
        self.mapper: Mapper | None = None
        self.robot, self._settings = robot, settings
        self._walls: Clearance | None = None  # of the map alone, made when a scan needs it
        self._to_map: Pose | None = None  # the pose of odometry's frame at the last such scan
        if settings.unknown:
            self.localization.mark_start(Pose())  # the map begins where odometry does

    @property
    def built_map(self) -> Grid | None:
        return self.mapper.grid if self.mapper else None

    @property
    def has_obstacles(self) -> bool:
        return len(self.obstacles.points) > 0

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a given map. A robot that builds its own has no use for one."""
        if not self._settings.unknown:
            self._set_costmap(grid, box)

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Returns the box in which the walls of `built_map` changed. Raises NavigationError."""
        usable, odometry = self.lidar.accept(scan, now), self.localization.odometry
        if not (usable and odometry.has_arrived):
            return None
        seen_from = odometry.pose_at(usable.stamp)
        self.view.update(usable, seen_from, odometry.unbroken_since)
        matches = self._settings.localise and not self._settings.unknown
        grid = self.costmap.map if self.costmap and matches else None
        pose = self.localization.on_scan(usable, grid, now)
        if pose and self._settings.unknown:
            return self._extend_map(usable, pose)
        if pose and self.costmap:
            self._find_obstacles(self.costmap.map, pose, seen_from, now)
        return None

    def on_bump(self, pose: Pose, now: float) -> None:
        self.obstacles.on_bump(pose, now)
        self._show_obstacles()

    def on_near_miss(self, pose: Pose, now: float) -> None:
        """Echoes that were taken for walls on the map have stopped the robot at this pose."""
        local = self.localization.odometry.pose.inverse().place(self.view.echoes)
        self.obstacles.insist(pose.place(local[np.abs(local) < self.robot.roomy]), now)
        self._show_obstacles()

    def forget_unseen(self, now: float) -> None:
        self.obstacles.forget_unseen(now)
        self._show_obstacles()

    def forget_bumps(self, older_than: float) -> None:
        self.obstacles.forget_bumps(self.localization.odometry.time - older_than)
        self._show_obstacles()

    def _extend_map(self, scan: Scan, pose: Pose) -> Box | None:
        mapper = self.mapper = self.mapper or Mapper(self.robot, pose)
        box = mapper.update(scan, pose)
        if box or not self.costmap:
            self._set_costmap(mapper.grid, box)
        return box

    def _find_obstacles(self, grid: Grid, pose: Pose, seen_from: Pose, now: float) -> None:
        if self._to_map and self._to_map.compose(seen_from).distance(pose) > RELOCATED:
            self.obstacles.clear()  # they were put on the map from a wrong pose
        self._to_map = to_map = pose.compose(seen_from.inverse())
        self._walls = self._walls or Clearance(grid, self._settings.allow_unknown)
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
            allow_unknown = self._settings.allow_unknown or self._settings.unknown
            self.costmap = Costmap(grid, self.robot, allow_unknown)

    def _has_walls_in_view(self, reach: float) -> bool:
        odometry = self.localization.odometry
        localizer = self.localization.active(odometry.time)
        if not (self.costmap and localizer) or self.localization.is_searching:
            return False
        return self.costmap.has_walls_in_view(localizer.map_to_odom.compose(odometry.pose), reach)
