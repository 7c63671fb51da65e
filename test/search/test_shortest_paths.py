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
