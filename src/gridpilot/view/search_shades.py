"""A search as values of an occupancy grid, for RViz's costmap palette."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Grid
from gridpilot.search.trace import State, Trace
from gridpilot.view.framing import Framing

# The palette draws 0 clear, 1 to 98 from blue to red, 99 cyan and 100 purple.
SHADES = {
    State.UNSEEN: 0,
    State.EXPLORED: 1,
    State.BACKTRACKED: 50,
    State.PATH: 98,
    State.FRONTIER: 99,
}
SHADE_OF_STATE = np.array([SHADES[state] for state in State], np.int8)
THINNEST = 3  # pixels across a line of cells, when the whole map is in view


def search_shades(trace: Trace, grid: Grid, frames: int, found: bool) -> Iterator[NDArray[np.int8]]:
    """Up to `frames` pictures of a search of `grid`; with 0, one of its result.

    Jump point search records few cells, so those that it jumped over count as explored.
    Unless the goal was `found`, so does the path in hand, which would be taken for a route.
    """
    step_of_event = np.cumsum(trace.states != State.FRONTIER)
    passed, done = np.zeros(trace.shape, np.int8), 0
    reach = math.ceil((THINNEST * Framing.of_map(grid).pixel / grid.resolution - 1) / 2)
    replay = ((frame.step, frame.states) for frame in trace.replay(frames))
    for step, states in replay if frames else [(trace.steps, trace.final_states())]:
        events = slice(done, done := int(np.searchsorted(step_of_event, step, "right")))
        passed.ravel()[_jumped_over(trace, events)] = SHADES[State.EXPLORED]
        shades = np.maximum(SHADE_OF_STATE[states], passed)
        if not found:
            shades[states == State.PATH] = SHADES[State.EXPLORED]
        if reach:
            shades = _thickened(shades, reach)
            shades[grid.blocked(allow_unknown=True)] = SHADES[State.UNSEEN]
        yield shades


def _jumped_over(trace: Trace, events: slice) -> NDArray[np.intp]:
    """The flat indexes of the cells that lie between these events' cells and their parents."""
    parents, flat = trace.cells_of(trace.parent_indexes(events)), (trace.shape[1], 1)
    gaps = trace.cells_of(trace.indexes[events]) - parents
    rows, cols = np.abs(gaps).T
    is_straight = (rows == cols) | (rows == 0) | (cols == 0)  # as a knight's move is not
    counts = np.maximum(np.maximum(rows, cols) - 1, 0) * is_straight
    strides, earlier = np.sign(gaps) @ flat, counts.cumsum() - counts
    # Numbered through all jumps, cell n lies n - earlier + 1 strides from its parent.
    offsets = parents @ flat + (1 - earlier) * strides
    return offsets.repeat(counts) + strides.repeat(counts) * np.arange(counts.sum())


def _thickened(shades: NDArray[np.int8], reach: int) -> NDArray[np.int8]:
    """Each cell takes the highest shade within `reach` rows and columns."""
    for view in (shades, shades.T) * reach:
        before = view.copy(order="K")
        np.maximum(view[1:], before[:-1], out=view[1:])
        np.maximum(view[:-1], before[1:], out=view[:-1])
    return shades
