"""The problem that a user's search is set on a graph."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Hashable
from functools import cached_property

from gridpilot.search.graph_searches import NO_GOAL, Effort, Graph, best_first, reversed_graph


class GraphProblem:
    def __init__(
        self, graph: Graph, start: Hashable, goal: Hashable, estimates: dict[Hashable, float]
    ) -> None:
        self.start, self.size = start, len(graph)
        self.goals: tuple[Hashable, ...] = (goal,)
        self._graph, self._estimates = graph, estimates

    def node(self, value: object) -> Hashable:
        try:
            if value in self._graph:
                return value
        except TypeError:  # a list, say, which cannot be looked up
            pass
        raise ValueError(f"{reprlib.repr(value)} is not a node of the graph")

    def moves(self, node: Hashable) -> dict[Hashable, float]:
        return self._graph[node]

    def why_no_move(self, node: Hashable, other: Hashable) -> str:
        return "the edge goes the other way" if node in self._graph[other] else "there is no edge"

    def toward(self, node: Hashable, direction: str) -> Hashable:
        raise ValueError("a graph has no directions; use neighbours")

    def heuristic(self, node: Hashable) -> float:
        return self._estimates[node]

    def least_cost(self, node: Hashable) -> float:
        return self._costs_to_goal.get(node, math.inf)

    @cached_property
    def _costs_to_goal(self) -> dict[Hashable, float]:
        costs: dict[Hashable, float] = {}
        best_first(reversed_graph(self._graph), self.goals[0], NO_GOAL, Effort(), g=costs)
        return costs
