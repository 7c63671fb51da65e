"""The rules that a textbook gives for each search, and what the searches report."""

import dataclasses
from collections import deque

import pytest
from search_oracle import assert_legal, dijkstra, drawn, neighbours, random_maps

from gridpilot import BadInput, Grid, NoPath, OutOfTries, Planner, generate_maze
from gridpilot.errors import GoingInCircles, SearchFailed
from gridpilot.search.settings import SearchSettings

DEAD_END = "...#G .###. .#... .#.#. S...."


def solve(text, *arguments, **settings):
    blocked, start, goal = drawn(text)
    return Planner(Grid.from_array(blocked), *arguments, **settings).plan(start, goal)


def outcome(planner, start, goal):
    try:
        return planner.plan(start, goal, trace=True)
    except SearchFailed as failure:
        return failure


def textbook_tree_search(blocked, start, goal, check, max_tries):
    """The path, or None, and the number of tries."""
    frontier, tries = [[start]], 0
    while frontier and tries < max_tries:
        path = frontier.pop()
        tries += 1
        if path[-1] == goal:
            return path, tries
        for near in neighbours(blocked, path[-1], 4):
            if near in path or (check == "frontier" and any(p[-1] == near for p in frontier)):
                continue
            if check == "promote":
                frontier = [other for other in frontier if other[-1] != near]
            frontier.append([*path, near])
    return None, tries


def test_dfs_backs_out_of_dead_ends_in_order():
    route = solve(DEAD_END, "dfs", order="NESW")
    assert route.actions == list("EENNEENN")
    assert route.dead_ends == [(0, 2), (0, 1), (0, 0), (1, 0), (2, 0), (3, 0)]
    assert route.corners.tolist() == [[4, 0], [4, 2], [2, 2], [2, 4], [0, 4]]
    assert (route.moves, route.length, route.explored, route.largest_frontier) == (8, 8, 15, 9)


@pytest.mark.parametrize("order", ["ENSW", "ensw", "E, N, S, W", "RUDL"])
def test_the_order_decides_which_way_dfs_goes(order):
    route = solve(DEAD_END, "dfs", order=order)
    assert (route.actions, route.dead_ends) == (list("EEEENNNN"), [])


def test_a_random_order_depends_only_on_its_seed():
    orders = [SearchSettings(order="random", seed=seed % 10).directions for seed in range(20)]
    assert orders[:10] == orders[10:]
    assert len(set(map(tuple, orders))) > 3


def test_all_eight_directions_can_be_ordered():
    assert solve("..G ... S..", "dfs", 8, order="NE,N,E,SE,S,SW,W,NW").actions == ["NE", "NE"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"order": "NNEW"}, "each of N, E, S and W once"),
        ({"moves": 6}, "moves must be one of"),
        ({"algorithm": "quickest"}, "algorithm must be one of"),
        ({"max_trys": 5}, "did you mean max_tries"),
        ({"radius": float("nan")}, "radius must be"),
        ({"algorithm": "left-hand", "moves": "knight"}, "cannot follow a wall"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause):
    with pytest.raises(BadInput, match=cause):
        solve(DEAD_END, **settings)


def test_jps_has_8_moves_unless_told_otherwise():
    assert solve("S. .G", "jps").actions == ["SE"]
    assert solve("S. .G", "jps", 4).moves == solve("S. .G", "astar").moves == 2


def test_a_knight_jumps_over_pieces():
    assert solve("S## ##G", moves="knight").actions == ["ESE"]


def test_bfs_counts_as_a_plain_queue_does():
    for blocked, free in random_maps(4):
        queue, seen, explored, largest = deque(free[:1]), {free[0]}, 0, 1
        while queue:
            explored += 1
            if (cell := queue.popleft()) == free[-1]:
                break
            queue.extend(near for near in neighbours(blocked, cell, 4) if near not in seen)
            seen.update(queue)
            largest = max(largest, len(queue))
        result = outcome(Planner(Grid.from_array(blocked)), free[0], free[-1])
        assert (result.explored, result.largest_frontier) == (explored, largest)


def textbook_dfs(blocked, start, goal):
    """The path, which is empty if there is none, and the dead ends."""
    frontier, visited, dead_ends = [start], {start}, []
    while frontier and frontier[-1] != goal:
        unvisited = [near for near in neighbours(blocked, frontier[-1], 4) if near not in visited]
        if unvisited:
            visited.add(unvisited[0])
            frontier.append(unvisited[0])
        else:
            dead_ends.append(frontier.pop())
    return frontier, dead_ends


@pytest.mark.parametrize("trace", [False, True])
def test_dfs_matches_the_textbook_step_for_step(trace):
    for blocked, free in random_maps(9):
        try:
            result = Planner(Grid.from_array(blocked), "dfs").plan(free[0], free[-1], trace)
            path = list(map(tuple, result.cells.tolist()))
        except NoPath as failure:
            result, path = failure, []
        assert (path, result.dead_ends) == textbook_dfs(blocked, free[0], free[-1])


@pytest.mark.parametrize("check", ["path", "frontier", "promote"])
def test_cycle_checks_match_the_textbook_try_for_try(check):
    for blocked, free in random_maps(5, [(1, 5), (4, 4), (6, 7), (9, 9)]):
        planner = Planner(Grid.from_array(blocked), "dfs", cycle_check=check, max_tries=150)
        for goal in free[:4]:
            path, tries = textbook_tree_search(blocked, free[0], goal, check, 150)
            result = outcome(planner, free[0], goal)
            assert result.explored == tries
            if path:
                assert list(map(tuple, result.cells.tolist())) == path
            else:
                assert isinstance(result, OutOfTries if tries == 150 else NoPath)


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar", "jps", "right-hand"])
def test_out_of_tries_is_not_no_path(algorithm):
    with pytest.raises(OutOfTries, match="after 3") as caught:
        solve(DEAD_END, algorithm, max_tries=3)
    assert not isinstance(caught.value, NoPath)
    assert solve(DEAD_END, algorithm, max_tries=100).moves == 8


def test_each_hand_keeps_to_its_own_wall():
    right, left = solve(DEAD_END, "right-hand"), solve(DEAD_END, "left-hand")
    assert (right.actions, right.dead_ends) == (list("EEEENNNN"), [])
    assert left.actions == list("NNNNEEWWSSSSEENNEENN")
    assert left.dead_ends == [(0, 2), (0, 1), (0, 0), (1, 0), (2, 0), (3, 0)]


@pytest.mark.parametrize("hand", ["right-hand", "left-hand"])
def test_a_hand_rule_solves_every_perfect_maze(hand):
    for seed in range(5):
        maze = generate_maze(8, 11, seed=seed)
        route = Planner(maze, hand, order="random", seed=seed).plan(maze.start, maze.goals)
        assert_legal(maze.blocked(), route, maze.start, maze.goals, 4)


@pytest.mark.parametrize("hand", ["right-hand", "left-hand"])
def test_a_hand_rule_tells_a_circle_from_no_path(hand):
    with pytest.raises(GoingInCircles):
        solve("....G ..... ..#.. ..S.. .....", hand)
    for blocked, free in random_maps(6):
        result = outcome(Planner(Grid.from_array(blocked), hand), free[0], free[-1])
        assert (type(result) is NoPath) == (free[-1] not in dijkstra(blocked, free[0], 4))


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar", "jps", "left-hand"])
def test_between_thin_walls_a_move_is_a_whole_maze_cell(algorithm):
    blocked, start, goal = drawn("####### #...#G# #.###.# #S....# #######")
    maze = dataclasses.replace(Grid.from_array(blocked), thin_walls=True)
    planner = Planner(maze, algorithm)
    route = planner.plan(start, goal)
    assert_legal(blocked, route, start, [goal], 4)
    assert route.actions[-3:] == ["E", "E", "N"]
    assert route.moves == (7 if algorithm == "left-hand" else 3)
    assert route.explored <= 6
    assert set(route.dead_ends) <= {(1, 1), (1, 3)}
    assert planner.plan((3, 4), goal).cells[-1].tolist() == [1, 5]  # from a doorway
