"""Turns a driver's scans into ones that mean what they say, by learning that lidar's habits."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Floats, wrap
from gridpilot.robot.model import Robot
from gridpilot.sensors._no_echo import NoEcho
from gridpilot.sensors._own_body import OwnBody
from gridpilot.sensors.odometry import Odometry
from gridpilot.sensors.range_noise import LONGEST, NoiseEstimator
from gridpilot.sensors.scan import Scan
from gridpilot.sensors.sweep_timing import SweepTiming
from gridpilot.sensors.track import Track

SHORTEST = 1e-3  # m; no lidar measures less, whatever its limits say
EDGE = 0.1  # share of the range; two echoes that differ by more are of different surfaces
NOT_MEASURED = -math.inf  # neither an echo, nor any driver's word for open space
SAME_MOUNT = 0.01  # m plus rad
SAME_SWEEP = 0.3  # rad, at its start and in its width


class Echoes(NamedTuple):
    """Which beams have an echo; and the ranges of those from outside the robot, else NaN."""

    heard: NDArray[np.bool_]
    outside: Floats


class ScanFilter:
    """Serves the lidar that made the scan given to it."""

    def __init__(self, robot: Robot, odometry: Odometry, scan: Scan) -> None:
        self.timing = SweepTiming(scan, 1 / robot.lidar_rate)
        self._first, self._odometry, self._track = scan, odometry, Track(odometry)
        self._noise = NoiseEstimator()
        self._body = OwnBody(robot.radius, scan)
        self._no_echo = NoEcho(robot.radius, scan)

    def suits(self, scan: Scan) -> bool:
        """Whether a scan has about the beams and the mount of the first."""
        first = self._first
        count, step = len(scan.ranges), scan.angle_step
        moved = scan.mount.distance(first.mount) + abs(wrap(scan.mount.yaw - first.mount.yaw))
        spread = abs(count * step - len(first.ranges) * first.angle_step)
        turned = abs(wrap(scan.angle_min - first.angle_min))
        is_as_dense = 0.7 < step / first.angle_step < 1.4
        return moved < SAME_MOUNT and max(spread, turned) < SAME_SWEEP and is_as_dense

    def resampled(self, scan: Scan) -> Scan:
        """The scan at the first one's angles. Some lidars give other beams at every turn."""
        first, count = self._first, len(scan.ranges)
        start = wrap(first.angle_min - scan.angle_min) / scan.angle_step
        stretch = first.angle_step / scan.angle_step
        if count == len(first.ranges) and abs(start) + count * abs(stretch - 1) < 0.1:
            return scan  # no beam is a tenth of a step out
        # Each of the first scan's beams, as a fractional index into this one.
        places = (start + stretch * np.arange(len(first.ranges))).clip(-2, count + 1)
        nearest = scan.ranges[places.round().astype(int).clip(0, count - 1)]
        echoes = _measured(scan)
        between = np.interp(places, np.arange(count), echoes)
        steps = np.abs(np.diff(echoes, append=math.nan))[places.astype(int).clip(0, count - 1)]
        # Across the edge of something, the mean of two ranges would be an echo from thin air.
        ranges = np.where(steps < EDGE * between, between.astype(np.float32), nearest)
        ranges[(places < -1) | (places > count)] = NOT_MEASURED
        return replace(scan, angle_min=first.angle_min, angle_step=first.angle_step, ranges=ranges)

    def echoes(self, scan: Scan) -> Echoes:
        ranges = _measured(scan)
        self._noise.update(ranges, scan.angle_step)
        return Echoes(
            ranges > 0, np.where(self._body.owns(ranges, self._noise.noise), math.nan, ranges)
        )

    def apply(self, scan: Scan, echoes: Echoes, now: float) -> Scan:
        """Clean and deskew a scan whose stamp is in our time."""
        timing, track, odometry = self.timing, self._track, self._odometry
        timing.on_stamp(scan.stamp, now)
        yaw = 0.0
        if odometry.has_arrived:
            track.update(timing.period)
            yaw = odometry.pose_at(scan.stamp + timing.offset).yaw
        ranges = echoes.outside.astype(np.float32)
        ranges[self._no_echo.open_beams(scan, echoes.heard, echoes.outside, yaw)] = math.inf
        scan = replace(scan, ranges=ranges, noise=self._noise.noise)
        if not odometry.has_arrived:
            return replace(scan, stamp=min(scan.stamp, now), timing_error=timing.error)
        timing.learn(scan, track, odometry.unbroken_since)
        middle = scan.stamp + timing.offset
        stamp, motion = min(middle, now), None
        if timing.beam_times is not None:
            motion = track.motion(stamp, middle + timing.beam_times)
            motion[:, 2] *= timing.turn_gain
        elif middle > now + 1e-6:  # an instant scan that seems to come from the future
            motion = track.motion(stamp, np.full(len(ranges), middle))
        error = timing.error
        if odometry.unbroken_since > middle - timing.period:  # the motion is only a guess
            error = max(error, timing.period)
        turn_rate = track.fastest_turn(middle, max(timing.period / 2, error))
        return replace(scan, stamp=stamp, motion=motion, timing_error=error, turn_rate=turn_rate)


def _measured(scan: Scan) -> Floats:
    """The ranges that are within the lidar's limits, and NaN for the rest."""
    ranges = scan.ranges.astype(np.float64)
    shortest, longest = max(scan.range_min, SHORTEST), min(scan.no_echo_from, LONGEST)
    ranges[(ranges < shortest) | (ranges >= longest)] = math.nan
    return ranges
