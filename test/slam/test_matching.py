import numpy as np
import pytest
from wall_scans import box, room, scan_of

from gridpilot.geometry import Pose, wrap
from gridpilot.localization.view import View
from gridpilot.slam._covariance import carried, fused, turned
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.matching import match, search

ROOM = room()[1]
HERE = Pose(1.4, 1.2, 0.3)


def points(walls, pose, stamp=0, noise=0.01):
    return View(scan_of(walls, pose, stamp, noise), Pose(), 0.12).points


def surfels(walls, *poses):
    result = Surfels(0.12)
    for stamp, pose in enumerate(poses * 5, 1):
        one = Surfels(0.12)
        one.add(points(walls, pose, stamp), 1)
        result.merge(one, pose)
    return result


def assert_near(pose, truth, metres=0.006):
    assert pose.distance(truth) < metres
    assert abs(wrap(pose.yaw - truth.yaw)) < metres


@pytest.mark.parametrize("seed", range(5))
def test_icp_finds_the_pose_from_a_start_nearby(seed):
    start = Pose(*np.random.default_rng(seed).normal(HERE, (0.06, 0.06, 0.03)))
    assert_near(match(surfels(ROOM, Pose(1.2, 1.1)), points(ROOM, HERE), start).pose, HERE)


@pytest.mark.parametrize("guess", [Pose(0, 0, 3), Pose(3, 2.5, -1.5)])
def test_a_search_finds_it_from_far_away_at_any_heading(guess):
    found = search(surfels(ROOM, Pose(1.2, 1.1)), points(ROOM, HERE), guess, 2, np.pi)
    assert_near(found[0].pose, HERE)


def test_the_two_sides_of_a_thin_wall_are_not_confused():
    walls = [*box(0, 0, 6, 9), *box(3, 0, 3.04, 7)]
    right = Pose(3.5, 3.6)
    seen = points(walls, right)
    found = match(surfels(walls, Pose(2.5, 3.6), right), seen[seen[:, 0] < 0], Pose(3.45, 3.6))
    assert found.pose.x == pytest.approx(3.5, abs=0.005)


def test_a_corridor_says_nothing_of_the_way_along_it():
    walls = box(-20, -0.6, 20, 0.6)
    found = match(surfels(walls, Pose()), points(walls, Pose(), noise=0.02), Pose(0.1, 0.05))
    assert_near(found.pose, Pose(0.1, 0))
    assert found.information[0, 0] < 1e-4 * found.information[1, 1]


def test_seeing_a_wall_again_takes_no_more_memory():
    assert len(surfels(ROOM, *[HERE] * 10)) < 1.3 * len(surfels(ROOM, HERE))


def test_points_that_are_not_numbers_are_ignored():
    wild = np.array([[value, 1, 1, 0, 0.01, 1] for value in (np.nan, np.inf, 1e300, -1e20)])
    walls = surfels(ROOM, HERE)
    count = len(walls)
    walls.add(wild, 1)
    assert len(walls) == count
    assert_near(match(walls, np.vstack((wild, points(ROOM, HERE))), HERE).pose, HERE)
    assert_near(search(walls, points(ROOM, HERE), HERE, 0.5, 0.1)[0].pose, HERE)


def test_the_covariance_kernels_agree_with_numpy():
    root, other = np.random.default_rng(0).normal(size=(2, 3, 3))
    covariance, information, inverse = root @ root.T, other @ other.T, np.linalg.inv
    assert fused(covariance, information) == pytest.approx(
        inverse(inverse(covariance) + information)
    )
    quarter, lever = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.eye(3)
    lever[:2, 2] = -3, 2
    assert turned(covariance, np.pi / 2) == pytest.approx(quarter @ covariance @ quarter.T)
    assert carried(covariance, Pose(1, 1), Pose(3, 4)) == pytest.approx(
        lever @ covariance @ lever.T
    )
