"""Fits a route to the robot's present motion, and picks the quickest way onto it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.motion.lines import Line, corners_of, distances_along, lengths, project
from gridpilot.motion.shaping import Shaper
from gridpilot.motion.trajectory import Trajectory

WORTH_AN_ARC = (0.05, 1.7)  # rad; between these, an arc may beat a turn on the spot
ON_THE_LINE = 0.01  # m


class Motion(NamedTuple):
    """What the robot is doing when a route arrives.

    `lead` is the old trajectory from just behind the robot to where it could stop, and `ahead`
    how far along that the robot is. A robot at rest has no lead.
    """

    pose: Pose
    speed: float = 0.0
    lead: Line | None = None
    ahead: float = 0.0


class Task(NamedTuple):
    """A clear line to drive, the heading to end in, and how freely it may be reshaped."""

    line: Line
    yaw: float | None
    smooth: bool
    keep_shape: bool


def fit(task: Task, motion: Motion, shaper: Shaper, latency: float) -> Trajectory | None:
    """The quickest trajectory found, or None if the robot cannot safely get onto the line."""

    def timed(points: Line) -> Trajectory:
        return Trajectory(points, task.yaw, shaper.robot, shaper.clearance, latency)

    def quickest(options: list[Trajectory]) -> Trajectory:
        return min(options, key=lambda each: each.duration(motion.pose.yaw, motion.speed))

    def with_best_ending(best: Trajectory) -> Trajectory:
        if task.yaw is None or not _arc_may_pay(task, shaper, task.yaw - best.heading[-1]):
            return best
        backwards = Pose(*best.points[-1])._replace(yaw=task.yaw + math.pi)
        points = shaper.blend(_stub(backwards, shaper), best.points[::-1], task.keep_shape)
        return best if points is None else quickest([best, timed(points[::-1])])

    if motion.lead is not None and not task.smooth:
        return _after_lead(task, motion, shaper, latency)
    curve = _shaped(task, (motion.pose.x, motion.pose.y), shaper)
    if motion.lead is None:
        if curve is None:
            return None
        options = [with_best_ending(timed(curve))]
        if _arc_may_pay(task, shaper, options[0].heading[0] - motion.pose.yaw):
            points = shaper.blend(_stub(motion.pose, shaper), options[0].points, task.keep_shape)
            options += [] if points is None else [timed(points)]
        return quickest(options)

    if curve is not None:
        curve = with_best_ending(timed(curve)).points
        # Leave the old line as early as the robot's speed allows.
        for count in sorted(
            {min(3, len(motion.lead)), len(motion.lead) // 2 + 2, len(motion.lead)}
        ):
            points = shaper.blend(motion.lead[:count], curve, task.keep_shape)
            if points is not None:
                option = timed(points)
                if np.interp(motion.ahead, option.s, option.limit) >= 0.95 * motion.speed:
                    return option
    return _after_lead(task, motion, shaper, latency)


def _after_lead(task: Task, motion: Motion, shaper: Shaper, latency: float) -> Trajectory | None:
    """Finish the lead, and stop there unless the new line goes straight on."""
    assert motion.lead is not None
    lead = motion.lead
    back = task._replace(line=np.vstack((lead[:0:-1], task.line)))
    rest = _shaped(task, tuple(lead[-1]), shaper)
    if rest is None and (rest := _shaped(back, tuple(lead[-1]), shaper)) is None:
        return None
    before, after = lead[-1] - lead[-2], rest[1] - rest[0]
    straight_on = abs(wrap(math.atan2(*after) - math.atan2(*before))) < 0.02
    points = np.vstack((lead, rest[1:] if straight_on else rest))
    return Trajectory(points, task.yaw, shaper.robot, shaper.clearance, latency)


def _shaped(task: Task, start: tuple[float, float], shaper: Shaper) -> Line | None:
    """The task's line from `start`, in its final shape."""
    line = _joined(task, start, shaper)
    if line is None:
        return None
    if len(corners_of(line)) < 2 or lengths(line).sum() < 1e-4:  # there already: only turn
        return np.array([start, start])
    return shaper.smooth(line, task.keep_shape) if task.smooth else shaper.stop_and_go(line)


def _joined(task: Task, start: tuple[float, float], shaper: Shaper) -> Line | None:
    """A clear line from `start` onto the task's, without going back for what is passed."""
    line, robot = task.line, shaper.robot
    if len(line) > 1:
        early = 2 * robot.braking_distance(robot.max_speed) + 2 * robot.radius
        count = max(int(np.searchsorted(distances_along(line), early)), 1)
        feet, off = project(line[: count + 1], start)
        segment = int(np.argmax(off <= off.min() + ON_THE_LINE))
        onwards = line[segment + 1 :]
        if off[segment] > ON_THE_LINE and (task.keep_shape or not task.smooth):
            onwards = np.vstack((feet[segment], onwards))
        options = [onwards, np.vstack((feet[segment], line[segment + 1 :])), line]
        line = next((each for each in options if shaper.is_clear(np.vstack((start, each)))), line)
    line = np.vstack((start, line))
    return line if shaper.is_clear(line) else None


def _arc_may_pay(task: Task, shaper: Shaper, angle: float) -> bool:
    steers = task.smooth and not shaper.robot.holonomic
    return steers and WORTH_AN_ARC[0] < abs(wrap(angle)) < WORTH_AN_ARC[1]


def _stub(pose: Pose, shaper: Shaper) -> Line:
    """A short straight from a pose, which fixes the heading of a line that starts there."""
    return np.array([pose[:2], pose.compose(Pose(shaper.spacing / 2))[:2]])
