"""Times A* on terrain costs beside pyastar2d, and prints Markdown tables.

    python benchmarks/search_terrain.py DATA

DATA holds movingai/ (maps with their .scen files). Both planners get the same costs and 4 moves,
pay for each cell that they enter, and use the Manhattan distance.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
import pyastar2d
from search_tools import from_scratch, mean_ms, spread_queries, table

from gridpilot import Grid, Planner, load_map

PASSES = 3


def whole_costs(rng, shape):
    return rng.integers(1, 10, shape)


def fractional_costs(rng, shape):
    return rng.uniform(1, 10, shape)


def patchy_costs(rng, shape):
    """Squares of 16 cells of road, grass, sand or swamp."""
    patches = rng.choice([1, 1.5, 4, 20], (shape[0] // 16 + 1, shape[1] // 16 + 1))
    return patches.repeat(16, axis=0).repeat(16, axis=1)[: shape[0], : shape[1]]


TERRAINS = {"Whole": whole_costs, "Fractional": fractional_costs, "Patches": patchy_costs}


def ours(costs):
    planner = Planner(Grid.from_costs(costs), "astar")
    return lambda start, goal: planner.plan(start, goal).cells


def pyastar(weights):
    return lambda start, goal: pyastar2d.astar_path(weights, start, goal)


def race(blocked, costs, queries):
    """Our ms and pyastar2d's for a query, and then for a query with its set-up."""
    costs = costs.astype(np.float32)  # all that pyastar2d can hold
    # Each starts from the array that it is fastest with.
    terrains = {
        ours: np.where(blocked, 0, costs).astype(np.float64),
        pyastar: np.where(blocked, np.float32(np.inf), costs),
    }
    prepared, first, totals = [], [], []
    for set_up, terrain in terrains.items():
        ms, paths = mean_ms(set_up(terrain), queries, PASSES)
        prepared.append(ms)
        first.append(mean_ms(from_scratch(set_up, terrain), queries, PASSES)[0])
        totals.append([terrains[ours][tuple(path[1:].T)].sum() for path in paths])
    # pyastar2d adds in single precision, so its route can be a hair dearer.
    assert np.allclose(*totals, rtol=1e-5), "the planners disagree about the cheapest routes"
    assert np.less_equal(totals[0], np.multiply(totals[1], 1 + 1e-12)).all()
    return *prepared, *first


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--maps", default="*", help="a pattern for the maps' names")
    arguments = parser.parse_args()
    map_files = sorted((arguments.data / "movingai").rglob(f"{arguments.maps}.map"))
    if not map_files:
        parser.error(f"{arguments.data} has no such maps in movingai/")

    times = {name: {} for name in TERRAINS}
    for file in map_files:
        queries, blocked = spread_queries(file), load_map(file).blocked()
        for name, make in TERRAINS.items():
            costs = make(np.random.default_rng(0), blocked.shape)
            times[name][file.stem] = race(blocked, costs, queries)

    rows = []
    for name, by_map in times.items():
        means = [statistics.geometric_mean(each) for each in zip(*by_map.values(), strict=True)]
        rows.append((name, *means[:2], ratio(*means[:2]), *means[2:], ratio(*means[2:])))
    header = ("gridpilot", "pyastar2d", "Faster by")
    table("Terrain (ms)", ("Costs", *header, *(f"{each}, with set-up" for each in header)), rows)
    rows = [
        (stem, *(f"{ratio(*t[stem][:2])}, {ratio(*t[stem][2:])}" for t in times.values()))
        for stem in times["Whole"]
    ]
    table("Each map: faster by, and with set-up", ("Map", *TERRAINS), rows)


def ratio(our_ms, peer_ms):
    return f"{peer_ms / our_ms:.1f}x"


if __name__ == "__main__":
    main()
