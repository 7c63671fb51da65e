"""What the search benchmarks share: Moving AI's queries, timing, and Markdown tables."""

import time
from pathlib import Path

import numpy as np

QUERIES = 20


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def timed(function, *arguments):
    """The milliseconds that a call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments)
    return (time.perf_counter() - began) * 1e3, result


def mean_ms(plan, queries, passes):
    """The mean time of a query, each at its best in so many passes, and the last pass's paths."""
    best = np.full(len(queries), np.inf)
    for _ in range(passes):
        times, paths = zip(*(timed(plan, *query) for query in queries), strict=True)
        best = np.minimum(best, times)
    return best.mean(), paths


def from_scratch(set_up, terrain):
    """A planner that is set up anew for every query."""
    return lambda start, goal: set_up(terrain)(start, goal)


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(c if isinstance(c, str) else figure(c) for c in row)} |", flush=True)


def scenarios(map_file):
    """The start, goal and published length of each query of a Moving AI map."""
    lines = Path(f"{map_file}.scen").read_text().splitlines()[1:]
    fields = [line.split()[4:] for line in lines if line.strip()]
    return [((int(y), int(x)), (int(v), int(u)), float(length)) for x, y, u, v, length in fields]


def spread_queries(map_file, count=QUERIES):
    """Starts and goals, evenly spaced from a map's shortest scenario to its longest."""
    listed = scenarios(map_file)
    return [listed[i][:2] for i in np.linspace(0, len(listed) - 1, count).astype(int)]
