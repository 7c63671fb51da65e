"""A line with a heading, a curvature and a top speed at each point."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Points, Pose, wrap
from gridpilot.grid.clearance import Clearance
from gridpilot.planning import _profile
from gridpilot.planning.polyline import lengths
from gridpilot.robot.limits import shares, speed_near_walls, spin_time
from gridpilot.robot.model import Robot

STOP_COST = 0.1  # s lost to settling at a stop


def _without_empty_legs(points: Points) -> Points:
    """Drop repeated points, except for one pair at each stop between two legs."""
    moves, keep = lengths(points) > 1e-9, np.zeros(len(points), bool)
    keep[1:] = moves
    keep[:-1] |= moves
    return points.compress(keep, axis=0) if keep.any() else points[[0, 0]]


class Trajectory:
    """Made of legs; between two legs the robot stops and turns on the spot.

    Attributes:
        points: (n, 2) positions; where one leg ends and the next begins, the point is repeated.
        yaw: the heading to end in, or None.
        s, heading, curvature: distance along, direction of travel and bend at each point.
        ends: the index of the last point of each leg.
        spare: the gap between the body and the nearest wall, as far as it matters.
        near_walls: the speed that this gap allows.
        limit: the speed from which the robot can still slow for everything ahead.
        cap, accel: the speed and the acceleration that each place allows in itself.
    """

    def __init__(
        self, points: Points, yaw: float | None, robot: Robot, clearance: Clearance, latency: float
    ) -> None:
        self.points, self.yaw = _without_empty_legs(points), yaw
        self._shape = _profile.measure(self.points)
        self.s, self.heading, self.curvature = self._shape
        self.ends = np.array([*(self.s[1:] == self.s[:-1]).nonzero()[0], len(self.s) - 1])
        self.retime(robot, clearance, latency)

    def retime(self, robot: Robot, clearance: Clearance, latency: float) -> None:
        """Work the speeds out again, after the top speed, the walls or the latency changed."""
        self.robot, self.latency = robot, latency
        reach = robot.radius + max(robot.radius, 0.15 * robot.max_speed)
        self.spare = clearance.along(self.points, reach) - robot.radius
        self.near_walls = speed_near_walls(robot, self.s, self.spare, latency)
        self.limit, self.cap, self.accel = _profile.speeds(
            self._shape, self.near_walls, robot, shares(robot)
        )

    def move(self, step: Pose) -> None:
        """Shift and turn the whole line."""
        self.points = step.place_xy(self.points)
        self.heading += step.yaw
        self.yaw = step.turned(self.yaw)

    def duration(self, yaw: float, speed: float = 0.0) -> float:
        """Seconds for a robot that starts with this heading and speed."""
        stops = self.ends[:-1]
        seconds = _profile.travel_time(self.s, self.limit, self.accel, speed)
        seconds += STOP_COST * len(stops)
        if self.robot.holonomic:
            return seconds
        angles = [self.heading[stop + 1] - self.heading[stop] for stop in stops]
        if not speed:
            angles.append(self.heading[0] - yaw)
        if self.yaw is not None:
            angles.append(self.yaw - self.heading[-1])
        return seconds + sum(spin_time(self.robot, abs(wrap(angle))) for angle in angles)

    def poses(self, yaw: float) -> NDArray[np.float64]:
        """(n, 3) poses that show the motion, few on a straight; `yaw` is the robot's now."""
        turned = np.cumsum(np.abs(np.diff(self.heading, prepend=self.heading[0])))
        keep = np.diff(np.floor(turned / 0.1 + self.s / (8 * self.robot.radius)), prepend=-1) > 0
        keep[self.ends] = True
        poses = np.column_stack((self.points, self.heading))[keep]
        if self.robot.holonomic:
            poses[:, 2] = yaw
        if self.yaw is not None:
            poses[-1, 2] = self.yaw
        return poses
