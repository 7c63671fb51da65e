"""A round robot among walls that really stop it, with odometry and a lidar."""

from __future__ import annotations

import math
import random

import numpy as np

from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.grid.grid import Grid
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.sim import _world
from gridpilot.sim.base import Base
from gridpilot.sim.settings import SimSettings

TIME_STEP = 0.02  # s; the longest
BEAMS = 360
RELEASE = 0.001  # m from a wall at which a contact has ended


def _moved(pose: Pose, before: Velocity, after: Velocity, dt: float) -> Pose:
    """The pose after `dt`, during which the velocity changes evenly."""
    forward, left = (before.forward + after.forward) / 2, (before.left + after.left) / 2
    turn = (before.turn + after.turn) / 2
    middle = pose.yaw + turn * dt / 2
    cos, sin = math.cos(middle) * dt, math.sin(middle) * dt
    return Pose(
        pose.x + forward * cos - left * sin,
        pose.y + forward * sin + left * cos,
        wrap(pose.yaw + turn * dt),
    )


class Simulator:
    """The map's edge is a wall, and so are unknown cells unless they are allowed.

    Attributes:
        time, pose, velocity: the truth.
        contacts: how often the body has run into a wall.
        min_clearance: the smallest gap there has been between the body and a wall, m.
        distance: how far the body has gone, m.
        drifts: whether odometry counts wheel turns from zero, in place of giving the true pose.
    """

    def __init__(
        self,
        grid: Grid,
        robot: Robot,
        start: Pose,
        settings: SimSettings,
        allow_unknown: bool = False,
    ) -> None:
        self.robot, self.settings, self._allow_unknown = robot, settings, allow_unknown
        self._rng = random.Random(settings.seed)
        self._range_rng = np.random.default_rng(settings.seed)
        self._base = Base(robot, settings, self._rng)
        self._angles = np.arange(BEAMS) * (math.tau / BEAMS) - math.pi
        self.time = self.distance = self._gap_at_least = 0.0
        self.pose, self.velocity = start, STILL
        self.drifts = bool(settings.drift or settings.heading_drift)
        self._counted = Pose()
        self.contacts, self._touching = 0, False
        self.min_clearance = math.inf
        self.set_map(grid)

    def set_map(self, grid: Grid) -> None:
        self.grid, self._to_grid = grid, grid.origin.inverse()
        self._solid = np.ascontiguousarray(grid.blocked(self._allow_unknown)[::-1]).view(np.uint8)
        self._look_round()

    def place(self, pose: Pose) -> None:
        """Pick the robot up and put it down elsewhere. Wheel odometry does not notice."""
        self.pose, self.velocity = pose, STILL
        self._base.stop()
        self._look_round()

    def command(self, velocity: Velocity) -> None:
        self._base.command(velocity, self.time)

    def advance(self, dt: float) -> None:
        longest = min(TIME_STEP, self.robot.radius / self.robot.max_speed / 2)
        steps = math.ceil(dt / longest - 1e-6)
        for _ in range(steps):
            self._step(dt / steps)

    def odometry(self) -> tuple[Pose, Velocity]:
        pose = self._counted if self.drifts else self.pose
        velocity = self._miscounted(self._base.wheels) if self.drifts else self.velocity
        if noise := self.settings.noise:
            gauss = self._rng.gauss  # the heading's noise is that of a point half a metre away
            pose = Pose(gauss(pose.x, noise), gauss(pose.y, noise), gauss(pose.yaw, 2 * noise))
        return pose, velocity

    def scan(self) -> Scan:
        robot, size = self.robot, self.grid.resolution
        x, y, yaw = self._to_grid.compose(self.pose.compose(robot.lidar_mount))
        reach = robot.lidar_range
        ranges = _world.cast_rays(self._solid, x / size, y / size, self._angles + yaw, reach / size)
        ranges *= size
        if self.settings.lidar_noise:
            ranges += self._range_rng.normal(0, self.settings.lidar_noise, BEAMS)
        ranges = ranges.astype(np.float32)
        return Scan(self.time, -math.pi, math.tau / BEAMS, 0.01, reach, ranges, robot.lidar_mount)

    def _step(self, dt: float) -> None:
        before, counted = self.velocity, self._base.wheels
        self.velocity = self._base.advance(self.time, dt)
        self.time += dt
        pose = _moved(self.pose, before, self.velocity, dt)
        length = pose.distance(self.pose)
        self._gap_at_least -= length
        if length and self._gap_at_least < max(self.min_clearance, RELEASE):
            gap = self._gap(pose, max(self.min_clearance, RELEASE) + self.robot.radius)
            if gap < 0 and gap < (had := self._gap(self.pose, length)):
                self.contacts += not self._touching
                self._touching, self._gap_at_least, self.min_clearance = True, 0.0, 0.0
                self._base.stall()
                self.velocity = Velocity(turn=self.velocity.turn)
                share, (x, y, _) = max(had, 0) / (had - gap), self.pose  # as far as the wall
                pose = Pose(x + share * (pose.x - x), y + share * (pose.y - y), pose.yaw)
                length *= share
            else:
                self._touching &= gap < RELEASE
                self._gap_at_least = gap
                self.min_clearance = min(self.min_clearance, max(gap, 0.0))
        self.pose = pose
        self.distance += length
        if self.drifts:
            before, after = self._miscounted(counted), self._miscounted(self._base.wheels)
            self._counted = _moved(self._counted, before, after, dt)

    def _miscounted(self, wheels: Velocity) -> Velocity:
        scale = 1 + self.settings.drift
        turn = wheels.turn * scale + self.settings.heading_drift * wheels.speed
        return Velocity(wheels.forward * scale, wheels.left * scale, turn)

    def _gap(self, pose: Pose, limit: float) -> float:
        """From the body to the nearest wall, at most `limit`; negative if they overlap."""
        size, radius = self.grid.resolution, self.robot.radius
        x, y, _ = self._to_grid.compose(pose)
        reach = (limit + radius) / size
        return _world.distance_to_wall(self._solid, x / size, y / size, reach) * size - radius

    def _look_round(self) -> None:
        self._gap_at_least = self._gap(self.pose, 100 * self.grid.resolution + self.robot.radius)
        self.min_clearance = min(self.min_clearance, max(self._gap_at_least, 0.0))
