"""Runs one search for `solve` or `compare`, and puts its outcome into words and JSON."""

from __future__ import annotations

import dataclasses
from typing import Any

import click

from gridpilot.cli.printing import format_actions
from gridpilot.cli.problem import SearchProblem
from gridpilot.errors import GoingInCircles, OutOfTries, SearchFailed
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings


def search(
    problem: SearchProblem, settings: SearchSettings, trace: bool = False
) -> Route | SearchFailed:
    planner = Planner(problem.grid, **dataclasses.asdict(settings))
    try:
        return planner.plan(problem.start, problem.goals, trace)
    except SearchFailed as failure:
        return failure


def reason_of(outcome: Route | SearchFailed) -> str:
    words = {Route: "found", OutOfTries: "out of tries", GoingInCircles: "going in circles"}
    return words.get(type(outcome), "no route")


def summary_of(outcome: Route | SearchFailed) -> dict[str, Any]:
    """The keys of `--json` that `solve` and `compare` share."""
    route = outcome if isinstance(outcome, Route) else None
    return {
        "found": route is not None,
        "reason": reason_of(outcome),
        "moves": route and route.moves,
        "length": route and _length(route),
        "explored": outcome.explored,
        "largest_frontier": outcome.largest_frontier,
    }


def json_lists(problem: SearchProblem, outcome: Route | SearchFailed) -> dict[str, Any]:
    return {
        "cells": problem.user_cells(outcome.stops) if isinstance(outcome, Route) else [],
        "actions": outcome.actions if isinstance(outcome, Route) else [],
        "dead_ends": problem.user_cells(outcome.backed_out()),
        "notes": problem.grid.notes,
    }


def _length(route: Route) -> float:
    return route.length / 2 if route.grid.thin_walls else route.length


def print_result(problem: SearchProblem, outcome: Route | SearchFailed, algorithm: str) -> None:
    start = problem.format_cells([problem.start])
    if isinstance(outcome, Route):
        line = f"{outcome.moves} moves from {start} to {problem.format_cells(outcome.cells[-1:])}"
        if _length(outcome) != outcome.moves:
            line += f", {_length(outcome):.2f} cells long"
        click.echo(f"{algorithm}: {line}\npath: {problem.format_cells(outcome.stops)}")
        click.echo(f"actions: {format_actions(outcome.actions)}")
    elif reason_of(outcome) == "no route":
        goals = problem.format_cells(problem.goals, gap=" or ")
        click.echo(f"{algorithm}: no route from {start} to {goals}")
    else:
        click.echo(f"{algorithm}: {outcome}")
    click.echo(
        f"explored: {outcome.explored:,} cells; largest frontier: {outcome.largest_frontier:,}"
    )
    if len(dead_ends := outcome.backed_out()):
        click.echo(f"dead ends: {problem.format_cells(dead_ends, 'back from ', ', ')}")
