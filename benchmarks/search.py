"""Times the searches beside their peers, and prints Markdown tables.

    python benchmarks/search.py DATA [--gppc PROGRAM] [--chart FILE]

DATA holds movingai/ (maps with their .scen files) and ros/nav2_100by100_20/.

A "prepared" query is put to a planner that has been set up for the map. A "first" one starts from a
NumPy array, with a new planner each time. gridpilot and the Python packages are timed from Python,
and return every cell of the path. A GPPC entry is timed inside C++, and returns turning points.
"""

import argparse
import statistics
import tracemalloc
from pathlib import Path

import numpy as np
from scipy import ndimage
from search_peers import CONTENDERS, gppc_entry
from search_tools import (
    QUERIES,
    figure,
    from_scratch,
    mean_ms,
    scenarios,
    spread_queries,
    table,
    timed,
)

from gridpilot import Grid, NoPath, Planner, generate_maze, load_map
from gridpilot.search.routes import RouteSearch

NAV2_QUERIES, PREPARED_PASSES, FIRST_PASSES = 8, 4, 2
RADIUS = 0.2  # m
HUGE = 4000  # cells along a side
GPPC = "GPPC entry"
KINDS = {  # ours, and its peers. Those of JPS that are A* find equally short paths.
    "gridpilot BFS": ("w9-pathfinding BFS", "SciPy BFS"),
    "gridpilot DFS": ("w9-pathfinding DFS",),
    "gridpilot A* 4": ("nano-astar 4", "pyastar2d 4"),
    "gridpilot A* 8": ("nano-astar 8", "tcod A* 8"),
    "gridpilot JPS": (GPPC, "nano-astar 8"),
}
FEWEST_MOVES = [name for name in CONTENDERS if name.endswith(("BFS", " 4"))]
SEARCHES = ("bfs", "dfs", "astar", "jps")


def best_of(repeats, function, *arguments):
    return min(timed(function, *arguments)[0] for _ in range(repeats))


def race(blocked, queries, program):
    """For each contender, the mean ms of a prepared query and of a first query."""
    prepared, first, paths = {}, {}, {}
    for name, set_up in CONTENDERS.items():
        first[name] = mean_ms(from_scratch(set_up, blocked), queries, FIRST_PASSES)[0]
        prepared[name], paths[name] = mean_ms(set_up(blocked), queries, PREPARED_PASSES)
        if name == "gridpilot JPS" and program:
            prepared[GPPC], lengths = gppc_entry(program, blocked, queries, PREPARED_PASSES)
            ours = [np.hypot(*np.diff(path, axis=0).T).sum() for path in paths[name]]
            assert np.allclose(ours, lengths), "JPS and the GPPC entry disagree about the lengths"
    sizes = {tuple(map(len, paths[name])) for name in FEWEST_MOVES}
    assert len(sizes) == 1, "the 4-move planners disagree about the shortest paths"
    return prepared, first


def means_of(by_map):
    """Each contender's geometric mean over the maps."""
    names = next(iter(by_map.values()))
    return {n: statistics.geometric_mean(times[n] for times in by_map.values()) for n in names}


def best_pairs(means):
    """Each of our searches, with the quickest of its peers that were timed."""
    return [(ours, min(means.keys() & peers, key=means.get)) for ours, peers in KINDS.items()]


def ratios(title, by_map):
    """Each of our searches against each of its peers, the best peer first."""
    means, rows = means_of(by_map), []
    for ours, peers in KINDS.items():
        for peer in sorted(means.keys() & peers, key=means.get):
            each = {name: times[peer] / times[ours] for name, times in by_map.items()}
            worst, lost = min(each, key=each.get), sum(ratio < 1 for ratio in each.values())
            overall = f"**{means[peer] / means[ours]:.1f}x**"
            rows.append((ours, peer, overall, f"{each[worst]:.1f}x on {worst}", str(lost)))
    table(title, ("Ours", "Peer", "Faster by", "Worst map", "Maps lost"), rows)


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


def update_ms(grid, algorithm, query):
    """Put a box on the route and take it away again: the mean ms to update, and then to plan."""
    grid = Grid(grid.occupancy.copy(), grid.resolution)
    planner = Planner(grid, algorithm, radius=RADIUS)
    route = planner.plan(*query).cells
    row, col = route[len(route) // 2].tolist()
    box = np.s_[row - 2 : row + 3, col - 2 : col + 3]
    times = []
    for cells in [100, grid.occupancy[box].copy()] * 5:
        grid.occupancy[box] = cells
        updating = timed(planner.update, grid, box)[0]
        planning, changed = timed(planner.plan, *query)
        assert not np.array_equal(changed.cells, route), "the change left the route as it was"
        route = changed.cells
        times.append((updating, planning))
    return np.reshape(times, (5, 2, 2)).min(axis=0).mean(axis=0)


def steadiness(grid, query):
    """The cost of setting up, keeping and updating, and of short queries."""
    rows = []
    for algorithm in SEARCHES:
        row = [algorithm, best_of(3, Planner, grid, algorithm, "auto", RADIUS)]
        row += [bytes_a_cell(grid, algorithm, query), *update_ms(grid, algorithm, query)]
        for side in (200, HUGE):
            planner = Planner(Grid.from_array(np.zeros((side, side), bool)), algorithm)
            middle = side // 2
            # DFS has no short queries but those along its first direction.
            goal = middle - 10, middle + (algorithm != "dfs") * 5
            row.append(best_of(200, planner.plan, (middle, middle), goal))
        rows.append(row)
    header = ("Search", "Set-up", "Bytes a cell", "Update", "Query after it")
    table("Steadiness (ms)", (*header, "Short, 200", f"Short, {HUGE}"), rows)


def fail(planner, start, goal):
    try:
        planner.plan(start, goal)
    except NoPath:
        return
    raise AssertionError("a goal that is cut off was reached")


def hopeless():
    """A new planner's first query, where no path exists. Set-up is not included."""
    floors = {
        "Open": np.zeros((HUGE, HUGE), bool),
        "20 % clutter": np.random.default_rng(0).random((HUGE, HUGE)) < 0.2,
        "Maze": generate_maze(HUGE, HUGE).blocked(),
    }
    corner, far = (1, 1), (HUGE * 3 // 4 + 1,) * 2
    cuts = {
        "goal shut in": (np.s_[:3, :3], far, corner),
        "start shut in": (np.s_[:3, :3], corner, far),
        "cut in halves": (np.s_[HUGE // 2], far, corner),
    }
    rows = []
    for name, floor in floors.items():
        for cut, (wall, *ends) in cuts.items():
            blocked = floor.copy()
            blocked[wall], blocked[corner] = True, False
            blocked[far[0] - 2 : far[0] + 3, far[1] - 2 : far[1] + 3] = False
            grid = Grid.from_array(blocked)
            times = [
                min(timed(fail, Planner(grid, algorithm), *ends)[0] for _ in range(2))
                for algorithm in SEARCHES
            ]
            rows.append((f"{name}, {cut}", *times))
    table(f"No path on {HUGE} x {HUGE} (ms)", ("Map", *SEARCHES), rows)


def draw_chart(file, panels):
    """For each kind of query, each of our searches beside its best peer."""
    import matplotlib.pyplot as plt

    _, all_axes = plt.subplots(1, len(panels), figsize=(10, 4), layout="constrained")
    for axes, (title, means) in zip(all_axes, panels.items(), strict=True):
        for group, names in enumerate(best_pairs(means)):
            times = [means[name] for name in names]
            bars = axes.barh([3 * group, 3 * group + 1], times, 1, color=["#0072b2", "#999999"])
            axes.bar_label(bars, [f"{figure(means[name])}  {name}" for name in names], padding=3)
        axes.set(title=title, yticks=[], xlim=(0, 1.6 * axes.get_xlim()[1]))
        axes.set_xlabel("ms, geometric mean over the Moving AI maps")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    plt.savefig(file, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--chart", type=Path, help="a picture file to write")
    parser.add_argument("--gppc", type=Path, help="the built program of an optimal GPPC 2023 entry")
    parser.add_argument("--maps", default="*", help="a pattern for the Moving AI maps' names")
    parser.add_argument("--queries", type=int, default=QUERIES, help="how many on each map")
    arguments = parser.parse_args()
    map_files = sorted((arguments.data / "movingai").rglob(f"{arguments.maps}.map"))
    nav2_file = arguments.data / "ros/nav2_100by100_20/100by100_20.yaml"
    if not map_files or not nav2_file.exists():
        parser.error(f"{arguments.data} lacks movingai/ or ros/nav2_100by100_20/")

    prepared, first = {}, {}
    for file in map_files:
        blocked = load_map(file).blocked().view(np.uint8)
        queries = spread_queries(file, arguments.queries)
        prepared[file.stem], first[file.stem] = race(blocked, queries, arguments.gppc)
    panels = {"Prepared query": prepared, "First query, from an array": first}
    for title, by_map in panels.items():
        ratios(title, by_map)

    nav2 = load_map(nav2_file)
    cells = np.argwhere(np.ones(nav2.shape, bool))
    blocked = (~Planner(nav2, radius=RADIUS).passable(cells)).reshape(nav2.shape).view(np.uint8)
    queries = nav2_queries(blocked)
    columns = means_of(prepared), means_of(first), *race(blocked, queries, arguments.gppc)
    header = ("Planner", "Moving AI, prepared", "first", "Nav2 map, prepared", "first")
    rows = ((name, *(column.get(name, "") for column in columns)) for name in columns[0])
    table("Times (ms)", header, rows)
    for title, by_map in panels.items():
        pairs = best_pairs(means_of(by_map))
        rows = ((stem, *(ms[b] / ms[a] for a, b in pairs)) for stem, ms in by_map.items())
        header = (f"{ours.removeprefix('gridpilot ')} : {peer}" for ours, peer in pairs)
        table(f"{title}: times as fast as the best peer", ("Map", *header), rows)

    steadiness(nav2, queries[0])
    hopeless()
    took, count = timed(RouteSearch(Grid.from_array(np.zeros((6, 6))), (0, 0), (5, 5)).count_all)
    print(f"\nCounting the {count:,} routes across an open 6 x 6 grid takes {took:.0f} ms.")
    check_lengths(map_files)
    if arguments.chart:
        draw_chart(arguments.chart, {title: means_of(each) for title, each in panels.items()})


if __name__ == "__main__":
    main()
