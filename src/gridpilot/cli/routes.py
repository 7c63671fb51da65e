"""`gridpilot routes`: every route that visits no cell twice."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.printing import print_json, print_scene
from gridpilot.cli.problem import load_problem, problem_options
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.routes import DEFAULT_BUDGET, RouteSearch
from gridpilot.search.settings import SearchSettings
from gridpilot.search.summary import tidy

PROGRESS_SECONDS = 1.0
SETTINGS = "moves", "order", "seed", "allow_unknown"


@click.command("routes")
@problem_options
@options_of(SearchSettings, *SETTINGS)
@click.option(
    "--limit",
    type=click.IntRange(0, sys.maxsize),
    metavar="N",
    default=100,
    show_default=True,
    help="List this many routes, and only count the rest.",
)
@click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="STEPS",
    default=DEFAULT_BUDGET,
    show_default=True,
    help="Stop after this many steps; the count is then a lower bound.",
)
def command(as_json: bool, limit: int, **options: Any) -> None:
    """Count and list all routes that visit no cell twice."""
    problem = load_problem(options)
    chosen = {name: options[name] for name in (*SETTINGS, "budget")}
    search = RouteSearch(problem.grid, problem.start, problem.goals, **chosen)
    listed = []
    for number, route in enumerate(islice(search, limit), 1):
        if as_json:
            listed.append(problem.user_cells(route.stops))
        else:
            click.echo(f"route {number}: {_size(route)}")
            print_scene(problem.scene(route))
            click.echo()
    count, shortest = search.count_all(progress=_progress()), search.shortest
    if shortest:
        count = max(count, 1)  # the shortest is a route, even if the budget ended before any
    cheapest = None
    if shortest and problem.grid.costs is not None:
        planner = Planner(problem.grid, "astar", **{name: options[name] for name in SETTINGS})
        cheapest = planner.plan(problem.start, problem.goals)
    if as_json:
        print_json(
            {
                "count": count,
                "lower_bound": not search.complete,
                "shortest": shortest and shortest.moves,
                "shortest_cells": problem.user_cells(shortest.stops) if shortest else [],
                **({"cheapest_cost": tidy(cheapest.cost)} if cheapest else {}),
                "routes": listed,
                "notes": problem.grid.notes,
            }
        )
    elif shortest is None:
        click.echo("no route")
    else:
        click.echo(f"shortest: {_size(shortest)}")
        print_scene(problem.scene(shortest))
        if cheapest:
            click.echo(f"cheapest: {_size(cheapest)}")
            print_scene(problem.scene(cheapest))
        click.echo(_total(search, count, limit))
    sys.exit(0 if shortest else 1)


def _size(route: Route) -> str:
    cost = "" if route.grid.costs is None else f", cost {route.cost:.10g}"
    return f"{route.moves} moves{cost}"


def _total(search: RouteSearch, count: int, limit: int) -> str:
    line = f"{count:,} route{'s' * (count != 1)}"
    if not search.complete:
        line = f"at least {line}, a lower bound: stopped at the budget of {search.budget:,} steps"
    return line + (f"; the first {limit:,} are drawn (--limit)" if count > limit > 0 else "")


def _progress() -> Callable[[RouteSearch], None]:
    last = time.monotonic()

    def report(search: RouteSearch) -> None:
        nonlocal last
        if time.monotonic() - last >= PROGRESS_SECONDS:
            last = time.monotonic()
            spent = search.steps / search.budget
            click.echo(f"{search.count:,} routes so far, {spent:.0%} of the budget", err=True)

    return report
