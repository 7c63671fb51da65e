"""Furniture that has moved: it is told from the walls, and does not mislead the pose."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from wall_scans import Rig, box, floor, scan_of

from gridpilot.geometry import Pose
from gridpilot.localization import _kalman
from gridpilot.localization._faces import Faces
from gridpilot.localization._mixture import mix
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.view import WALLS, View

SOFA, TABLE, CHEST = (7, 5.5, 9, 6.3), (9.5, 3, 10.4, 4), (6, 2.8, 6.8, 3.6)
HALL = 16, 9  # from its middle, no wall is within the lidar's 3.5 m


def moved(block, x, y):
    return block[0] + x, block[1] + y, block[2] + x, block[3] + y


def drive(rig, steps):
    """The error and the uncertainty after each step of 5 cm, with wheels that are 2 % out."""
    for _ in range(steps):
        estimate = rig.step(Pose(0.05), Pose(0.051, 0, 0.0007))
        yield estimate.pose.distance(rig.true), rig.localization.uncertainty


@pytest.mark.parametrize(
    ("blocks", "is_piece"),
    [
        ([(5, 4, 6, 6)], True),  # a table
        ([(5, 4.7, 5.1, 5.3)], True),  # a chair's back
        ([(5, 4, 5.6, 6), (5.6, 0, 5.7, 9)], True),  # a cupboard against an inner wall
        ([(5, 4, 5.1, 6)], False),  # a partition
        ([(5, 2, 6, 8)], False),  # too long to move
        ([(5, 4, 16, 6)], False),  # part of the outer wall
    ],
)
def test_what_counts_as_a_piece(blocks, is_piece):
    grid, _ = floor(*HALL, *blocks)
    pose, pieces = Pose(4, 5), Pieces(Faces(grid), 0.12)
    view = View(scan_of(box(*blocks[0]), pose), pose, 0.12)
    assert set(view.owners(pieces, pose, {}).tolist()) == {1 if is_piece else WALLS}
    if is_piece:
        assert pieces.centres[0] == pytest.approx((5.3, 5), abs=0.3)


@pytest.mark.parametrize("shift", [(0.3, 0), (0, -0.3), (-0.2, 0.2), (0.12, 0.1)])
def test_one_piece_neither_draws_a_known_pose_to_it_nor_makes_it_certain(shift):
    grid, world = floor(*HALL, SOFA)[0], floor(*HALL, moved(SOFA, *shift))[1]
    start = Pose(2.5, 3.0, 0.25)  # in sight of two walls
    errors, deviations = np.array([*drive(Rig(grid, world, start, start, noise=0.02), 130)]).T
    assert errors.max() < 0.09
    assert (errors < 2.5 * deviations + 0.01).all()


def test_a_robot_placed_beside_one_piece_stays_uncertain():
    grid, world = floor(*HALL, SOFA)[0], floor(*HALL, moved(SOFA, 0.2, -0.25))[1]
    rig = Rig(grid, world, Pose(7, 4.4), Pose(7, 4.4), noise=0.02)
    for error, deviation in drive(rig, 40):
        assert error < 0.15
        assert deviation > 0.1


def test_pieces_that_agree_fix_the_pose_and_outvote_one_that_has_moved():
    stool = 8, 2.2, 8.6, 2.8
    grid = floor(*HALL, SOFA, TABLE, CHEST, stool)[0]
    world = floor(*HALL, moved(SOFA, 0.2, -0.25), TABLE, CHEST, stool)[1]
    rig = Rig(grid, world, Pose(7.5, 4.4), Pose(7.6, 4.32), noise=0.01)
    *_, (error, deviation) = drive(rig, 20)
    assert error < 0.02
    assert deviation < 0.045


def test_a_box_is_not_taken_for_the_wall_behind_it():
    grid, world = floor(*HALL, SOFA)
    world += box(7.8, 0.1, 8.2, 0.4)
    rig = Rig(grid, world, Pose(8, 4.4, -math.pi / 2), Pose(8, 4.4, -math.pi / 2), noise=0.01)
    assert max(error for error, _ in drive(rig, 40)) < 0.1


def test_the_update_is_the_textbooks():
    rng = np.random.default_rng(0)
    root, jacobian, slopes = (rng.normal(size=shape) for shape in ((9, 9), (4, 9), (3, 4)))
    covariance, errors, mean = root @ root.T, rng.normal(size=3), np.zeros(9)
    model = slopes @ jacobian
    gain = covariance @ model.T @ np.linalg.inv(model @ covariance @ model.T + np.eye(3))
    expected = covariance - gain @ model @ covariance
    _kalman.update(mean, covariance, jacobian, slopes.T @ slopes, slopes.T @ errors, 0.0)
    assert mean == pytest.approx(gain @ errors)
    assert covariance == pytest.approx(expected)


def test_the_small_matrix_algebra_equals_numpys():
    rng = np.random.default_rng(0)
    root, vector = rng.normal(size=(2, 9, 9))
    covariance, sparse = root @ root.T, rng.normal(size=(9, 5)).T * (rng.random((5, 9)) < 0.4)
    assert _kalman.inverse(covariance[:4, :4]) == pytest.approx(np.linalg.inv(covariance[:4, :4]))
    assert _kalman.applied(sparse, vector[0]) == pytest.approx(sparse @ vector[0])
    assert _kalman.propagated(sparse, covariance) == pytest.approx(sparse @ covariance @ sparse.T)


def test_the_mixture_equals_bayes_rule_on_each_choice():
    rng = np.random.default_rng(1)
    wide, narrow, odds, noise = np.full(3, 0.3), np.full(3, 0.01), 0.4, 0.02 * np.eye(9)
    model = np.hstack((np.tile(np.eye(3), (3, 1)), -np.eye(9)))  # the pose less each offset
    measured = rng.normal(0.2, 0.1, 9)

    def posterior(choice):
        prior = np.diag(
            np.concatenate([np.full(3, 0.05), *(narrow if c else wide for c in choice)])
        )
        spread = model @ prior @ model.T + noise
        gain = prior @ model.T @ np.linalg.inv(spread)
        weight = odds ** sum(choice) * multivariate_normal(cov=spread).pdf(measured)
        return weight, gain @ measured, prior - gain @ model @ prior

    weights, means, covariances = map(
        np.array, zip(*map(posterior, itertools.product((0, 1), repeat=3)), strict=True)
    )
    mean, covariance = mix(means[0], covariances[0], narrow[None], wide, odds)
    expected = np.average(means[:, :3], 0, weights)
    apart = means[:, :3] - expected
    squares = covariances[:, :3, :3] + apart[:, :, None] * apart[:, None]
    assert mean == pytest.approx(expected)
    assert covariance == pytest.approx(np.average(squares, 0, weights))
