"""Small manoeuvres on odometry and the lidar alone, for a robot that is stuck or lost.

A behavior is a generator. It is resumed at each control step, and yields the velocity to drive.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator

import numpy as np

from gridpilot.control.base_model import BaseModel
from gridpilot.costmap.local_view import LocalView
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.robot.limits import approach, spin_rate

Behavior = Iterator[Velocity]

CREEP, REVERSE, SPIN = 0.22, 0.1, 1.2  # m/s, m/s and rad/s
LOOK_AHEAD, LEG = 2.5, 1.2  # m of free floor that count when choosing a way; the longest move
DIRECTIONS = np.linspace(-math.pi, math.pi, 36, endpoint=False).tolist()
TURN_COST = 0.05  # share of a way's worth that is lost with each radian of turning to it
LONGEST_HOLD_UP = 1.0  # s, after which a move ends short


def spin_command(base: BaseModel, left: float) -> Velocity:
    """A turn on the spot that can end after the angle that is `left`."""
    rate = approach(abs(left), base.robot.max_turn_accel / 2, base.latency)
    return base.effective(
        Velocity(turn=math.copysign(min(rate, SPIN, spin_rate(base.robot)), left))
    )


def move_command(base: BaseModel, left: float, speed: float) -> Velocity:
    """A straight move that can end after the distance that is `left`; negative is backwards."""
    pace = min(approach(abs(left), base.robot.max_accel / 2, base.latency), speed)
    return base.effective(Velocity(math.copysign(pace, left)))


class Behaviors:
    """Keep `pose`, in odometry's frame, and `now` up to date while one runs."""

    def __init__(self, base: BaseModel, view: LocalView) -> None:
        self.pose, self.now = Pose(), 0.0
        self._base, self._view = base, view

    def stand(self, seconds: float = 0.0) -> Behavior:
        """Come to rest, and stay there for a while."""
        yield STILL
        while not self._base.is_at_rest(self.now - seconds):
            yield STILL

    def spin(self, angle: float) -> Behavior:
        """Turn on the spot, to within a few degrees."""
        target = self.pose.yaw + angle
        while (left := wrap(target - self.pose.yaw)) * angle > 0.05 * abs(angle):
            yield spin_command(self._base, left)
        yield from self.stand()

    def move(self, distance: float, speed: float) -> Behavior:
        """Drive straight on, or backwards if `distance` is negative, for as far as that is free."""
        base, start, moving_at = self._base, self.pose, self.now
        robot, direction = base.robot, 0.0 if distance > 0 else math.pi
        while self.now - moving_at < LONGEST_HOLD_UP:
            left = abs(distance) - self.pose.distance(start)
            free = self._view.free_travel(self.pose, direction, 0.0, robot.tight, 1.0)
            if (left := min(left, free - robot.radius / 2)) < 0.01:
                break
            yield move_command(base, math.copysign(left, distance), speed)
            moving_at = self.now if base.last.speed else moving_at
        yield from self.stand()

    def back_up(self, distance: float) -> Behavior:
        """Where the lidar cannot see behind the robot, it goes back by half its radius at most."""
        yield from self.stand(0.3)
        radius, view = self._base.robot.radius, self._view
        seen = view.seen_free(self.pose, math.pi, radius, distance) if view.has_scan else 0.0
        yield from self.move(-min(distance, max(seen, radius / 2)), REVERSE)

    def wander(self, is_allowed: Callable[[Pose, Pose], bool], visited: list[complex]) -> Behavior:
        """Creep on for ever through floor that is seen to be free, away from where it has been.

        `is_allowed(start, end)` may rule out a straight move. It adds to the places `visited`.
        """
        while True:
            yield from self.stand(0.4)  # for a scan from rest
            visited.append(complex(*self.pose[:2]))
            angle, distance = self._best_way(visited, is_allowed)
            yield from self.spin(angle)
            yield from self.move(distance, CREEP)
            if self._view.is_bumped:  # glass, perhaps: count what lies behind it as visited
                visited += self.pose.place(np.linspace(0, LOOK_AHEAD, 6, dtype=complex)).tolist()
                yield from self.back_up(self._base.robot.radius)

    def _best_way(
        self, visited: list[complex], is_allowed: Callable[[Pose, Pose], bool]
    ) -> tuple[float, float]:
        """The turn and the move that lead furthest from every place visited, with room to spare."""
        robot, pose, here = self._base.robot, self.pose, complex(*self.pose[:2])
        best, way = 0.0, (1.0, 0.0)  # with no way at all, it looks elsewhere
        for radius, worth in ((robot.roomy, 1.0), (robot.comfortable, 0.4)):
            for angle in DIRECTIONS:
                free = self._view.seen_free(pose, angle, radius, LOOK_AHEAD) - robot.radius / 2
                far = here + cmath.rect(free, pose.yaw + angle)
                score = (
                    worth * min(abs(far - each) for each in visited) * (1 - TURN_COST * abs(angle))
                )
                end = pose.compose(Pose(yaw=angle)).compose(Pose(min(free, LEG)))
                if free > robot.radius / 2 and score > best and is_allowed(pose, end):
                    best, way = score, (angle, min(free, LEG))
        return way
