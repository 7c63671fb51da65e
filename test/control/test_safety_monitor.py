import math
import random

import pytest
from closed_loop import room

from gridpilot.control.base_model import BaseModel
from gridpilot.control.safety_monitor import Demand, SafetyMonitor
from gridpilot.costmap.local_view import LocalView
from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.localization.localization import Localization
from gridpilot.robot.model import load_robot, presets
from gridpilot.sensors.lidar import Lidar

HALL = Clearance(room(20, 20))
MIDDLE = Pose(10, 10)


class Bench:
    """A monitor, with odometry that reports whatever was last commanded."""

    def __init__(self, robot="jackal"):
        self.robot, self.now = load_robot(robot), 0.0
        self.base, self.localization = BaseModel(self.robot), Localization(self.robot)
        lidar = Lidar(self.robot, self.localization.odometry, lambda reach: False)
        self.monitor = SafetyMonitor(self.base, self.localization, lidar, LocalView(self.robot))
        self.pose = Pose()

    def send(self, demand, pose=MIDDLE):
        self.now += 0.02
        self.pose = self.pose.advanced(self.base.last, 0.02)
        self.localization.on_odometry(0.0, self.pose, self.base.last, self.now)
        return self.monitor.command(demand, pose, HALL, self.now)

    def at_top_speed(self):
        for _ in range(100):
            self.send(Demand(Velocity(self.robot.max_speed)))
        assert self.base.last.forward == self.robot.max_speed
        return self


@pytest.mark.parametrize("name", presets())
def test_whatever_is_demanded_the_command_is_finite_and_within_every_limit(name):
    bench, rng = Bench(name), random.Random(name)
    robot, last = bench.robot, STILL
    for _ in range(2000):
        values = (0, 0.1, -1, 30, 1e300, -1e308, math.inf, math.nan)
        wanted = Velocity(*rng.choices(values, (5, 5, 5, 5, 1, 1, 0.05, 0.05), k=3))
        command = bench.send(Demand(wanted))
        assert command.speed + abs(command.turn) * robot.track / 2 <= robot.max_speed + 1e-9
        assert abs(command.turn) <= robot.max_turn_rate
        if command != STILL:
            assert math.dist(command[:2], last[:2]) <= robot.max_accel * 0.02 + 1e-9
            assert abs(command.turn - last.turn) <= robot.max_turn_accel * 0.02 + 1e-9
        last = command


@pytest.mark.parametrize(("clear_ahead", "stops"), [(0.79, True), (0.99, True), (1.01, False)])
def test_it_stops_when_the_way_is_shorter_than_braking_and_the_standoff(clear_ahead, stops):
    bench = Bench().at_top_speed()  # 2 m/s at 2.5 m/s2 takes 0.8 m
    assert (bench.send(Demand(Velocity(2), clear_ahead, standoff=0.2)) == STILL) == stops
    assert bench.monitor.is_braking(bench.now + 0.7) == stops


def test_an_abort_keeps_steering_only_if_braking_straight_on_would_hit_a_wall():
    bench, swerve = Bench().at_top_speed(), Demand(Velocity(1.9, 0, 1), abort=True)
    assert bench.send(swerve, Pose(19.2, 10)).turn > 0
    assert bench.send(swerve, Pose(18.5, 10)) == STILL


def test_it_is_silent_until_there_has_been_a_drive_and_soon_after_one():
    bench = Bench()
    assert bench.monitor.stop(0) is None
    bench.at_top_speed()
    assert [bench.monitor.stop(bench.now) for _ in range(6)] == [STILL] * 4 + [None] * 2


def test_a_lower_top_speed_is_reached_as_fast_as_the_robot_can_brake():
    bench, speeds = Bench().at_top_speed(), []
    for _ in range(40):
        bench.monitor.limit_speed(0.5)
        speeds.append(bench.send(Demand(Velocity(2))).forward)
    assert speeds == pytest.approx([max(2 - 0.05 * step, 0.5) for step in range(1, 41)])


def test_odometry_that_does_not_answer_the_commands_is_not_driven_on():
    bench = Bench("burger")
    with pytest.raises(NavigationError, match="not moving"):
        for now in range(50):
            bench.localization.on_odometry(0.0, Pose(), STILL, now / 50)
            bench.monitor.check_inputs(now / 50)
            bench.monitor.command(Demand(Velocity(0.2)), MIDDLE, HALL, now / 50)


def test_a_clock_that_stands_still_is_noticed_on_the_walls():
    running = Bench().monitor.clock_is_running
    assert [running(0, 1000), running(5, 1001), running(5, 1001.2)] == [False, True, True]
    assert [running(5, 1001.4), running(5.02, 1009)] == [False, True]
