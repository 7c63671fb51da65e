"""The model of the base alone, against the simulator's base or a few lines of arithmetic."""

import math
import random
from itertools import pairwise

import pytest
from closed_loop import room

from gridpilot.control.base_model import BaseModel
from gridpilot.control.pose_smoother import PoseSmoother
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.robot.limits import within_limits
from gridpilot.robot.model import load_robot
from gridpilot.sensors.odometry import Odometry
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator

FLOOR = room(20, 20, size=0.5)
MOVES = Velocity(0.12), Velocity(turn=1.2), Velocity(0.08, 0, -0.8), STILL


class Bench:
    def __init__(self, epoch=0.0, **flaws):
        self.robot, self.epoch = load_robot(), epoch
        self.world = Simulator(FLOOR, self.robot, Pose(10, 10), SimSettings(**flaws))
        self.base, self.odometry = BaseModel(self.robot), Odometry(self.robot)

    def send(self, wanted, seconds, is_held=False):
        """Returns the pose that the model predicted last."""
        for _ in range(round(seconds / 0.02)):
            now, (pose, twist) = self.epoch + self.world.time, self.world.odometry()
            self.odometry.update(now, pose, twist, now)
            predicted = self.base.predict(self.odometry.pose, self.odometry, now)
            self.base.record(within_limits(self.robot, self.base.last, wanted, 0.02), now)
            self.world.command(STILL if is_held else self.base.last)
            self.world.advance(0.02)
        return predicted

    def exercise(self):
        for move in MOVES * 2:
            self.send(move, 1)
        return self


@pytest.mark.parametrize(
    ("delay", "lag", "gain"), [(0, 0, 1), (0.08, 0.05, 0.95), (0.4, 0, 0.5), (0.1, 0.3, 1.5)]
)
@pytest.mark.parametrize("epoch", [0, 1.8e9])
def test_delay_lag_and_gain_are_learnt(delay, lag, gain, epoch):
    base = Bench(epoch, delay=delay, lag=lag, gain=gain).exercise().base
    assert base.latency == pytest.approx(delay + lag + base.period, abs=0.03)
    assert base.gain == pytest.approx((gain, gain), abs=0.035)


def test_they_are_learnt_from_noisy_poses():
    base = Bench(delay=0.2, gain=0.7, noise=0.003).exercise().exercise().base
    assert base.latency == pytest.approx(0.22, abs=0.05)
    assert base.gain == pytest.approx((0.7, 0.7), abs=0.07)


def test_the_prediction_is_where_the_robot_comes_to_rest():
    bench = Bench(delay=0.2, lag=0.2, gain=1.2).exercise()
    bench.send(Velocity(0.15, 0, 0.5), 1.5)
    predicted, then = bench.send(STILL, 0.18), bench.world.pose
    bench.send(STILL, 3)
    assert bench.world.pose.distance(then) > 0.04
    assert bench.world.pose.distance(predicted) < 0.004
    assert abs(wrap(bench.world.pose.yaw - predicted.yaw)) < 0.015


@pytest.mark.parametrize("wanted", [Velocity(0.001), Velocity(-0.001), Velocity(turn=-0.01)])
@pytest.mark.parametrize(("deadband", "turn_deadband"), [(0.05, 0.4), (0.1, 1.0)])
def test_an_effective_command_comes_to_move_the_base(wanted, deadband, turn_deadband):
    bench = Bench(deadband=deadband, turn_deadband=turn_deadband)
    for _ in range(30):
        bench.send(bench.base.effective(wanted), 0.1)
    forward, _, turn = bench.world.velocity
    assert forward * wanted.forward + turn * wanted.turn > 0
    assert abs(forward) < 1.5 * deadband and abs(turn) < 1.5 * turn_deadband


def test_zero_and_brisk_commands_are_effective_as_they_are():
    base = BaseModel(load_robot())
    for command in (STILL, Velocity(0.2, 0, 0.01), Velocity(turn=-2)):
        assert base.effective(command) == command


@pytest.mark.parametrize("has_driven", [False, True])
def test_a_robot_that_was_held_has_learnt_nothing_false(has_driven):
    bench = Bench(delay=0.06)
    if has_driven:
        bench.exercise()
    bench.send(Velocity(0.22), 2, is_held=True)
    bench.send(STILL, 1, is_held=True)
    bench.send(Velocity(0.12), 2)
    assert bench.base.gain == pytest.approx((1, 1), abs=0.035)
    assert bench.base.latency < 0.12
    assert bench.base.least_command == (0.06, 0.5)


def test_a_localizers_jitter_is_smoothed_and_its_large_corrections_are_not():
    smoother, rng, errors = PoseSmoother(0.15), random.Random(1), []
    for tick in range(1500):
        if tick % 10 == 0:
            noise = rng.gauss(0, 0.015)
        odometry = Pose(0.004 * tick)
        pose = smoother.update(Pose(5 + noise, odometry.x, math.pi / 2), odometry, tick / 50)
        errors.append(pose.x - 5)
    assert math.sqrt(sum(error**2 for error in errors) / len(errors)) < 0.009
    assert max(abs(a - b) for a, b in pairwise(errors)) < 0.02
    assert smoother.jitter[0] == pytest.approx(0.015, rel=0.4)
    assert smoother.update(Pose(6, 6), odometry, 30) == Pose(6, 6)
