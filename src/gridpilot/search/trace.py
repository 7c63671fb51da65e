"""What a search did, step by step, and its replay."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Box, Cell, Grid, clip_box
from gridpilot.search import _events
from gridpilot.search.cells import as_cells
from gridpilot.search.priority import Priority

# The kinds of frontier. The last is that of a search whose only stack is the path that it is on.
QUEUE, STACK, PRIORITY_QUEUE, PATH_STACK = "queue", "stack", "priority queue", "path"
BATCH = 2**16  # events that are handled at a time, where all at once would take much memory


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
        limit: for iterative deepening, the most moves that this round allows.
        path: (n, 2) as `Trace.path` gives it, if the frame needed it; otherwise None.
    """

    step: int
    states: NDArray[np.uint8]
    cell: Cell
    depth: int
    backtracking: bool
    limit: int | None = None
    path: NDArray[np.intc] | None = None


class Scores(NamedTuple):
    """Some cells, (n, 2), and for each g: the cost of the way by which the search reached it.

    `h` is the heuristic, and None for a search that uses none. `f` is what orders a priority
    queue, such as g + h, and None for other frontiers.
    """

    cells: NDArray[np.intc]
    g: NDArray[np.float64]
    h: NDArray[np.float64] | None
    f: NDArray[np.float64] | None


class Position(NamedTuple):
    """Where a search is after a step: the fields of a Frame that take no time to find."""

    cell: Cell
    backtracking: bool
    limit: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The events that a search recorded. In each, a cell enters a new State.

    A step is one cell explored, or backed out of, with the FRONTIER events that follow it. Steps
    count from 1.

    Attributes:
        shape: the map's rows and columns.
        states: (n,) the State that the cell enters.
        indexes: (n,) the cell, as `row * cols + col`, which takes half the memory of a pair.
        origins: (n,) the event in which the cell's parent was reached; -1 for the start.
        thin_walls: whether a doorway lies between a cell and its parent. It gets the cell's State.
        frontier_kind: QUEUE, STACK, PRIORITY_QUEUE or PATH_STACK; "" if none, or if not known.
        costs: the map's terrain costs at the time, if it has any.
        priority: the rule of a priority queue.
        duplicates: whether a cell may wait in the frontier twice.
        backward: (n,) for bidirectional search, which events belong to the half from the goal.
        first_limit: for iterative deepening, the depth limit of the first round in the trace.
    """

    shape: tuple[int, int]
    states: NDArray[np.uint8]
    indexes: NDArray[np.intc]
    origins: NDArray[np.intc]
    thin_walls: bool = False
    frontier_kind: str = ""
    costs: NDArray[np.float64] | None = None
    priority: Priority | None = None
    duplicates: bool = False
    backward: NDArray[np.bool_] | None = None
    first_limit: int | None = None

    @classmethod
    def from_events(
        cls, grid: Grid, states: ArrayLike, cells: ArrayLike, parents: ArrayLike, **more: Any
    ) -> Trace:
        """The trace of a search of `grid`, from lists or arrays. `more` are other attributes."""
        states = np.ascontiguousarray(states, np.uint8)
        pairs = [np.asarray(each, np.intc).reshape(-1, 2) for each in (cells, parents)]
        if not len(states) == len(pairs[0]) == len(pairs[1]):
            raise BadInput("a trace needs a state, a cell and a parent for each event")
        try:
            flat = [np.ravel_multi_index(tuple(each.T), grid.shape) for each in pairs]
        except ValueError:
            raise BadInput("the cells of a trace must be on the map") from None
        return cls.from_kernel(grid, states, *np.array(flat, np.intc), **more)

    @classmethod
    def from_kernel(
        cls, grid: Grid, states: np.ndarray, indexes: np.ndarray, parents: np.ndarray, **more: Any
    ) -> Trace:
        """`from_events` for flat indexes that are known to be on the map. Overwrites `parents`."""
        size, backward = grid.occupancy.size, more.get("backward")
        _events.turn_into_origins(states, indexes, parents, size, backward)
        costs = None if grid.costs is None else grid.costs.copy()
        return cls(grid.shape, states, indexes, parents, grid.thin_walls, costs=costs, **more)

    @property
    def cells(self) -> NDArray[np.intc]:
        """(n, 2): the cell of each event."""
        return self.cells_of(self.indexes)

    @property
    def parents(self) -> NDArray[np.intc]:
        """(n, 2): the cell before each event's cell on the path; for the start, the start."""
        return self.cells_of(self.parent_indexes(slice(None)))

    def parent_indexes(self, events: slice) -> NDArray[np.intc]:
        """The parents of these events' cells, as flat indexes."""
        origins = self.origins[events]
        return np.where(origins < 0, self.indexes[events], self.indexes[origins])

    def cells_of(self, indexes: NDArray[np.intc]) -> NDArray[np.intc]:
        """The (n, 2) rows and columns of these flat indexes."""
        rows = indexes // np.intc(self.shape[1])  # several times as quick as divmod
        return np.column_stack((rows, indexes - rows * np.intc(self.shape[1])))

    @property
    def steps(self) -> int:
        return len(self._step_starts)

    @property
    def dead_ends(self) -> list[Cell]:
        """The cells that the search, or its last round, backed out of, in that order."""
        events = self._round_until(len(self.states))
        is_back = self.states[events] == State.BACKTRACKED
        return as_cells(self.cells_of(self.indexes[events][is_back]))

    def final_states(self) -> NDArray[np.uint8]:
        """The State of every cell when the search ended. BFS and A* leave no cell as PATH."""
        states = np.zeros(self.shape, np.uint8)
        self._apply(states, 0, len(self.states))
        return states

    def replay(self, frames: int | None = None) -> Iterator[Frame]:
        """A Frame for every step, or at most `frames` evenly spaced ones that end with the last."""
        count = self.steps if frames is None else min(frames, self.steps)
        return self.frames_at(number * self.steps // count for number in range(1, count + 1))

    def frame(self, step: int) -> Frame:
        """The Frame of any one step."""
        return next(self.frames_at([step]))

    def frames_at(self, steps: Iterable[int]) -> Iterator[Frame]:
        """The Frames of these steps. That is quickest if they ascend."""
        states, done, stack_depth = np.zeros(self.shape, np.uint8), 0, 0
        for step in steps:
            end = self._end_of(step)
            if end < done:
                states, done, stack_depth = np.zeros_like(states), 0, 0
            self._apply(states, done, end)
            batch, done = self.states[done:end], end
            stack_depth += int(np.count_nonzero(batch == State.PATH.value))
            stack_depth -= int(np.count_nonzero(batch == State.BACKTRACKED.value))
            yield self._frame(step, states.copy(), stack_depth)

    def position(self, step: int) -> Position:
        """Where the search is after a step."""
        self._end_of(step)  # checks the step
        event = self._step_starts[step - 1]
        here = slice(event, event + 1)
        backtracking = bool(self.states[event] == State.BACKTRACKED)
        (index,) = self.parent_indexes(here) if backtracking else self.indexes[here]
        limit = self.first_limit
        if limit is not None:
            limit += int(np.searchsorted(self.round_starts, event, "right")) - 1
        return Position(divmod(int(index), self.shape[1]), backtracking, limit)

    def path(self, step: int) -> NDArray[np.intc]:
        """(n, 2): every cell from the start to where the search is after a step, in order.

        For the half of a bidirectional search that works backwards, it begins at the goal.
        """
        return _events.path_through(self.cells_of(self.indexes[self._path_events(step)]))

    def frontier(self, step: int) -> Scores:
        """The cells that wait after a step, the next to be taken first.

        For a PATH_STACK they are the stack from its top. With no `frontier_kind`, oldest first.
        """
        if self.frontier_kind == PATH_STACK:
            return self._scores(self._path_events(step))
        end = self._end_of(step)
        events = np.flatnonzero(self._ends[:end] >= end)
        if self.priority:
            h = self.priority.h(self.cells_of(self.indexes[events]))
            events = events[self.priority.order(self.priority.f(self._g[events], h))]
        return self._scores(events[::-1] if self.frontier_kind == STACK else events)

    def current(self, step: int) -> Scores:
        """The one cell where the search is after a step; none if it has backed out of the start."""
        return self._scores(self._path_events(step)[:1])

    def scores(self, step: int, box: Box | None = None) -> Scores:
        """Every cell, of the map or of `box`, reached after a step: once each, row by row."""
        events = self._round_until(self._end_of(step))
        rows, cols = clip_box(box or slice(None), self.shape)
        width, indexes = self.shape[1], self.indexes[events]
        is_in_rows = (rows.start * width <= indexes) & (indexes < rows.stop * width)
        in_rows = events.start + np.flatnonzero(is_in_rows)
        col = self.indexes[in_rows] % width
        newest_first = in_rows[(cols.start <= col) & (col < cols.stop)][::-1]
        firsts = np.unique(self.indexes[newest_first], return_index=True)[1]
        return self._scores(newest_first[firsts])

    def _scores(self, events: NDArray[np.intp]) -> Scores:
        cells, g = self.cells_of(self.indexes[events]), self._g[events]
        if self.priority is None:
            return Scores(cells, g, None, None)
        h = self.priority.h(cells)
        return Scores(cells, g, h if self.priority.h_weight else None, self.priority.f(g, h))

    def _frame(self, step: int, states: NDArray[np.uint8], depth: int) -> Frame:
        path, is_stack = None, self.states[self._step_starts[step - 1]] != State.EXPLORED
        if not is_stack:  # BFS and A* record no PATH events, so the parents must give the path
            path = self.path(step)
            states.ravel()[path[:, 0] * np.intc(self.shape[1]) + path[:, 1]] = State.PATH
            depth = len(path) // 2 + 1 if self.thin_walls else len(path)
        cell, backtracking, limit = self.position(step)
        return Frame(step, states, cell, depth, backtracking, limit, path)

    def _apply(self, states: NDArray[np.uint8], first: int, end: int) -> None:
        """Bring `states`, which holds the events before `first`, up to those before `end`."""
        events = self._round_until(end)
        if 0 < first <= events.start:
            states.fill(State.UNSEEN)
        for begin in range(max(first, events.start), end, BATCH):
            batch = slice(begin, min(begin + BATCH, end))
            cells = self.indexes[batch]
            if self.thin_walls:
                states.ravel()[(cells + self.parent_indexes(batch)) // 2] = self.states[batch]
            states.ravel()[cells] = self.states[batch]

    def _end_of(self, step: int) -> int:
        """How many events there are up to the end of a step."""
        if not 1 <= step <= self.steps:
            raise BadInput(f"the trace has steps 1 to {self.steps}, not {step}")
        return int(self._step_starts[step]) if step < self.steps else len(self.states)

    def _round_until(self, end: int) -> slice:
        """The events before `end`, since the search last began afresh."""
        earlier = self.round_starts[: np.searchsorted(self.round_starts, end)]
        return slice(int(earlier[-1]) if len(earlier) > 1 else 0, end)

    def _path_events(self, step: int) -> NDArray[np.intp]:
        """The events that reached the cells of the path, from its end."""
        self._end_of(step)  # checks the step
        event, origins = self._step_starts[step - 1], self.origins
        is_back = self.states[event] == State.BACKTRACKED
        return _events.ancestors(origins, origins[event] if is_back else event)

    @cached_property
    def _step_starts(self) -> NDArray[np.intc] | range:
        if State.FRONTIER.value not in self.states:  # as in dfs; a range takes no memory
            return range(len(self.states))
        return _events.find_steps(self.states)

    @cached_property
    def round_starts(self) -> NDArray[np.intp]:
        """The events in which iterative deepening sets out from the start."""
        if self.first_limit is None:
            return np.zeros(1, np.intp)
        at_start = self.indexes == self.indexes[0]
        return np.flatnonzero(at_start & (self.states == State.PATH.value))

    @cached_property
    def _ends(self) -> NDArray[np.intc]:
        nodes = self.indexes if self.backward is None else 2 * self.indexes + self.backward
        return _events.find_ends(self.states, nodes, self.duplicates)

    @cached_property
    def _g(self) -> NDArray[np.float64]:
        costs = np.full(len(self.states), 0.5 if self.thin_walls else 1.0)
        if self.costs is not None:
            paid_for = self.indexes
            if self.backward is not None:  # the half from the goal pays for the cell that it leaves
                paid_for = np.where(self.backward, self.parent_indexes(slice(None)), self.indexes)
            costs *= self.costs.ravel()[paid_for]
        return _events.find_g(self.origins, self.indexes, self.shape[1], costs)
