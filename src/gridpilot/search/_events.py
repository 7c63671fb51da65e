"""Works out what a trace's events leave unsaid: the path so far, g, and who waits how long.

The arguments are the arrays of a Trace: `cells` and `parents` are flat indexes on the map. In a
bidirectional search each half keeps its own account of a cell, so a "node" is a cell with its half.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.gridpilot.search.constants import BACKTRACKED, FRONTIER

from gridpilot.search.priority import DIAGONAL


def find_steps(states: cython.uchar[::1]) -> np.ndarray:
    """The events that begin a step."""
    steps: cython.int[::1] = np.empty(np.count_nonzero(np.asarray(states) != FRONTIER), np.intc)
    count: cython.int = 0
    event: cython.int
    for event in range(len(states)):
        if states[event] != FRONTIER:
            steps[count] = event
            count += 1
    return np.asarray(steps)


def turn_into_origins(
    states: cython.uchar[::1],
    cells: cython.int[::1],
    parents: cython.int[::1],
    size: int,
    backward: Any,
) -> None:
    """Replace each event's parent by the event in which that was reached; by -1 if it has none."""
    halves: cython.int = 1 if backward is None else 2
    half_of: cython.uchar[::1] = states if backward is None else backward.view(np.uint8)
    latest: cython.int[:, ::1] = np.zeros((halves, size), np.intc)  # an event plus one
    event: cython.int
    for event in range(len(states)):
        half: cython.int = half_of[event] if halves == 2 else 0
        parent: cython.int = parents[event]
        parents[event] = -1 if parent == cells[event] else latest[half, parent] - 1
        if states[event] != BACKTRACKED:
            latest[half, cells[event]] = event + 1


def find_ends(
    states: cython.uchar[::1], nodes: cython.int[::1], duplicates: cython.bint
) -> np.ndarray:
    """For each FRONTIER event, the one that takes or replaces its node; for the others, 0.

    With `duplicates`, a node that joins the frontier again also keeps its older place.
    """
    count: cython.int = len(states)
    # These two hold an event plus one, so that 0 means none.
    newest: cython.int[::1] = np.zeros(np.max(nodes, initial=0) + 1, np.intc)  # by node
    older: cython.int[::1] = np.zeros(count, np.intc)  # by event: the node's place before it
    ends: cython.int[::1] = np.zeros(count, np.intc)
    event: cython.int
    for event in range(count):
        node: cython.int = nodes[event]
        place: cython.int = newest[node] - 1
        joins: cython.bint = states[event] == FRONTIER
        if place >= 0 and states[event] != BACKTRACKED and not (duplicates and joins):
            ends[place], newest[node] = event, older[place]
        if joins:
            ends[event], older[event], newest[node] = count, newest[node], event + 1
    return np.asarray(ends)


def find_g(
    origins: cython.int[::1], cells: cython.int[::1], width: cython.int, costs: cython.double[:]
) -> np.ndarray:
    """For each event, the cost of the path to its cell. `costs` are for a step of its move."""
    g: cython.double[::1] = np.zeros(len(origins))
    diagonal: cython.double = DIAGONAL
    event: cython.int
    for event in range(len(origins)):
        origin: cython.int = origins[event]
        if origin >= 0:
            rows: cython.int = abs(cells[event] // width - cells[origin] // width)
            cols: cython.int = abs(cells[event] % width - cells[origin] % width)
            length: cython.double = _steps(rows, cols) * (diagonal if rows == cols else 1.0)
            g[event] = g[origin] + costs[event] * length
    return np.asarray(g)


def ancestors(origins: cython.int[::1], last: cython.int) -> np.ndarray:
    """The event `last`, its origin, the origin of that, and so on."""
    found: cython.int[::1] = np.empty(last + 1, np.intc)  # untouched pages cost nothing
    count: cython.int = 0
    while last >= 0:
        found[count], last = last, origins[last]
        count += 1
    return np.asarray(found)[:count]


def path_through(cells: cython.int[:, ::1]) -> np.ndarray:
    """The (n, 2) cells of `ancestors`, from the start, with the doorways and those jumped over."""
    count: cython.Py_ssize_t = len(cells) > 0
    i: cython.Py_ssize_t
    for i in range(1, len(cells)):
        rows: cython.int = cells[i - 1, 0] - cells[i, 0]
        cols: cython.int = cells[i - 1, 1] - cells[i, 1]
        count += _steps(abs(rows), abs(cols))
    path: cython.int[:, ::1] = np.empty((count, 2), np.intc)
    for i in range(len(cells)):  # from the end of the path
        row: cython.int = cells[i, 0]
        col: cython.int = cells[i, 1]
        count -= 1
        path[count, 0], path[count, 1] = row, col
        if i + 1 < len(cells):
            rows, cols = cells[i + 1, 0] - row, cells[i + 1, 1] - col
            step: cython.int
            for step in range(1, _steps(abs(rows), abs(cols))):
                count -= 1
                path[count, 0] = row + step * ((rows > 0) - (rows < 0))
                path[count, 1] = col + step * ((cols > 0) - (cols < 0))
    return np.asarray(path)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _steps(rows: cython.int, cols: cython.int) -> cython.int:
    """How many cells a move of this size enters: all along a line, but 1 for a knight's."""
    return max(rows, cols, 1) if rows == cols or not rows or not cols else 1
