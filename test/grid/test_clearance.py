import numpy as np
import pytest

from gridpilot import Grid
from gridpilot.grid.clearance import Clearance


def brute_force(blocked, size, points):
    """Distances to every blocked square of the map and of a ring round it."""
    rows, cols = np.nonzero(np.pad(blocked, 1, constant_values=True)[::-1])
    centres = (np.column_stack((cols, rows)) - 0.5) * size
    gaps = (np.abs(points[:, None] - centres) - size / 2).clip(min=0)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1)


@pytest.mark.parametrize("cols", [1, 7, 63, 64, 65, 200])
@pytest.mark.parametrize("yaw", [0.0, 1.0])
def test_clearance_is_the_distance_to_the_nearest_cell_edge(cols, yaw):
    rng = np.random.default_rng(cols)
    blocked = rng.random((30, cols)) < rng.choice([0.002, 0.05])
    local = rng.random((300, 2)) * (cols * 0.5, 15)
    turn = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    clearance = Clearance(Grid.from_array(blocked, 0.5, (3, -2, yaw)))
    for limit in (0.7, 100):
        expected = np.minimum(brute_force(blocked, 0.5, local), limit)
        assert clearance.along(local @ turn + (3, -2), limit) == pytest.approx(expected)


def test_outside_the_map_is_blocked():
    clearance = Clearance(Grid.from_array(np.zeros((4, 4))))
    assert clearance.along([(-1, 2), (2, 4.5), (np.nan, 1), (1e300, 1)], 5).tolist() == [0] * 4


def test_a_segment_is_blocked_exactly_when_some_point_of_it_is_too_near():
    rng = np.random.default_rng(1)
    blocked = rng.random((40, 40)) < 0.01
    clearance = Clearance(Grid.from_array(blocked, 0.1))
    outcomes = set()
    for ends in rng.random((150, 2, 2)) * 4:
        distances = brute_force(blocked, 0.1, np.linspace(*ends, 300))
        if distances[0] > 0.15 and abs(distances.min() - 0.15) > 1e-3:
            outcomes.add(free := distances.min() > 0.15)
            assert (clearance.first_blocked(ends, 0.15) is None) == free
    assert outcomes == {True, False}


def test_a_line_may_leave_the_margin_but_not_go_deeper():
    clearance = Clearance(Grid.from_array(np.zeros((10, 10))))
    assert clearance.first_blocked([(0.5, 5), (3, 5), (3, 7)], 2) is None
    assert clearance.first_blocked([(0.5, 5), (0.4, 6)], 2) == 0
    assert clearance.first_blocked([(0.5, 5), (3, 5), (1, 6)], 2) == 1


def test_an_update_in_a_box_equals_a_fresh_start():
    rng = np.random.default_rng(2)
    blocked = rng.random((50, 150)) < 0.02
    old = Grid.from_array(blocked)
    blocked[10:20, 61:149] ^= True
    new = Grid.from_array(blocked)
    clearance = Clearance(old)
    clearance.update(new, new.changed_box(old))
    points = rng.random((500, 2)) * (150, 50)
    assert clearance.along(points, 9).tolist() == Clearance(new).along(points, 9).tolist()


def test_with_no_wall_in_reach_the_clearance_is_exactly_the_limit():
    clearance = Clearance(Grid.from_array(np.zeros((200, 200), bool), 0.02))
    limits = np.linspace(0.1, 0.5, 200).tolist()
    assert [clearance.at(2, 2, limit) for limit in limits] == limits
