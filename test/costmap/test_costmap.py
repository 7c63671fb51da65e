import numpy as np
import pytest
from closed_loop import room

from gridpilot.costmap.costmap import Costmap
from gridpilot.geometry import Pose
from gridpilot.robot.model import load_robot

NONE = np.empty((0, 2))


def costmap_of(grid):
    return Costmap(grid, load_robot(), allow_unknown=False)


def test_an_obstacle_takes_clearance_away_until_it_is_gone_and_never_alters_the_map():
    costmap = costmap_of(grid := room(4, 4))
    assert costmap.set_obstacles(np.array([(2.525, 2.025)])) == (slice(39, 40), slice(50, 51))
    assert costmap.clearance.at(2, 2.025, 1) == pytest.approx(0.5)
    assert not grid.occupancy.any()
    costmap.set_obstacles(NONE)
    assert costmap.clearance.at(2, 2.025, 1) == 1


def test_obstacles_outlast_a_new_map_and_those_off_it_are_ignored():
    costmap = costmap_of(room(4, 4))
    costmap.set_obstacles(np.array([(2.525, 2.025), (-3, 2), (2, 99)]))
    costmap.set_map(room(6, 4, (1, 0, 1.1, 4)))
    assert costmap.clearance.along([(2, 2.025), (0.7, 2)], 1) == pytest.approx([0.5, 0.3])


def test_an_obstacle_on_a_coarse_map_fills_only_a_part_of_its_cell():
    costmap = costmap_of(room(3, 1, size=1.0))
    costmap.set_obstacles(np.array([(1.5, 0.1)]))
    assert costmap.clearance.first_blocked([(0.5, 0.6), (2.5, 0.6)], 0.2) is None
    assert costmap.clearance.first_blocked([(0.5, 0.3), (2.5, 0.3)], 0.2) == 0


def test_only_a_real_change_counts_as_one():
    costmap = costmap_of(room(4, 4))
    assert (costmap.set_map(room(4, 4)), costmap.set_obstacles(NONE)) == (None, None)
    assert costmap.version == 0
    costmap.set_map(room(4, 4, (1, 1, 2, 2)))
    assert costmap.version == 1


def test_walls_are_in_view_within_reach_and_the_maps_edge_is_not_one():
    costmap = costmap_of(room(20, 4, (10, 0, 10.1, 4)))
    assert costmap.has_walls_in_view(Pose(8.5, 2), reach=2.5)
    assert not costmap.has_walls_in_view(Pose(8.5, 2), reach=1.4)
    assert not costmap.has_walls_in_view(Pose(1, 1), reach=2.5)


@pytest.mark.parametrize("size", [0.05, 0.5])
def test_obstacles_that_come_and_go_give_the_same_costmap_as_the_last_of_them_alone(size):
    rng, grid = np.random.default_rng(0), room(4, 4, (1, 1, 2, 2), size=size)
    costmap, places = costmap_of(grid), rng.uniform(-0.5, 4.5, (30, 2))
    for _ in range(30):
        chosen, fresh = places[rng.random(30) < rng.choice((0, 0.2, 0.8))], costmap_of(grid)
        for each in (costmap, fresh):
            each.set_obstacles(chosen)
        assert np.array_equal(costmap.grid.occupancy, fresh.grid.occupancy)
        assert np.array_equal(*(each.clearance.along(places, 1) for each in (costmap, fresh)))


def test_allowed_unknown_space_goes_on_past_the_edge_as_far_as_is_asked_for():
    grid, far = room(4, 4, (1, 1, 2, 2)), np.array([(3.0, 3.0), (-5.0, 9.0)])
    strict, lenient = costmap_of(grid), Costmap(grid, load_robot(), allow_unknown=True)
    for costmap in (strict, lenient):
        costmap.cover(far)
    assert [each.clearance.at(-5, 9, 1) for each in (strict, lenient)] == [0, 1]
    assert lenient.clearance.at(2.5, 1.5, 1) == pytest.approx(0.5)
    lenient.cover(np.array([(1e7, 0.0)]))
    assert lenient.grid.shape == grid.shape
