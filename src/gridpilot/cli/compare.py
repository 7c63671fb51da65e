"""`gridpilot compare`: several searches of one map or graph, side by side."""

from __future__ import annotations

import dataclasses
import sys
import time
from collections.abc import Sequence
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.outcome import search
from gridpilot.cli.picture import check_picture_options, picture_options, save_picture
from gridpilot.cli.printing import print_json
from gridpilot.cli.problem import SearchProblem, load_problem, problem_options
from gridpilot.cli.source import graph_options, read_source
from gridpilot.cli.table import note_lines, table_lines
from gridpilot.errors import OutOfTries
from gridpilot.search.own.function import OwnAlgorithm, OwnCodeError
from gridpilot.search.settings import ALGORITHMS, HAND_RULES, SearchSettings
from gridpilot.search.summary import crashed, summary_of
from gridpilot.search.trace import PATH_STACK
from gridpilot.view.scene import Scene

SHARED_SETTINGS = [each.name for each in SearchSettings.describe() if each.name != "algorithm"]
# Iterative deepening may take seconds where the others take milliseconds, so it gets only so many
# tries unless it is asked for.
QUICK_DEEPENING_TRIES = 1_000_000

Row = dict[str, Any]


@click.command("compare")
@problem_options
@click.option(
    "--algorithm",
    "algorithms",
    metavar="NAMES",
    multiple=True,
    help="The searches, with commas between or repeated; by default all. Your own, such as "
    "my.py:search, is added to all if no other is named.",
)
@options_of(SearchSettings, *SHARED_SETTINGS)
@picture_options
@graph_options
def command(as_json: bool, algorithms: Sequence[str], **options: Any) -> None:
    """Run every search on a map or graph, and compare them in a table or a picture."""
    common = SearchSettings.from_values(options)
    chosen = _chosen(algorithms, common)
    source = read_source(options, is_drawn=bool(options["picture"]))
    check_picture_options(options, source.path)
    if source.is_graph:
        from gridpilot.cli.graph import compare_graph

        rows, remarks = compare_graph(source.path, source.directed, options, chosen)
        notes, with_costs = remarks, any(row["cost"] != row["moves"] for row in rows)
    else:
        problem = load_problem(options)
        rows, remarks, scenes = _compare_map(problem, common, chosen, bool(options["picture"]))
        notes, with_costs = [*problem.grid.notes, *remarks], problem.grid.costs is not None
        save_picture(options, scenes)
    for row in rows:
        if row["frontier_kind"] == PATH_STACK:  # it holds only a path, given as `deepest_stack`
            row["largest_frontier"] = None
    if as_json:
        print_json({"searches": rows, "notes": notes})
    else:
        click.echo("\n".join((*table_lines(rows, with_costs), *note_lines(rows, remarks))))
    sys.exit(0 if any(row["found"] for row in rows) else 1)


def _chosen(algorithms: Sequence[str], common: SearchSettings) -> list[str]:
    """The searches that the user named, once each. Raises BadInput before any is run."""
    names = [name.strip() for each in algorithms for name in each.split(",")]
    return list(dict.fromkeys(common.for_algorithm(name).algorithm for name in names))


def _compare_map(
    problem: SearchProblem, common: SearchSettings, chosen: Sequence[str], is_drawn: bool
) -> tuple[list[Row], list[str], list[Scene]]:
    """A row for each search, remarks on them, and their scenes if they are to be drawn."""
    usual = [name for name in ALGORITHMS if name not in HAND_RULES or common.move_set == "4"]
    names = [*usual, *chosen] if all(map(OwnAlgorithm.of, chosen)) else chosen
    rows, scenes = [], []
    remarks: list[str] = []
    for name in names:
        settings = common.for_algorithm(name)
        is_hurried = name == "iddfs" and name not in chosen and not settings.max_tries
        if is_hurried:
            settings = dataclasses.replace(settings, max_tries=QUICK_DEEPENING_TRIES)
        began = time.perf_counter()
        try:
            outcome = search(problem, settings, trace=is_drawn)
        except OwnCodeError as error:
            outcome = crashed(settings, error)
        ms = round(1000 * (time.perf_counter() - began), 3)
        rows.append(summary_of(outcome) | {"dead_ends": len(outcome.backed_out()), "ms": ms})
        remarks += outcome.notes
        if is_hurried and isinstance(outcome, OutOfTries):
            remarks.append("iddfs was cut short; name it with --algorithm to let it go on")
        if is_drawn:
            scenes.append(problem.scene(outcome, outcome.algorithm))
    return rows, list(dict.fromkeys(remarks)), scenes
