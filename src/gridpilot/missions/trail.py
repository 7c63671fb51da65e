"""Where the robot has driven.

A *cut* is a place on the trail where the map now has a wall. The robot has been there, so that is
a person or a door, and worth waiting for.
"""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Goal, Points, Pose
from gridpilot.planning.global_planner import GlobalPlanner

STANDOFF = 3  # places, about a radius apart, between a cut and where the robot looks at it


class Trail:
    """Only places with room to spare are kept, so that noise alone cuts none."""

    def __init__(self, planner: GlobalPlanner) -> None:
        self._planner, self._robot = planner, planner.robot
        self._places: list[tuple[float, float]] = []

    def extend(self, pose: Pose) -> None:
        robot, walls = self._robot, self._planner.costmap.clearance
        is_new = not self._places or math.dist(pose[:2], self._places[-1]) > robot.radius
        if is_new and walls.at(pose.x, pose.y, robot.roomy) >= robot.comfortable:
            self._places.append((pose.x, pose.y))

    def passes(self, goal: Goal) -> bool:
        """Whether the robot has stood on this goal, with room to spare."""
        slack = self._robot.comfortable - self._robot.tight
        return any(math.dist(goal[:2], place) < slack for place in self._places)

    def is_shut_in(self, pose: Pose) -> bool:
        """Whether the robot cannot get back to the earliest place that is still free."""
        free = self._points[~self._cuts()]
        return len(free) > 0 and self._planner.nearest(pose, free[:1]) is None

    def lookout(self, pose: Pose) -> Goal | None:
        """The nearest place from which to see whether a cut is still there."""
        (cuts,), points = self._cuts().nonzero(), self._points
        beside = np.concatenate((cuts - STANDOFF, cuts + STANDOFF)).clip(0, len(points) - 1)
        return self._planner.nearest(pose, points[beside])

    def forget_cut_near(self, pose: Pose) -> None:
        """Forget the cut that the robot is watching, if there is another to go and look at."""
        cuts, points = self._cuts(), self._points
        near = np.hypot(*(points - pose[:2]).T) < 3 * STANDOFF * self._robot.radius
        if (cuts & ~near).any():
            self._places = [(x, y) for x, y in points[~(cuts & near)].tolist()]

    @property
    def _points(self) -> Points:
        return np.array(self._places).reshape(-1, 2)

    def _cuts(self) -> np.ndarray:
        need = self._robot.tight + self._planner.costmap.grid.resolution
        return self._planner.costmap.clearance.along(self._points, 2 * need) < need
