"""Turns odometry, scans and maps into a pose and a costmap."""

from __future__ import annotations

import numpy as np

from gridpilot.costmap.costmap import Costmap, split_factor
from gridpilot.costmap.obstacle_layer import ObstacleLayer
from gridpilot.geometry import Points, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localization import Localization
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import Robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.rays import Rays
from gridpilot.sensors.scan import Scan
from gridpilot.slam.mapper import Mapper


class Perception:
    """Each scan first corrects the pose. From there it marks obstacles, or extends our own map.

    Attributes:
        costmap: None until there is a map.
        mapper: builds the map when none is given, from the first scan on.
    """

    def __init__(self, robot: Robot, settings: DriverSettings) -> None:
        self.localization = Localization(robot)
        self.lidar = Lidar(robot, self.localization.odometry, self._has_walls_in_view)
        self.obstacles = ObstacleLayer(robot)
        self.costmap: Costmap | None = None
        self.mapper: Mapper | None = None
        self._robot, self._settings = robot, settings
        self._layer_map: Grid | None = None  # the map that the obstacle layer compares with
        self._layer_localizer: object = None  # and the placement that its obstacles rest on
        if settings.unknown:
            self.localization.mark_start(Pose())  # the map begins where odometry does

    @property
    def built_map(self) -> Grid | None:
        return self.mapper.grid if self.mapper else None

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a given map. A robot that builds its own has no use for one."""
        if not self._settings.unknown:
            self._set_costmap(grid, box)

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Returns the box in which the walls of `built_map` changed. Raises NavigationError."""
        usable = self.lidar.accept(scan, now)
        matches = self._settings.localise and not self._settings.unknown
        grid = self.costmap.map if self.costmap and matches else None
        pose = usable and self.localization.on_scan(usable, grid, now)
        if not (usable and pose):
            return None
        if self._settings.unknown:
            return self._extend_map(usable, pose)
        if self.costmap:
            self.costmap.set_obstacles(self._find_obstacles(self.costmap.map, usable, pose, now))
        return None

    def _extend_map(self, scan: Scan, pose: Pose) -> Box | None:
        mapper = self.mapper = self.mapper or Mapper(self._robot, pose)
        box = mapper.update(Rays(scan, pose, mapper.reach, self._robot.radius), pose)
        if box or not self.costmap:
            self._set_costmap(mapper.grid, box)
        return box

    def _find_obstacles(self, grid: Grid, scan: Scan, pose: Pose, now: float) -> Points:
        layer = self.obstacles
        if grid is not self._layer_map:
            self._layer_map, walls = grid, Clearance(grid, self._settings.allow_unknown)
            layer.set_map(grid, walls, split_factor(grid, self._robot))
        if self.localization.own is not self._layer_localizer:  # the robot has been placed anew
            self._layer_localizer = self.localization.own
            layer.clear()
        rays = Rays(scan, pose, layer.reach, self._robot.radius)
        layer.update(rays, now, self.localization.is_driving)
        return layer.points

    def _set_costmap(self, grid: Grid, box: Box | None) -> None:
        if self.costmap:
            self.costmap.set_map(grid, box)
        else:
            allow_unknown = self._settings.allow_unknown or self._settings.unknown
            self.costmap = Costmap(grid, self._robot, allow_unknown)

    def _has_walls_in_view(self, reach: float) -> bool:
        odometry = self.localization.odometry
        localizer = self.localization.active(odometry.time)
        if not (self.costmap and localizer):
            return False
        return self.costmap.has_walls_in_view(localizer.map_to_odom.compose(odometry.pose), reach)


def open_ground(points: Points, pose: Pose) -> Clearance:
    """Stands in for a map that has not come: one free cell, larger than the path."""
    points = np.vstack((points, pose[:2]))
    corner = points.min(axis=0) - 100
    return Clearance(Grid.from_array([[0]], float((points - corner).max()) + 100, Pose(*corner)))
