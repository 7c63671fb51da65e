"""The last seconds of odometry as arrays, to look up a pose for each beam of a scan."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Floats, Pose, wrap
from gridpilot.sensors._sweep import motion_since
from gridpilot.sensors.odometry import Odometry

LENGTH = 3.0  # s
SAMPLES = 8  # for each period of the lidar
MOST_SAMPLES = 30  # in one update
AHEAD = 0.5, 1.0, 2.0  # periods after the newest odometry at which a pose is predicted


class Track:
    """Headings are unwrapped. After the newest odometry the robot is taken to keep its velocity."""

    def __init__(self, odometry: Odometry) -> None:
        self._odometry = odometry
        self._samples: Floats = np.zeros((4, 0))  # rows of time, x, y and yaw
        self._measured = 0  # how many of them are not predictions
        self._unbroken_since = math.nan

    def update(self, period: float) -> None:
        """Catch up with the odometry, which must have arrived."""
        odometry, kept = self._odometry, self._samples[:, : self._measured]
        newest = odometry.time
        is_continued = self._unbroken_since == odometry.unbroken_since  # a jump moves its past
        if not (is_continued and newest - LENGTH < kept[0, -1] <= newest):
            self._unbroken_since, start = odometry.unbroken_since, newest - LENGTH / 2
            kept = np.array([(start, *odometry.pose_at(start))]).T
        last, _, _, yaw = kept[:, -1].tolist()
        count = min(math.ceil(SAMPLES * (newest - last) / period), MOST_SAMPLES)
        times = [newest - (newest - last) * k / count for k in reversed(range(count))]
        samples = []
        for time in times + [newest + period * share for share in AHEAD]:
            x, y, heading = odometry.pose_at(time)
            yaw += wrap(heading - yaw)
            samples.append((time, x, y, yaw))
        kept = kept[:, kept[0].searchsorted(newest - LENGTH) :]
        self._samples = np.ascontiguousarray(np.concatenate((kept, np.array(samples).T), axis=1))
        self._measured = kept.shape[1] + count

    def yaws(self, times: Floats) -> Floats:
        return np.interp(times, self._samples[0], self._samples[3])

    def motion(self, since: float, times: Floats) -> Floats:
        """The (x, y, yaw) at each time, as seen from the pose at `since`."""
        return motion_since(self._samples, since, times)

    def step(self, since: float, until: float, shift: float) -> tuple[Pose, float, float]:
        """The move between two times. Also how much its length and its turn would differ if both
        times were `shift` later, in place of that much earlier.
        """
        times = until, until + shift, since + shift, until - shift, since - shift
        move, *ends = self.motion(since, np.array(times)).tolist()
        x, y, turn = (a - b - (c - d) for a, b, c, d in zip(*ends, strict=True))
        return Pose(*move), math.hypot(x, y), abs(turn)

    def fastest_turn(self, time: float, within: float) -> float:
        """The highest turn rate near a time, rad/s."""
        yaws = self.yaws(np.array((time - within, time, time + within))).tolist()
        return max(abs(yaws[1] - yaws[0]), abs(yaws[2] - yaws[1])) / within
