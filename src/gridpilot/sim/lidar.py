"""A simulated lidar that spins while the robot moves, and reports late and with errors."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Floats, Pose, wrap
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.sim.settings import SimSettings

# From positions, as complex numbers, and headings to the distances that those rays travel.
Cast = Callable[[NDArray[np.complex128], Floats], Floats]

BEAMS = 360
NO_ECHO = {"inf": math.inf, "zero": 0.0, "nan": math.nan}
POST_PLACES = 0.9 * np.exp(1j * np.radians([45, 135, 225, 315]))  # in robot radii
POST_RADIUS = 0.04  # in robot radii


def to_disc(origins: NDArray, angles: Floats, centre: complex, radius: float) -> Floats:
    """How far each ray goes before it meets a disc; infinity if it does not."""
    local = (centre - origins) * np.exp(-1j * angles)
    inside = radius**2 - local.imag**2
    distance = local.real - np.sqrt(inside.clip(min=0))
    return np.where((inside > 0) & (distance > 0), distance, math.inf)


class SimulatedLidar:
    """Tell it each pose with `on_pose`, and collect its scans from `due`."""

    def __init__(self, robot: Robot, settings: SimSettings, cast: Cast) -> None:
        self._robot, self._settings, self._cast = robot, settings, cast
        self._rng = np.random.default_rng(settings.seed)
        self._angles = np.arange(BEAMS) * (math.tau / BEAMS) - math.pi
        self._period = 1 / robot.lidar_rate
        self._duration = 0.0 if settings.sweep == "instant" else self._period
        # When each beam is measured, in seconds before the end of the sweep.
        self._ages = self._duration * (1 - np.arange(BEAMS) / BEAMS)
        if settings.sweep == "backward":
            self._ages = self._ages[::-1]
        self._track: deque[tuple[float, float, float, float]] = deque()
        self._under_way: deque[tuple[float, Scan]] = deque()
        self._next_sweep = -settings.scan_delay  # so the first scan is there at time 0
        self._to_posts = np.full(BEAMS, math.inf)
        lidar = np.array(complex(robot.lidar_x, robot.lidar_y))
        for place in POST_PLACES * robot.radius if settings.posts else ():
            post = to_disc(lidar, self._angles + robot.lidar_yaw, place, POST_RADIUS * robot.radius)
            self._to_posts = np.minimum(self._to_posts, post)

    def on_pose(self, time: float, pose: Pose, carried: bool = False) -> None:
        track = self._track
        if carried or not self._duration:
            track.clear()
        yaw = track[-1][3] + wrap(pose.yaw - track[-1][3]) if track else pose.yaw
        track.append((time, pose.x, pose.y, yaw))
        while time - track[0][0] > 2 * self._period:
            track.popleft()

    def due(self, now: float) -> Iterator[Scan]:
        """The scans that have reached the computer since the last call."""
        if now >= self._next_sweep - 1e-9:
            end = now if now else self._next_sweep
            self._next_sweep = max(self._next_sweep + self._period, now)
            self._under_way.append((end + self._settings.scan_delay, self.sweep(end)))
        while self._under_way and self._under_way[0][0] <= now + 1e-9:
            yield self._under_way.popleft()[1]

    def sweep(self, end: float) -> Scan:
        """The scan whose sweep ends at this time."""
        robot, settings, rng = self._robot, self._settings, self._rng
        times, *track = np.array(self._track).T
        x, y, yaw = (np.interp(end - self._ages, times, column) for column in track)
        origins = x + 1j * y + complex(robot.lidar_x, robot.lidar_y) * np.exp(1j * yaw)
        ranges = self._cast(origins, yaw + robot.lidar_yaw + self._angles)
        ranges = np.minimum(ranges, self._to_posts)
        if settings.range_noise:
            ranges *= rng.normal(1, settings.range_noise, BEAMS).clip(min=0.01)
        if settings.lidar_noise:
            ranges += rng.normal(0, settings.lidar_noise, BEAMS)
        if settings.dropout:
            ranges[rng.random(BEAMS) < settings.dropout] = math.inf
        ranges[ranges > robot.lidar_range] = NO_ECHO[settings.no_echo]
        stamp = end - self._duration * (settings.stamp == "start")
        step, measured = math.tau / BEAMS, ranges.astype(np.float32)
        return Scan(stamp, -math.pi, step, 0.01, robot.lidar_range, measured, robot.lidar_mount)
