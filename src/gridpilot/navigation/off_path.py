"""Drives velocities that belong to no path: a recovery's, a manoeuvre's and the joystick's."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control.behaviors import REVERSE
from gridpilot.control.safety_monitor import Demand, SafetyMonitor
from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose, Velocity, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.navigation.follower import PathFollower
from gridpilot.navigation.perception import Perception
from gridpilot.robot.limits import approach, within_limits

ARC_POINTS = 24


class OffPathDriver:
    """Nobody has checked the way ahead of such a velocity, so `limited` looks along its arc."""

    def __init__(
        self, follower: PathFollower, monitor: SafetyMonitor, perception: Perception
    ) -> None:
        self._follower, self._monitor, self._perception = follower, monitor, perception
        self._base, self._localization = follower.base, perception.localization

    def pose(self, now: float) -> Pose:
        """Where, in odometry's frame, the robot will be when the next command takes effect."""
        odometry = self._localization.odometry
        return self._base.predict(odometry.pose, odometry, now)

    def drive(self, velocity: Velocity, now: float) -> Velocity:
        """The command for a velocity."""
        if velocity == STILL:
            return self._monitor.halt(now)
        return self._monitor.command(Demand(velocity), self.pose(now), self._follower.walls, now)

    def drive_politely(self, velocity: Velocity, now: float) -> Velocity:
        """The same, unless the robot has to wait for something that moves."""
        return self.drive(STILL if self._follower.must_give_way(velocity, now) else velocity, now)

    def limited(self, wish: Velocity, now: float) -> Velocity:
        """`wish`, slowed so that the robot can stop short of what the lidar or the map shows.

        Against a wall only its turn is left, so that the robot can turn away.
        """
        base, robot = self._base, self._base.robot
        wish = within_limits(
            robot, STILL, wish if robot.holonomic else wish._replace(left=0.0), 1e3
        )
        if (cap := self.speed_cap(base.last, now)) < base.last.speed:
            # It is too fast for the arc that it is on. That comes before any change of course.
            wish = base.last if cap < wish.speed or not _same_way(wish, base.last) else wish
        cap = self.speed_cap(wish, now)
        if cap >= wish.speed:
            return wish
        if cap < base.least_command[0]:
            return STILL if base.last.speed else Velocity(turn=wish.turn)
        return Velocity(*(part * cap / wish.speed for part in wish))

    def speed_cap(self, velocity: Velocity, now: float) -> float:
        """The speed from which it can stop on this arc, and straight on if it stops steering."""
        if not velocity.speed:
            return math.inf
        base, robot, view = self._base, self._base.robot, self._perception.view
        accel, reaction = robot.max_accel / 2, 2 * base.latency
        reach = 2 * robot.braking_distance(velocity.speed) + velocity.speed * reaction
        reach += robot.radius
        pose, direction = self.pose(now), math.atan2(velocity.left, velocity.forward)
        free = reach
        for curvature in {0.0, velocity.turn / velocity.speed}:
            free = min(free, self._free_on_map(pose, direction, curvature, reach, now))
            if view.has_scan:
                body = robot.comfortable + view.margin
                free = min(free, view.free_travel(pose, direction, curvature, body, reach))
        cap = approach(free, accel, reaction) / max(base.gain[0], 1)
        if view.has_scan and view.seen_free(pose, direction, 0.5 * robot.radius, free) < 0.9 * free:
            return min(cap, REVERSE)  # the lidar cannot look that way
        return cap

    def _free_on_map(
        self, pose: Pose, direction: float, curvature: float, reach: float, now: float
    ) -> float:
        """How far the arc keeps clear of the map's walls; `reach` if the pose is not known."""
        localization, costmap = self._localization, self._perception.costmap
        try:
            start = localization.pose(now).compose(localization.odometry.pose.inverse())
        except NavigationError:
            return reach
        if not costmap:
            return reach
        step, robot = reach / ARC_POINTS, self._base.robot
        headings = direction + curvature * step * (np.arange(ARC_POINTS) + 0.5)
        arc = np.concatenate(([0], np.cumsum(step * np.exp(1j * headings))))
        # A lidar keeps the robot off real walls, wherever the map has them.
        need = robot.tight if self._perception.view.has_scan else robot.comfortable
        here, walls = start.compose(pose), costmap.clearance
        if costmap.overlaps_zone(here):  # leave zones out, so that it can drive out of this one
            walls = Clearance(costmap.near(here, reach + need, zones=False))
        blocked = walls.first_blocked(as_xy(here.place(arc)), need)
        return reach if blocked is None else blocked * step


def _same_way(one: Velocity, other: Velocity) -> bool:
    return one.forward * other.forward + one.left * other.left > 0.9 * one.speed * other.speed
