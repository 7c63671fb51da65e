"""The controller's questions about the trajectory ahead of the robot, and the walls beside it."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control.tracker import Tracker
from gridpilot.geometry import Floats, Points
from gridpilot.grid.clearance import Clearance
from gridpilot.planning.polyline import subdivide
from gridpilot.planning.smoother import wanted_room
from gridpilot.robot.model import Robot

LEAST_GAP = 0.2  # share of the planned gap to a wall that tracking errors must leave
MAP_NOISE = 0.004  # m; a gap that shrinks by less is as planned
MOSTLY = 0.95  # share of a line that must be seen, since the odd cell lies between two beams


def clear_until(tracker: Tracker, walls: Clearance, need: float, ahead: float = math.inf) -> float:
    """The distance along the trajectory at which it comes within `need` of a wall, or infinity.

    What is more than `ahead` metres on is not looked at, and counts as blocked.
    """
    trajectory, first = tracker.trajectory, tracker.line.index
    end = int(trajectory.s.searchsorted(trajectory.s[first] + ahead)) + 4
    points = trajectory.points[first:end]
    blocked = walls.first_blocked(points, need)
    if blocked is None and first + len(points) == len(trajectory.s):
        return math.inf
    return float(trajectory.s[first + (len(points) - 1 if blocked is None else blocked)])


def is_far_off(tracker: Tracker, robot: Robot) -> bool:
    """Whether the robot is too far from its trajectory to steer back to it."""
    return tracker.line.distance() > max(robot.radius, 0.1)


def is_heading_for_a_wall(tracker: Tracker, walls: Clearance, robot: Robot, speed: float) -> bool:
    """Whether its tracking errors would use up most of the gap to a wall before it can stop."""
    line = tracker.line
    x, y, planned_gap = line.heading_for(robot.braking_distance(speed))
    if abs(line.offset) + abs(line.askew) * robot.radius < LEAST_GAP * planned_gap:
        return False
    gap = walls.at(x, y, robot.radius + planned_gap) - robot.radius
    return gap < min(LEAST_GAP * planned_gap, planned_gap - MAP_NOISE)


def has_room_changed(tracker: Tracker, spare_as_fitted: Floats) -> bool:
    """Whether to smooth again: a wall has come near, or one that squeezed the line has gone."""
    first, room = tracker.line.index, wanted_room(tracker.trajectory.robot)
    before, now = spare_as_fitted[first:], tracker.trajectory.spare[first:]
    has_narrowed = now < np.minimum(0.7 * before, 0.75 * room)
    has_widened = (before < 0.4 * room) & (now > before + 0.3 * room)
    return bool((has_narrowed | has_widened).any())


def is_seen(line: Points, seen: Clearance, radius: float) -> bool:
    """Whether a line lies on floor that the lidar has seen to be free."""
    return bool((seen.along(subdivide(line, radius), radius) > 0).mean() > MOSTLY)
