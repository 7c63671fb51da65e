"""`gridpilot solve` on a file of edges."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.printing import print_json
from gridpilot.errors import BadInput, NoPath
from gridpilot.search.graph import find_path, read_edges, traverse


def solve_graph(file: Path, directed: bool, options: Mapping[str, Any], as_json: bool) -> int:
    """Print the order of traversal and, given a goal, the path. Returns the exit status."""
    start, goals, algorithm = options["start"], options["goal"], options["algorithm"]
    if start is None or len(goals) > 1:
        raise BadInput("a graph needs --start NODE, and takes at most one --goal NODE")
    edges = read_edges(file, directed)
    click.echo(f"{file.name}: read as {'a ' if directed else 'an un'}directed graph", err=True)
    nodes = {str(node): node for node in edges}
    first = nodes.get(start, start)
    result: dict[str, Any] = {"found": True, "order": traverse(edges, first, algorithm)}
    lines = [f"{algorithm} order: {' '.join(map(str, result['order']))}"]
    for goal in goals:
        try:
            path = find_path(edges, first, nodes.get(goal, goal), algorithm)
            result |= {"path": path, "moves": len(path) - 1}
            lines.append(f"path: {' '.join(map(str, path))}")
        except NoPath as error:
            result |= {"found": False, "path": [], "moves": None}
            lines.append(str(error))
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(lines))
    return 0 if result["found"] else 1
