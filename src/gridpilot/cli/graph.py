"""`gridpilot solve` and `compare` on a file of edges."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.outcome import effort_of
from gridpilot.cli.printing import print_json
from gridpilot.errors import BadInput, NoPath, OutOfTries
from gridpilot.search.graph import (
    GraphOutcome,
    read_edges,
    read_estimates,
    search_graph,
    traverse,
)
from gridpilot.search.graph_searches import NO_GOAL
from gridpilot.search.own.function import OwnAlgorithm, OwnCodeError
from gridpilot.search.settings import GRAPH_ALGORITHMS, GUIDED, SearchSettings
from gridpilot.search.summary import crashed, frontier_keys, summary_of, tidy, verdict_keys


class GraphProblem:
    """The graph, ends and estimates that a command's options name. Raises BadInput."""

    def __init__(self, file: Path, directed: bool, options: Mapping[str, Any]) -> None:
        start, goals = options["start"], options["goal"]
        if start is None or len(goals) > 1:
            raise BadInput("a graph needs --start NODE, and takes at most one --goal NODE")
        self.settings = SearchSettings.from_values(options)
        if self.settings.heuristic not in ("auto", "zero"):
            raise BadInput("a graph's nodes have no positions; give its heuristic as --estimates")
        self.edges = read_edges(file, directed)
        self.weighted = isinstance(next(iter(self.edges.values())), dict)
        kind = f"{'a ' if directed else 'an un'}directed graph{' with weights' * self.weighted}"
        click.echo(f"{file.name}: read as {kind}", err=True)
        nodes = {str(node): node for node in self.edges}
        _warn_of_lookalikes(file, nodes)
        self.start = nodes.get(start, start)
        self.goal = nodes.get(goals[0], goals[0]) if goals else NO_GOAL
        self.estimates: Mapping[Any, float] | None = None
        if self.settings.heuristic == "zero":
            self.estimates = dict.fromkeys(self.edges, 0)
        elif options.get("estimates"):
            self.estimates = read_estimates(options["estimates"])

    def search(self, settings: SearchSettings, guided: bool = True) -> GraphOutcome:
        guidance = self.estimates if guided else None, settings.weight, settings.max_tries
        question = self.edges, self.start, self.goal, settings.algorithm
        return search_graph(*question, *guidance, settings.time_limit)


def solve_graph(file: Path, directed: bool, options: Mapping[str, Any], as_json: bool) -> int:
    """Print the order of exploring and, given a goal, the path. Returns the exit status."""
    problem = GraphProblem(file, directed, options)
    outcome = problem.search(problem.settings)
    order, notes = outcome.order, list(outcome.notes)
    if outcome.algorithm in ("bfs", "dfs") and outcome.path:  # their order goes on past the goal
        order = traverse(problem.edges, problem.start, outcome.algorithm)
    if directed and outcome.reason == NoPath.reason:
        notes.append("each edge goes one way; for two-way edges give --graph undirected")
    lines = [f"{outcome.algorithm} order: {_listed(order)}"]
    if outcome.path:
        lines.append(f"path: {_listed(outcome.path)}")
    elif outcome.reason == OutOfTries.reason and not outcome.verdict:
        lines.append(str(OutOfTries.after(len(order))))
    elif outcome.reason == NoPath.reason:
        lines.append(f"no path from {_listed([problem.start])} to {_listed([problem.goal])}")
    if outcome.path and problem.weighted:
        lines.append(f"cost: {outcome.cost:.10g}")
        effort = len(outcome.order), outcome.largest_frontier, outcome.frontier_kind
        lines.append(effort_of(*effort, "nodes"))
    if outcome.verdict:
        lines.append(f"verdict: {outcome.verdict}")
    if as_json:
        print_json(_summary(outcome) | {"order": order, "path": outcome.path, "notes": notes})
    else:
        click.echo("\n".join(lines + [f"note: {note}" for note in notes]))
    return 0 if outcome.reason == "found" else 1


def compare_graph(
    file: Path, directed: bool, options: Mapping[str, Any], algorithms: Sequence[str] = ()
) -> tuple[list[dict[str, Any]], list[str]]:
    """A row of `compare` for each of `algorithms`, or for all that can run; and their notes."""
    problem = GraphProblem(file, directed, options)
    if problem.goal is NO_GOAL:
        raise BadInput("comparing searches on a graph needs --goal NODE")
    rows, notes = [], []
    if all(map(OwnAlgorithm.of, algorithms)):
        has_estimates = problem.estimates is not None
        usual = [name for name in GRAPH_ALGORITHMS if has_estimates or name != "greedy"]
        algorithms = [*usual, *algorithms]
        notes += ["greedy is left out, since it needs --estimates"] * (not has_estimates)
    for name in algorithms:
        settings = problem.settings.for_algorithm(name)
        began = time.perf_counter()
        try:
            outcome = problem.search(settings, settings.is_own or name in ("auto", *GUIDED))
        except OwnCodeError as error:
            rows.append(
                summary_of(crashed(settings, error))
                | dict.fromkeys(("move_set", "dead_ends", "ms"))
            )
            continue
        ms = round(1000 * (time.perf_counter() - began), 3)
        rows.append(_summary(outcome) | {"dead_ends": None, "ms": ms})
        notes += outcome.notes
    return rows, notes


def _warn_of_lookalikes(file: Path, names: Iterable[str]) -> None:
    """A name that is typed in two ways, such as Arad and ARAD, silently splits a node in two."""
    seen: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", name)).casefold()
        if len(plain) > 1 and seen.setdefault(plain, name) != name:
            return click.echo(f"{file.name}: {seen[plain]!r} and {name!r} are two nodes", err=True)


def _summary(outcome: GraphOutcome) -> dict[str, Any]:
    """The same keys as a search of a grid has."""
    return {
        "algorithm": outcome.algorithm,
        "move_set": None,
        "found": outcome.reason == "found",
        "reason": outcome.reason,
        "moves": len(outcome.path) - 1 if outcome.path else None,
        "length": None,
        "cost": outcome.cost and tidy(outcome.cost),
        "explored": len(outcome.order),
        **frontier_keys(outcome.largest_frontier, outcome.frontier_kind),
        **verdict_keys(outcome.optimal, outcome.verdict),
    }


def _listed(nodes: Iterable[Hashable]) -> str:
    """Names, quoted if they hold a space or something that a terminal would obey."""
    names = map(str, nodes)
    return " ".join(
        name if name.isprintable() and " " not in name else repr(name) for name in names
    )
