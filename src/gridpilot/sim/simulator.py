"""A round robot among walls that really stop it, with odometry and a lidar."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.grid.grid import Grid
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.sim import people
from gridpilot.sim.base import Base
from gridpilot.sim.lidar import SimulatedLidar, to_disc
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.walls import TrueWalls

TIME_STEP = 0.02  # s; the longest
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
    """`grid` is the true world. The walls of `glass` stop the body, and let beams through.

    Attributes:
        time, pose, velocity: the truth.
        contacts: how often the body has run into a wall, a person or another robot.
        min_clearance: the smallest gap there has been between the body and a wall, m.
        bumped: whether the front half of the body is pressed against something.
        distance: how far the body has gone, m.
        drifts: whether odometry counts wheel turns from zero, in place of giving the true pose.
        neighbours: the other robots in the same world, which stop the body and the beams.
    """

    def __init__(
        self,
        grid: Grid,
        robot: Robot,
        start: Pose,
        settings: SimSettings,
        allow_unknown: bool = False,
        glass: Grid | None = None,
    ) -> None:
        self.robot, self.settings, self._allow_unknown = robot, settings, allow_unknown
        self._rng = random.Random(settings.seed)
        self._base = Base(robot, settings, self._rng)
        self._lidar = SimulatedLidar(robot, settings, self._cast)
        self._lidar.on_pose(0.0, start)
        self._glass = glass and TrueWalls(glass, allow_unknown=True)
        self.crowd: people.Crowd | None = None
        if settings.people:
            self.crowd = people.Crowd(grid, settings.people, start, robot.radius, settings.seed)
        self.neighbours: list[Simulator] = []
        self.time = self.distance = self._gap_at_least = 0.0
        self.pose, self.velocity = start, STILL
        self.drifts = bool(settings.drift or settings.heading_drift)
        self._counted = Pose()
        self.contacts, self._touching, self.bumped = 0, False, False
        self.min_clearance = math.inf
        self.set_map(grid)

    def set_map(self, grid: Grid) -> None:
        self.grid, self._walls = grid, TrueWalls(grid, self._allow_unknown)
        self._look_round()

    def place(self, pose: Pose) -> None:
        """Pick the robot up and put it down elsewhere. Wheel odometry does not notice."""
        self.pose, self.velocity = pose, STILL
        self._base.stop()
        self._lidar.on_pose(self.time, pose, carried=True)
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
        """The scan whose sweep ends now."""
        return self._lidar.sweep(self.time)

    def scans(self) -> Iterator[Scan]:
        """The scans that have become due since the last call."""
        return self._lidar.due(self.time)

    def _cast(self, origins: NDArray, angles: NDArray) -> NDArray[np.float64]:
        ranges = self._walls.cast(origins, angles, self.robot.lidar_range)
        for centre, radius in self._bodies():
            ranges = np.minimum(ranges, to_disc(origins, angles, centre, radius))
        return ranges

    def _bodies(self) -> Iterator[tuple[complex, float]]:
        """The centre and radius of each person and each other robot."""
        for person in self.crowd.people if self.crowd else ():
            yield person.place, people.RADIUS
        for other in self.neighbours:
            yield complex(other.pose.x, other.pose.y), other.robot.radius

    def _gap_to_bodies(self, pose: Pose) -> float:
        here = complex(pose.x, pose.y)
        gaps = (abs(centre - here) - radius for centre, radius in self._bodies())
        return min(gaps, default=math.inf) - self.robot.radius

    def _step(self, dt: float) -> None:
        before, counted = self.velocity, self._base.wheels
        self.velocity = self._base.advance(self.time, dt)
        self.time += dt
        pose = _moved(self.pose, before, self.velocity, dt)
        if self.crowd:
            self.crowd.advance(dt, complex(self.pose.x, self.pose.y))
        if length := pose.distance(self.pose):
            if (share := self._free_share(pose, length)) < 1:
                pose, length = self._collide(pose, share), length * share
            self.distance += length
        self.pose = pose
        self._lidar.on_pose(self.time, pose)
        if self.drifts:
            before, after = self._miscounted(counted), self._miscounted(self._base.wheels)
            self._counted = _moved(self._counted, before, after, dt)

    def _free_share(self, pose: Pose, length: float) -> float:
        """How much of the step to `pose` can be made before the body touches something."""
        gap = math.inf
        if (self.crowd or self.neighbours) and (gap := self._gap_to_bodies(pose)) < 0:
            had = self._gap_to_bodies(self.pose)
            return had / (had - gap) if had > 0 else 0.0
        self._gap_at_least -= length  # walls are measured only when one may be the nearest yet
        if self._gap_at_least < max(self.min_clearance, RELEASE):
            to_wall = self._gap(pose, max(self.min_clearance, RELEASE) + self.robot.radius)
            if to_wall < 0 and to_wall < (had := self._gap(self.pose, length)):
                return had / (had - to_wall) if had > 0 else 0.0
            self._gap_at_least, gap = to_wall, min(gap, to_wall)
            self.min_clearance = min(self.min_clearance, max(to_wall, 0.0))
        if gap >= RELEASE:
            self._touching = self.bumped = False
        return 1.0

    def _collide(self, pose: Pose, share: float) -> Pose:
        """Stop the body after this share of its step to `pose`. It can still turn."""
        x, y, yaw = self.pose
        self.contacts += not self._touching
        self._touching, self._gap_at_least, self.min_clearance = True, 0.0, 0.0
        self.bumped = (pose.x - x) * math.cos(yaw) + (pose.y - y) * math.sin(yaw) > 0
        self._base.stall()
        self.velocity = Velocity(turn=self.velocity.turn)
        return Pose(x + share * (pose.x - x), y + share * (pose.y - y), pose.yaw)

    def _miscounted(self, wheels: Velocity) -> Velocity:
        scale = 1 + self.settings.drift
        turn = wheels.turn * scale + self.settings.heading_drift * wheels.speed
        return Velocity(wheels.forward * scale, wheels.left * scale, turn)

    def _gap(self, pose: Pose, limit: float) -> float:
        """From the body to the nearest wall, at most `limit`; negative if they overlap."""
        distance = self._walls.distance(pose, limit + self.robot.radius)
        if self._glass:
            distance = self._glass.distance(pose, distance)
        return distance - self.robot.radius

    def _look_round(self) -> None:
        self._gap_at_least = self._gap(self.pose, 100 * self.grid.resolution + self.robot.radius)
        self.min_clearance = min(self.min_clearance, max(self._gap_at_least, 0.0))


def share_world(simulators: list[Simulator]) -> None:
    """Let these robots see and touch each other. The caller steps them together."""
    for each in simulators:
        each.neighbours = [other for other in simulators if other is not each]
