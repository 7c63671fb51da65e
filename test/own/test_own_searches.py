"""A user's function as the search: its route, its trace and its verdict."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
import student_code as student

import gridpilot
from gridpilot import Grid, Planner
from gridpilot.search.graph import find_path, search_graph
from gridpilot.search.trace import State

DEMO = gridpilot.load_map("demo")
ROOM = gridpilot.load_map(["S..", ".#.", "..G"])
POSTS = gridpilot.load_map("o---o---o\n| G     |\no---o   o\n| S     |\no---o---o\n")


def plan(grid, function, **settings):
    return Planner(grid, function, **settings).plan(grid.start, grid.goals, trace=True)


def oracle(costs, moves):
    """The grid as a NetworkX graph."""
    graph = nx.DiGraph()
    graph.add_nodes_from(map(tuple, np.argwhere(costs).tolist()))
    for (r, c), (dr, dc) in itertools.product(list(graph), itertools.product((-1, 0, 1), repeat=2)):
        passes = (r + dr, c + dc), (r + dr, c), (r, c + dc)
        if (dr or dc) and (moves == 8 or not (dr and dc)) and all(p in graph for p in passes):
            graph.add_edge((r, c), passes[0], weight=math.hypot(dr, dc) * costs[passes[0]])
    return graph


@pytest.mark.parametrize("seed", range(30))
def test_the_verdict_and_its_first_needless_step_agree_with_networkx(seed):
    random, moves = np.random.default_rng(seed), (4, 8)[seed % 2]
    costs = random.choice([0, 0.5, 1, 1, 1, 4], (7, 9))
    costs[0, 0] = costs[6, 8] = 1
    graph = oracle(costs, moves)
    left = nx.single_source_dijkstra_path_length(graph.reverse(), (6, 8))
    for function in (student.astar, student.bfs, student.recursive_dfs):
        planner = Planner(Grid.from_costs(costs), function, moves)
        if (0, 0) not in left:
            with pytest.raises(gridpilot.NoPath):
                planner.plan((0, 0), (6, 8))
            continue
        route = planner.plan((0, 0), (6, 8))
        steps = list(itertools.pairwise(map(tuple, route.cells.tolist())))
        needless = [graph[a][b]["weight"] + left[b] > left[a] + 1e-9 for a, b in steps]
        assert route.cost == pytest.approx(sum(graph[a][b]["weight"] for a, b in steps))
        assert route.optimal == (not any(needless))
        assert route.optimal or function is not student.astar
        if any(needless):
            assert f"is step {needless.index(True) + 1}, from" in route.verdict


@pytest.mark.parametrize("order", ["NESW", "WSEN"])
@pytest.mark.parametrize("grid", [DEMO, ROOM, POSTS, gridpilot.generate_maze(21, 21, 3, 0.3)])
def test_a_students_bfs_is_traced_as_ours_is(grid, order):
    theirs, ours = plan(grid, student.bfs, order=order), plan(grid, "bfs", order=order)
    assert np.array_equal(theirs.cells, ours.cells)
    assert (theirs.explored, theirs.largest_frontier) == (ours.explored, ours.largest_frontier)
    for one, other in zip(theirs.trace.replay(), ours.trace.replay(), strict=True):
        assert one.cell == other.cell
        assert one.step == ours.trace.steps or np.array_equal(one.states, other.states)


def test_the_line_of_a_depth_first_search_is_the_path_that_it_is_on():
    route = plan(gridpilot.load_map("open_6x6"), student.recursive_dfs, order="SNEW")
    assert route.moves > 10
    assert np.array_equal(route.trace.path(route.trace.steps), route.cells)


def test_a_wall_follower_is_traced_as_a_walk_with_its_dead_ends():
    theirs, ours = plan(DEMO, student.right_hand), plan(DEMO, "right-hand")
    assert np.array_equal(theirs.cells, ours.cells)
    assert (theirs.explored, theirs.dead_ends) == (ours.explored, ours.dead_ends)
    assert theirs.dead_ends and not theirs.optimal
    assert np.array_equal(theirs.trace.final_states(), ours.trace.final_states())


def test_a_contest_maze_is_counted_in_its_own_cells():
    assert plan(POSTS, lambda maze: [(1, 0), (1, 1), (0, 1), (0, 0)]).optimal
    with pytest.raises(gridpilot.WrongAnswer, match=r"step 1, .* a wall is in the way"):
        plan(POSTS, lambda maze: [(1, 0), (0, 0)])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([(0, 0), (0, 1), (1, 1), (2, 1)], r"step 2, from \(0, 1\) to \(1, 1\), .* is a wall"),
        ([(0, 0), (0, 2), (2, 2)], "step 1, .* not one of the moves N, E, S, W, NE"),
        ([(0, 0), (0, 1), (1, 2), (2, 2)], "step 2, .* cuts the corner"),
        ([(0, 0), (-1, 0)], "step 1, .* off the map"),
        ([(0, 0), (0, 0)], "stays in the same cell"),
        ([(0, 0), (0.0, 1.0)], "step 1, .* is not a cell"),
        ([(0, 0), (0, 1)], r"ends at \(0, 1\), which is not a goal"),
        ([(2, 2), (1, 2), (0, 2), (0, 1), (0, 0)], "backwards"),
        ([(0, 1), (0, 2), (1, 2), (2, 2)], "must hold the start too"),
        (["E", "E", "S", "S"], "returns a list of cells"),
        ({(0, 0): None}, "returns a list of cells"),
        (([(0, 0), (0, 1)], 4), "returns a list of cells"),
        (True, "returns a list of cells"),
        (None, "returned None, but a route exists that costs 4"),
    ],
)
def test_the_first_fault_of_a_wrong_answer_is_named(answer, words, tmp_path):
    with pytest.raises(gridpilot.WrongAnswer, match=words) as wrong:
        plan(ROOM, lambda maze: answer, moves=8)
    gridpilot.save_search_picture(tmp_path / "wrong.gif", wrong.value)


def test_cells_may_be_lists_or_arrays():
    cells = [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2]]
    assert plan(ROOM, lambda maze: cells).optimal
    assert plan(ROOM, lambda maze: np.array(cells)).optimal


def test_a_search_from_both_ends_is_traced():
    def both_ends(maze):
        maze.neighbours(maze.goal)
        return student.bfs(maze)

    route = plan(DEMO, both_ends)
    assert next(route.trace.replay()).states[DEMO.goals[0]] == State.PATH
    assert route.optimal


def test_a_function_that_has_a_built_in_name_is_still_the_users():
    assert plan(DEMO, student.bfs).algorithm == "bfs()"


def test_the_object_behind_a_method_is_not_copied():
    class Counter:
        calls = 0

        def search(self, maze):
            self.calls += 1
            return student.bfs(maze)

    counter = Counter()
    assert gridpilot.drive("dead_end", algorithm=counter.search).arrived
    assert counter.calls


def test_the_same_function_searches_a_graph():
    roads = {"a": {"b": 1, "d": 10}, "b": {"c": 1}, "c": {"d": 1}}
    assert search_graph(roads, "a", "d", student.astar).optimal
    fewest = search_graph(roads, "a", "d", student.bfs)
    assert (fewest.path, fewest.cost, fewest.optimal) == (["a", "d"], 10, False)
    with pytest.raises(gridpilot.WrongAnswer, match=r"step 2, .* the edge goes the other way"):
        find_path(roads, "a", "d", lambda maze: ["a", "b", "a", "d"])
