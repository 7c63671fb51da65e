"""Plays a recording to the code that expects a live robot."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.recordings.odometry_track import CLOCK_RESET
from gridpilot.recordings.recording import Frame
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan

PERIODS = 0.02, 1.0  # s; the shortest and the longest time between replayed scans
UNKNOWN_PERIOD = 0.2  # s
ODOMETRY_STEP = 0.04  # s between readings, where the recording has odometry between its scans
LONGEST_STEP = 0.25  # s; the same where it has not
LONGEST_SWEEP = 0.25  # s
LONGEST_GAP = 60.0  # s without scans; a longer one is skipped


def without_limits(robot: Robot) -> Robot:
    """The robot with limits so wide that only a reset of its odometry counts as a jump."""
    return replace(robot, max_speed=20.0, max_accel=100.0, max_turn_rate=100.0, max_turn_accel=2e3)


class Replay:
    """Keeps a clock that never runs back, and on which odometry never comes late.

    Attributes:
        now: the time on that clock.
        odometry: the pose that was sent last.
    """

    def __init__(
        self, period: float, on_odometry: Callable[[float, Pose, Velocity, float], object]
    ) -> None:
        self.now, self.odometry = 0.0, Pose()
        self._period = min(max(period or UNKNOWN_PERIOD, PERIODS[0]), PERIODS[1])
        self._on_odometry = on_odometry
        self._offset = -math.inf  # from the recording's time to ours
        self._stamp = 0.0  # of the last scan, in our time

    def play(self, frame: Frame) -> Scan | None:
        """Send the odometry up to when the frame's scan arrives. Returns the scan, in our time."""
        if frame.odometry_after:
            self._play_timed(frame.time, frame.odometry_after)
        else:
            self._play_evenly(frame.odometry)
        return frame.scan and replace(frame.scan, stamp=self._stamp)

    def _play_evenly(self, pose: Pose) -> None:
        """Odometry that comes with the scan needs no true times, and old logs have none."""
        start = self.odometry if self.now else pose
        stamp = self._stamp = self.now + self._period
        self._send(
            stamp, LONGEST_STEP, lambda time: pose.towards(start, (stamp - time) / self._period)
        )

    def _play_timed(self, time: float, odometry_after: Callable[[float], Pose]) -> None:
        """A scan may be stamped at the start of its sweep, so it arrives a sweep later."""
        if not -CLOCK_RESET < time + self._offset - self._stamp < LONGEST_GAP:
            self._offset = self.now + self._period - time
        stamp = self._stamp = max(time + self._offset, self._stamp + 1e-3)
        arrival = stamp + min(self._period, LONGEST_SWEEP)
        self._send(arrival, ODOMETRY_STEP, lambda time: odometry_after(time - stamp))

    def _send(self, end: float, longest_step: float, pose_at: Callable[[float], Pose]) -> None:
        count = math.ceil((end - self.now) / longest_step)
        step = (end - self.now) / count
        for remaining in reversed(range(count)):
            time = end - remaining * step
            pose = pose_at(time)
            move = self.odometry.inverse().compose(pose)
            has_moved = self.now and pose != self.odometry
            twist = Velocity(*(part / step for part in move)) if has_moved else STILL
            self.now, self.odometry = time, pose
            self._on_odometry(time, pose, twist, time)
