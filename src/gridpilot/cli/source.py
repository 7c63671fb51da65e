"""Whether the MAP of `solve` or `compare` is a grid or a graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from gridpilot.errors import BadInput
from gridpilot.formats.maps import find_map


class Source(NamedTuple):
    path: Path
    is_graph: bool
    directed: bool


def graph_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option(
        "--estimates",
        metavar="FILE",
        help="For a graph: each node's heuristic, as lines of NODE NUMBER.",
    )(command)
    return click.option(
        "--graph",
        type=click.Choice(("directed", "undirected"), False),
        help="MAP lists edges, and --start and --goal name nodes. Directed for a .edges file.",
    )(command)


def read_source(options: Mapping[str, Any], is_drawn: bool) -> Source:
    """Raises BadInput if there is no such file, or the options do not suit its kind."""
    path = find_map(options["file"])
    is_graph = bool(options["graph"]) or path.suffix.lower() == ".edges"
    if is_graph and is_drawn:
        raise BadInput("a graph has no picture or animation")
    if options["estimates"] and not is_graph:
        raise BadInput("--estimates is for a graph; a maze takes --heuristic")
    return Source(path, is_graph, options["graph"] != "undirected")
