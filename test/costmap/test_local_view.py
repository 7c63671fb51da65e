import cmath
import math

import numpy as np
import pytest

from gridpilot.costmap.local_view import LocalView
from gridpilot.geometry import Pose, Velocity
from gridpilot.robot.model import load_robot
from gridpilot.sensors.scan import Scan

STEP = math.tau / 360


def view_of(*scans, pose=Pose(), first=-math.pi):  # noqa: B008
    view = LocalView(load_robot())
    for number, ranges in enumerate(scans):
        scan = Scan(0.2 * number, first, STEP, 0.05, 3.5, np.float32(ranges), Pose())
        view.update(scan, pose, -1.0)
    return view


@pytest.mark.parametrize("seed", range(20))
def test_free_travel_agrees_with_driving_in_small_steps(seed):
    rng = np.random.default_rng(seed)
    ranges = np.where(rng.random(360) < 0.03, rng.uniform(0.15, 0.6, 360), math.inf)
    start = Pose(*rng.uniform(-3, 3, 3))
    view, curvature = view_of(ranges, pose=start), rng.choice((0, 1, -3, 6))
    pose, gone = start, 0.0
    while gone < 0.2 and np.abs(view.echoes - complex(*pose[:2])).min() > 0.12:
        pose, gone = pose.advanced(Velocity(1, 0, curvature), 0.0005), gone + 0.0005
    assert view.free_travel(start, 0, curvature, 0.12, 0.2) == pytest.approx(gone, abs=0.002)


@pytest.mark.parametrize("bearing", [0, 1, math.pi, -math.pi + 0.003, -2])
def test_it_sees_past_a_place_by_the_shorter_beam_beside_it(bearing):
    ranges = np.full(360, 3.0)
    assert view_of(ranges).sees_past(np.array([cmath.rect(1, bearing)])) == pytest.approx(2)
    ranges[round((bearing + math.pi) / STEP) % 360] = 0.8
    assert view_of(ranges).sees_past(np.array([cmath.rect(1, bearing)])) == pytest.approx(-0.2)


def test_floor_is_not_seen_free_behind_a_lidar_that_looks_ahead_or_where_many_beams_dropped():
    ahead = view_of(np.full(181, math.inf), first=-math.pi / 2)
    assert [ahead.seen_free(Pose(), way, 0.12, 1) for way in (0, math.pi)] == [1, 0]
    ranges = np.full(360, math.inf)
    ranges[179:182] = math.nan
    assert view_of(ranges).seen_free(Pose(), 0, 0.12, 1) == 1
    ranges[170:190] = math.nan
    assert view_of(ranges).seen_free(Pose(), 0, 0.12, 1) == 0


@pytest.mark.parametrize(("beams", "moves"), [(20, True), (6, True), (2, False)])
def test_what_comes_into_free_floor_moves_unless_it_is_as_thin_as_a_chairs_leg(beams, moves):
    empty, later = np.full(360, 3.0), np.full(360, 3.0)
    later[100 : 100 + beams] = 1.0
    assert len(view_of(empty, empty, later, later).movers) == beams * moves
    assert not len(view_of(empty, *[later] * 11).movers)
