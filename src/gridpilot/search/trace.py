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
        depth: the cells on the path from the start to there: the depth of a backtracking stack.
        backtracking: whether the step was one back.
    """

    step: int
    states: NDArray[np.uint8]
    cell: Cell
    depth: int
    backtracking: bool


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The events that a search recorded. In each, a cell enters a new State.

    A step takes a cell, or backs out of one, and includes what that adds to the frontier.

    Attributes:
        shape: the map's rows and columns.
        states: (n,) the State that the cell enters.
        cells: (n, 2) the cell.
        parents: (n, 2) the cell before it on the path; for the start, the start.
        thin_walls: whether there is a doorway between the two, to be shown like the cell.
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
        """The State of every cell when the search ended, without marking a best-first path."""
        states = np.zeros(self.shape, np.uint8)
        self._apply(states, slice(None))
        return states

    def replay(self, frames: int | None = None) -> Iterator[Frame]:
        """A Frame for every step, or at most `frames` evenly spaced ones that end with the last."""
        count = self.steps if frames is None else min(frames, self.steps)
        cols = self.shape[1]
        cells, parents = (each[:, 0] * cols + each[:, 1] for each in (self.cells, self.parents))
        states = np.zeros(self.shape, np.uint8)
        came_from = np.zeros(states.size, np.intc)
        on_path = done = 0
        for number in range(1, count + 1):
            step = number * self.steps // count
            last = self._step_starts[step - 1]
            new = slice(done, self._step_starts[step] if step < self.steps else len(cells))
            done = new.stop
            self._apply(states, new)
            shown = states.copy()
            back = bool(self.states[last] == State.BACKTRACKED)
            if self.states[last] == State.EXPLORED:  # a search that hops about: trace its way back
                came_from[cells[new]] = parents[new]
                path = self._path(came_from, int(cells[last]), int(cells[0]))
                shown.ravel()[path] = State.PATH
                on_path = len(path) // 2 + 1 if self.thin_walls else len(path)
            else:
                events = np.bincount(self.states[new], minlength=len(State))
                on_path += int(events[State.PATH] - events[State.BACKTRACKED])
            row, col = (self.parents if back else self.cells)[last].tolist()
            yield Frame(step, shown, (row, col), on_path, back)

    def _apply(self, states: NDArray[np.uint8], events: slice) -> None:
        cells = self.cells[events]
        if self.thin_walls:
            states[tuple((cells + self.parents[events]).T // 2)] = self.states[events]
        states[tuple(cells.T)] = self.states[events]

    def _path(self, came_from: NDArray[np.intc], cell: int, start: int) -> list[int]:
        """The cells from one back to the start, with those that were jumped over."""
        cols, parent_of, path = self.shape[1], came_from.data, [start]
        while cell != start:
            parent = parent_of[cell]
            down, across = abs(parent // cols - cell // cols), abs(parent % cols - cell % cols)
            in_line = down == across or not down or not across
            path += range(cell, parent, (parent - cell) // (max(down, across) if in_line else 1))
            cell = parent
        return path

    @cached_property
    def _step_starts(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.states != State.FRONTIER)


def as_cells(cells: NDArray[np.intc]) -> list[Cell]:
    """An (n, 2) array as a list of (row, col)."""
    return list(zip(*cells.T.tolist(), strict=True))
