import numpy as np
import pytest
from search_oracle import assert_legal, dijkstra, random_maps

from gridpilot import Grid, NoPath, Planner


@pytest.mark.parametrize("moves", [4, 8, "knight"])
@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar", "jps"])
def test_every_search_agrees_with_dijkstra(algorithm, moves):
    for blocked, free in random_maps(1):
        planner = Planner(Grid.from_array(blocked), algorithm, moves, order="random")
        for start in free[:2]:
            distances = dijkstra(blocked, start, moves, count_moves=algorithm == "bfs")
            for goals in [[goal] for goal in free[:6]] + [free[-2:], free[-5:]]:
                best = min(distances.get(goal, np.inf) for goal in goals)
                if best == np.inf:
                    with pytest.raises(NoPath):
                        planner.plan(start, goals)
                    continue
                route = planner.plan(start, goals)
                assert_legal(blocked, route, start, goals, moves)
                assert len(np.unique(route.cells, axis=0)) == len(route.cells)
                if algorithm != "dfs":
                    found = route.moves if algorithm == "bfs" else route.length
                    assert found == pytest.approx(best)


@pytest.mark.parametrize("density", [0.0002, 0.002, 0.02, 0.1, 0.3])
def test_jumps_longer_than_the_table_holds_lose_nothing(density):
    for blocked, free in random_maps(2, [(300, 330)], [density]):
        astar, jps = (Planner(Grid.from_array(blocked), name, 8) for name in ("astar", "jps"))
        for start, goal in zip(free[:60], free[60:120], strict=True):
            goals = [goal, start[::-1]] if start[1] < 300 and start[0] % 4 == 0 else [goal]
            try:
                expected = astar.plan(start, goals).length
            except NoPath:
                continue
            assert jps.plan(start, goals).length == pytest.approx(expected)


def test_jumps_find_what_astar_does_after_each_change_of_a_few_cells():
    rng = np.random.default_rng(3)
    for shape in [(1, 70), (6, 6), (7, 62), (63, 15), (30, 131)]:  # round the ends of bytes
        grid = Grid.from_array(rng.random(shape) < 0.1)
        jps = Planner(grid, "jps")
        for _ in range(60):
            box = tuple(slice(first, first + rng.integers(1, 4)) for first in rng.integers(shape))
            grid.occupancy[box] = rng.choice([0, 0, 100])
            jps.update(grid, box)
            astar = Planner(grid, "astar", 8)
            for start, *goals in rng.choice(np.argwhere(grid.occupancy == 0), (6, 3)):
                try:
                    expected = astar.plan(start, goals).length
                except NoPath:
                    continue
                assert jps.plan(start, goals).length == pytest.approx(expected)


def test_a_jump_goes_on_where_it_sees_nothing_as_far_as_it_looks():
    blocked = np.zeros((3, 9000), bool)
    blocked[1, :8000] = True
    for turn in (np.asarray, np.transpose):
        planner = Planner(Grid.from_array(turn(blocked)), "jps")
        assert planner.plan((0, 0), (2, 0) if turn is np.asarray else (0, 2)).moves == 16_002
