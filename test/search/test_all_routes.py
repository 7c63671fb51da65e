import numpy as np
import pytest
from search_oracle import drawn, neighbours, random_maps

from gridpilot import BadInput, Grid, generate_maze
from gridpilot.search.routes import RouteSearch


def brute_force(blocked, path, goals, moves):
    if path[-1] in goals:
        yield path
        return
    for near in neighbours(blocked, path[-1], moves):
        if near not in path:
            yield from brute_force(blocked, [*path, near], goals, moves)


def open_grid(side, **options):
    return RouteSearch(Grid.from_array(np.zeros((side, side))), (0, 0), (side - 1,) * 2, **options)


@pytest.mark.parametrize(("moves", "shape"), [(4, (4, 5)), (8, (3, 4)), ("knight", (4, 4))])
def test_pruning_loses_no_route(moves, shape):
    for blocked, free in random_maps(3, [shape] * 5 + [(1, 1), (1, 6)], [0.1, 0.25]):
        for goals in (free[-1:], free[-2:]):
            expected = sorted(brute_force(blocked, free[:1], goals, moves))
            search = RouteSearch(Grid.from_array(blocked), free[0], goals, moves)
            assert sorted(list(map(tuple, route.cells.tolist())) for route in search) == expected
            assert search.complete
            assert search.count == len(expected)
            if expected:
                assert search.shortest.moves == min(map(len, expected)) - 1
            else:
                assert search.shortest is None


def test_an_open_6_by_6_grid_has_the_known_number_of_routes():
    assert open_grid(6).count_all() == 1_262_816


def test_counting_goes_on_from_where_listing_stopped():
    search = open_grid(4)
    next(iter(search))
    assert search.count_all(limit=10) == 10
    assert not search.complete
    assert search.count_all() == 184
    assert search.complete


def test_a_hopeless_grid_stops_at_the_budget_with_a_lower_bound_and_the_true_shortest():
    search, reports = open_grid(30, budget=100_000), []
    assert search.count_all(progress=lambda each: reports.append(each.count)) > 0
    assert (search.steps, search.complete, search.shortest.moves) == (100_000, False, 58)
    assert reports[-1] == search.count


def test_a_room_that_leads_nowhere_is_crossed_once():
    blocked, start, goal = drawn("GS.......... " + "##.......... " * 10)
    search = RouteSearch(Grid.from_array(blocked), start, goal)
    assert search.count_all() == 1
    assert search.steps < blocked.size


def test_a_perfect_maze_has_one_route():
    maze = generate_maze(60, 60, seed=1)
    search = RouteSearch(maze, maze.start, maze.goals)
    assert (search.count_all(), search.complete) == (1, True)


def test_a_start_in_a_wall_is_refused():
    with pytest.raises(BadInput, match="in a wall"):
        RouteSearch(Grid.from_array([[1, 0]]), (0, 0), (0, 1))
