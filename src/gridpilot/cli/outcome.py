"""Runs one search for `solve` or `compare`, and puts its outcome into words and JSON."""

from __future__ import annotations

import dataclasses
from typing import Any

from gridpilot.cli.printing import format_actions
from gridpilot.cli.problem import SearchProblem
from gridpilot.errors import SearchFailed, WrongAnswer
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.summary import length_of
from gridpilot.search.trace import PATH_STACK


def search(
    problem: SearchProblem, settings: SearchSettings, trace: bool = False
) -> Route | SearchFailed:
    planner = Planner(problem.grid, **dataclasses.asdict(settings))
    try:
        return planner.plan(problem.start, problem.goals, trace)
    except SearchFailed as failure:
        return failure.with_traceback(None)  # which would keep the planner's buffers alive


def json_lists(problem: SearchProblem, outcome: Route | SearchFailed) -> dict[str, Any]:
    return {
        "cells": problem.user_cells(outcome.stops) if isinstance(outcome, Route) else [],
        "actions": outcome.actions if isinstance(outcome, Route) else [],
        "dead_ends": problem.user_cells(outcome.backed_out()),
        "notes": [*problem.grid.notes, *outcome.notes],
    }


def effort_of(explored: int, largest_frontier: int, frontier_kind: str, unit: str = "cells") -> str:
    """How much a search explored, and how much it had to hold at once."""
    line = f"explored: {explored:,} {unit.removesuffix('s') if explored == 1 else unit}"
    name = "deepest stack" if frontier_kind == PATH_STACK else "largest frontier"
    return f"{line}; {name}: {largest_frontier:,}" if frontier_kind else line


def result_lines(problem: SearchProblem, outcome: Route | SearchFailed) -> list[str]:
    """The outcome in words, with a line for each of the search's notes."""
    start, name = problem.format_cells([problem.start]), outcome.algorithm
    if isinstance(outcome, Route):
        line = f"{outcome.moves} moves from {start} to {problem.format_cells(outcome.cells[-1:])}"
        if length_of(outcome) != outcome.moves:
            line += f", {length_of(outcome):.2f} cells long"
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
