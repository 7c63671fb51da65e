"""Makes a trajectory that starts with the robot's present motion and joins a reference path."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Points, Pose, wrap
from gridpilot.planning.polyline import corners_of, distances_along, lengths, project
from gridpilot.planning.smoother import Smoother
from gridpilot.planning.trajectory import Trajectory

WORTH_AN_ARC = (0.05, 1.7)  # rad; between these, an arc may beat a turn on the spot
ON_THE_LINE = 0.01  # m
STRAIGHT_ON = 0.02  # rad; a smaller corner needs no stop
KEPT_SPEED = 0.95  # share of the robot's speed that a new trajectory must allow where it now is


class Motion(NamedTuple):
    """What the robot is doing when a new path arrives.

    A moving robot cannot leave its old trajectory at once. `lead` is the part of it from just
    behind the robot to where it could stop, and `ahead` is how far along that part the robot is.
    A robot at rest has no lead.
    """

    pose: Pose
    speed: float = 0.0
    lead: Points | None = None
    ahead: float = 0.0


class Reference(NamedTuple):
    """A reference path: a clear line to drive, and the heading to end in.

    With `smooth` its corners are rounded. Unless it must `keep_shape`, it is straightened first.
    With `may_race` it ends at the goal and no obstacle is about, so a racer may go flat out.
    """

    line: Points
    yaw: float | None
    smooth: bool
    keep_shape: bool
    may_race: bool = False

    def moved(self, step: Pose) -> Reference:
        return self._replace(line=step.place_xy(self.line), yaw=step.turned(self.yaw))


def fit(
    reference: Reference, motion: Motion, smoother: Smoother, latency: float
) -> Trajectory | None:
    """The quickest trajectory found, or None if the robot cannot safely get onto the line."""

    def timed(points: Points | None) -> Trajectory | None:
        if points is None:
            return None
        return Trajectory(points, reference.yaw, smoother.robot, smoother.clearance, latency)

    def quicker(one: Trajectory, other: Trajectory | None) -> Trajectory:
        start = motion.pose.yaw, motion.speed
        return other if other and other.duration(*start) < one.duration(*start) else one

    lead, keep_shape = motion.lead, reference.keep_shape
    may_blend = lead is None or reference.smooth
    best = timed(_shaped(reference, motion.pose[:2], smoother)) if may_blend else None
    if (
        best
        and reference.yaw is not None
        and _arc_may_pay(reference, smoother, reference.yaw - best.heading[-1])
    ):
        # Arriving on an arc is setting off on one, played backwards.
        backwards = Pose(*best.points[-1])._replace(yaw=reference.yaw + math.pi)
        points = smoother.blend(_stub(backwards, smoother), best.points[::-1], keep_shape)
        best = best if points is None else quicker(best, timed(points[::-1]))

    if lead is None:  # from rest: turn on the spot, or set off on an arc
        if best and _arc_may_pay(reference, smoother, best.heading[0] - motion.pose.yaw):
            arc = smoother.blend(_stub(motion.pose, smoother), best.points, keep_shape)
            return quicker(best, timed(arc))
        return best

    if best:  # in motion: leave the old line as early as the robot's speed allows
        for count in sorted({min(3, len(lead)), len(lead) // 2 + 2, len(lead)}):
            option = timed(smoother.blend(lead[:count], best.points, keep_shape))
            if (
                option
                and np.interp(motion.ahead, option.s, option.limit) >= KEPT_SPEED * motion.speed
            ):
                return option
    return timed(_after_lead(reference, lead, smoother))


def _after_lead(reference: Reference, lead: Points, smoother: Smoother) -> Points | None:
    """Finish the lead, and stop there unless the new line goes straight on."""
    back = reference._replace(line=np.vstack((lead[:0:-1], reference.line)))
    rest = _shaped(reference, tuple(lead[-1]), smoother)
    if rest is None and (rest := _shaped(back, tuple(lead[-1]), smoother)) is None:
        return None
    before, after = lead[-1] - lead[-2], rest[1] - rest[0]
    straight_on = abs(wrap(math.atan2(*after) - math.atan2(*before))) < STRAIGHT_ON
    return np.vstack((lead, rest[1:] if straight_on else rest))


def _shaped(reference: Reference, start: tuple[float, float], smoother: Smoother) -> Points | None:
    """The reference's line from `start`, in its final shape."""
    line = _joined(reference, start, smoother)
    if line is None:
        return None
    if len(corners_of(line)) < 2 or lengths(line).sum() < 1e-4:  # there already: only turn
        return np.array([start, start])
    return (
        smoother.smooth(line, reference.keep_shape)
        if reference.smooth
        else smoother.stop_and_go(line)
    )


def _joined(reference: Reference, start: tuple[float, float], smoother: Smoother) -> Points | None:
    """A clear line from `start` onto the reference's, without going back for what is passed."""
    line, robot = reference.line, smoother.robot
    if len(line) > 1:
        # Only the line's start is searched, or a loop that comes by again would be cut short.
        early = 2 * robot.braking_distance(robot.max_speed) + 2 * robot.radius
        count = max(int(np.searchsorted(distances_along(line), early)), 1)
        feet, off = project(line[: count + 1], start)
        segment = int(np.argmax(off <= off.min() + ON_THE_LINE))
        onwards = line[segment + 1 :]
        if off[segment] > ON_THE_LINE and (reference.keep_shape or not reference.smooth):
            onwards = np.vstack((feet[segment], onwards))
        # Straight to the next corner; else by the nearest point; else from the very start.
        options = [onwards, np.vstack((feet[segment], line[segment + 1 :])), line]
        line = next((each for each in options if smoother.is_clear(np.vstack((start, each)))), line)
    line = np.vstack((start, line))
    return line if smoother.is_clear(line) else None


def _arc_may_pay(reference: Reference, smoother: Smoother, angle: float) -> bool:
    steers = reference.smooth and not smoother.robot.holonomic
    return steers and WORTH_AN_ARC[0] < abs(wrap(angle)) < WORTH_AN_ARC[1]


def _stub(pose: Pose, smoother: Smoother) -> Points:
    """A short straight from a pose, which fixes the heading of a line that starts there."""
    return np.array([pose[:2], pose.compose(Pose(smoother.spacing / 2))[:2]])
