"""Runs one search for `solve` or `compare`, and puts its outcome into words and JSON."""

from __future__ import annotations

import dataclasses
from typing import Any

from gridpilot.cli.printing import format_actions
from gridpilot.cli.problem import SearchProblem
from gridpilot.errors import BadInput, SearchFailed, WrongAnswer
from gridpilot.search.own.function import OwnAlgorithm
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.trace import PATH_STACK


class Crashed(SearchFailed):
    reason = "error"


def search(
    problem: SearchProblem, settings: SearchSettings, trace: bool = False
) -> Route | SearchFailed:
    planner = Planner(problem.grid, **dataclasses.asdict(settings))
    try:
        return planner.plan(problem.start, problem.goals, trace)
    except SearchFailed as failure:
        return failure


def crashed(settings: SearchSettings, error: BadInput) -> SearchFailed:
    """The error of a user's own search as its outcome, so that a comparison can go on."""
    failure = Crashed(str(error).removeprefix(f"{settings.algorithm} "))
    failure.algorithm, failure.move_set = settings.algorithm, settings.move_set
    return failure


def summary_of(outcome: Route | SearchFailed) -> dict[str, Any]:
    """The keys of `--json` that `solve` and `compare` share."""
    route = outcome if isinstance(outcome, Route) else None
    return {
        "algorithm": outcome.algorithm,
        "move_set": outcome.move_set,
        "found": route is not None,
        "reason": outcome.reason,
        "moves": route and route.moves,
        "length": route and _length(route),
        "cost": route and tidy(route.cost),
        "explored": outcome.explored,
        **frontier_keys(outcome.largest_frontier, outcome.frontier_kind),
        **verdict_keys(route.optimal if route else None, _verdict(outcome)),
    }


def verdict_keys(optimal: bool | None, verdict: str) -> dict[str, Any]:
    """Only a user's own search has a verdict."""
    return {"optimal": optimal, "verdict": verdict} if verdict else {}


def _verdict(outcome: Route | SearchFailed) -> str:
    if isinstance(outcome, Route):
        return outcome.verdict
    return str(outcome) if isinstance(outcome.algorithm, OwnAlgorithm) else ""


def frontier_keys(largest: int, kind: str) -> dict[str, Any]:
    """`deepest_stack` is given when `largest_frontier` is really the length of a path."""
    deepest = largest if kind == PATH_STACK else None
    return {"largest_frontier": largest, "frontier_kind": kind, "deepest_stack": deepest}


def json_lists(problem: SearchProblem, outcome: Route | SearchFailed) -> dict[str, Any]:
    return {
        "cells": problem.user_cells(outcome.stops) if isinstance(outcome, Route) else [],
        "actions": outcome.actions if isinstance(outcome, Route) else [],
        "dead_ends": problem.user_cells(outcome.backed_out()),
        "notes": [*problem.grid.notes, *outcome.notes],
    }


def tidy(cost: float) -> float:
    """A cost as people write it: 8 for 8.0, and 0.3 for 0.1 + 0.2."""
    return int(cost) if cost < 2**53 and cost == int(cost) else float(f"{cost:.15g}")


def effort_of(explored: int, largest_frontier: int, frontier_kind: str, unit: str = "cells") -> str:
    """How much a search explored, and how much it had to hold at once."""
    line = f"explored: {explored:,} {unit}"
    name = "deepest stack" if frontier_kind == PATH_STACK else "largest frontier"
    return f"{line}; {name}: {largest_frontier:,}" if frontier_kind else line


def _length(route: Route) -> float:
    return route.length / 2 if route.grid.thin_walls else route.length


def result_lines(problem: SearchProblem, outcome: Route | SearchFailed) -> list[str]:
    """The outcome in words, with a line for each of the search's notes."""
    start, name = problem.format_cells([problem.start]), outcome.algorithm
    if isinstance(outcome, Route):
        line = f"{outcome.moves} moves from {start} to {problem.format_cells(outcome.cells[-1:])}"
        if _length(outcome) != outcome.moves:
            line += f", {_length(outcome):.2f} cells long"
        if problem.grid.costs is not None:
            line += f", cost {outcome.cost:.10g}"
        lines = [f"{name}: {line}", f"path: {problem.format_cells(outcome.stops)}"]
        lines.append(f"actions: {format_actions(outcome.actions)}")
    elif outcome.reason == SearchFailed.reason:
        goals = problem.format_cells(problem.goals, gap=" or ")
        lines = [f"{name}: no route from {start} to {goals}"]
    else:
        lines = [f"{name}: {'wrong answer: ' * isinstance(outcome, WrongAnswer)}{outcome}"]
    lines.append(effort_of(outcome.explored, outcome.largest_frontier, outcome.frontier_kind))
    if len(dead_ends := outcome.backed_out()):
        lines.append(f"dead ends: {problem.format_cells(dead_ends, 'back from ', ', ')}")
    if isinstance(outcome, Route) and outcome.verdict:
        lines.append(f"verdict: {outcome.verdict}")
    return lines + [f"note: {note}" for note in outcome.notes]
