"""A search's Trace as the page replays it: cells to paint, and the numbers behind any step."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Box, Grid
from gridpilot.search.trace import PATH_STACK, Scores, State, Trace
from gridpilot.view.scene import maze_cell
from gridpilot.view.workings import HEADINGS, UNKNOWN_KIND

# The page's inks. Where cells share a pixel the highest is drawn, so a thin frontier still shows.
INK_ORDER = State.UNSEEN, State.EXPLORED, State.BACKTRACKED, State.FRONTIER, State.PATH
INK_OF_STATE = np.array([INK_ORDER.index(state) for state in State], np.uint8)
# A stroke is one number: `cell << CELL_SHIFT | ink`, plus ENDS_STEP if it is its step's last.
CELL_SHIFT, ENDS_STEP = 4, 8
MOST_LISTED = 50  # entries of a queue
LONG_STACK = 20_000  # cells; a longer one is not sent as a path, since its cells show it


def flat_indexes(cells: NDArray[np.intc], shape: tuple[int, int]) -> NDArray[np.intc]:
    """(n, 2) cells as `row * cols + col`."""
    cells = np.asarray(cells)
    return cells[:, 0] * np.intc(shape[1]) + cells[:, 1]


class Replay:
    """The `trace` of a search of `grid` that `explored` so many cells."""

    def __init__(self, grid: Grid, trace: Trace, explored: int) -> None:
        self._grid, self._trace, self._explored = grid, trace, explored
        self.steps, self.events = trace.steps, len(trace.states)
        is_step = trace.states != State.FRONTIER.value
        self._has_frontier = bool(trace.frontier_kind) or not is_step.all()
        # For each step, whether it adds one to the count of explored cells.
        self._explores = trace.states[is_step] != State.BACKTRACKED.value
        if not self._has_frontier:  # a wall follower counts a cell once, however often it passes
            firsts = np.unique(flat_indexes(trace.cells, trace.shape), return_index=True)[1]
            self._explores = np.zeros(self.steps, bool)
            self._explores[firsts] = True

    def ending(self) -> dict[str, Any]:
        """All that the page needs until somebody plays the search."""
        trace = self._trace
        kind, order = HEADINGS.get(trace.frontier_kind, UNKNOWN_KIND)
        return {
            "steps": self.steps,
            "inks": INK_OF_STATE[trace.final_states()],
            "inks_used": [
                ink for ink, state in enumerate(INK_ORDER) if (trace.states == state.value).any()
            ],
            "container": {"kind": kind, "order": order} if self._has_frontier else None,
            "has_heuristic": bool(trace.priority and trace.priority.h_weight),
            "first_limit": trace.first_limit,
            "workings": self.workings(self.steps, None, with_path=False),
        }

    def strokes(self) -> NDArray[np.uint32]:
        """Every change of a cell's ink, in order, from a blank map to the ending."""
        trace = self._trace
        inks = INK_OF_STATE[trace.states]
        strokes = flat_indexes(trace.cells, trace.shape).view(np.uint32) << CELL_SHIFT | inks
        begins_step = trace.states != State.FRONTIER.value
        begins_step[begins_step.argmax()] = False  # step 1 also puts the start on the frontier
        strokes[np.append(begins_step[1:], True)] |= ENDS_STEP
        rounds = trace.round_starts[1:]
        if trace.thin_walls:  # each cell's doorway comes before it
            doorways = flat_indexes((trace.cells + trace.parents) // 2, trace.shape)
            strokes = np.column_stack((doorways.view(np.uint32) << CELL_SHIFT | inks, strokes))
            strokes, inks, rounds = strokes.ravel(), inks.repeat(2), 2 * rounds
        if len(rounds):  # a round of iterative deepening begins by wiping the last one
            left = np.flatnonzero(inks[: rounds[-1]] == INK_OF_STATE[State.BACKTRACKED])
            wipes = strokes[left] >> CELL_SHIFT << CELL_SHIFT
            strokes = np.insert(strokes, rounds[np.searchsorted(rounds, left, "right")], wipes)
        return strokes.astype(np.uint32, copy=False)

    def workings(self, step: int, box: Box | None, with_path: bool = True) -> dict[str, Any]:
        """Where the search is after a step and what waits; g, h and f of the cells in `box`."""
        trace = self._trace
        cell, backtracking, limit = trace.position(step)
        current = self._entries(trace.current(step))
        workings: dict[str, Any] = {
            "step": step,
            "cell": cell,
            "current": current[0] if current else None,
            "backtracking": backtracking,
            "limit": limit,
            # Counted back from the end, since iterative deepening may have dropped early rounds.
            "explored": self._explored - int(np.count_nonzero(self._explores[step:])),
        }
        if self._has_frontier:
            waiting = trace.frontier(step)
            workings |= {"waiting": len(waiting.cells), "next": self._entries(waiting)}
        is_long = trace.frontier_kind == PATH_STACK and workings["waiting"] > LONG_STACK
        if with_path and not is_long:
            workings["path"] = flat_indexes(trace.path(step), trace.shape)
        if box:
            cells, g, h, f = trace.scores(step, box)
            workings["values"] = {"cells": flat_indexes(cells, trace.shape), "g": g, "h": h, "f": f}
        return workings

    def _entries(self, scores: Scores) -> list[dict[str, Any]]:
        """The first few, with cells as the user counts them."""
        entries = []
        for number, (row, col) in enumerate(scores.cells[:MOST_LISTED].tolist()):
            g, h, f = (None if each is None else float(each[number]) for each in scores[1:])
            entries.append({"cell": maze_cell(self._grid, (row, col)), "g": g, "h": h, "f": f})
        return entries
