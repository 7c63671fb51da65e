"""Uniform-cost, greedy, A*, bidirectional and iterative deepening, against plain versions."""

import dataclasses
import itertools
import math

import numpy as np
import pytest
from search_oracle import (
    assert_legal,
    cheapest_costs,
    dijkstra,
    drawn,
    hand_trace,
    random_maps,
    textbook_iddfs,
)

from gridpilot import BadInput, Grid, NoPath, OutOfTries, Planner, generate_maze
from gridpilot.search.trace import State

SHAPES = [(1, 1), (1, 30), (9, 9), (17, 23), (40, 5)]
TERRAINS = {
    "whole": lambda rng, shape: rng.integers(1, 10, shape),
    "fractional": lambda rng, shape: rng.uniform(1, 10, shape),
    "under 1": lambda rng, shape: rng.uniform(0.001, 0.5, shape),
    "nearly equal": lambda rng, shape: 1 + rng.uniform(0, 1e-7, shape),
    "huge range": lambda rng, shape: 10 ** rng.uniform(-12, 12, shape),
    "cliffs": lambda rng, shape: rng.choice([1, 2, 1e200, 1e-200], shape, p=[0.5, 0.4, 0.08, 0.02]),
}
CHEAPEST = [
    {},
    {"algorithm": "ucs"},
    {"algorithm": "bidirectional"},
    {"algorithm": "jps"},
    {"algorithm": "astar", "heuristic": "zero"},
    {"algorithm": "astar", "weight": 0.5},
]
NEW = ["ucs", "greedy", "bidirectional", "iddfs"]


def terrains(kind, seed=1, shapes=SHAPES):
    rng = np.random.default_rng(seed)
    for blocked, free in random_maps(seed, shapes, (0.0, 0.25)):
        yield np.where(blocked, 0, TERRAINS[kind](rng, blocked.shape)), free


def cost_or_inf(planner, start, goal):
    try:
        return planner.plan(start, goal).cost
    except NoPath:
        return math.inf


def explored_cells(trace):
    return [tuple(cell) for cell in trace.cells[trace.states == State.EXPLORED].tolist()]


@pytest.mark.parametrize("moves", [4, 8, "knight"])
@pytest.mark.parametrize("kind", TERRAINS)
def test_searches_for_the_cheapest_route_find_it(kind, moves):
    for costs, free in terrains(kind):
        true = cheapest_costs(costs, free[0], moves)
        for settings in CHEAPEST:
            planner = Planner(Grid.from_costs(costs), moves=moves, **settings)
            for goals in ([free[-1]], free[1:4] or free, [free[0]], free[-2:] * 2):
                best = min(true[goal] for goal in goals)
                assert cost_or_inf(planner, free[0], goals) == pytest.approx(best, 1e-10, 0)
                if best < math.inf:
                    assert_legal(costs == 0, planner.plan(free[0], goals), free[0], goals, moves)


def test_a_large_frontier_of_every_kind_of_cost_stays_in_order():
    for kind, algorithm in itertools.product(TERRAINS, ["ucs", "astar"]):
        costs = TERRAINS[kind](np.random.default_rng(2), (70, 80))
        route = Planner(Grid.from_costs(costs), algorithm, 8).plan((40, 30), (0, 79), True)
        scores = route.trace.scores(route.trace.steps)
        f = np.zeros(costs.shape)
        f[tuple(scores.cells.T)] = scores.f
        f = f[tuple(np.array(explored_cells(route.trace)).T)]
        assert (np.diff(f) >= -1e-14 * f[1:]).all()
        assert route.cost == pytest.approx(cheapest_costs(costs, (40, 30), 8)[0, 79], 1e-10, 0)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize(
    ("algorithm", "heuristic", "weight"),
    [
        ("ucs", "auto", 1),
        ("greedy", "auto", 1),
        ("greedy", "euclidean", 1),
        *(("astar", name, 1) for name in ("auto", "manhattan", "chebyshev", "euclidean", "zero")),
        ("astar", "octile", 2),
        ("astar", "auto", 1.5),
    ],
)
def test_cells_are_explored_in_the_order_of_a_hand_trace(algorithm, heuristic, weight, moves):
    settings = {"heuristic": heuristic, "weight": weight}
    for costs, free in terrains("whole", 3, [(5, 5), (6, 7), (7, 6)] * 2):
        for grid in (Grid.from_costs(costs), Grid.from_array(costs == 0)):
            paid = 1.0 * (costs > 0) if grid.costs is None else costs
            planner = Planner(grid, algorithm, moves, **settings)
            try:
                outcome = planner.plan(free[0], free[-1], trace=True)
            except NoPath as failure:
                outcome = failure
            expected = hand_trace(paid, free[0], free[-1], moves, algorithm, **settings)
            assert explored_cells(outcome.trace) == expected


def test_ucs_without_terrain_explores_as_bfs_does():
    maze = generate_maze(15, 15, seed=1, loops=0.4)
    traces = (
        Planner(maze, name).plan(maze.start, maze.goals, True).trace for name in ("ucs", "bfs")
    )
    assert explored_cells(next(traces)) == explored_cells(next(traces))


@pytest.mark.parametrize("weight", [1.2, 2, 50])
def test_weighted_astar_keeps_to_its_bound_and_says_so(weight):
    for costs, free in terrains("fractional", 4):
        best = cheapest_costs(costs, free[0], 8)[free[-1]]
        planner = Planner(Grid.from_costs(costs), moves=8, weight=weight)
        assert best <= cost_or_inf(planner, free[0], free[-1]) * (1 + 1e-10) <= weight * best
        assert f"up to {weight} times" in planner.plan(free[0], free[0]).notes[0]


@pytest.mark.parametrize("moves", [4, 8, "knight"])
@pytest.mark.parametrize("heuristic", ["manhattan", "octile", "euclidean", "chebyshev", "zero"])
def test_a_heuristic_is_called_too_high_exactly_if_it_is(heuristic, moves):
    planner = Planner(Grid.from_array(np.zeros((9, 9))), "astar", moves, heuristic=heuristic)
    route = planner.plan((0, 0), (6, 6), trace=True)
    cells = np.argwhere(np.ones((9, 9)))
    true = cheapest_costs(np.ones((9, 9)), (6, 6), moves).ravel()
    too_high = (route.trace.priority.h(cells) > true + 1e-9).any()
    assert too_high == ("overestimates" in " ".join(route.notes))


@pytest.mark.parametrize("moves", [4, 8, "knight"])
def test_without_terrain_the_new_searches_find_what_they_promise(moves):
    for blocked, free in random_maps(5, SHAPES):
        fewest = dijkstra(blocked, free[0], moves, count_moves=True)
        cheapest = cheapest_costs(1.0 * ~blocked, free[0], moves)
        for algorithm, goal in itertools.product(NEW, free[-2:]):
            planner = Planner(Grid.from_array(blocked), algorithm, moves)
            assert (cost_or_inf(planner, free[0], goal) < math.inf) == (goal in fewest)
            if goal in fewest:
                route = planner.plan(free[0], goal)
                assert_legal(blocked, route, free[0], [goal], moves)
                assert algorithm != "iddfs" or route.moves == fewest[goal]
                assert algorithm in ("iddfs", "greedy") or route.cost == pytest.approx(
                    cheapest[goal]
                )


def test_iterative_deepening_finds_the_textbook_route():
    for blocked, free in random_maps(6, [(4, 5), (5, 5)] * 4, (0.0, 0.2)):
        if free[-1] in dijkstra(blocked, free[0], 4):
            route = Planner(Grid.from_array(blocked), "ids").plan(free[0], free[-1])
            assert [tuple(c) for c in route.cells.tolist()] == textbook_iddfs(
                blocked, free[0], free[-1]
            )


def test_iterative_deepening_replays_round_by_round():
    blocked, start, goal = drawn(".S.G")
    route = Planner(Grid.from_array(blocked), "iddfs").plan(start, goal, trace=True)
    frames = list(route.trace.replay())
    assert [frame.limit for frame in frames] == [0] * 2 + [1] * 6 + [2] * 3
    assert frames[8].states.tolist() == [[0, State.PATH, 0, 0]]
    assert (route.explored, route.largest_frontier, route.dead_ends) == (7, 3, [])


def test_iterative_deepening_crosses_open_floor_and_keeps_only_the_end_of_a_long_trace():
    route = Planner(Grid.from_array(np.zeros((100, 100))), "iddfs").plan((0, 0), (99, 99), True)
    assert route.moves == 198 == route.trace.frame(route.trace.steps).limit
    assert route.trace.steps < route.explored < 198 * 100 * 100


def test_bidirectional_search_grows_from_both_ends_and_explores_less():
    grid = Grid.from_array(np.zeros((61, 61)))
    route = Planner(grid, "bidirectional").plan((30, 20), (30, 40), trace=True)
    assert explored_cells(route.trace)[:3] == [(30, 20), (30, 40), (29, 20)]
    assert route.explored < 0.6 * Planner(grid, "ucs").plan((30, 20), (30, 40)).explored
    assert {tuple(route.trace.path(step)[0]) for step in range(1, 30)} == {(30, 20), (30, 40)}


@pytest.mark.parametrize("algorithm", ["ucs", "greedy", "bidirectional", "astar"])
def test_on_terrain_the_trace_names_the_next_cell(algorithm):
    for costs, free in terrains("whole", 7, [(7, 8)] * 3):
        planner = Planner(Grid.from_costs(costs), algorithm, 8)
        if cost_or_inf(planner, free[0], free[-1]) < math.inf:
            trace = planner.plan(free[0], free[-1], trace=True).trace
            heads = [tuple(trace.frontier(step).cells[0]) for step in range(1, trace.steps)]
            assert heads == explored_cells(trace)[1:]


@pytest.mark.parametrize("algorithm", NEW)
def test_a_budget_ends_the_search_and_the_next_query_starts_afresh(algorithm):
    planner = Planner(Grid.from_array(np.zeros((9, 9))), algorithm, max_tries=6)
    for _ in range(2):
        with pytest.raises(OutOfTries) as caught:
            planner.plan((0, 0), (8, 8))
        assert caught.value.explored == 6
        assert planner.plan((0, 0), (0, 1)).moves == 1


def test_terrain_gets_its_cheapest_route_unless_another_search_is_asked_for():
    grid = Grid.from_costs([[1, 5, 5, 5, 1], [1, 5, 5, 5, 1], [1, 1, 1, 1, 1]])
    chosen, bfs, jps = (Planner(grid, name).plan((0, 0), (0, 4)) for name in ("auto", "bfs", "jps"))
    assert (chosen.algorithm, chosen.cost, chosen.notes) == ("astar", 8, ())
    assert (bfs.moves, bfs.cost) == (4, 16)
    assert "may miss the cheapest" in bfs.notes[0]
    assert jps.cost == pytest.approx(4 + 2 * math.sqrt(2))
    assert "ran as astar" in jps.notes[0]


@pytest.mark.parametrize("algorithm", ["astar", "bidirectional"])
def test_an_update_takes_in_new_costs_and_leaves_old_routes_alone(algorithm):
    rng = np.random.default_rng(8)
    grid = Grid.from_costs(rng.uniform(5, 9, (14, 15)))
    planner = Planner(Grid.from_array(np.zeros((14, 15))), algorithm)
    planner.update(grid, slice(None))
    first = planner.plan((0, 0), (13, 14))
    first_cost = cheapest_costs(grid.costs, (0, 0), 4)[13, 14]
    for turn in range(30):
        top, left = rng.integers(1, 10, 2)
        box = np.s_[top : top + 3, left : left + 4]
        grid = dataclasses.replace(grid, costs=grid.costs.copy()) if turn % 3 == 2 else grid
        grid.costs[box] = rng.choice([0, 0.01, 3, 1e6])
        planner.update(grid, box)
        true = cheapest_costs(grid.costs, (0, 0), 4)[13, 14]
        assert planner.plan((0, 0), (13, 14)).cost == pytest.approx(true)
    assert first.cost == pytest.approx(first_cost)
    grid.costs[3, 3] = -1
    with pytest.raises(BadInput, match="not -1"):
        planner.update(grid, np.s_[3:4, 3:4])


def test_a_radius_keeps_the_cheapest_route_from_the_walls():
    costs = np.random.default_rng(9).uniform(1, 9, (20, 20))
    costs[:12, 10] = 0
    planner = Planner(Grid.from_costs(costs), radius=1.6)
    usable = planner.passable(np.argwhere(np.ones_like(costs))).reshape(costs.shape)
    route = planner.plan((3, 3), (3, 16))
    assert route.cost == pytest.approx(cheapest_costs(costs * usable, (3, 3), 4)[3, 16])
    from_margin = planner.plan((0, 0), (3, 16))
    assert from_margin.cost == pytest.approx(costs[tuple(from_margin.cells[1:].T)].sum())


@pytest.mark.parametrize("algorithm", ["astar", "ucs", "bidirectional"])
def test_between_thin_walls_a_move_costs_the_maze_cell_that_it_enters(algorithm):
    maze = generate_maze(15, 17, seed=3, loops=0.5)
    costs = np.random.default_rng(3).uniform(1, 9, maze.shape) * ~maze.blocked()
    grid = dataclasses.replace(maze, thin_walls=True, costs=costs)
    route = Planner(grid, algorithm).plan((1, 1), (13, 15))
    free_doorways = np.where(costs > 0, 1e-30, 0)
    free_doorways[1::2, 1::2] = costs[1::2, 1::2]
    free_doorways[::2, ::2] = 0
    assert route.cost == pytest.approx(cheapest_costs(free_doorways, (1, 1), 4)[13, 15])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "heuristic", "weight"),
    [("greedy", "auto", 1), ("astar", "auto", 1), ("astar", "auto", 2), ("astar", "euclidean", 1)],
)
def test_between_thin_walls_the_order_and_scores_count_maze_cells(
    algorithm, heuristic, weight, weighted
):
    cells = np.random.default_rng(4).integers(2, 6, (6, 7)) if weighted else np.ones((6, 7))
    costs = np.zeros((13, 15))
    costs[1:-1, 1:-1] = 9  # doorways, which are free whatever they hold
    costs[::2, ::2], costs[1::2, 1::2] = 0, cells
    grid = Grid.from_costs(costs) if weighted else Grid.from_array(costs == 0)
    maze, settings = dataclasses.replace(grid, thin_walls=True), (heuristic, weight)
    planner = Planner(maze, algorithm, heuristic=heuristic, weight=weight)
    trace = planner.plan((3, 1), (11, 7), trace=True).trace
    explored = [(row // 2, col // 2) for row, col in explored_cells(trace)]
    assert explored == hand_trace(cells, (1, 0), (5, 3), 4, algorithm, *settings)
    reached, g, h, _ = trace.scores(1)
    distance = 5 if heuristic == "euclidean" else 7
    assert h[reached.tolist().index([3, 1])] == distance * cells.min()
    assert g[reached.tolist().index([3, 3])] == cells[1, 1]


def test_a_map_too_large_for_the_cache_gives_the_same_route_traced_or_not():
    costs = np.random.default_rng(5).uniform(1, 9, (190, 200))
    planner = Planner(Grid.from_costs(costs))
    plain, traced = (planner.plan((0, 0), (189, 199), trace) for trace in (False, True))
    assert (plain.actions, plain.explored) == (traced.actions, traced.explored)
    assert plain.cost == pytest.approx(cheapest_costs(costs, (0, 0), 4)[189, 199])


def test_a_contest_maze_refuses_diagonals_and_jps_says_what_it_did():
    maze = dataclasses.replace(generate_maze(7, 7, seed=1), thin_walls=True)
    with pytest.raises(BadInput, match="would hit a post"):
        Planner(maze, "astar", 8)
    route = Planner(maze, "jps").plan((1, 1), (5, 5))
    assert (route.move_set, route.cost) == ("4", route.moves)
    assert route.notes[0].startswith("jps ran as astar with 4 moves")


def test_aliases_are_taken_and_other_names_refused():
    grid = Grid.from_array([[0, 0]])
    names = [Planner(grid, name).settings.algorithm for name in ("Dijkstra", "A*", "uniform_cost")]
    assert names == ["ucs", "astar", "ucs"]
    for settings in ({"algorithm": "quick"}, {"weight": math.nan}, {"heuristic": "guess"}):
        with pytest.raises(BadInput, match=next(iter(settings))):
            Planner(grid, **settings)
