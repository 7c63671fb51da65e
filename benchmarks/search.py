"""Times the searches beside their peers, and prints Markdown tables.

    python benchmarks/search.py DATA [--chart FILE]

DATA holds movingai/ (maps with their .scen files) and ros/nav2_100by100_20/.
"""

import argparse
import math
import statistics
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy import ndimage
from search_peers import CONTENDERS
from search_tools import figure, scenarios, spread_queries, table

from gridpilot import Grid, NoPath, Planner, load_map
from gridpilot.search.routes import RouteSearch

NAV2_QUERIES, PASSES = 8, 2
RADIUS = 0.2
PAIRS = [  # ours, the peer, and the ratio aimed at
    ("gridpilot BFS", "w9-pathfinding BFS", 10),
    ("gridpilot DFS", "w9-pathfinding DFS", 10),
    ("gridpilot A* 4", "nano-astar 4", 2),
    ("gridpilot A* 8", "nano-astar 8", 2),
    ("gridpilot JPS", "nano-astar 8", 30),
    ("gridpilot BFS", "SciPy BFS", None),
    ("gridpilot A* 4", "pyastar2d 4", None),
    ("gridpilot A* 8", "tcod A* 8", None),
    ("gridpilot JPS", "tcod A* 8", None),
]
FEWEST_MOVES = [name for name in CONTENDERS if name.endswith(("BFS", " 4"))]


def timed(function, *arguments):
    """The milliseconds that a call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments)
    return (time.perf_counter() - began) * 1e3, result


def best_of(repeats, function, *arguments):
    return min(timed(function, *arguments)[0] for _ in range(repeats))


def race(blocked, queries):
    """For each contender, the mean ms of a query, and the ms of set-up plus a first query."""
    planners, first, later = {}, {}, dict.fromkeys(CONTENDERS, math.inf)
    for name, set_up in CONTENDERS.items():
        setting_up, planners[name] = timed(set_up, blocked)
        first[name] = setting_up + timed(planners[name], *queries[len(queries) // 2])[0]
    for _ in range(PASSES):
        sizes = set()
        for name, plan in planners.items():
            times, paths = zip(*(timed(plan, *query) for query in queries), strict=True)
            later[name] = min(later[name], statistics.mean(times))
            if name in FEWEST_MOVES:
                sizes.add(tuple(map(len, paths)))
        assert len(sizes) == 1, "the 4-move planners disagree about the shortest paths"
    return later, first


def check_lengths(map_files):
    """JPS on every scenario, and A* on every twentieth."""
    rows = []
    for algorithm, every in (("jps", 1), ("astar", 20)):
        errors = []
        for file in map_files:
            planner = Planner(load_map(file), algorithm, 8)
            for start, goal, length in scenarios(file)[::every]:
                errors.append(abs(planner.plan(start, goal).length - length))
        assert max(errors) <= 0.006, f"{algorithm} is off a published length by {max(errors)}"
        rows.append((algorithm, f"{len(errors):,}", f"{max(errors):.4f}"))
    table("Published lengths", ("Search", "Scenarios", "Largest difference"), rows)


def nav2_queries(blocked):
    """Seeded pairs of cells in the largest open region."""
    regions = ndimage.label(blocked == 0)[0]
    cells = np.argwhere(regions == np.bincount(regions.ravel())[1:].argmax() + 1)
    pairs = np.random.default_rng(0).choice(cells, (NAV2_QUERIES, 2)).tolist()
    return [(tuple(start), tuple(goal)) for start, goal in pairs]


def bytes_a_cell(grid, algorithm, query):
    """The most memory held at once, during set-up and a query."""
    tracemalloc.start()
    Planner(grid, algorithm, radius=RADIUS).plan(*query)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / grid.occupancy.size


def fail(planner, start, goal):
    try:
        planner.plan(start, goal)
    except NoPath:
        return
    raise AssertionError("the sealed goal was reached")


def steadiness(grid, query):
    """The cost of setting up, keeping and updating, and of short and hopeless queries."""
    rows = []
    for algorithm in ("bfs", "dfs", "astar", "jps"):
        row = [algorithm, best_of(3, Planner, grid, algorithm, "auto", RADIUS)]
        row.append(bytes_a_cell(grid, algorithm, query))
        planner = Planner(grid, algorithm, radius=RADIUS)
        row.append(best_of(20, planner.update, grid, np.s_[1000:1001, 1000:1001]))
        for side in (200, 4000):
            blocked = np.zeros((side, side), bool)
            blocked[2, :3] = blocked[:3, 2] = True
            planner, middle = Planner(Grid.from_array(blocked), algorithm), side // 2
            # DFS has no short queries but those along its first direction.
            goal = middle - 10, middle + (algorithm != "dfs") * 5
            row.append(best_of(200, planner.plan, (middle, middle), goal))
        row += [timed(fail, planner, (middle + n, middle), (0, n))[0] for n in range(2)]
        rows.append(row)
    header = ("Search", "Set-up", "Bytes a cell", "Update", "Short, 200", "Short, 4000")
    table("Steadiness (ms)", (*header, "No path", "No path again"), rows)
    transform = best_of(3, ndimage.distance_transform_edt, ~grid.blocked())
    slowest = max(row[1] for row in rows)
    print(f"\nSciPy's distance transform takes {figure(transform)} ms, ", end="")
    print(f"{transform / slowest:.1f}x the slowest set-up (aim: 4x).")


def draw_chart(file, means):
    import matplotlib.pyplot as plt

    names = sorted(means, key=means.get, reverse=True)
    colours = ["#0072b2" if name.startswith("gridpilot") else "#999999" for name in names]
    _, axes = plt.subplots(figsize=(7.5, 4), layout="constrained")
    bars = axes.barh(names, [means[name] for name in names], color=colours)
    axes.bar_label(bars, fmt=figure, padding=3)
    axes.set_xlabel("Milliseconds a query, geometric mean over the Moving AI maps")
    axes.spines[["top", "right"]].set_visible(False)
    plt.savefig(file, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--chart", type=Path, help="a picture file to write")
    arguments = parser.parse_args()
    map_files = sorted((arguments.data / "movingai").rglob("*.map"))
    nav2_file = arguments.data / "ros/nav2_100by100_20/100by100_20.yaml"
    if not map_files or not nav2_file.exists():
        parser.error(f"{arguments.data} lacks movingai/ or ros/nav2_100by100_20/")

    later, first = {}, {}
    for file in map_files:
        queries = spread_queries(file)
        later[file.stem], first[file.stem] = race(load_map(file).blocked().view(np.uint8), queries)
    means, first_means = (
        {name: statistics.geometric_mean(m[name] for m in times.values()) for name in CONTENDERS}
        for times in (later, first)
    )
    rows = []
    for ours, peer, aim in PAIRS:
        ratio, name = min((times[peer] / times[ours], name) for name, times in later.items())
        overall = f"**{means[peer] / means[ours]:.1f}x**"
        rows.append((ours, peer, overall, f"{aim}x" if aim else "", f"{ratio:.1f}x on {name}"))
    table("Ratios", ("Ours", "Peer", "Faster by", "Aim", "Worst map"), rows)

    nav2 = load_map(nav2_file)
    cells = np.argwhere(np.ones(nav2.shape, bool))
    blocked = (~Planner(nav2, radius=RADIUS).passable(cells)).reshape(nav2.shape).view(np.uint8)
    queries = nav2_queries(blocked)
    columns = means, first_means, *race(blocked, queries)
    header = ("Planner", "Moving AI", "with set-up", "Nav2 map", "with set-up")
    table("Times (ms)", header, ((name, *(c[name] for c in columns)) for name in CONTENDERS))
    shown = list(dict.fromkeys(name for *pair, aim in PAIRS if aim for name in pair))
    rows = ((stem, *(times[name] for name in shown)) for stem, times in later.items())
    table("Each map (ms)", ("Map", *(name.removeprefix("gridpilot ") for name in shown)), rows)

    steadiness(nav2, queries[0])
    took, count = timed(RouteSearch(Grid.from_array(np.zeros((6, 6))), (0, 0), (5, 5)).count_all)
    print(f"\nCounting the {count:,} routes across an open 6 x 6 grid takes {took:.0f} ms.")
    check_lengths(map_files)
    if arguments.chart:
        draw_chart(arguments.chart, means)


if __name__ == "__main__":
    main()
