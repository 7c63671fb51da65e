"""Hands a cell path to the controller, and keeps it informed of the walls and of people."""

from __future__ import annotations

import numpy as np

from gridpilot.control.base_model import BaseModel
from gridpilot.control.controller import AT_THE_END, Controller
from gridpilot.control.give_way import GiveWay
from gridpilot.control.safety_monitor import Demand
from gridpilot.geometry import Points, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Grid
from gridpilot.navigation.perception import Perception
from gridpilot.planning.fitting import Reference
from gridpilot.planning.path import CellPath, Shaping


class PathFollower:
    """`walls` are those that the path is checked against."""

    def __init__(self, base: BaseModel, perception: Perception) -> None:
        self.controller = Controller(base)
        self.give_way = GiveWay(base.robot, perception.view, perception.localization.odometry)
        self.walls = _open_ground(np.empty((0, 2)), Pose())
        self.base, self._perception = base, perception
        self._walls_version = -1
        self._last_start: tuple[CellPath, Pose] | None = None  # of another planner's path

    def take_up(self, path: CellPath, is_ours: bool, smooth: bool, pose: Pose) -> None:
        """Begin on a path that is in the map's frame."""
        if not is_ours:
            path = self._without_passed_part(path, pose)
        costmap = self._perception.costmap
        if costmap and is_ours:
            costmap.cover(path.points)
        self.walls = costmap.clearance if costmap else _open_ground(path.points, pose)
        smooth = smooth and path.shaping is not Shaping.EXACT
        keep_shape = not (costmap and path.shaping is Shaping.STRAIGHTEN)
        reference = Reference(path.points, path.yaw, smooth, keep_shape)
        self.controller.follow(reference, self.walls, pose)

    def step(self, pose: Pose, now: float) -> Demand:
        """Raises NavigationError."""
        costmap = self._perception.costmap
        if costmap and costmap.version != self._walls_version:
            self.walls, self._walls_version = costmap.clearance, costmap.version
            self.controller.set_walls(self.walls, pose)
        # Keep well back from a thing that may be moving; a wall on the map is only a wall.
        has_obstacles = self._perception.has_obstacles
        standoff = min(1.5 * self.base.robot.radius, 0.2) if has_obstacles else 0.0
        return self.controller.step(
            pose, standoff, now, self.give_way.speed_cap(self.base.last, now)
        )

    def brake(self, pose: Pose, now: float) -> Demand:
        self.controller.stop()
        return self.step(pose, now)

    def move_with_map(self, step: Pose) -> bool:
        """Carry the trajectory along with the robot, and say so.

        On the way, a small step is only a correction of the pose. At the end it is not.
        """
        smoother = self.base.smoother
        if smoother.can_blend(step) and self.controller.phase not in AT_THE_END:
            return False
        smoother.move(step)
        self.controller.move(step)
        return True

    def must_give_way(self, velocity: Velocity, now: float) -> bool:
        """Whether a manoeuvre off the path has to wait for something that moves."""
        return self.give_way.speed_cap(velocity, now) < velocity.speed / 2

    def _without_passed_part(self, path: CellPath, pose: Pose) -> CellPath:
        """Planners send a path again as the robot drives it. It must not go back to the start."""
        reach = max(2 * self.base.robot.radius, 0.25)
        last = self._last_start
        if last and path.ends_like(last[0]):
            return path if pose.distance(last[1]) < reach / 2 else path.ahead_of(pose, reach)
        self._last_start = path, pose
        return path.ahead_of(pose, reach) if self.base.last.speed else path


def _open_ground(points: Points, pose: Pose) -> Clearance:
    """Stands in for a map that has not come: one free cell, larger than the path."""
    points = np.vstack((points, pose[:2]))
    corner = points.min(axis=0) - 100
    return Clearance(Grid.from_array([[0]], float((points - corner).max()) + 100, Pose(*corner)))
