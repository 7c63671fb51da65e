"""Whatever a driver does with stamps and order, echoes must land on the true walls."""

import math
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import room
from lidar_bench import Bench

from gridpilot.geometry import Pose, Velocity

TURN = Velocity(turn=1.6)
HABITS = [("instant", "end"), *((s, e) for s in ("forward", "backward") for e in ("start", "end"))]


def bare_room(**options):
    return Bench(room(4, 3), (1.6, 1.2, 0.3), range_noise=0.002, **options)


def off_the_walls(bench, scan):
    """How far from the walls of `bare_room` the worse echoes lie, m."""
    points = bench.echoes(scan)
    gaps = np.abs((points.real, points.real - 4, points.imag, points.imag - 3)).min(axis=0)
    return np.percentile(gaps, 95)


def assert_learnt(bench):
    bench.drive(1)
    bench.drive(1, TURN)
    bench.drive(1)
    for scan in bench.drive(1.5, Velocity(0.05, turn=-1.6)):
        assert off_the_walls(bench, scan) < 0.04
    assert bench.scans[-1].timing_error < 0.05


@pytest.mark.parametrize(("sweep", "stamp"), HABITS)
def test_each_convention_is_learnt_as_the_first_turn_begins(sweep, stamp):
    bench = bare_room(sweep=sweep, stamp=stamp)
    assert bench.drive(1)[-1].timing_error > 0.15
    bench.drive(0.6, TURN)
    for scan in bench.drive(1, TURN):
        assert off_the_walls(bench, scan) < 0.015
        assert scan.timing_error < 0.03
        assert scan.turn_rate == pytest.approx(0.95 * 1.6, abs=0.3)
        assert (scan.motion is None) == (sweep == "instant")


def clockwise(scan):
    last = scan.angle_min + 359 * scan.angle_step
    return replace(scan, angle_min=last, angle_step=-scan.angle_step, ranges=scan.ranges[::-1])


def front_half(scan):
    return replace(scan, angle_min=-math.pi / 2, ranges=scan.ranges[90:271])


def from_ahead(scan):
    """The sweep begins in the middle of the ranges."""
    return replace(scan, angle_min=0.0, ranges=np.roll(scan.ranges, 180))


def uneven(scan):
    """Another number of beams at each turn."""
    lost = round(scan.stamp * 5) % 4
    start = scan.angle_min + lost * scan.angle_step
    return replace(scan, angle_min=start, ranges=scan.ranges[lost:])


@pytest.mark.parametrize(
    "spoil",
    [
        clockwise,
        front_half,
        from_ahead,
        uneven,
        pytest.param(lambda scan: replace(scan, stamp=0.0), id="unstamped"),
        pytest.param(lambda scan: replace(scan, stamp=scan.stamp + 5000), id="own_clock"),
        pytest.param(lambda scan: replace(scan, stamp=scan.stamp - 0.13), id="clock_behind"),
    ],
)
def test_other_habits_of_drivers_are_learnt(spoil):
    assert_learnt(bare_room(spoil=spoil))


def test_a_lidar_that_is_turned_and_off_centre():
    assert_learnt(bare_room(robot="turtlebot4", sweep="backward"))


def test_a_robot_that_only_slides_learns_too():
    bench = Bench(room(0.6, 0.5), (0.2, 0.2, 0), "omni", sweep="backward", stamp="end")
    for velocity in (Velocity(0.3), Velocity(left=0.25), Velocity(-0.3), Velocity()):
        last = bench.drive(0.5, velocity)[-1]
    assert last.timing_error < 0.03
    assert bench.world.time - last.stamp == pytest.approx(0.2, abs=0.055)
    assert bench.drive(0.5, Velocity(0.2))[-1].motion[[0, -1], 0] == pytest.approx(
        [0.009, -0.009], abs=0.003
    )


@pytest.mark.parametrize("flaws", [{}, {"slip": 0.3, "drift": 0.02}, {"people": 3}])
def test_the_stated_error_covers_the_true_one(flaws):
    stamps = []

    def noted(scan):
        stamps.append(scan.stamp)
        return scan

    bench = Bench(spoil=noted, sweep="backward", stamp="end", **flaws)
    for velocity in (Velocity(), TURN, Velocity(0.1), Velocity(turn=-1), Velocity()):
        bench.drive(1, velocity)
    for stamp, scan in list(zip(stamps, bench.scans, strict=True))[2:]:
        assert abs(scan.stamp - (stamp - 0.1)) <= scan.timing_error + 0.005


def test_an_ideal_lidar_is_left_as_it_is():
    bench = Bench(realistic=False, lidar=True)
    scans = bench.drive(1, Velocity(0.2)) + bench.drive(1, TURN) + bench.drive(1)
    assert all(scan.motion is None for scan in scans)
    assert [scan.stamp for scan in scans] == pytest.approx(0.2 * np.arange(15), abs=1e-3)
    assert not scans[-1].noise([3.0]).any()


def test_a_jump_of_odometry_does_not_bend_the_scans():
    bench = bare_room()
    assert_learnt(bench)
    true = bench.world.odometry
    bench.world.odometry = lambda: (Pose(3, 1, 2).compose(true()[0]), true()[1])
    for scan in bench.drive(1.5, Velocity(0.05, turn=-1.6)):
        assert off_the_walls(bench, scan) < 0.04
