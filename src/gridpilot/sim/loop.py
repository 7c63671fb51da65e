"""The navigator and the planner server against the simulator, without ROS."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

from gridpilot.costmap.zones import Keepout, SpeedZones
from gridpilot.formats.masks import Masks
from gridpilot.geometry import STILL, Goal, Pose, Velocity
from gridpilot.grid.grid import Grid
from gridpilot.localization.localizers import Anchor
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.messages import PlanRequest, PlanResult
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.planner_server import PlannerServer
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.snapshot import Snapshot
from gridpilot.planning.settings import DrivingSearchSettings, PlannerSettings
from gridpilot.search.settings import SearchSettings
from gridpilot.sensors.scan import Scan
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator

SLOWEST_CONTROL = 30  # commands a second when odometry is slower, as in the driver node


class Loop:
    """Passes between the three parts what their nodes pass over topics, and decides nothing.

    Each `send_` method stands for one topic, so a subclass can delay or spoil its messages.

    Attributes:
        log: time, true x, y and yaw, true speed, and the command, at each control step.
        after_tick: called with this loop after each step, and with any that it is compared with.
    """

    def __init__(
        self,
        scenario: Scenario,
        sim: SimSettings | None = None,
        driver: DriverSettings | None = None,
        search: SearchSettings | None = None,
        planner: PlannerSettings | None = None,
        mission: MissionSettings | None = None,
    ) -> None:
        sim, driver = sim or SimSettings(), driver or DriverSettings()
        search = replace(search or DrivingSearchSettings(), allow_unknown=driver.allow_unknown)
        mission = replace(mission or MissionSettings(), unknown=driver.unknown)
        grid, robot, start, *_ = scenario
        self.scenario = scenario
        self.simulator = Simulator(
            scenario.world or grid, robot, start, sim, driver.allow_unknown, scenario.glass
        )
        self._next_goal_id = itertools.count(1).__next__
        self.navigator = Navigator(robot, driver, self._next_goal_id)
        self.planner = PlannerServer(robot, search, planner or PlannerSettings(), mission, self)
        self.planner.may_leave_map = scenario.world is not None  # else the map's edge is a wall
        self.planner.pace = self.navigator.pace
        self.log: list[tuple[float, ...]] = []
        self.after_tick: Callable[[Loop], None] = lambda loop: None
        odometry_rate = sim.odometry_rate(robot)
        self._ticks_per_odometry = math.ceil(SLOWEST_CONTROL / odometry_rate)
        self.dt = 1 / (odometry_rate * self._ticks_per_odometry)
        self.navigator.base.run_in_lockstep(self.dt)
        self._has_lidar = sim.lidar or driver.unknown
        self._obstacles = self.navigator.perception.obstacles.points
        self.masks = Masks()
        self._is_silent = False
        self.navigator.localization.odom_frame = "odom" if self.simulator.drifts else "map"
        if scenario.initial_pose:
            self.navigator.localization.place(scenario.initial_pose)
        self.navigator.localization.on_odometry(0.0, *self.simulator.odometry(), 0.0)
        if not driver.unknown:  # else only the simulator ever holds the true map
            self.send_map(grid)

    @property
    def status(self) -> Snapshot:
        return self.navigator.snapshot

    @property
    def done(self) -> bool:
        """Whether the goal has ended and the robot stands."""
        return self._is_silent and not self.status.active and self.simulator.velocity.speed < 1e-4

    def robot_pose(self) -> Pose:
        return self.navigator.localization.pose(self.simulator.time)

    def frame_pose(self, name: str) -> Pose:
        return self.navigator.localization.frame_pose(name, self.simulator.time)

    def anchor(self, place: Pose) -> Anchor:
        return self.navigator.perception.anchor(place)

    def go(self, goal: Goal) -> int:
        """Give a goal, which the planner takes up at the next tick. Returns its id."""
        self._pass_requests()
        goal_id = self._next_goal_id()
        self.planner.submit(goal_id, goal, "", self.simulator.time)
        self.send_accepted(goal_id, goal)
        return goal_id

    def place(self, pose: Pose) -> None:
        """Move the robot and tell the navigator so, as `initialpose` does."""
        self.simulator.place(pose)
        self.navigator.localization.place(pose)

    def run(self, seconds: float = math.inf) -> Snapshot:
        """Tick until the goal has ended and the robot stands, or for `seconds`."""
        end = self.simulator.time + seconds
        while self.simulator.time < end - 1e-9:
            self.tick()
            if self.done:
                break
        return self.status

    def tick(self) -> Velocity | None:
        """One control step; returns the command that was sent."""
        simulator, now = self.simulator, self.simulator.time
        if len(self.log) % self._ticks_per_odometry == 0:
            self.send_odometry(now, *simulator.odometry())
        for scan in simulator.scans() if self._has_lidar else ():
            self.send_scan(scan)
        if simulator.settings.bumper:
            self.navigator.on_bumper(simulator.bumped)
        if self.navigator.perception.obstacles.points is not self._obstacles:
            self._obstacles = self.navigator.perception.obstacles.points
            self.planner.set_obstacles(self._obstacles)
        if self.navigator.requests:
            self._pass_requests()
        if self.planner.is_due and (result := self.planner.update(now)):
            self.send_result(result)
        command = self.navigator.step(now, now)
        self._is_silent = command is None
        if command is not None:
            simulator.command(command)
        self.log.append((now, *simulator.pose, simulator.velocity.speed, *(command or STILL)))
        simulator.advance(self.dt)
        self.after_tick(self)
        return command

    def send_map(self, grid: Grid) -> None:
        self.navigator.perception.set_map(grid)
        self.planner.set_map(grid)

    def send_masks(self, masks: Masks) -> None:
        self.masks, is_exact = masks, self.navigator.localization.is_exact
        keepout = Keepout(masks.keepout, is_exact) if masks.keepout else None
        self.navigator.perception.set_speed_zones(SpeedZones(masks.speed) if masks.speed else None)
        self.navigator.perception.set_keepout(keepout)
        self.planner.set_keepout(keepout)

    def send_odometry(self, stamp: float, pose: Pose, twist: Velocity) -> None:
        self.navigator.localization.on_odometry(stamp, pose, twist, self.simulator.time)

    def send_scan(self, scan: Scan) -> None:
        changed = self.navigator.on_scan(scan, self.simulator.time)
        if changed and (built := self.navigator.perception.built_map):
            self.planner.set_map(built, changed)
        self.planner.on_motion()

    def send_accepted(self, goal_id: int, goal: Goal) -> None:
        self.navigator.accept(goal_id, goal)

    def send_result(self, result: PlanResult) -> None:
        self.navigator.on_plan(result)

    def send_request(self, request: PlanRequest) -> None:
        if result := self.planner.on_request(request, self.simulator.time):
            self.send_result(result)

    def _pass_requests(self) -> None:
        while self.navigator.requests:
            self.send_request(self.navigator.requests.popleft())
