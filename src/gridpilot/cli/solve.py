"""`gridpilot solve`: one search, reported, drawn or replayed."""

from __future__ import annotations

import sys
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.outcome import json_lists, result_lines, search
from gridpilot.cli.picture import check_picture_options, picture_options, save_picture
from gridpilot.cli.printing import print_json, print_solution
from gridpilot.cli.problem import load_problem, problem_options
from gridpilot.cli.source import graph_options, read_source
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.summary import summary_of
from gridpilot.view.scene import Scene

LONGEST_KEY_LINE = 2**20  # characters; without a terminal, each line of stdin is a key press


@click.command("solve")
@problem_options
@options_of(SearchSettings)
@click.option("--animate", is_flag=True, help="Replay the search in the terminal.")
@click.option("--step", is_flag=True, help="Replay it a step for each key press.")
@picture_options
@graph_options
def command(as_json: bool, animate: bool, step: bool, **options: Any) -> None:
    """Search a maze, map or graph, and show the route.

    MAP is a file, or the name of a shipped map such as demo. A cell is ROW,COL, counted from 0
    at the top left. That holds on a map with a scale too, where drive and goto take X,Y in metres.
    """
    settings = SearchSettings.from_values(options)
    is_drawn = bool(animate or step or options["picture"])
    source = read_source(options, is_drawn)
    check_picture_options(options, source.path)
    if source.is_graph:
        from gridpilot.cli.graph import solve_graph

        sys.exit(solve_graph(source.path, source.directed, options, as_json))
    problem = load_problem(options)
    outcome = search(problem, settings, trace=is_drawn)
    scene = problem.scene(outcome, outcome.algorithm)
    lines = [] if as_json else result_lines(problem, outcome)
    save_picture(options, [scene])
    if animate or step:
        _replay(scene, options["speed"] or 0, step, as_json)
    if as_json:
        print_json(summary_of(outcome) | json_lists(problem, outcome))
    else:
        if problem.grid.picture and not options["picture"]:
            lines.append("to draw it on the picture, add --picture solved.png")
        print_solution(scene, lines)
    sys.exit(0 if isinstance(outcome, Route) else 1)


def _replay(scene: Scene, speed: float, step: bool, to_stderr: bool) -> None:
    from rich.console import Console

    from gridpilot.view.animation import animate

    def wait() -> bool:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline(LONGEST_KEY_LINE)
        return key[:1].lower() not in ("q", "")

    animate(Console(stderr=to_stderr), scene, speed, wait if step else None)
