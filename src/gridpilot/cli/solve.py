"""`gridpilot solve`: one search, reported, drawn or replayed."""

from __future__ import annotations

import math
import sys
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.outcome import json_lists, print_result, search, summary_of
from gridpilot.cli.printing import print_json, print_scene
from gridpilot.cli.problem import load_problem, problem_options
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import files_read, find_map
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
    path = find_map(options["file"])
    if graph or path.suffix.lower() == ".edges":
        from gridpilot.cli.graph import solve_graph

        if animate or step or picture:
            raise BadInput("a graph has no picture or animation")
        sys.exit(solve_graph(path, graph != "undirected", options, as_json))
    if speed is not None and not 0.01 <= speed < math.inf:
        raise BadInput(f"--speed must be 0.01 or more steps a second, not {speed:g}")
    if picture:
        from gridpilot.view.pictures import check_picture

        check_outputs([check_picture(picture)], files_read(path), overwrite=True)
    problem = load_problem(options)
    outcome = search(problem, settings, trace=bool(animate or step or picture))
    scene = problem.scene(outcome, settings.algorithm)
    if picture:
        from gridpilot.view.search_picture import save_search_picture

        save_search_picture(picture, scene, speed or 0)
    if animate or step:
        _replay(scene, speed or 0, step, as_json)
    if as_json:
        print_json(summary_of(outcome) | json_lists(problem, outcome))
    else:
        print_scene(scene)
        print_result(problem, outcome, settings.algorithm)
    sys.exit(0 if isinstance(outcome, Route) else 1)


def _replay(scene: Scene, speed: float, step: bool, to_stderr: bool) -> None:
    from rich.console import Console

    from gridpilot.view.animation import animate

    def wait() -> bool:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline()
        return key[:1].lower() not in ("q", "")

    animate(Console(stderr=to_stderr), scene, speed, wait if step else None)
