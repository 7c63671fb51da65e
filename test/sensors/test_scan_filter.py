"""What a cleaned scan says: an echo, open space, or nothing."""

import math
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import room
from lidar_bench import Bench

from gridpilot.geometry import Pose, Velocity
from gridpilot.sensors.scan import Scan

LONG_ROOM = room(12, 5)
AHEAD = slice(160, 200)


def ranges_of(scans):
    return np.array([scan.ranges for scan in scans])


def with_readings(beams, reading):
    def spoil(scan):
        scan.ranges[beams] = reading
        return scan

    return spoil


@pytest.mark.parametrize("no_echo", ["inf", "zero", "nan"])
@pytest.mark.parametrize("dropout", [0.05, 0.25])
def test_dropped_beams_say_nothing_and_open_space_is_open(no_echo, dropout):
    shut = Bench(no_echo=no_echo, dropout=dropout)
    assert not np.isinf(ranges_of(shut.drive(4) + shut.drive(3, Velocity(turn=1)))).any()
    long = Bench(LONG_ROOM, (1, 2.5, 0), no_echo=no_echo, dropout=dropout)
    assert np.isposinf(ranges_of(long.drive(2))[:, AHEAD]).all()


def test_the_longest_range_is_no_echo():
    def spoil(scan):
        return replace(scan, ranges=np.where(scan.ranges == 0, np.float32(3.4999), scan.ranges))

    ranges = ranges_of(Bench(LONG_ROOM, (1, 2.5, 0), spoil=spoil).drive(1))
    assert np.isposinf(ranges[:, AHEAD]).all()
    assert not np.isinf(ranges[:, :30]).any()


def test_a_patch_of_wall_that_stops_echoing_is_not_open_at_once():
    bench = Bench(no_echo="inf")
    bench.drive(1)
    bench.spoil = with_readings(AHEAD, math.inf)
    assert np.isnan(ranges_of(bench.drive(0.3))[:, AHEAD]).all()
    assert np.isposinf(bench.drive(0.8)[-1].ranges[170:190]).all()  # so a door that opens is seen


def test_a_lidar_that_says_inf_means_an_error_by_zero():
    spoil = with_readings(slice(60, 120), 0)
    last = Bench(LONG_ROOM, (1, 2.5, 0), spoil=spoil, no_echo="inf").drive(2)[-1]
    assert np.isnan(last.ranges[60:120]).all()


def test_a_lidar_that_has_never_had_an_echo_shows_no_open_space_by_zero():
    assert np.isnan(ranges_of(Bench(spoil=with_readings(slice(None), 0)).drive(1))).all()


def test_a_wall_too_near_to_measure_is_not_open_space():
    def spoil(scan):
        return replace(scan, range_min=0.3, ranges=np.where(scan.ranges < 0.3, 0, scan.ranges))

    bench = Bench(room(3, 2), (1.5, 0.2, 0), spoil=spoil, posts=False)
    assert not np.isinf(ranges_of(bench.drive(2))).any()


def test_a_silent_sector_that_turns_with_the_robot_is_its_own_shadow():
    bench = Bench(spoil=with_readings(slice(20, 80), 0))
    assert np.isnan(bench.drive(2, Velocity(turn=1.5))[-1].ranges[20:80]).all()


@pytest.mark.parametrize("noise", [0.0, 0.01, 0.03])
def test_posts_are_ignored_from_the_first_scan(noise):
    bench = Bench(lidar_noise=noise)
    ranges = ranges_of(bench.drive(20) + bench.drive(5, Velocity(turn=1)))
    assert np.count_nonzero(ranges < 0.5) == 0
    assert np.isfinite(ranges).mean() > 0.85


def test_a_wall_just_outside_the_body_is_seen():
    bench = Bench(room(3, 2), (1.5, 1, -math.pi / 2))
    bench.drive(1)
    bench.world.place(Pose(1.5, bench.robot.radius + 0.01, -math.pi / 2))
    assert (ranges_of(bench.drive(1)[2:])[:, 170:190] < 0.2).mean() > 0.85


@pytest.mark.parametrize(("absolute", "share"), [(0, 0.02), (0.03, 0), (0.01, 0.01)])
def test_the_noise_is_learnt(absolute, share):
    bench = Bench(start=(1.2, 0.5, 0), lidar_noise=absolute, range_noise=share)
    bench.drive(4)
    ranges = np.array([0.5, 2.0])
    assert bench.scans[-1].noise(ranges) == pytest.approx(
        np.hypot(absolute, share * ranges), rel=0.25
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_scan_is_cleaned_or_refused(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([1, 2, 5, 40, 361, 1500])
    step = rng.choice([1e-30, 1e-3, -0.02, math.tau / count, 1.0, 1e6])
    low, high = rng.choice([-1, 0, 0.1]), rng.choice([0.01, 3.5, 1e30, math.inf])
    junk = [0, -1, math.nan, math.inf, -math.inf, 3e38, 1e-40, 1.0]

    def spoil(scan):
        ranges = np.resize(scan.ranges, count + rng.integers(2))
        spoilt = rng.random(len(ranges)) < rng.choice([0, 0.1, 1])
        ranges[spoilt] = rng.choice(junk, spoilt.sum())
        return Scan(scan.stamp, scan.angle_min, step, low, high, ranges, scan.mount)

    bench = Bench(spoil=spoil).mapping()
    for velocity in (Velocity(0.2), Velocity(turn=2), Velocity()):
        for scan in bench.drive(0.8, velocity):
            assert not (scan.ranges <= 0).any()
            assert scan.motion is None or np.isfinite(scan.motion).all()
            assert math.isfinite(scan.stamp + scan.timing_error + sum(scan.noise))
