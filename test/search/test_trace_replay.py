import itertools

import numpy as np
import pytest
from search_oracle import drawn, random_maps

from gridpilot import BadInput, Grid, NoPath, Planner, load_map
from gridpilot.search.trace import State, Trace

SEARCHES = [
    {"algorithm": "bfs"},
    {"algorithm": "bfs", "moves": "knight"},
    {"algorithm": "dfs"},
    {"algorithm": "dfs", "cycle_check": "promote"},
    {"algorithm": "astar", "moves": 8},
    {"algorithm": "jps"},
]


def traced(text, **settings):
    blocked, start, goal = drawn(text)
    return Planner(Grid.from_array(blocked), **settings).plan(start, goal, trace=True).trace


@pytest.mark.parametrize("settings", SEARCHES, ids=str)
def test_a_traced_search_is_the_same_search_and_its_replay_ends_on_the_route(settings):
    for blocked, free in random_maps(11, [(1, 1), (5, 5), (6, 7)] * 3, [0.0, 0.15]):
        planner = Planner(Grid.from_array(blocked), **settings)
        try:
            route = planner.plan(free[0], free[-1], trace=True)
        except NoPath:
            continue
        plain = planner.plan(free[0], free[-1])
        assert plain.trace is None
        assert (plain.actions, plain.explored) == (route.actions, route.explored)
        assert route.trace.dead_ends == plain.dead_ends
        assert route.trace.steps == route.explored + len(route.dead_ends)
        *_, last = route.trace.replay()
        assert (last.cell, last.depth) == (free[-1], len(route.cells))
        assert np.argwhere(last.states == State.PATH).tolist() == sorted(route.cells.tolist())
        assert not last.states[blocked].any()


@pytest.mark.parametrize("algorithm", ["bfs", "astar", "jps"])
def test_the_largest_frontier_is_the_largest_that_the_trace_holds(algorithm):
    [(blocked, free)] = random_maps(12, [(25, 25)], [0.1])
    planner = Planner(Grid.from_array(blocked), algorithm, 8)
    for goal in free[1:9]:
        route, waiting, sizes = planner.plan(free[0], goal, trace=True), set(), [1]
        for state, cell in zip(route.trace.states, map(tuple, route.trace.cells), strict=True):
            (waiting.add if state == State.FRONTIER else waiting.discard)(cell)
            sizes.append(len(waiting))
        assert route.largest_frontier == max(sizes)


def test_the_replay_of_dfs_shows_the_stack_growing_and_shrinking():
    frames = list(traced(".# .# SG", algorithm="dfs").replay())
    assert [frame.depth for frame in frames] == [1, 2, 3, 2, 1, 2]
    assert [frame.cell for frame in frames] == [(2, 0), (1, 0), (0, 0), (1, 0), (2, 0), (2, 1)]
    assert [frame.step for frame in frames if frame.backtracking] == [4, 5]
    assert frames[3].states[:, 0].tolist() == [State.BACKTRACKED, State.PATH, State.PATH]


def test_the_replay_of_bfs_shows_the_frontier():
    first = next(traced("..S.G").replay())
    assert first.states.tolist() == [[0, State.FRONTIER, State.PATH, State.FRONTIER, 0]]


@pytest.mark.parametrize("settings", SEARCHES, ids=str)
def test_a_shortened_replay_shows_frames_of_the_full_one(settings):
    trace = traced("S..... .##... ...... .#...G", **settings)
    full, short = list(trace.replay()), list(trace.replay(3))
    assert (len(short), short[-1].step) == (3, trace.steps)
    for frame in short:
        assert (frame.states == full[frame.step - 1].states).all()
        assert frame.depth == full[frame.step - 1].depth


def test_a_failed_search_keeps_its_trace_every_time():
    planner = Planner(Grid.from_array([[0, 0, 1, 0]]), "dfs")
    for _ in range(2):
        with pytest.raises(NoPath) as caught:
            planner.plan((0, 0), (0, 3), trace=True)
        assert caught.value.dead_ends == [(0, 1), (0, 0)]
        assert caught.value.trace.final_states().tolist() == [[State.BACKTRACKED] * 2 + [0, 0]]


@pytest.mark.parametrize("settings", [*SEARCHES, {"algorithm": "astar"}], ids=str)
def test_the_frontier_is_listed_in_the_order_that_it_is_taken(settings):
    for blocked, free in random_maps(13, [(6, 7), (14, 15)], [0.0, 0.2]):
        try:
            route = Planner(Grid.from_array(blocked), **settings).plan(free[0], free[-1], True)
        except NoPath:
            continue
        trace = route.trace
        frames = list(trace.replay())
        for frame, following in itertools.pairwise(frames):
            waiting = [tuple(cell) for cell in trace.frontier(frame.step).cells.tolist()]
            if route.frontier_kind == "path":
                assert waiting == [tuple(cell) for cell in trace.path(frame.step)[::-1].tolist()]
            elif route.algorithm != "jps" and not following.backtracking:
                assert waiting[0] == following.cell
        assert trace.path(trace.steps).tolist() == route.cells.tolist()
        scores = trace.scores(trace.steps)
        assert scores.g[(scores.cells == free[-1]).all(axis=1)] == pytest.approx([route.cost])
        assert (trace.frame(1).states == frames[0].states).all()


def test_astar_shows_g_h_and_f():
    waiting = traced("S.. ..G", algorithm="astar").frontier(1)
    assert waiting.cells.tolist() == [[1, 0], [0, 1]]  # of equal f, the newest first
    assert np.array(waiting[1:]).T.tolist() == [[1, 2, 3], [1, 2, 3]]


def test_a_trace_can_be_made_from_lists():
    grid = Grid.from_costs([[1, 2, 3]])
    states = [State.EXPLORED, State.FRONTIER, State.EXPLORED, State.FRONTIER]
    cells, parents = [(0, 0), (0, 1), (0, 1), (0, 2)], [(0, 0), (0, 0), (0, 0), (0, 1)]
    trace = Trace.from_events(grid, states, cells, parents)
    assert (trace.steps, trace.frontier(2).g.tolist()) == (2, [5])
    with pytest.raises(BadInput, match="on the map"):
        Trace.from_events(grid, [State.EXPLORED], [(-1, 0)], [(0, 0)])


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "iddfs", "astar", "right-hand"])
def test_the_quick_questions_agree_with_whole_frames(algorithm):
    grid = load_map("dead_end")
    trace = Planner(grid, algorithm).plan(grid.start, grid.goals, trace=True).trace
    for frame in trace.replay(40):
        assert trace.position(frame.step) == (frame.cell, frame.backtracking, frame.limit)
        cells, g, _, _ = trace.scores(frame.step)
        inside = (cells[:, 0] >= 1) & (cells[:, 0] < 4) & (cells[:, 1] < 3)
        in_box = trace.scores(frame.step, np.s_[1:4, :3])
        assert in_box.cells.tolist() == cells[inside].tolist()
        assert in_box.g.tolist() == g[inside].tolist()
        if frame.depth:
            current = trace.current(frame.step)
            assert current.cells.tolist() == [list(frame.cell)]
            assert current.g.tolist() == [frame.depth - 1]
