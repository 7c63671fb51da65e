"""`gridpilot compare`: every search on one map, side by side."""

from __future__ import annotations

import dataclasses
import sys
import time
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.outcome import search, summary_of
from gridpilot.cli.printing import print_json
from gridpilot.cli.problem import load_problem, problem_options
from gridpilot.search.settings import ALGORITHMS, HAND_RULES, SearchSettings

HEADINGS = {
    "algorithm": "search",
    "move_set": "move set",
    "moves": "moves",
    "length": "length",
    "explored": "explored",
    "largest_frontier": "frontier",
    "dead_ends": "dead ends",
    "ms": "ms",
}


@click.command("compare")
@problem_options
@options_of(SearchSettings, "moves", "order", "seed", "cycle_check", "max_tries", "allow_unknown")
def command(as_json: bool, **options: Any) -> None:
    """Run every search on a map, and compare them in a table."""
    common = SearchSettings.from_values(options)
    problem = load_problem(options)
    results = []
    for algorithm in ALGORITHMS:
        if algorithm in HAND_RULES and common.move_set != "4":
            continue
        settings = dataclasses.replace(common, algorithm=algorithm)
        began = time.perf_counter()
        outcome = search(problem, settings)
        ms = round(1000 * (time.perf_counter() - began), 3)
        result = {"algorithm": algorithm, "move_set": settings.move_set, **summary_of(outcome)}
        results.append(result | {"dead_ends": len(outcome.backed_out()), "ms": ms})
    if as_json:
        print_json({"searches": results, "notes": problem.grid.notes})
    else:
        _print_table(results)
    sys.exit(0 if any(result["found"] for result in results) else 1)


def _print_table(results: list[dict[str, Any]]) -> None:
    rows = [list(HEADINGS.values())]
    for result in results:
        shown = result if result["found"] else result | {"moves": result["reason"], "length": "-"}
        rows.append([_format_value(shown[key]) for key in HEADINGS])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *values in rows:
        click.echo("  ".join((name.ljust(first), *map(str.rjust, values, widths))))


def _format_value(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
