"""Works out a trace from the cells that a user's search looked from, in their order.

A search keeps its parents to itself, so they are inferred. Breadth-first and best-first searches
reach each cell by the cheapest way that they know, and depth-first ones by the latest.
"""

from __future__ import annotations

import math
from itertools import pairwise

from gridpilot.search.own.maze import Looks, Node, Problem
from gridpilot.search.trace import State

Event = tuple[int, Node, Node]  # a cell enters a State; the last is its parent
_, FRONTIER, EXPLORED, PATH, BACKTRACKED = map(int, State)  # plain numbers are far quicker


def is_walk(problem: Problem, looks: Looks) -> bool:
    """Whether the search moved like a wall follower: always to a neighbour, and not just onward."""
    return (looks.has_stepped or len(looks.order) > len(looks.explored)) and all(
        after in problem.moves(before) for before, after in pairwise(looks.order)
    )


def walk_events(walk: list[Node]) -> list[Event]:
    """Each cell joins the path; coming back to a cell makes dead ends of those since."""
    events: list[Event] = []
    path: dict[Node, None] = {}  # a stack that is quick to search
    for before, cell in zip([*walk[:1], *walk], walk, strict=False):
        if cell not in path:
            path[cell] = None
            events.append((PATH, cell, before))
        while next(reversed(path)) != cell:
            events.append((BACKTRACKED, path.popitem()[0], next(reversed(path))))
    return events


def frontier_events(problem: Problem, order: list[Node], route: list[Node]) -> list[Event]:
    """Each look explores a cell, and puts the neighbours that are new on the frontier."""
    steps = set(pairwise(route))

    def agreement(events: list[Event]) -> int:
        taken = ((parent, cell) for state, cell, parent in events if state == EXPLORED)
        return len(steps.intersection(taken))

    cheapest = _replayed(problem, order, latest_wins=False)
    if agreement(cheapest) == len(steps):
        return cheapest
    return max(cheapest, _replayed(problem, order, latest_wins=True), key=agreement)


def _replayed(problem: Problem, order: list[Node], latest_wins: bool) -> list[Event]:
    start = problem.start
    events: list[Event] = [(FRONTIER, start, start)]
    parent, cost, explored = {start: start}, {start: 0.0}, set()
    for cell in order:
        # A cell that nothing led to, such as a goal that is searched from, is its own parent.
        events.append((EXPLORED, cell, parent.setdefault(cell, cell)))
        explored.add(cell)
        so_far = cost.setdefault(cell, 0.0)
        for neighbour, step in problem.moves(cell).items():
            if neighbour in explored:
                continue
            if latest_wins or so_far + step < cost.get(neighbour, math.inf) - 1e-9:
                parent[neighbour], cost[neighbour] = cell, so_far + step
                events.append((FRONTIER, neighbour, cell))
    return events
