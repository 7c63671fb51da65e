"""What the lidar sees round the robot now, in odometry's frame. It needs no map and no pose."""

from __future__ import annotations

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap._sight import Sight, free_travel
from gridpilot.geometry import ComplexPoints, Pose, as_xy, wrap
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan

WIDEST_GAP = 6.5  # beams; a run of dropped ones that is any longer could hide something
NOWHERE: ComplexPoints = np.empty(0, complex)

# An echo is of something that moves if, a moment ago, beams passed through its place.
MOMENTS = 0.35, 1.3  # s; the first shows a fast thing soon, and the second a slow one
DRIFT = 0.03  # share of the distance and of the turn by which odometry may be out meanwhile
HALF_WIDTH, DEPTH = 0.05, 0.12  # m; those beams must cover that much, and go that much further
LEAST_ECHOES, LEAST_WIDTH = 4, 0.05  # in a row, and m; a chair's leg may hide between two beams
SURE_WIDTH = 0.2  # m
BODY = 0.4  # m round such echoes in which all echoes are taken for the same thing
MOVER_MEMORY = 0.5  # s


class Glance(NamedTuple):
    """What is kept of an earlier scan."""

    time: float
    pose: Pose
    blur: float
    sight: Sight


class LocalView:
    """Attributes are those of the latest scan. Places are complex numbers, x + iy.

    Attributes:
        reach: how far off things matter to this robot, m.
        echoes, directions, ranges, noise: each echo within that, its beam, and that beam's range
            with its standard deviation.
        centre: where the lidar was.
        blur: the angle, in radians, by which a beam's direction may be wrong.
        margin: how far to keep from echoes so that noise and drift cannot close the gap, m.
        moving: which of the echoes are of something that moves.
        movers: the latest such echoes. They are kept for a moment after they stop or vanish.
        moved_at: when anything was last seen to move.
        is_bumped: set while the bumper is pressed.
    """

    def __init__(self, robot: Robot) -> None:
        self.reach = max(2.5, 3 * robot.braking_distance(robot.max_speed) + 1.5 * robot.max_speed)
        self.echoes = self.directions = self.movers = NOWHERE
        self.ranges = self.noise = np.empty(0)
        self.moving = np.empty(0, bool)
        self.blur = self.margin = 0.0
        self.is_bumped = False
        self.centre, self._radius = 0j, robot.radius
        self._solid = as_xy(NOWHERE)
        self._glances: deque[Glance] = deque()
        self._suspects = NOWHERE  # where the scan before had anything new
        self.moved_at = -math.inf

    @property
    def has_scan(self) -> bool:
        return bool(self._glances)

    def update(self, scan: Scan, pose: Pose, since: float) -> None:
        """Take a cleaned scan that was made at this odometry pose.

        Odometry has been unbroken `since` that time, so no older scan is compared with this one.
        """
        origins, directions = scan.beams(pose)
        ranges = np.minimum(scan.ranges, scan.range_max).astype(np.float64)
        ends, says = origins + directions * ranges, ranges > 0
        near = says & (ranges < min(self.reach, scan.range_max))
        self.echoes, self.directions = ends[near], directions[near]
        self.ranges, self.noise = ranges[near], scan.noise(ranges[near])
        self.blur = scan.timing_error * scan.turn_rate
        noise_at_body = scan.noise(np.array([self._radius])).item()
        self.margin = min(5 * noise_at_body, 0.12 * self._radius)
        # The nearest of many noisy echoes falls short of the surface, by about two deviations.
        self._solid = as_xy(self.echoes + 2 * self.noise * self.directions)
        glances = self._glances
        while glances and glances[0].time < max(since, scan.stamp - MOMENTS[1]):
            glances.popleft()
        self._find_movers(scan.stamp, pose)
        self.centre = complex(origins.sum()) / len(origins)
        sight = Sight(self.centre, ends[says], WIDEST_GAP * abs(scan.angle_step))
        glances.append(Glance(scan.stamp, pose, self.blur, sight))

    def sees_past(self, places: ComplexPoints) -> NDArray[np.float64]:
        """How far beyond each place the floor is seen to be free. Negative means not that far."""
        return self._glances[-1].sight.past(as_xy(places), 0.0, 0.0)

    def free_travel(
        self, pose: Pose, direction: float, curvature: float, radius: float, limit: float
    ) -> float:
        """How far a disc at `pose` can go before it meets an echo; `direction` 0 is ahead."""
        way = cmath.rect(1, pose.yaw + direction)
        return free_travel(self._solid, *pose[:2], way.real, way.imag, curvature, radius, limit)

    def seen_free(self, pose: Pose, direction: float, radius: float, limit: float) -> float:
        """Like `free_travel` in a straight line, but only over floor that beams have crossed."""
        free = self.free_travel(pose, direction, 0.0, radius, limit)
        steps = np.linspace(0, free, 8)
        fronts = complex(*pose[:2]) + cmath.rect(1, pose.yaw + direction) * (steps + 0.9 * radius)
        unseen = self.sees_past(fronts) == -math.inf
        return float(steps[max(int(unseen.argmax()) - 1, 0)]) if unseen.any() else free

    def _find_movers(self, time: float, pose: Pose) -> None:
        self.moving = np.zeros(len(self.echoes), bool)
        if self._glances:
            recent = min(self._glances, key=lambda each: abs(time - each.time - MOMENTS[0]))
            is_new = self._was_free(recent, pose) | self._was_free(self._glances[0], pose)
            found, last = _groups(self.echoes[is_new]), self._suspects
            self._suspects = np.array([group.mean() for group in found], complex)
            # A thin thing that the earlier scan happened to miss does not seem new twice running.
            groups = [
                group
                for group in found
                if abs(group[0] - group[-1]) > SURE_WIDTH
                or (np.abs(last - group.mean()) < BODY).any()
            ]
            if groups:
                self.movers, self.moved_at = np.concatenate(groups), time
            for group in groups:
                self.moving |= np.abs(self.echoes - group.mean()) < BODY
        if time - self.moved_at > MOVER_MEMORY:
            self.movers = NOWHERE

    def _was_free(self, then: Glance, pose: Pose) -> NDArray[np.bool_]:
        """Which echoes lie where an earlier scan saw through, beyond any doubt."""
        drift = DRIFT * pose.distance(then.pose)
        blur = then.blur + self.blur + drift + DRIFT * abs(wrap(pose.yaw - then.pose.yaw))
        past = then.sight.past(as_xy(self.echoes), HALF_WIDTH + drift, blur)
        return past > DEPTH + drift + 2 * self.noise


def _groups(echoes: ComplexPoints) -> list[ComplexPoints]:
    """The runs of neighbouring echoes that are too large to be noise."""
    if len(echoes) < LEAST_ECHOES:
        return []
    runs = np.split(echoes, np.flatnonzero(np.abs(np.diff(echoes)) > BODY / 2) + 1)
    return [run for run in runs if len(run) >= LEAST_ECHOES and abs(run[0] - run[-1]) > LEAST_WIDTH]
