"""What the search benchmarks share: Moving AI's queries, and Markdown tables."""

from pathlib import Path

import numpy as np

QUERIES = 20


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(c if isinstance(c, str) else figure(c) for c in row)} |", flush=True)


def scenarios(map_file):
    """The start, goal and published length of each query of a Moving AI map."""
    lines = Path(f"{map_file}.scen").read_text().splitlines()[1:]
    fields = [line.split()[4:] for line in lines if line.strip()]
    return [((int(y), int(x)), (int(v), int(u)), float(length)) for x, y, u, v, length in fields]


def spread_queries(map_file):
    """Starts and goals, evenly spaced from a map's shortest scenario to its longest."""
    listed = scenarios(map_file)
    return [listed[i][:2] for i in np.linspace(0, len(listed) - 1, QUERIES).astype(int)]
