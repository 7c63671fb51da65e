"""The planners that benchmarks/search.py times, each behind the same two calls.

A contender is set up from a uint8 array in which 1 is blocked, and gives a function from a start
and a goal, both (row, col), to a path. Each peer gets its map in the form that it is fastest with.
"""

import csv
import math
import subprocess
import tempfile
from pathlib import Path

import nano_astar
import numpy as np
import pyastar2d
import tcod.path
from scipy import sparse
from scipy.sparse import csgraph
from w9_pathfinding import envs, pf

from gridpilot import Grid, Planner


def ours(algorithm, moves):
    def set_up(blocked):
        planner = Planner(Grid.from_array(blocked), algorithm, moves)
        return lambda start, goal: planner.plan(start, goal).cells

    return set_up


def w9(search):
    def set_up(blocked):
        finder = search(envs.Grid(np.where(blocked, -1.0, 1.0).tolist()))
        return lambda start, goal: finder.find_path(start[::-1], goal[::-1])

    return set_up


def nano(heuristic, diagonal):
    def set_up(blocked):
        return lambda start, goal: nano_astar.astar(blocked, start, goal, heuristic, diagonal)[0]

    return set_up


def pyastar(blocked):
    weights = np.where(blocked, np.float32(np.inf), np.float32(1))
    return lambda start, goal: pyastar2d.astar_path(weights, start, goal)


def tcod_astar(blocked):
    finder = tcod.path.AStar(1 - blocked, diagonal=math.sqrt(2))
    return lambda start, goal: [start, *finder.get_path(*start, *goal)]


def scipy_bfs(blocked):
    free, cols = blocked == 0, blocked.shape[1]
    index = np.arange(blocked.size, dtype=np.int32).reshape(blocked.shape)
    across, down = index[:, :-1][free[:, :-1] & free[:, 1:]], index[:-1][free[:-1] & free[1:]]
    ends = np.concatenate((across, down)), np.concatenate((across + 1, down + cols))
    graph = sparse.csr_matrix((np.ones(len(ends[0])), ends), shape=(blocked.size,) * 2)
    graph = graph + graph.T

    def plan(start, goal):
        parents = csgraph.breadth_first_order(graph, index[start])[1].data
        path = [int(index[goal])]
        while parents[path[-1]] >= 0:
            path.append(parents[path[-1]])
        return np.column_stack(np.divmod(path[::-1], cols))

    return plan


def gppc_entry(program, blocked, queries, passes):
    """Run an entry to the 2023 Grid-based Path Planning Competition, by the contest's own harness.

    Returns the mean ms of a query, each at its best in so many passes, and the paths' lengths.
    The harness times the search alone: not loading the map, and not any preprocessing.
    """
    rows, cols = blocked.shape
    cells = "\n".join(map("".join, np.where(blocked, "@", ".").tolist()))
    lines = [f"0 a.map {cols} {rows} {x} {y} {u} {v} 0\n" for (y, x), (v, u) in queries]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "index_data").mkdir()
        (folder / "a.map").write_text(f"type octile\nheight {rows}\nwidth {cols}\nmap\n{cells}\n")
        (folder / "a.scen").write_text("version 1\n" + "".join(lines) * passes)
        subprocess.run([program.resolve(), "-full", "a.map", "a.scen"], cwd=folder, check=True)
        results = list(csv.DictReader((folder / "result.csv").read_text().splitlines()))
    nanoseconds = np.reshape([int(each["time_cost"]) for each in results], (passes, -1))
    lengths = [float(each["path_length"]) for each in results[: len(queries)]]
    return nanoseconds.min(axis=0).mean() / 1e6, lengths


CONTENDERS = {
    "gridpilot BFS": ours("bfs", 4),
    "w9-pathfinding BFS": w9(pf.BFS),
    "SciPy BFS": scipy_bfs,
    "gridpilot DFS": ours("dfs", 4),
    "w9-pathfinding DFS": w9(pf.DFS),
    "gridpilot A* 4": ours("astar", 4),
    "nano-astar 4": nano("manhattan", False),
    "pyastar2d 4": pyastar,
    "gridpilot A* 8": ours("astar", 8),
    "gridpilot JPS": ours("jps", 8),
    "nano-astar 8": nano("octile", True),
    "tcod A* 8": tcod_astar,
}
