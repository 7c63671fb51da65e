"""The numbers behind a moment of a search: g, h and f, and what waits in its frontier."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gridpilot.search.trace import PATH_STACK, PRIORITY_QUEUE, QUEUE, STACK, Scores, State
from gridpilot.view.scene import Moment, Scene, format_cost, maze_cell

# For each kind of frontier, its name and the order in which it is listed.
HEADINGS = {
    QUEUE: ("queue", "front first"),
    STACK: ("stack", "top first"),
    PATH_STACK: ("stack", "top first"),
    PRIORITY_QUEUE: ("priority queue", "lowest f first"),
}
UNKNOWN_KIND = "frontier", "oldest first"


class Waiting(NamedTuple):
    """The first `entries` of `total`: a cell, and its f if it has one."""

    kind: str
    order: str
    total: int
    entries: list[tuple[str, str]]
    is_frontier: bool


def waiting_at(scene: Scene, moment: Moment, most: int) -> Waiting | None:
    """The queue or the stack. None for a wall follower, which has neither."""
    trace = scene.trace
    if not (trace and moment.frame and has_frontier(scene)):
        return None
    cells, _, _, f = trace.frontier(moment.frame.step)
    entries = [
        (str(maze_cell(scene.grid, (row, col))), "" if f is None else format_cost(f[number]))
        for number, (row, col) in enumerate(cells[:most].tolist())
    ]
    kind, order = HEADINGS.get(trace.frontier_kind, UNKNOWN_KIND)
    return Waiting(kind, order, len(cells), entries, trace.frontier_kind != PATH_STACK)


def has_frontier(scene: Scene) -> bool:
    return bool(scene.trace and (scene.trace.frontier_kind or State.FRONTIER in scene.states_used))


def has_heuristic(scene: Scene) -> bool:
    return bool(scene.trace and scene.trace.priority and scene.trace.priority.h_weight)


def values_at(scene: Scene, moment: Moment) -> Scores | None:
    return scene.trace.scores(moment.frame.step) if scene.trace and moment.frame else None


def longest_value(scene: Scene) -> str:
    """The widest g, h or f of a search. Each cell's last is a fair sample of all that it had."""
    scores = values_at(scene, scene.ending)
    numbers = [each for each in scores[1:] if each is not None] if scores else []
    return longest_text(np.concatenate(numbers)) if numbers else "0"


def longest_text(numbers: np.ndarray) -> str:
    """About the widest that any of these numbers is when written."""
    fractions = numbers[numbers % 1 > 0]
    extremes = [numbers.max(), *([fractions.min(), fractions.max()] if len(fractions) else [])]
    return max(map(format_cost, extremes), key=len)
