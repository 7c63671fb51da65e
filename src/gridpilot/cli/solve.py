"""`gridpilot solve`: one search, reported, drawn or replayed."""

from __future__ import annotations

import dataclasses
import math
import sys
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.printing import format_actions, print_json, print_scene
from gridpilot.cli.problem import SearchProblem, load_problem, problem_options
from gridpilot.errors import BadInput, GoingInCircles, OutOfTries, SearchFailed
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import files_read, find_map
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.view.scene import Scene


@click.command("solve")
@problem_options
@options_of(SearchSettings)
@click.option("--animate", is_flag=True, help="Replay the search in the terminal.")
@click.option("--step", is_flag=True, help="Replay it a step for each key press.")
@click.option("--speed", type=float, help="Steps a second of a replay or GIF.")
@click.option("--picture", metavar="FILE", help="Save the result as .png, or the replay as .gif.")
@click.option(
    "--graph",
    type=click.Choice(("directed", "undirected"), False),
    help="MAP lists edges, and --start and --goal name nodes. Directed for a .edges file.",
)
def command(
    file: str,
    start: str | None,
    goal: tuple[str, ...],
    legend: str | None,
    as_json: bool,
    animate: bool,
    step: bool,
    speed: float | None,
    picture: str | None,
    graph: str | None,
    **options: Any,
) -> None:
    """Search a maze, map or graph, and show the route.

    MAP is a file, or the name of a shipped map such as demo. A cell is ROW,COL, counted from 0
    at the top left.
    """
    settings = SearchSettings.from_values(options)
    path = find_map(file)
    if graph or path.suffix.lower() == ".edges":
        from gridpilot.cli.graph import solve_graph

        if animate or step or picture:
            raise BadInput("a graph has no picture or animation")
        sys.exit(solve_graph(path, graph != "undirected", start, goal, settings.algorithm, as_json))
    if speed is not None and not 0.01 <= speed < math.inf:
        raise BadInput(f"--speed must be 0.01 or more steps a second, not {speed:g}")
    if picture:
        from gridpilot.view.pictures import check_picture

        check_outputs([check_picture(picture)], files_read(path), overwrite=True)
    problem = load_problem(file, start, goal, legend, settings.allow_unknown)
    outcome = search(problem, settings, trace=bool(animate or step or picture))
    scene = problem.scene(outcome, settings.algorithm)
    if picture:
        from gridpilot.view.search_picture import save_search_picture

        save_search_picture(picture, scene, speed or 0)
    if animate or step:
        _replay(scene, speed or 0, step, as_json)
    if as_json:
        print_json(summary_of(outcome) | _json_lists(problem, outcome))
    else:
        print_scene(scene)
        _print_result(problem, outcome, settings.algorithm)
    sys.exit(0 if isinstance(outcome, Route) else 1)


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


def _json_lists(problem: SearchProblem, outcome: Route | SearchFailed) -> dict[str, Any]:
    return {
        "cells": problem.user_cells(outcome.stops) if isinstance(outcome, Route) else [],
        "actions": outcome.actions if isinstance(outcome, Route) else [],
        "dead_ends": problem.user_cells(outcome.backed_out()),
        "notes": problem.grid.notes,
    }


def _length(route: Route) -> float:
    return route.length / 2 if route.grid.thin_walls else route.length


def _print_result(problem: SearchProblem, outcome: Route | SearchFailed, algorithm: str) -> None:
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


def _replay(scene: Scene, speed: float, step: bool, to_stderr: bool) -> None:
    from rich.console import Console

    from gridpilot.view.animation import animate

    def wait() -> bool:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline()
        return key[:1].lower() not in ("q", "")

    animate(Console(stderr=to_stderr), scene, speed, wait if step else None)
