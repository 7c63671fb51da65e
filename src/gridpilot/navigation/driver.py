"""The driver node's logic: drives the latest path, and decides when the robot must stop."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput, GridpilotError, NotLocated
from gridpilot.geometry import Pose, Velocity
from gridpilot.grid.clearance import Clearance, as_points
from gridpilot.grid.grid import Box, Grid
from gridpilot.motion.fitting import Task
from gridpilot.motion.lines import Line, lengths
from gridpilot.motion.robot import Robot
from gridpilot.motion.trajectory import Trajectory
from gridpilot.motion.wheels import Wheels
from gridpilot.navigation.chart import Chart
from gridpilot.navigation.follower import Follower
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.senses import Senses
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.status import ARRIVED, BLOCKED, CANCELLED, DRIVING, FAILED, IDLE, Status
from gridpilot.navigation.watchdog import Watchdog
from gridpilot.sensing.locator import Locator
from gridpilot.sensing.scan import Scan

FIRST_POSE_WAIT = 1.0  # s for which a path may arrive before the robot's pose is known
NEW_PATH_WAIT = 3.0  # s to wait for a planner, when no obstacle could clear by itself
PARTING_ZEROS = 3
LONGEST_PATH = 2_000_000  # robot radii


def _open_ground(line: Line, pose: Pose) -> Clearance:
    """Stands in for a map that has not come: one free cell, larger than the path."""
    points = np.vstack((line, pose[:2]))
    corner = points.min(axis=0) - 100
    return Clearance(Grid.from_array([[0]], float((points - corner).max()) + 100, Pose(*corner)))


class Driver:
    """Feed `locator` and the `set_`, `on_` and `follow` methods; publish what `step` returns.

    Attributes:
        status: what the driver is doing, and why it stopped.
        plan: the (n, 3) poses that will be driven, or None.
    """

    def __init__(self, robot: Robot, settings: DriverSettings) -> None:
        self.robot, self.settings = robot, settings
        self.locator = Locator()
        self.senses = Senses(robot, settings, self.locator)
        self.wheels = Wheels(robot)
        self.status = Status()
        self._chart: Chart | None = None
        self._follower: Follower | None = None
        self._pending: CellPath | None = None
        self._plan: tuple[Trajectory, NDArray[np.float64]] | None = None
        self._pose = Pose()
        self._asked_at = 0.0
        self._watchdog = Watchdog(0.0, robot.max_speed)
        self._walls_changed = self._halted = self._final = False
        self._zeros = 0

    def configure(self, settings: DriverSettings) -> None:
        """Use other settings from the next drive on. Raises BadInput."""
        for name in ("unknown", "allow_unknown", "localise"):
            if getattr(settings, name) != getattr(self.settings, name):
                raise BadInput(f"{name} can only be set at the start")
        self.settings = settings

    def set_map(self, grid: Grid) -> None:
        if not self.settings.unknown:
            self.senses.set_map(grid)
            self._chart_map(grid, None)

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Take in a scan. Returns the box in which the walls of `built_map` changed, if any."""
        box = self.senses.on_scan(scan, now, self.status.active)
        if box and (built := self.built_map()):
            self._chart_map(built, box)
        if self._chart:
            self._chart.set_obstacles(self.obstacles[0])
        if self._follower:
            self._follower.on_sight(self.senses.seen)
        return box

    def follow(self, path: CellPath, now: float) -> None:
        """Drive a path in place of the last. An empty one stops the robot."""
        points = as_points(path.points)
        if not len(points):
            if self.status.active:
                self._end(IDLE, "")
        elif not (np.isfinite(points).all() and math.isfinite(path.yaw or 0)):
            self.fail("the path holds a pose that is not a number")
        elif (length := float(lengths(points).sum())) > LONGEST_PATH * self.robot.radius:
            self.fail(f"the path is longer than {LONGEST_PATH * self.robot.radius:.0f} m")
        else:
            if not self.status.active:
                top = min(self.robot.max_speed, self.settings.max_speed or math.inf)
                self.wheels.robot = replace(self.robot, max_speed=max(top, 0.01))
                self._watchdog = Watchdog(now, self.wheels.robot.max_speed)
            self._pending, self._asked_at = replace(path, points=points), now
            self.status = Status(DRIVING, "", length)

    def cancel(self, reason: str = "") -> None:
        self._end(CANCELLED, reason)

    def fail(self, reason: str) -> None:
        self._end(FAILED, reason)

    def step(self, now: float) -> Velocity | None:
        """The command to send now, or None to stay silent."""
        if self._follower or self._pending:
            try:
                return self._drive(now)
            except GridpilotError as error:
                if self.status.active:
                    self.fail(str(error))
                if isinstance(error, NotLocated):
                    self._follower = None
        if self._follower:
            return self.step(now)
        if not self._zeros:
            return None
        self._zeros -= 1
        return self.wheels.halt(now)

    @property
    def plan(self) -> NDArray[np.float64] | None:
        if not (self.status.active and self._follower and self._follower.tracker):
            return None
        trajectory = self._follower.tracker.trajectory
        if not self._plan or self._plan[0] is not trajectory:
            self._plan = trajectory, trajectory.poses(self._pose.yaw)
        return self._plan[1]

    @property
    def line(self) -> Line | None:
        """Every point of the line that is being tracked; `plan` has only enough to show it."""
        tracker = self._follower and self._follower.tracker
        return tracker.trajectory.points if tracker else None

    @property
    def obstacles(self) -> tuple[Line, float]:
        """The centres of the cells where the lidar sees what the map lacks, and their size."""
        return self.senses.obstacles

    @property
    def correction(self) -> Pose | None:
        """The transform from map to odometry, when it is ours to publish."""
        return self.locator.map_to_odom if self.locator.source == "placed" else None

    def built_map(self) -> Grid | None:
        return self.senses.mapper.grid if self.senses.mapper else None

    def _drive(self, now: float) -> Velocity | None:
        locator, wheels = self.locator, self.wheels
        try:
            measured = locator.pose(now)
            self.senses.check(now)
        except NotLocated:
            if not self._follower and now - self._asked_at < FIRST_POSE_WAIT:
                return None
            raise
        assert locator.stamp is not None
        wheels.measure(locator.stamp, locator.velocity, locator.period)
        self._pose = pose = wheels.predict(measured, locator.stamp, now)
        if self._halted and now < wheels.still_from:
            return wheels.halt(now)
        self._halted = False
        if self._pending:
            self._take(self._pending, pose)
        follower = self._follower
        assert follower
        if self._walls_changed and self._chart:
            self._walls_changed = False
            follower.on_walls(self._chart.clearance, pose)
        if not self.status.active:
            return self._wind_down(follower, pose, now)

        # Keep well back from a thing that may be moving; a wall on the map is only a wall.
        obstacles = len(self.obstacles[0]) > 0
        standoff = min(1.5 * self.robot.radius, 0.2) if obstacles else 0.0
        room = follower.room_to_brake()
        wanted = follower.command(pose, now, standoff)
        self._report(follower, measured, now, obstacles)
        urgent = room < standoff or follower.is_far_off
        if wheels.last.speed and urgent and (room < 0 or self._can_halt(pose)):
            self._halted = True
            return wheels.halt(now)
        return wheels.send(wanted, now)

    def _take(self, path: CellPath, pose: Pose) -> None:
        self._pending = None
        clearance = self._chart.clearance if self._chart else _open_ground(path.points, pose)
        if not self._follower:
            self._follower = Follower(self.wheels, clearance)
            self._follower.on_sight(self.senses.seen)
        smooth = self.settings.follow == "smooth" and not path.exact
        keep_shape = not (path.loose and self._chart)
        self._follower.take(Task(path.points, path.yaw, smooth, keep_shape), pose, clearance)
        self._final = path.final

    def _report(self, follower: Follower, pose: Pose, now: float, obstacles: bool) -> None:
        """Set the status. Raises GridpilotError when the drive is getting nowhere."""
        if follower.arrived and self._final:
            self._end(ARRIVED, "")
            return
        if follower.arrived:
            follower.trouble = "the rest of the path has not come"
        if follower.trouble and not self.wheels.last.speed:
            patience = self.settings.patience if obstacles else NEW_PATH_WAIT
            self._watchdog.waiting(follower.trouble, patience, now)
        else:
            self._watchdog.driving(pose, now)
        remaining = follower.tracker.remaining if follower.tracker else self.status.remaining_m
        self.status = Status(BLOCKED if follower.trouble else DRIVING, follower.trouble, remaining)

    def _wind_down(self, follower: Follower, pose: Pose, now: float) -> Velocity:
        """Send zero as soon as that is safe; until then, brake along the line."""
        if self._can_halt(pose):
            self._follower, self._halted = None, True
            return self.wheels.halt(now)
        return self.wheels.send(follower.command(pose, now, 0.0), now)

    def _can_halt(self, pose: Pose) -> bool:
        """Whether the robot, left to brake straight on, stays clear of the walls."""
        last, robot = self.wheels.last, self.robot
        speed = min(last.speed, self.locator.velocity.speed + robot.max_accel * self.wheels.latency)
        if not self._chart or robot.braking_distance(speed) < 0.002:
            return True
        time = robot.braking_distance(speed) / last.speed
        end = pose.compose(Pose(last.forward * time, last.left * time))
        return self._chart.clearance.first_blocked((pose[:2], end[:2]), self.robot.safe) is None

    def _end(self, state: str, reason: str) -> None:
        if self._follower:
            self._follower.stop()
            self._zeros = PARTING_ZEROS
        self._pending, self.status = None, Status(state, reason)

    def _chart_map(self, grid: Grid, box: Box | None) -> None:
        if self._chart:
            self._chart.set_map(grid, box)
        else:
            allow_unknown = self.settings.allow_unknown or self.settings.unknown
            self._chart = Chart(grid, self.robot, allow_unknown, self._on_walls)
            self._on_walls(None)

    def _on_walls(self, box: Box | None) -> None:
        self._walls_changed = True
