"""Bad ends, hopeless goals, changing maps and threads."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from search_oracle import drawn, random_maps

from gridpilot import BadInput, Grid, NoPath, Planner

every_search = pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar", "jps"])


def length_or_none(planner, start, goal):
    try:
        return planner.plan(start, goal).length
    except (NoPath, BadInput):
        return None


@every_search
@pytest.mark.parametrize("maze", ["S#. .#. .#G", ".#S G#.", "S# #G", "S.... ..### ..#G. ..###"])
def test_no_path_wraps_round_the_border_or_cuts_a_corner(algorithm, maze):
    blocked, start, goal = drawn(maze)
    with pytest.raises(NoPath, match="no path"):
        Planner(Grid.from_array(blocked), algorithm, 8).plan(start, goal)


@pytest.mark.parametrize("algorithm", ["bfs", "astar", "jps"])
def test_ends_in_one_row_of_an_empty_grid_give_a_straight_line(algorithm):
    planner = Planner(Grid.from_array(np.zeros((20, 400))), algorithm, 8)
    assert planner.plan((9, 2), (9, 390)).actions == ["E"] * 388
    assert planner.plan((9, 390), (9, 2)).actions == ["W"] * 388


@every_search
def test_a_spiral_of_a_million_cells_is_followed_to_its_middle(algorithm):
    rows, cols = np.indices((1001, 1001))
    blocked = np.minimum(np.minimum(rows, 1000 - rows), np.minimum(cols, 1000 - cols)) % 2 == 1
    ring = np.arange(500)
    blocked[ring + 1, ring] ^= True
    route = Planner(Grid.from_array(blocked), algorithm).plan((0, 0), (500, 500))
    assert len(route.cells) == (~blocked).sum()


@pytest.mark.parametrize("algorithm", ["bfs", "astar", "jps"])
def test_a_short_query_explores_no_more_of_a_huge_map_than_of_a_small_one(algorithm):
    small, huge = (
        Planner(Grid.from_array(np.zeros((side, side), bool)), algorithm)
        .plan((side // 2, side // 2), (side // 2 + 9, side // 2 + 4))
        .explored
        for side in (300, 1500)
    )
    assert huge == small < 400


@pytest.mark.parametrize(
    ("start", "goal", "cause"),
    [
        ((0, 1), (0, 0), r"start \(0, 1\) is in a wall"),
        ((0, 0), (0, 1), r"goal \(0, 1\) is in a wall"),
        ((0, 0), (0, 2), "unknown space"),
        ((-1, 0), (0, 0), "start .* is off the map"),
        ((0, 0), (0, 10**30), "goal .* is off the map"),
        ((0, 0), [(0, 0), (1, 0)], "off the map"),
        ((0, 0), (0, 0.5), "whole numbers"),
        ((0, 0), [], "must be"),
        (None, (0, 0), "must be"),
        ((0, 0, 0), (0, 0), "must be"),
    ],
)
def test_a_bad_end_is_refused_with_the_cause(start, goal, cause):
    with pytest.raises(BadInput, match=cause):
        Planner(Grid(np.array([[0, 100, -1]], np.int8))).plan(start, goal)


def test_ends_may_be_lists_arrays_or_sets_and_walled_goals_are_passed_over():
    planner = Planner(Grid.from_array([[0, 0, 0, 1]]))
    for goal in ([0, 2], np.array([0, 2]), np.array([[0, 3], [0, 2]]), {(0, 2)}):
        assert planner.plan(np.zeros(2, np.uint8), goal).moves == 2


def test_unknown_cells_are_crossed_only_if_allowed():
    grid = Grid(np.array([[10, -1, 0]], np.int8))
    assert length_or_none(Planner(grid), (0, 0), (0, 2)) is None
    assert length_or_none(Planner(grid, allow_unknown=True), (0, 0), (0, 2)) == 2


def test_passable_is_false_in_walls_and_off_the_map():
    cells = [(0, 0), (0, 1), (-1, 0), (0, 2), (-99, 99)]
    assert Planner(Grid.from_array([[0, 1]])).passable(cells).tolist() == [True] + [False] * 4


@every_search
def test_a_hopeless_goal_is_searched_for_once(algorithm):
    blocked, start, goal = drawn("S.... ..### ..#G. ..###")
    planner, explored = Planner(Grid.from_array(blocked), algorithm), []
    for ends in ((start, goal), ((3, 1), goal), (goal, start)):
        with pytest.raises(NoPath) as caught:
            planner.plan(*ends)
        explored.append(caught.value.explored)
    assert explored[0] > 0
    assert explored[1:] == [0, 0]


def test_sealed_rooms_do_not_each_cost_a_search():
    blocked = np.zeros((40, 41), bool)
    blocked[1] = blocked[0, 1::2] = True
    planner, explored = Planner(Grid.from_array(blocked)), []
    for col in range(0, 41, 2):
        with pytest.raises(NoPath) as caught:
            planner.plan((20, 20), (0, col))
        explored.append(caught.value.explored)
    assert not any(explored[2:])


def test_a_route_can_be_sent_to_another_process():
    blocked, start, goal = drawn(".# SG")
    route = Planner(Grid.from_array(blocked), "dfs").plan(start, goal, trace=True)
    assert pickle.loads(pickle.dumps(route)).dead_ends == [(0, 0)]


def test_more_sealed_rooms_than_labels_are_told_apart():
    planner = Planner(Grid.from_array([[0, 0, 1] * 600]))
    for col in range(0, 1797, 3):
        assert length_or_none(planner, (0, col), (0, col + 3)) is None
        assert length_or_none(planner, (0, col // 6 * 3), (0, col // 6 * 3 + 1)) == 1


@every_search
@pytest.mark.parametrize(("shape", "radius"), [((12, 14), 0), ((25, 30), 1.6), ((150, 290), 0)])
def test_an_updated_planner_answers_as_a_new_one(algorithm, shape, radius):
    rng = np.random.default_rng(7)
    grid = Grid.from_array(np.zeros(shape))
    planner, everywhere = Planner(grid, algorithm, radius=radius), np.argwhere(np.ones(shape))
    for _ in range(25):
        corner, size = rng.integers(shape), rng.permutation([1, rng.integers(1, max(shape))])
        box = tuple(map(slice, corner, np.minimum(corner + size, shape)))
        grid.occupancy[box] = rng.choice([0, 100])
        planner.update(grid, box)
        new = Planner(grid, algorithm, radius=radius)
        assert (planner.passable(everywhere) == new.passable(everywhere)).all()
        for ends in rng.integers(shape, size=(4, 2, 2)):
            assert length_or_none(planner, *ends) == length_or_none(new, *ends)


def test_an_update_with_another_layout_is_refused():
    with pytest.raises(BadInput, match="new Planner"):
        Planner(Grid.from_array([[0]])).update(Grid.from_array([[0, 0]]), np.s_[0:1, 0:1])


@every_search
def test_threads_get_the_answers_that_one_thread_gets(algorithm):
    [(blocked, free)] = random_maps(8, [(120, 120)], [0.3])
    planner = Planner(Grid.from_array(blocked), algorithm)
    queries = [planner] * 200, free[:200], free[200:400]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(length_or_none, *queries)) == list(map(length_or_none, *queries))


def test_asking_whether_a_cell_is_on_a_route_compares_whole_cells():
    route = Planner(Grid.from_array([[0, 1], [0, 0]])).plan((0, 0), (1, 1))
    for holder in (route, route.cells, route.stops, route.corners, route.cells // 1):
        assert [cell in holder for cell in ((1, 0), [1, 1], (0, 1))] == [True, True, False]
    assert isinstance(route.cells.sum(), np.integer)
    assert type(route.cells * 0.5) is np.ndarray
    assert repr(route.cells).startswith("array(")


def test_a_failure_says_what_was_asked():
    grid = Grid.from_array([[0, 1, 0]])
    with pytest.raises(NoPath) as caught:
        Planner(grid, "dfs").plan((0, 0), (0, 2))
    failure = pickle.loads(pickle.dumps(caught.value))
    assert caught.value.grid is grid
    assert (failure.start, failure.goals, failure.algorithm) == ((0, 0), [(0, 2)], "dfs")
