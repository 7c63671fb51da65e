"""Searches on a graph that is not a grid, with or without weights."""

from __future__ import annotations

import difflib
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from gridpilot.errors import BadInput, NoPath, OutOfTries, WrongAnswer
from gridpilot.search import graph_searches as searches
from gridpilot.search.graph_files import HIGHEST_WEIGHT, read_edges, read_estimates
from gridpilot.search.graph_searches import NO_GOAL, BudgetSpent, Effort, Graph
from gridpilot.search.priority import priority_of
from gridpilot.search.settings import GRAPH_ALGORITHMS, GUIDED, SearchSettings
from gridpilot.search.trace import PATH_STACK, PRIORITY_QUEUE, QUEUE

__all__ = ["GraphOutcome", "find_path", "read_edges", "read_estimates", "search_graph", "traverse"]

# Each node's neighbours in the order to try them: by name, or in a list for nodes 0, 1, 2...
# Neighbours that are a mapping give each one's weight.
Adjacency = Mapping[Any, Iterable[Hashable]] | Sequence[Iterable[int]]
Estimates = Mapping[Any, float] | Callable[[Any], float]

MOST_TRIES = 3_000_000  # beyond one for each node: a few seconds of a search that repeats itself
UNGUIDED_SEARCHES: dict[str, tuple[Callable[..., list[Hashable]], str]] = {
    "bfs": (searches.breadth_first, QUEUE),
    "dfs": (searches.depth_first, PATH_STACK),
    "iddfs": (searches.iterative_deepening, PATH_STACK),
    "ucs": (searches.best_first, PRIORITY_QUEUE),
    "bidirectional": (searches.bidirectional, PRIORITY_QUEUE),
}


@dataclass(frozen=True)
class GraphOutcome:
    """What a search of a graph found and did. The other fields are as in a Route.

    Attributes:
        reason: "found", "no route", "out of tries" or, for a user's own search, "wrong answer".
        path: the nodes from the start to the goal; empty if no path was found.
        cost: the sum of the path's weights, or None.
        order: the nodes that were explored, in order.
    """

    algorithm: str
    reason: str
    path: list[Hashable]
    cost: float | None
    order: list[Hashable]
    largest_frontier: int
    frontier_kind: str
    notes: tuple[str, ...]
    optimal: bool | None = None
    verdict: str = ""


def traverse(adjacency: Adjacency, start: Hashable, algorithm: str = "bfs") -> list[Hashable]:
    """The nodes that can be reached from `start`, in the order that a search explores them."""
    return search_graph(adjacency, start, NO_GOAL, algorithm).order


def find_path(
    adjacency: Adjacency, start: Hashable, goal: Hashable, algorithm: str = "auto", **more: Any
) -> list[Hashable]:
    """The nodes of the path that `search_graph` finds. Raises NoPath or OutOfTries."""
    outcome = search_graph(adjacency, start, goal, algorithm, **more)
    effort = len(outcome.order), outcome.largest_frontier
    if outcome.reason == WrongAnswer.reason:
        raise WrongAnswer(outcome.verdict, *effort)
    if outcome.reason == OutOfTries.reason:
        raise OutOfTries.after(effort[0], *effort)
    if not outcome.path:
        raise NoPath(f"no path from {start} to {goal}", *effort)
    return outcome.path


def search_graph(
    adjacency: Adjacency,
    start: Hashable,
    goal: Hashable = NO_GOAL,
    algorithm: str = "auto",
    estimates: Estimates | None = None,
    weight: float = 1.0,
    max_tries: int = 0,
    time_limit: float = SearchSettings.time_limit,
) -> GraphOutcome:
    """Search from `start` until `goal`, or everywhere if there is none. Raises BadInput.

    Args:
        algorithm: bfs, dfs, iddfs, ucs, bidirectional, greedy or astar. By default astar if there
            are estimates, else ucs if there are weights, else bfs.
        estimates: the heuristic of greedy and astar: a table or a function of the node.
        weight: for weighted A*, what the heuristic is multiplied by.
    """
    settings = SearchSettings(
        algorithm=algorithm, weight=weight, max_tries=max_tries, time_limit=time_limit
    )
    graph = _graph_of(adjacency)
    for node in (start, goal):
        if node is not NO_GOAL and node not in graph:
            names = [str(each) for each in itertools.islice(graph, 10_000)]
            close = difflib.get_close_matches(str(node), names, 1)
            hint = f"; did you mean {close[0]!r}?" if close and isinstance(node, str) else ""
            raise BadInput(f"the graph has no node {node!r}{hint}")
    if settings.is_own:
        return _own_search(graph, start, goal, estimates, settings)
    weighted = any(each != 1 for near in graph.values() for each in near.values())
    algorithm = settings.algorithm
    if algorithm == "auto":
        algorithm = "astar" if estimates is not None else "ucs" if weighted else "bfs"
    if algorithm not in GRAPH_ALGORITHMS:
        raise BadInput(f"a graph is searched by {', '.join(GRAPH_ALGORITHMS)}; not {algorithm!r}")
    if goal is NO_GOAL and algorithm in ("bidirectional", *GUIDED):
        raise BadInput(f"{algorithm} needs a goal")
    notes = list(settings.notes(algorithm, weighted and goal is not NO_GOAL))
    if algorithm in GUIDED:
        h = _table_of(estimates, graph, goal, algorithm)
        if algorithm == "astar":
            notes += _heuristic_notes(graph, goal, None if estimates is None else h)
        rule = priority_of(algorithm, "zero", settings.weight)
        search, frontier_kind = UNGUIDED_SEARCHES["ucs"]
        search = partial(
            search,
            priority=lambda g, node: rule.f(g, h[node]),  # type: ignore[arg-type]
            newest_first=rule.newest_first,
            reopen=algorithm == "astar",
        )
    else:
        search, frontier_kind = UNGUIDED_SEARCHES[algorithm]
        notes += [f"{algorithm} takes no estimates"] * (estimates is not None)

    effort = Effort(settings.max_tries or MOST_TRIES + len(graph))
    try:
        path = search(graph, start, goal, effort)
        reason = "found" if path or goal is NO_GOAL else NoPath.reason
    except BudgetSpent:
        path, reason = [], OutOfTries.reason
    cost = sum(graph[one][other] for one, other in itertools.pairwise(path)) if path else None
    work = effort.order, effort.largest_frontier, frontier_kind
    return GraphOutcome(algorithm, reason, path, cost, *work, tuple(notes))


def _own_search(
    graph: Graph,
    start: Hashable,
    goal: Hashable,
    estimates: Estimates | None,
    settings: SearchSettings,
) -> GraphOutcome:
    from gridpilot.search.own.attempt import attempt
    from gridpilot.search.own.on_graph import GraphProblem

    name = settings.algorithm
    if goal is NO_GOAL:
        raise BadInput(f"{name} needs a goal")
    h = _table_of(estimates, graph, goal, name)
    result = attempt(GraphProblem(graph, start, goal, h), settings)
    work = result.visits, result.looks.largest_frontier, "", ()
    if result.failure:
        return GraphOutcome(name, result.failure.reason, [], None, *work, None, result.verdict)
    judged = result.is_optimal, result.verdict
    return GraphOutcome(name, "found", result.cells, result.cost, *work, *judged)


def _graph_of(adjacency: Adjacency) -> Graph:
    """A copy with a weight on every edge, and an entry for every node."""
    graph: Graph = {}
    for node, near in adjacency.items() if isinstance(adjacency, Mapping) else enumerate(adjacency):
        graph[node] = dict(near) if isinstance(near, Mapping) else dict.fromkeys(near, 1)
    for node, near in list(graph.items()):
        for neighbour, weight in near.items():
            if type(weight) not in (int, float) or not 0 <= weight <= HIGHEST_WEIGHT:
                # NetworkX keeps the weight in a mapping of its own.
                given = weight.get("weight", 1) if isinstance(weight, Mapping) else weight
                near[neighbour] = _checked(given, f"the weight from {node!r} to {neighbour!r}")
            if neighbour not in graph:
                graph[neighbour] = {}
    return graph


def _checked(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= HIGHEST_WEIGHT):
        raise BadInput(f"{name} must be a number from 0 to {HIGHEST_WEIGHT:g}, not {value!r}")
    return value if isinstance(value, int) else float(value)


def _table_of(
    estimates: Estimates | None, graph: Graph, goal: Hashable, algorithm: str
) -> dict[Hashable, float]:
    """Every node's heuristic. A table may name nodes as text, and leave out the goal."""
    if estimates is None:
        if algorithm == "greedy":
            raise BadInput("greedy needs a heuristic: give each node's in a table (--estimates)")
        return dict.fromkeys(graph, 0)
    table: dict[Hashable, Any]
    if callable(estimates):
        table = {node: estimates(node) for node in graph}
    else:
        given = {goal: 0, **estimates} if str(goal) not in estimates else estimates
        table = {node: given[node] if node in given else given.get(str(node)) for node in graph}
    if missing := [node for node, estimate in table.items() if estimate is None]:
        more = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
        raise BadInput(f"there is no estimate for {', '.join(map(repr, missing[:5]))}{more}")
    return {node: _checked(value, f"the estimate for {node!r}") for node, value in table.items()}


def _heuristic_notes(
    graph: Graph, goal: Hashable, h: dict[Hashable, float] | None
) -> Iterator[str]:
    if h is None:
        yield "astar has no estimates (--estimates), so its heuristic is 0"
        return
    true: dict[Hashable, float] = {}
    searches.best_first(searches.reversed_graph(graph), goal, NO_GOAL, Effort(), g=true)
    for node, cost in true.items():
        if h[node] > cost and not math.isclose(h[node], cost):
            yield (
                f"the heuristic overestimates at {node!r}, {h[node]:g} for a true cost of "
                f"{cost:g}, so the route may not be the cheapest"
            )
            return
