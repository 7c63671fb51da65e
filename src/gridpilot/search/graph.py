"""Breadth-first and depth-first search on a graph that is not a grid."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gridpilot.errors import BadInput, NoPath
from gridpilot.formats.files import BadLine, naming, read_text

# Each node's neighbours in the order to try them: by name, or in a list for nodes 0, 1, 2...
Adjacency = Mapping[Any, Iterable[Hashable]] | Sequence[Iterable[int]]

MAX_FILE_BYTES = 2**26
HEADERS = (["from", "to"], ["source", "target"], ["src", "dst"], ["source", "destination"])


def traverse(adjacency: Adjacency, start: Hashable, algorithm: str = "bfs") -> list[Hashable]:
    """The nodes that can be reached from `start`, in the order that bfs or dfs visits them."""
    return [start, *_parents(adjacency, start, algorithm)]


def find_path(
    adjacency: Adjacency, start: Hashable, goal: Hashable, algorithm: str = "bfs"
) -> list[Hashable]:
    """The nodes of the path that bfs, which finds the fewest edges, or dfs takes to `goal`."""
    parents = _parents(adjacency, start, algorithm, goal)
    if goal != start and goal not in parents:
        raise NoPath(f"no path from {start} to {goal}", len(parents) + 1)
    path = [goal]
    while path[-1] != start:
        path.append(parents[path[-1]])
    return path[::-1]


def _parents(
    adjacency: Adjacency, start: Hashable, algorithm: str, *others: Hashable
) -> dict[Hashable, Hashable]:
    """The node from which each was first reached, in that order."""
    import networkx  # slow to import, and needed nowhere else

    searches = {"bfs": networkx.bfs_edges, "dfs": networkx.dfs_edges}
    if algorithm not in searches:
        raise BadInput(f"a graph is searched by bfs or dfs, not {algorithm!r}")
    lists = adjacency if isinstance(adjacency, Mapping) else dict(enumerate(adjacency))
    graph = networkx.from_dict_of_lists(lists, networkx.DiGraph)
    for node in (start, *others):
        if node not in graph:
            raise BadInput(f"the graph has no node {node!r}")
    return {node: parent for parent, node in searches[algorithm](graph, start)}


def read_edges(path: str | Path, directed: bool = True) -> dict[Hashable, list[Hashable]]:
    """The adjacency list in a file with an edge (`a b`, `a,b`, `a -> b`) on each line.

    A line may also list a node's neighbours (`a: b c`), and `#` starts a comment. Nodes are ints
    if all are written as such, and otherwise text.
    """
    path = Path(path)
    edges: dict[str, list[str]] = {}
    with naming(path):
        for number, line in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
            line = line.partition("#")[0].replace("->", " ")
            names = [name.strip('"') for name in re.findall(r'"[^"]+"|[^\s,;:"]+', line)]
            if not names or (not edges and [name.lower() for name in names] in HEADERS):
                continue
            if len(names) != 2 and ":" not in line:
                raise BadLine(
                    number,
                    f"an edge has 2 nodes and no weight, but here are {len(names)}; "
                    "write a list of neighbours as 'a: b c'",
                )
            node, *neighbours = names
            edges.setdefault(node, []).extend(neighbours)
            for neighbour in neighbours:
                edges.setdefault(neighbour, []).extend([] if directed else [node])
        if not edges:
            raise BadInput("the file has no edges")
    kind = int if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", node) for node in edges) else str
    return {kind(node): [kind(each) for each in near] for node, near in edges.items()}
