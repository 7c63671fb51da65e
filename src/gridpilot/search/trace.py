"""What a search did, step by step, and its replay."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell


class State(IntEnum):
    """What a cell is to the search."""

    UNSEEN = 0
    FRONTIER = 1
    EXPLORED = 2
    PATH = 3
    BACKTRACKED = 4


class Frame(NamedTuple):
    """The search after `step` steps.

    Attributes:
        states: uint8 (rows, cols), the State of every cell.
        cell: where the search now is.
        depth: how many cells are on the path from the start to `cell`; for dfs, the stack's depth.
        backtracking: whether the step backed out of a dead end.
    """

    step: int
    states: NDArray[np.uint8]
    cell: Cell
    depth: int
    backtracking: bool


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The events that a search recorded. In each, a cell enters a new State.

    A step is one cell explored, or backed out of, with the FRONTIER events that follow it.

    Attributes:
        shape: the map's rows and columns.
        states: (n,) the State that the cell enters.
        cells: (n, 2) the cell.
        parents: (n, 2) the cell before it on the path; for the start, the start.
        thin_walls: whether a doorway lies between a cell and its parent. It gets the cell's State.
    """

    shape: tuple[int, int]
    states: NDArray[np.uint8]
    cells: NDArray[np.intc]
    parents: NDArray[np.intc]
    thin_walls: bool = False

    @property
    def steps(self) -> int:
        return len(self._step_starts)

    @property
    def dead_ends(self) -> list[Cell]:
        """The cells that the search backed out of, in that order."""
        return as_cells(self.cells[self.states == State.BACKTRACKED])

    def final_states(self) -> NDArray[np.uint8]:
        """The State of every cell when the search ended. BFS and A* leave no cell as PATH."""
        states = np.zeros(self.shape, np.uint8)
        self._apply(states, slice(None))
        return states

    def replay(self, frames: int | None = None) -> Iterator[Frame]:
        """A Frame for every step, or at most `frames` evenly spaced ones that end with the last."""
        count = self.steps if frames is None else min(frames, self.steps)
        cols = self.shape[1]
        cells, parents = (each[:, 0] * cols + each[:, 1] for each in (self.cells, self.parents))
        states = np.zeros(self.shape, np.uint8)
        parent_of = np.zeros(states.size, np.intc)
        depth = done = 0
        for number in range(1, count + 1):
            step = number * self.steps // count
            last = self._step_starts[step - 1]
            batch = slice(done, self._step_starts[step] if step < self.steps else len(cells))
            done = batch.stop
            self._apply(states, batch)
            shown = states.copy()
            backtracking = bool(self.states[last] == State.BACKTRACKED)
            if self.states[last] == State.EXPLORED:  # BFS or A*: the parents give the path
                parent_of[cells[batch]] = parents[batch]
                path = self._path(parent_of, int(cells[last]), int(cells[0]))
                shown.ravel()[path] = State.PATH
                depth = len(path) // 2 + 1 if self.thin_walls else len(path)
            else:
                events = np.bincount(self.states[batch], minlength=len(State))
                depth += int(events[State.PATH] - events[State.BACKTRACKED])
            row, col = (self.parents if backtracking else self.cells)[last].tolist()
            yield Frame(step, shown, (row, col), depth, backtracking)

    def _apply(self, states: NDArray[np.uint8], events: slice) -> None:
        cells = self.cells[events]
        if self.thin_walls:
            states[tuple((cells + self.parents[events]).T // 2)] = self.states[events]
        states[tuple(cells.T)] = self.states[events]

    def _path(self, parent_of: NDArray[np.intc], cell: int, start: int) -> list[int]:
        """The flat indexes of the path to `cell`, with any that were jumped over, in no order."""
        cols, parents_view, path = self.shape[1], parent_of.data, [start]
        while cell != start:
            parent = parents_view[cell]
            row_gap, col_gap = abs(parent // cols - cell // cols), abs(parent % cols - cell % cols)
            in_line = row_gap == col_gap or not row_gap or not col_gap
            path += range(
                cell, parent, (parent - cell) // (max(row_gap, col_gap) if in_line else 1)
            )
            cell = parent
        return path

    @cached_property
    def _step_starts(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.states != State.FRONTIER)


def as_cells(cells: NDArray[np.intc]) -> list[Cell]:
    """An (n, 2) array as a list of (row, col)."""
    return list(zip(*cells.T.tolist(), strict=True))
