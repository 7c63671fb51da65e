"""Works out a trace from the cells that a user's search looked from, in their order.

A search keeps its parents to itself, so they are inferred. Breadth-first and best-first searches
reach each cell by the cheapest way that they know, and depth-first ones by the latest.
"""

from __future__ import annotations

from itertools import pairwise

from gridpilot.search.own.maze import Looks, Node, Problem
from gridpilot.search.trace import State

Event = tuple[State, Node, Node]  # a cell enters a state; the last is its parent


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
            events.append((State.PATH, cell, before))
        while next(reversed(path)) != cell:
            events.append((State.BACKTRACKED, path.popitem()[0], next(reversed(path))))
    return events


def frontier_events(problem: Problem, order: list[Node], route: list[Node]) -> list[Event]:
    """Each look explores a cell, and puts the neighbours that are new on the frontier."""
    steps = set(pairwise(route))

    def agreement(events: list[Event]) -> int:
        return sum(
            (parent, cell) in steps for state, cell, parent in events if state is State.EXPLORED
        )

    return max((_replayed(problem, order, latest) for latest in (False, True)), key=agreement)


def _replayed(problem: Problem, order: list[Node], latest_wins: bool) -> list[Event]:
    start = problem.start
    events: list[Event] = [(State.FRONTIER, start, start)]
    parent, cost, explored = {start: start}, {start: 0.0}, set()
    for cell in order:
        # A cell that nothing led to, such as a goal that is searched from, is its own parent.
        events.append((State.EXPLORED, cell, parent.setdefault(cell, cell)))
        explored.add(cell)
        for neighbour, step in problem.moves(cell).items():
            new_cost = cost.setdefault(cell, 0.0) + step
            is_better = neighbour not in cost or latest_wins or new_cost < cost[neighbour] - 1e-9
            if is_better and neighbour not in explored:
                parent[neighbour], cost[neighbour] = cell, new_cost
                events.append((State.FRONTIER, neighbour, cell))
    return events
