"""The searches on a graph. They follow the same rules as the kernels that search a grid.

The pseudo-code of each is at the top of its kernel: _best_first.py, _bidirectional.py, _dfs.py
and _iddfs.py.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

Graph = dict[Hashable, dict[Hashable, float]]  # each node's neighbours, in order, and their weights
NO_GOAL = object()


class BudgetSpent(Exception):
    """A search has explored as many nodes as it may."""


@dataclass
class Effort:
    """The nodes that a search has explored, in order, and the most that it has had waiting."""

    max_tries: float = math.inf
    order: list[Hashable] = field(default_factory=list)
    largest_frontier: int = 1

    def explore(self, node: Hashable, waiting: int) -> None:
        if len(self.order) >= self.max_tries:
            raise BudgetSpent
        self.order.append(node)
        self.largest_frontier = max(self.largest_frontier, waiting)


class Frontier:
    """A priority queue in which a node's new entry takes the place of its old one."""

    def __init__(self, newest_first: bool = False) -> None:
        self._heap: list[tuple[float, int, Hashable]] = []
        self._ranks = itertools.count(0, -1 if newest_first else 1)
        self.waiting: dict[Hashable, int] = {}  # each node's rank

    def push(self, priority: float, node: Hashable) -> None:
        self.waiting[node] = rank = next(self._ranks)
        heapq.heappush(self._heap, (priority, rank, node))

    def pop(self) -> Any:
        while True:
            _, rank, node = heapq.heappop(self._heap)
            if self.waiting.get(node) == rank:
                del self.waiting[node]
                return node


def breadth_first(graph: Graph, start: Hashable, goal: Hashable, effort: Effort) -> list[Hashable]:
    """Like the others, it returns the path to the goal, which is empty if there is none."""
    queue, parents = [start], {start: start}
    for head, node in enumerate(queue):
        effort.explore(node, len(queue) - head)
        if node == goal:
            return _way_back(parents, node)[::-1]
        for neighbour in graph[node]:
            if neighbour not in parents:
                parents[neighbour] = node
                queue.append(neighbour)
    return []


def best_first(
    graph: Graph,
    start: Hashable,
    goal: Hashable,
    effort: Effort,
    priority: Callable[[float, Hashable], float] = lambda g, node: g,
    newest_first: bool = False,
    reopen: bool = False,
    g: dict[Hashable, float] | None = None,
) -> list[Hashable]:
    """`priority` gives f from g and the node. A `g` that is given is filled in.

    With `reopen`, a cheaper way to an explored node puts it back in the frontier. A* needs that
    when its heuristic never overestimates, and yet is not consistent.
    """
    frontier, parents = Frontier(newest_first), {start: start}
    g = {} if g is None else g
    g[start] = 0
    frontier.push(priority(0, start), start)
    while frontier.waiting:
        node = frontier.pop()
        effort.explore(node, len(frontier.waiting) + 1)
        if node == goal:
            return _way_back(parents, node)[::-1]
        for neighbour, weight in graph[node].items():
            cost = g[node] + weight
            if neighbour not in g or (
                cost < g[neighbour] and (reopen or neighbour in frontier.waiting)
            ):
                g[neighbour], parents[neighbour] = cost, node
                frontier.push(priority(cost, neighbour), neighbour)
    return []


def bidirectional(graph: Graph, start: Hashable, goal: Hashable, effort: Effort) -> list[Hashable]:
    """Half 0 searches from the start, and half 1 from the goal against the edges."""
    if start == goal:
        return breadth_first(graph, start, goal, effort)
    graphs, frontier = (graph, reversed_graph(graph)), Frontier()
    g: tuple[dict[Hashable, float], ...] = {start: 0}, {goal: 0}
    parents = {start: start}, {goal: goal}
    explored: tuple[set[Hashable], ...] = set(), set()
    frontier.push(0, (0, start))
    frontier.push(0, (1, goal))
    best, meeting = math.inf, None
    while len(explored[0]) < len(g[0]) and len(explored[1]) < len(g[1]):
        half, node = frontier.pop()
        own, other = g[half], g[1 - half]
        if 2 * own[node] >= best:
            break
        effort.explore(node, len(frontier.waiting) + 1)
        explored[half].add(node)
        for neighbour, weight in graphs[half][node].items():
            cost = own[node] + weight
            if neighbour in explored[half]:
                continue
            if cost + other.get(neighbour, math.inf) < best:
                best = cost + other[neighbour]
                meeting = (neighbour, node) if half else (node, neighbour)
            if neighbour not in explored[1 - half] and cost < own.get(neighbour, math.inf):
                own[neighbour], parents[half][neighbour] = cost, node
                frontier.push(cost, (half, neighbour))
    if meeting is None:
        return []
    return _way_back(parents[0], meeting[0])[::-1] + _way_back(parents[1], meeting[1])


def depth_first(
    graph: Graph,
    start: Hashable,
    goal: Hashable,
    effort: Effort,
    may_enter: Callable[[Hashable, int], bool] = lambda node, depth: True,
) -> list[Hashable]:
    """`may_enter` is asked about a node that has not been visited, and the moves to it."""
    path: list[Hashable] = []
    visited: set[Hashable] = set()
    untried: list[Iterator[Hashable]] = [iter([start])]  # the neighbours of each node of the path
    while untried:
        for node in untried[-1]:
            if node not in visited and may_enter(node, len(path)):
                visited.add(node)
                path.append(node)
                effort.explore(node, len(path))
                if node == goal:
                    return path
                untried.append(iter(graph[node]))
                break
        else:
            untried.pop()
            del path[-1:]
    return []


def iterative_deepening(
    graph: Graph, start: Hashable, goal: Hashable, effort: Effort
) -> list[Hashable]:
    depths: dict[Hashable, int] = {}  # the fewest moves to each node that a round has reached
    limit, reached = 0, -1

    def may_enter(node: Hashable, depth: int) -> bool:
        return depth <= limit and depths.setdefault(node, depth) == depth

    while len(depths) > reached:
        reached = len(depths)
        if path := depth_first(graph, start, goal, effort, may_enter):
            return path
        limit += 1
    return []


def reversed_graph(graph: Graph) -> Graph:
    backward: Graph = {node: {} for node in graph}
    for node, near in graph.items():
        for neighbour, weight in near.items():
            backward[neighbour][node] = weight
    return backward


def _way_back(parents: dict[Hashable, Hashable], node: Hashable) -> list[Hashable]:
    path = [node]
    while parents[path[-1]] != path[-1]:
        path.append(parents[path[-1]])
    return path
