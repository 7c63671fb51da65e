# mypy: disable-error-code="attr-defined, has-type, assignment"
"""What every search shares: the map, the moves, and buffers that are kept between queries.

The map is one flat array with a byte of flags for each cell: WALL, VISITED, GOAL and so on. Inside
a search a cell is its index in that array, and a neighbour is that index plus a move's offset: -1
for west, or `width` for south. A border of walls round the map makes bounds tests needless.
"""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.buffer import (
    Py_buffer,
    PyBUF_WRITABLE,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from cython.cimports.cpython.number import PyNumber_Index
from cython.cimports.gridpilot.search._int_list import IntList
from cython.cimports.gridpilot.search.constants import GOAL, MOVE_SHIFT, SWEEP_SHARE, WALL
from cython.cimports.gridpilot.search.neighbours import Move, hits_wall

from gridpilot.errors import BadInput
from gridpilot.search._regions import Regions
from gridpilot.search.cells import CellArray

INT = np.dtype(np.intc)
PADDING = 8  # bytes after the flags, since a tile can overhang them; see tiles.pxd
LARGE_MAP = cython.declare(cython.int, 2**21)  # cells, or about 1450 x 1450; see `check_progress`


class SearchKernel:
    """Base of the searches, which override `search`. The fields are listed in _kernel.pxd.

    The caller must get every index from `index`, which checks it, and use one thread at a time.

    Args:
        shape: the map's rows and columns. All cells are walls until `set_walls`.
        moves: up to eight (rows, columns) steps, in the order to try them.
        scratch_ints: how many ints of `scratch` memory the search needs for each cell.
    """

    def __init__(self, shape: Sequence[int], moves: Sequence, scratch_ints: int = 1) -> None:
        self.map_rows, self.map_cols = shape
        self.move_list = list(moves)
        self.border = max([max(abs(rows), abs(cols)) for rows, cols in moves])
        self.width = self.map_cols + 2 * self.border
        self.size = self.width * (self.map_rows + 2 * self.border)
        self.inverse_width = 1.0 / self.width
        memory = np.empty(self.size + PADDING, np.uint8)
        memory.fill(WALL)
        self.flag_array = memory[:-PADDING].reshape(-1, self.width)
        self.scratch_array = np.empty(scratch_ints * int(self.size + 1), INT)
        flags: cython.uchar[:, ::1] = self.flag_array
        scratch: cython.int[::1] = self.scratch_array
        self.flags, self.scratch = cython.address(flags[0, 0]), cython.address(scratch[0])
        self.goals, self.path = IntList(), IntList()
        self.dead_ends, self.events = IntList(), IntList()
        self.move_count = len(moves)
        self.unit = 1.0 / self.border if self.move_count == 4 else 1  # 1/2 between thin walls
        self.simple_moves = self.move_count == 4 and self.border == 1
        for i, (rows, cols) in enumerate(moves):
            move: Move = Move(rows * self.width + cols, rows, cols, 0, 0)
            if abs(rows) == abs(cols):  # a diagonal
                move.passes_a, move.passes_b = rows * self.width, cols
            elif rows * cols == 0 and abs(rows + cols) == 2:  # through a thin wall's doorway
                move.passes_a = move.offset // 2
            self.moves[i] = move

    def index(self, cell: object, name: str) -> cython.int:
        """The index of a (row, col). Raises BadInput, calling it `name`, if it is off the map."""
        try:
            row, col = cell  # type: ignore[misc]
            row, col = PyNumber_Index(row), PyNumber_Index(col)
        except (TypeError, ValueError):
            raise BadInput(f"the {name} must be (row, col) in whole numbers: {cell!r}") from None
        if not (0 <= row < self.map_rows and 0 <= col < self.map_cols):
            size = f"{self.map_rows} rows and {self.map_cols} columns"
            raise BadInput(f"the {name} ({row}, {col}) is off the map, which has {size}")
        c_row: cython.int = row
        c_col: cython.int = col
        return (c_row + self.border) * self.width + c_col + self.border

    def goal_indexes(self, goal: Any) -> list:
        """The indexes of one goal (row, col), or of several."""
        if type(goal) is tuple and len(goal) == 2 and type(goal[0]) is int:
            return [self.index(goal, "goal")]
        try:
            several = hasattr(next(iter(goal)), "__len__") and not isinstance(goal, str)
        except (TypeError, StopIteration):
            several = False
        return [self.index(each, "goal") for each in (goal if several else (goal,))]

    def without_walls(self, indexes: list) -> list:
        """Those of these cells that are not walls."""
        return [each for each in indexes if not self.flags[cython.cast(cython.int, each)]]

    def open_moves(self, cell: cython.int) -> list:
        """The numbers of the moves that can be made from a cell."""
        return [i for i in range(self.move_count) if not hits_wall(self.flags, cell, self.moves[i])]

    def cell(self, index: int) -> tuple:
        """The (row, col) of an index."""
        return index // self.width - self.border, index % self.width - self.border

    def set_walls(self, top: int, left: int, walls: np.ndarray) -> None:
        """Replace the rectangle of the map whose first cell is (top, left)."""
        top, left = top + self.border, left + self.border
        rows, cols = walls.shape
        self.flag_array[top : top + rows, left : left + cols] = walls.view(np.uint8)
        self.regions = None

    def set_costs(self, costs: np.ndarray, box: Any) -> None:
        """Take the map's terrain costs, which have changed only in `box`, or anywhere if None.

        Most searches ignore them.
        """
        if costs.shape != (self.map_rows, self.map_cols):
            raise BadInput("the costs must have the map's shape")

    def run(
        self, start: cython.int, goals: list, max_tries: cython.longlong, trace: cython.bint
    ) -> Any:
        """Search without the GIL. Returns the (n, 2) cells of a path to a goal, or None.

        Unless it is traced, a search that is known to be hopeless is not run.
        """
        self.start, self.max_tries, self.tracing = start, max_tries, trace
        is_watched: cython.bint = self.size > LARGE_MAP and not trace
        self.next_check = min(self.size // 64, max_tries) if is_watched else max_tries
        self.explored = self.largest_frontier = self.out_of_tries = 0
        self.goals.count = self.path.count = self.dead_ends.count = self.events.count = 0
        self.packed_dead_ends = b""
        if self.regions is not None and not trace and self.known_disconnected(start, goals):
            return None
        goal: cython.int
        for goal in goals:
            self.goals.append(goal)
            self.flags[goal] |= GOAL
        try:
            with cython.nogil:
                self.search(start)
        except BaseException:  # such as MemoryError
            self.clear_flags(cython.NULL, self.size)
            raise
        finally:
            self.clear_flags(self.goals.items, self.goals.count)
        self.packed_dead_ends = self.dead_ends.take_bytes()
        return self.unpack(self.path.items, self.path.count) if self.path.count else None

    def search(self, start: cython.int) -> cython.int:
        """Fill `path` from `start` to a GOAL cell, if there is a way, and clear the flags it set.

        Like every method declared `except -1`, it returns 0 unless it raises.
        """
        with cython.gil:
            raise NotImplementedError

    def record(self, event: cython.int, cell: cython.int, parent: cython.int) -> cython.int:
        """Add an event to the trace."""
        entry: cython.p_int = self.events.grow(3)
        entry[0], entry[1], entry[2] = event, cell, parent
        return 0

    def find_goal_box(self) -> cython.void:
        """Find the first and last row and column that hold a goal, for a heuristic to aim at."""
        self.goal_top = self.goal_left = self.size
        self.goal_bottom = self.goal_right = 0
        i: cython.Py_ssize_t
        for i in range(self.goals.count):
            row: cython.int = self.goals.items[i] // self.width
            col: cython.int = self.goals.items[i] % self.width
            self.goal_top, self.goal_bottom = min(self.goal_top, row), max(self.goal_bottom, row)
            self.goal_left, self.goal_right = min(self.goal_left, col), max(self.goal_right, col)

    def parent(self, cell: cython.int) -> cython.int:
        """The cell from which this one was reached, by the move in its flags."""
        return cell - self.moves[self.flags[cell] >> MOVE_SHIFT].offset

    def build_path(self, start: cython.int, cell: cython.int) -> cython.int:
        """Fill `path`, by following the parents back from a cell to the start."""
        self.path.append(cell)
        while cell != start:
            cell -= self.moves[self.flags[cell] >> MOVE_SHIFT].offset
            self.path.append(cell)
        self.path.reverse()
        return 0

    def clear_flags(self, touched: cython.p_int, count: cython.longlong) -> cython.void:
        """Clear all flags but WALL from the `touched` cells, in time proportional to `count`."""
        flags: cython.p_uchar = self.flags
        size: cython.int = self.size
        i: cython.int
        if count > size // SWEEP_SHARE:
            for i in range(size):
                flags[i] &= WALL
        else:
            for i in range(count):
                flags[touched[i]] &= WALL

    def check_progress(self, tries: cython.longlong) -> cython.bint:
        """Whether to go on: not after `max_tries`, and not if a flood fill finds no way to a goal.

        A search that is not traced asks for that fill once, after 1/64 of the cells of a large map.
        """
        self.out_of_tries = tries >= self.max_tries
        if self.out_of_tries:
            return False
        with cython.gil:
            goals = [self.goals.items[i] for i in range(self.goals.count)]
            if not self.are_connected(self.start, goals):
                return False
        self.next_check = self.max_tries
        return True

    def are_connected(self, start: int, goals: list) -> bool:
        """Whether any of the goals can be reached from the start."""
        if self.regions is None:
            self.regions = Regions(self.flag_array, self.move_list)
        return self.regions.are_connected(start, goals)

    def known_disconnected(self, start: int, goals: list) -> bool:
        """Whether earlier calls of `are_connected` have already shown that none can."""
        return self.regions is not None and self.regions.known_disconnected(start, goals)

    def take_events(self) -> tuple:
        """The last search's trace: each event's state, cell and parent, as `row * cols + col`."""
        events: IntList = self.events
        self.events = IntList()  # frees the buffer, which can be far larger than the map
        count: cython.Py_ssize_t = events.count // 3
        states: cython.uchar[::1] = np.empty(count, np.uint8)
        cells: cython.int[:, ::1] = np.empty((2, count), INT)  # the cells, then their parents
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        for i in range(count - 1, -1, -1):
            states[i] = events.items[3 * i]
            for j in range(2):
                index: cython.int = events.items[3 * i + 1 + j]
                row: cython.int = cython.cast(cython.int, (index + 0.5) * self.inverse_width)
                col: cython.int = index - row * self.width
                cells[j, i] = (row - self.border) * self.map_cols + col - self.border
            if i and not i % (1 << 18):
                events.reserve(3 * i)  # the buffer shrinks as its copy grows
        return np.asarray(states), *np.asarray(cells)

    def unpack(self, cells: cython.p_int, count: cython.Py_ssize_t) -> Any:
        """These indexes, as an (n, 2) array of the map's rows and columns."""
        result = CellArray((count, 2), INT)
        view = cython.declare(Py_buffer)  # a typed memoryview costs a microsecond to make
        PyObject_GetBuffer(result, cython.address(view), PyBUF_WRITABLE)
        out: cython.p_int = cython.cast(cython.p_int, view.buf)
        width: cython.int = self.width
        border: cython.int = self.border
        inverse_width: cython.double = self.inverse_width  # multiplying is quicker than dividing
        i: cython.Py_ssize_t
        for i in range(count):
            cell: cython.int = cells[i]
            row: cython.int = cython.cast(cython.int, (cell + 0.5) * inverse_width)
            out[2 * i] = row - border
            out[2 * i + 1] = cell - row * width - border
        PyBuffer_Release(cython.address(view))
        return result
