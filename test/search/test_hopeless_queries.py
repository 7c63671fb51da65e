"""A search that cannot succeed on a large map ends early, and no other search is changed."""

import dataclasses

import numpy as np
import pytest
from scipy import ndimage
from search_oracle import dijkstra, random_maps

from gridpilot import GoingInCircles, Grid, NoPath, OutOfTries, Planner

SIDE = 1500  # just large enough to be watched
START, GOAL = (700, 3), (700, SIDE - 4)
SEARCHES = ["bfs", "dfs", "iddfs", "ucs", "bidirectional", "greedy", "astar"]


def halves():
    blocked = np.zeros((SIDE, SIDE), bool)
    blocked[:, 750:752] = True  # too thick for a knight
    return Grid.from_array(blocked)


def failure_of(planner, start, goal, trace=False):
    with pytest.raises(NoPath) as caught:
        planner.plan(start, goal, trace)
    return caught.value


@pytest.mark.parametrize(("algorithm", "moves"), [*((n, 4) for n in SEARCHES), ("astar", "knight")])
def test_a_hopeless_search_of_a_large_map_ends_early_and_leaves_no_marks(algorithm, moves):
    planner = Planner(halves(), algorithm, moves)
    assert 0 < failure_of(planner, START, GOAL).explored < SIDE**2 / 25
    assert failure_of(planner, GOAL, START).explored == 0
    assert planner.passable(np.argwhere(np.ones((SIDE, 9)))).all()
    assert tuple(planner.plan(START, (698, 4)).cells[-1]) == (698, 4)


@pytest.mark.parametrize("algorithm", ["bfs", "astar"])
def test_a_traced_search_and_one_of_a_smaller_map_explore_every_cell(algorithm):
    assert failure_of(Planner(halves(), algorithm), START, GOAL, True).explored == SIDE * 750
    smaller = Grid(halves().occupancy[:1001, :1001])
    assert failure_of(Planner(smaller, algorithm), START, (0, 1000)).explored == 1001 * 750


@pytest.mark.parametrize("algorithm", ["bfs", "astar"])
def test_a_long_search_goes_on_unchanged_once_a_door_is_open(algorithm):
    grid = halves()
    planner = Planner(grid, algorithm)
    failure_of(planner, START, GOAL)
    grid.occupancy[0, 750:752] = 0
    planner.update(grid, np.s_[:1, 750:752])
    route, traced = (planner.plan(START, GOAL, trace) for trace in (False, True))
    assert (route.moves, route.explored) == (2 * 700 + SIDE - 7, traced.explored)
    with pytest.raises(OutOfTries, match="200,000"):
        Planner(grid, algorithm, max_tries=200_000).plan(START, GOAL)


@pytest.mark.parametrize("moves", [4, 8, "knight"])
def test_remembered_regions_are_those_that_dijkstra_finds(moves):
    density = 0.72 if moves == "knight" else 0.42  # where regions are many and winding
    for blocked, free in random_maps(21, [(6, 6), (14, 22), (15, 23), (40, 57)], [density]):
        planner = Planner(Grid.from_array(blocked), "bfs", moves)
        for start in free[:6]:
            reached = dijkstra(blocked, start, moves)
            for goal in free[:60]:
                if goal in reached:
                    assert tuple(planner.plan(start, goal).cells[-1]) == goal
                else:
                    assert type(failure_of(planner, start, goal)) is NoPath


def test_a_missing_post_opens_no_way_between_thin_walls():
    rng = np.random.default_rng(3)
    blocked = rng.random((31, 41)) < 0.5
    blocked[1::2, 1::2] = False
    with_posts = blocked.copy()
    with_posts[::2, ::2] = True
    regions = ndimage.label(~with_posts)[0]
    maze = dataclasses.replace(Grid.from_array(blocked), thin_walls=True)
    for start, goal in 2 * rng.integers((15, 20), size=(200, 2, 2)) + 1:
        if regions[tuple(start)] != regions[tuple(goal)]:
            failure = failure_of(Planner(maze, "right-hand"), start, goal)
            assert not isinstance(failure, GoingInCircles)
