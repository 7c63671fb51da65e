import numpy as np
import pytest
from search_oracle import assert_legal, clearance, random_maps

from gridpilot import Grid, NoPath, Planner
from gridpilot.grid.inflation import inflate


@pytest.mark.parametrize("to_edge", [True, False])
def test_inflation_is_exact_and_clearance_equal_to_the_radius_passes(to_edge):
    for blocked, _ in random_maps(9, densities=(0.0, 0.01, 0.1)):
        distances = clearance(blocked, to_edge)
        for radius in (0, 0.3, 0.5, 0.6, 1, 1.5, 2.2, 0.105 / 0.03, 5, 11.7, 1e9):
            expected = blocked | (distances < radius - 1e-9)
            assert (inflate(blocked, radius, to_edge) == expected).all()


def test_the_radius_is_in_metres_and_closes_a_narrow_gap():
    blocked = np.zeros((21, 21), bool)
    blocked[10, :8] = blocked[10, 13:] = True
    grid = Grid.from_array(blocked, resolution=0.1)
    assert Planner(grid, radius=0.25).plan((4, 10), (16, 10)).moves == 12
    with pytest.raises(NoPath, match=r"radius of 0\.26 m"):
        Planner(grid, radius=0.26).plan((4, 10), (16, 10))


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar", "jps"])
def test_a_start_in_the_margin_leaves_it_without_nearing_the_wall(algorithm, moves):
    blocked = np.zeros((30, 40), bool)
    blocked[:15, 15] = True
    planner = Planner(Grid.from_array(blocked), algorithm, moves, radius=4.2)
    distances = clearance(blocked)
    for start in [(8, 13), (0, 0), (0, 14), (15, 15), (29, 20), (14, 16)]:
        route = planner.plan(start, (8, 30))
        assert_legal(blocked, route, start, [(8, 30)], moves)
        assert (np.diff(distances[tuple(route.cells.T)].clip(max=4.2)) >= 0).all()


def test_no_way_out_of_the_margin_comes_nearer_to_a_wall_than_the_start():
    found = 0
    for blocked, free in random_maps(10, [(30, 30)] * 4, [0.02]):
        planner, distances = Planner(Grid.from_array(blocked), radius=2.3), clearance(blocked)
        goals = np.argwhere(distances >= 2.3)
        for start in free[:25]:
            try:
                cells = planner.plan(start, goals).cells
            except NoPath:
                continue
            found += 1
            assert distances[tuple(cells.T)].min() == distances[start]
    assert found > 80


def test_the_way_out_is_on_the_goals_side_of_a_narrow_door():
    blocked = np.zeros((15, 25), bool)
    blocked[:6, 12] = blocked[9:, 12] = True
    planner = Planner(Grid.from_array(blocked), radius=2)
    assert [planner.plan((7, 12), (7, col)).moves for col in (4, 20, 4)] == [8, 8, 8]


def test_a_robot_does_not_creep_down_a_corridor_that_it_does_not_fit():
    blocked = np.zeros((9, 60), bool)
    blocked[:3, :50] = blocked[6:, :50] = True
    with pytest.raises(NoPath, match=r"start .* safety margin"):
        Planner(Grid.from_array(blocked), radius=2).plan((4, 5), (4, 55))


def test_a_goal_in_the_margin_is_refused_with_the_cause():
    with pytest.raises(NoPath, match=r"goal \(1, 5\) is in the safety margin"):
        Planner(Grid.from_array(np.zeros((11, 11))), radius=2).plan((5, 5), (1, 5))
