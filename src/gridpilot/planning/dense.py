"""A path as other people's controllers want it: smooth, with a point for about every cell."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gridpilot.costmap.costmap import Costmap
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import corners_of, subdivide
from gridpilot.planning.smoother import Smoother
from gridpilot.robot.model import Robot

MOST_POINTS = 2000  # that are put on the straights of a very long path


def dense_path(path: CellPath, start: Pose, robot: Robot, costmap: Costmap) -> CellPath:
    """Raises NavigationError for another planner's path that the robot does not fit along."""
    path.check(robot.radius)
    smoother, is_ours = Smoother(robot, costmap.clearance), path.shaping is Shaping.STRAIGHTEN
    line = corners_of(np.vstack((start[:2], path.points)))
    if len(line) < 2:
        return replace(path, points=path.points[-1:])
    if smoother.is_clear(line):
        line = corners_of(smoother.smooth(line, keep_shape=not is_ours))
    elif not is_ours:  # ours may begin with the way out of a keep-out zone
        raise NavigationError(Failure.PATH_BLOCKED, "the path comes too near a wall")
    spacing = max(min(costmap.grid.resolution, robot.radius), path.length / MOST_POINTS)
    return replace(path, points=subdivide(line, spacing))
