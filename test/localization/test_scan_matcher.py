"""The matcher, against scans of ideal wall segments that share no code with it."""

import dataclasses
import math

import numpy as np
import pytest
from wall_scans import ANGLES, box, corridor, faces, room, scan_of

from gridpilot.geometry import Pose, wrap
from gridpilot.grid.grid import Grid
from gridpilot.localization._faces import Faces
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.scan_matcher import ScanMatcher
from gridpilot.localization.view import View
from gridpilot.sensors.scan import Scan


class Matcher:
    """Takes each guess as odometry's pose."""

    def __init__(self, grid, tolerance=0.12):
        self.pieces, self._tolerance, self._matcher = (
            Pieces(Faces(grid), tolerance),
            tolerance,
            None,
        )

    def match(self, scan, guess):
        matcher = self._matcher = self._matcher or ScanMatcher(guess, guess, self.pieces)
        odometry = matcher.map_to_odom.inverse().compose(guess)
        return matcher.match(View(scan, odometry, self._tolerance), self.pieces)


def follow(matcher, world, start, true_step, measured_step, steps, **lidar):
    """The true and the estimated pose after each step."""
    true = estimate = start
    for i in range(steps):
        estimate = matcher.match(scan_of(world, true, i / 10, **lidar), estimate)
        yield true, estimate
        true, estimate = true.compose(true_step), estimate.compose(measured_step)


def assert_near(found, true, metres=0.005, radians=0.005):
    assert found.distance(true) < metres
    assert abs(wrap(found.yaw - true.yaw)) < radians


@pytest.mark.parametrize("split", [1, 10])
@pytest.mark.parametrize("seed", range(10))
def test_one_scan_corrects_a_pose_placed_by_hand(split, seed):
    grid, world = room(split=split)
    heading, direction = np.random.default_rng(seed).uniform(-math.pi, math.pi, 2)
    true = Pose(2.3, 1.6, heading)
    guess = true.compose(Pose(0.2 * math.cos(direction), 0.2 * math.sin(direction), 0.26))
    assert_near(Matcher(grid).match(scan_of(world, true, noise=0.01), guess), true)


def test_the_maps_origin_and_the_lidars_mount_are_honoured():
    grid, world = room()
    origin, true = Pose(-40, 7, 2.0), Pose(2.3, 1.6, 1.0)
    scan = scan_of(world, true, mount=Pose(-0.1, 0.05, 1.57))
    matcher = Matcher(dataclasses.replace(grid, origin=origin))
    guess = origin.compose(true).compose(Pose(0.07, -0.07, 0.17))
    assert_near(matcher.match(scan, guess), origin.compose(true))


def test_a_lidar_that_sweeps_clockwise_gives_the_same_pose():
    grid, world = room()
    true, scan = Pose(2.3, 1.6), scan_of(world, Pose(2.3, 1.6))
    scan = dataclasses.replace(
        scan, angle_min=ANGLES[-1], angle_step=-scan.angle_step, ranges=scan.ranges[::-1]
    )
    assert_near(Matcher(grid).match(scan, Pose(2.4, 1.6, 0.1)), true)


@pytest.mark.parametrize("off", [(0.012, 0.012), (-0.012, 0.02), (0.03, -0.03), (-0.06, 0.05)])
def test_points_never_settle_on_the_far_face_of_a_thin_wall(off):
    blocked = np.zeros((46, 46), bool)
    blocked[::15] = blocked[:, ::15] = True
    blocked[16:30, 30] = False
    grid, true = Grid.from_array(blocked, 0.012), Pose(0.276, 0.276)
    guess = true.compose(Pose(*off, 0.17))
    assert_near(Matcher(grid, 0.04).match(scan_of(faces(grid), true), guess), true, 0.001, 0.01)


@pytest.mark.parametrize("slope", [0.0, 0.1, 0.5, math.pi / 4])
def test_a_featureless_corridor_fixes_all_but_the_distance_along_it(slope):
    grid, world, axis = corridor(slope)
    start, step, veering = axis.compose(Pose(4)), Pose(0.05), Pose(0.05, 0, 0.002)
    for true, estimate in follow(Matcher(grid), world, start, step, veering, 150, noise=0.01):
        assert_near(estimate, true, 0.015, 0.01)


def test_the_end_of_a_corridor_corrects_the_distance_that_odometry_got_wrong():
    grid, world, axis = corridor(0.0, length=16)
    start = axis.compose(Pose(4))
    run = list(follow(Matcher(grid), world, start, Pose(0.1), Pose(0.103), 100, noise=0.01))
    assert run[80][1].x - run[80][0].x == pytest.approx(0.24, abs=0.01)
    assert_near(run[-1][1], run[-1][0], 0.01)


@pytest.mark.parametrize(("noise", "jitter"), [(0.0, 3e-4), (0.01, 0.003)])
def test_perfect_odometry_is_left_almost_alone(noise, jitter):
    grid, world = room(split=10)
    step = Pose(0.02, 0, 0.01)
    run = follow(Matcher(grid), world, Pose(2.2, 1.2), step, step, 50, noise=noise)
    assert max(estimate.distance(true) for true, estimate in run) < jitter


def test_obstacles_that_hide_half_the_walls_change_nothing():
    grid, world = room(split=10)
    world += box(2.0, 0.55, 3.2, 0.6) + box(2.7, 1.3, 2.9, 2.2) + box(2.1, 1.9, 2.5, 2.0)
    step = Pose(0, 0, 0.05)
    for true, estimate in follow(Matcher(grid), world, Pose(2.3, 1.5), step, step, 30):
        assert_near(estimate, true, 0.015, 0.015)  # one box is within 5 cm of a wall


def test_ranges_that_say_nothing_are_passed_over():
    grid, world = room()
    true, scan = Pose(2.3, 1.6), scan_of(world, Pose(2.3, 1.6))
    for i, nothing in enumerate([np.nan, np.inf, -np.inf, 0, -1, scan.range_max]):
        scan.ranges[i::9] = nothing
    assert_near(Matcher(grid).match(scan, Pose(2.2, 1.65, 0.1)), true)


@pytest.mark.parametrize("ranges", [[], [np.inf] * 360, [np.nan] * 360, [0] * 5000])
def test_a_scan_of_nothing_leaves_the_guess_and_is_not_lost(ranges):
    matcher, guess = Matcher(room()[0]), Pose(2.3, 1.6, 0.5)
    for stamp in range(30):
        scan = Scan(stamp, 0, 0.01, 0, 3.5, np.array(ranges, np.float32), Pose())
        assert matcher.match(scan, guess) == pytest.approx(guess)


def test_a_small_push_is_recovered():
    grid, world = room()
    matcher, before, after = Matcher(grid), Pose(2.3, 1.6), Pose(2.4, 1.5, 0.1)
    list(follow(matcher, world, before, Pose(), Pose(), 10))
    assert_near(matcher.match(scan_of(world, after, 1.0), before), after)


@pytest.mark.parametrize("slant", [0.0, 0.4])
def test_the_surface_of_a_thick_wall_is_learnt_to_lie_inside_it(slant):
    world, axes = box(0, 0, 6, 2), Pose(2, 1, slant)
    y, x = np.mgrid[199:-1:-1, :200] * 0.05 + 0.025
    local = (x + 1j * y - complex(2, 1)) * np.exp(-1j * slant)
    inside = np.minimum(3 - abs(local.real - 3), 1 - abs(local.imag - 1))
    cells = np.where(inside > 0.1, 0, np.where(inside > -0.1, 100, -1)).astype(np.int8)
    matcher, true = Matcher(Grid(cells, 0.05)), Pose(2, 1)
    estimate = axes.compose(true)
    for i in range(10):  # only one end wall is in range, so nothing balances its 10 cm
        estimate = matcher.match(scan_of(world, true, i / 10, noise=0.01), estimate)
    assert_near(estimate, axes.compose(true), 0.02, 0.01)


def test_a_new_map_takes_over_without_a_jump():
    grid, world = room()
    matcher, true = Matcher(grid), Pose(2.3, 1.6)
    matcher.match(scan_of(world, true), true)
    grown = np.pad(grid.occupancy, 4, constant_values=-1)
    grown.flags.writeable = False
    matcher.pieces = Pieces(Faces(Grid(grown, 0.5, Pose(-2, -2))), 0.12)
    assert_near(matcher.match(scan_of(world, true, 0.1), Pose(2.305, 1.6)), true, 0.002)
