"""The planner's and the driver's logic against the simulator, without ROS."""

from __future__ import annotations

import math

from gridpilot.errors import Blocked, GridpilotError
from gridpilot.exploring.explorer import Explorer
from gridpilot.exploring.settings import ExploreSettings
from gridpilot.geometry import STILL, Goal, Velocity
from gridpilot.motion.lines import Line
from gridpilot.navigation.driver import Driver
from gridpilot.navigation.router import Router
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.navigation.status import BLOCKED, Status
from gridpilot.search.settings import SearchSettings
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator

SLOWEST_CONTROL = 30  # commands a second when odometry is slower, as in the driver node
DRIVING_SEARCH = SearchSettings(algorithm="jps")


class Loop:
    """Passes between the three parts what their nodes pass over topics.

    Attributes:
        log: time, true x, y and yaw, true speed, and the command, at each control step.
    """

    def __init__(
        self,
        scenario: Scenario,
        sim: SimSettings | None = None,
        driver: DriverSettings | None = None,
        search: SearchSettings = DRIVING_SEARCH,
        router: RouterSettings | None = None,
        aims: ExploreSettings | None = None,
    ) -> None:
        sim, driver = sim or SimSettings(), driver or DriverSettings()
        router = router or RouterSettings()
        grid, robot, start, _ = scenario
        self.scenario = scenario
        self.simulator = Simulator(grid, robot, start, sim, driver.allow_unknown)
        self.driver = Driver(robot, driver)
        self.router: Router | Explorer
        if driver.unknown:
            self.router = Explorer(robot, router, search, aims or ExploreSettings())
        else:
            self.router = Router(robot, router, search)
        self.log: list[tuple[float, ...]] = []
        self._frame = "odom" if self.simulator.drifts else "map"
        self._ticks_per_odometry = math.ceil(SLOWEST_CONTROL / sim.odom_rate)
        self.dt = 1 / (sim.odom_rate * self._ticks_per_odometry)
        self._next_scan = 0.0 if sim.lidar or driver.unknown else math.inf
        self._obstacles: tuple[Line, float] = self.driver.obstacles
        self._news = self._silent = False
        self._heard = self.status
        self._sense()
        self.driver.locator.place(start)
        if not driver.unknown:  # else only the simulator ever holds the true map
            self.driver.set_map(grid)
            self.router.set_map(grid)

    @property
    def status(self) -> Status:
        return self.driver.status

    @property
    def done(self) -> bool:
        """Whether the drive has ended and the robot stands."""
        ended = self.router.goal is None and not self.status.active
        return ended and self._silent and self.simulator.velocity.speed < 1e-4

    def go(self, goal: Goal) -> None:
        """Give the planner a goal, which it takes up at the next tick."""
        self._heed()
        self.router.set_goal(goal)
        self._news, self._silent = True, False

    def run(self, seconds: float = math.inf) -> Status:
        """Tick until the drive has ended and the robot stands, or for `seconds`."""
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
            self._sense()
        if now >= self._next_scan - 1e-9:
            self._next_scan += 1 / simulator.robot.lidar_rate
            self._scan(now)
        self._heed()
        if self._news:
            self._plan(now)
        command = self.driver.step(now)
        self._heed()
        self._silent = command is None
        if command is not None:
            simulator.command(command)
        self.log.append((now, *simulator.pose, simulator.velocity.speed, *(command or STILL)))
        simulator.advance(self.dt)
        return command

    def _sense(self) -> None:
        self.driver.locator.on_odometry(
            self.simulator.time, self._frame, *self.simulator.odometry()
        )

    def _scan(self, now: float) -> None:
        changed = self.driver.on_scan(self.simulator.scan(), now)
        if built := self.driver.built_map():
            self._news = True
            if changed:
                self.router.set_map(built, changed)
        if self.driver.obstacles is not self._obstacles:
            self._obstacles, self._news = self.driver.obstacles, True
            self.router.set_obstacles(self._obstacles[0])

    def _plan(self, now: float) -> None:
        self._news = False
        locator = self.driver.locator
        try:
            if path := self.router.update(locator.pose(now)):
                self.driver.follow(path, now)
                self._heard = self.status
        except GridpilotError as error:
            if not (isinstance(error, Blocked) and self.status.active):
                self.driver.fail(str(error))
                self.router.set_goal(None)

    def _heed(self) -> None:
        """What the planner does on hearing the driver's status."""
        before, after, self._heard = self._heard, self.status, self.status
        if after.state == BLOCKED and before.state != BLOCKED:
            self.router.replan()
            self._news = True
        elif before.active and not after.active:
            self.router.set_goal(None)
