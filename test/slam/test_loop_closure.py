"""Loops in a maze whose corridors look alike, on submaps that are drawn from true poses."""

import math

import numpy as np
from wall_scans import scan_of

from gridpilot.geometry import Pose
from gridpilot.localization.view import View
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.atlas import Atlas
from gridpilot.slam.blind_drift import BlindDrift
from gridpilot.slam.loop_closure import LoopCloser
from gridpilot.slam.motion_model import MotionModel
from gridpilot.slam.submap import Submap

TOLERANCE, WIDTH, LENGTH = 0.12, 0.6, 8
DRIFT = np.diag(np.square((0.06, 0.06, 0.002)))
# Three L-shaped walls, one inside the other. The two corridors between them look the same.
WALLS = [
    wall
    for at in (0, WIDTH, 2 * WIDTH)
    for wall in (((at, at), (at, LENGTH)), ((at, at), (LENGTH, at)))
]


def round_the_corner(corridor):
    middle = (corridor + 0.5) * WIDTH
    along = [Pose(middle + gone, middle, math.pi) for gone in (3, 2, 1, 0)]
    return along + [Pose(middle, middle + gone, math.pi / 2) for gone in (1, 2, 3)]


def loops_found(first_visit, second_visit, error):
    """How far from the truth each is, if the second visit is `error` out on the map."""
    atlas, last = Atlas(TOLERANCE), Pose()
    truth = [*first_visit, *[None] * 10, *second_visit]
    for node, pose in enumerate(truth):
        submap = Submap(Pose(), Surfels(TOLERANCE), BlindDrift(MotionModel(TOLERANCE).calibration))
        drawn = last
        if pose:
            scan = scan_of(WALLS, pose, node, noise=0.005)
            submap.surfels.add(View(scan, Pose(), TOLERANCE).points, 1)
            submap.keyframes.append((scan, Pose()))
            drawn = error.compose(pose) if node > len(first_visit) else pose
        atlas.append(submap)
        atlas.graph.extend(last.inverse().compose(drawn), DRIFT)
        last = drawn
    closer, nodes = LoopCloser(atlas), range(len(truth) - len(second_visit), len(truth))
    edges = [edge for node in nodes for edge in closer.edges(node)[1]]
    return [truth[a].compose(pose).distance(truth[b]) for a, b, pose, _ in edges]


def test_the_next_corridor_is_not_taken_for_this_one_because_more_of_it_was_seen():
    outer, inner = round_the_corner(0), round_the_corner(1)
    errors = loops_found([*outer[4:], *inner[::-1]], outer, Pose(0.2, 0.2))
    assert max(errors, default=0) < 0.05


def test_a_corridor_that_was_seen_before_closes_the_loop():
    outer, inner = round_the_corner(0), round_the_corner(1)
    errors = loops_found([*outer, *inner[::-1]], outer, Pose(0.05, 0.05))
    assert errors
    assert max(errors) < 0.05
