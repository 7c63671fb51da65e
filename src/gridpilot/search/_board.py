# mypy: disable-error-code="attr-defined, has-type, no-untyped-def, annotation-unchecked"
"""What every search shares: the map as one flat array of bytes, and buffers that are reused.

A cell is an index into that array, and a move adds a fixed step to it. A border of walls means
that no search needs a bounds test.
"""

import operator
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
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawRealloc
from cython.cimports.gridpilot.search.marks import GOAL, SEEN, WALL

from gridpilot.errors import BadInput

INT = np.dtype(np.intc)


class Ints:
    """A list of C ints that can grow without the GIL."""

    def __dealloc__(self) -> None:
        if self.room:
            PyMem_RawFree(self.items)

    def reserve(self, room):
        if room > self.room:
            items: cython.p_void = PyMem_RawRealloc(self.items, room * cython.sizeof(cython.int))
            if items == cython.NULL:
                with cython.gil:
                    raise MemoryError
            self.items, self.room = cython.cast(cython.p_int, items), room
        return 0

    def append(self, item):
        if self.count == self.room:
            self.reserve(2 * self.room + 256)
        self.items[self.count] = item
        self.count += 1
        return 0

    def pop(self):
        self.count -= 1
        return self.items[self.count]

    def grow(self, more):
        """Make room for `more` ints at the end, and give the address of the first."""
        if self.count + more > self.room:
            self.reserve(2 * self.room + more + 256)
        self.count += more
        return self.items + self.count - more

    def borrow(self, first, count):
        """Stand for ints that belong to someone else. Such a list must never be appended to."""
        self.items, self.count = first, count

    def reverse(self):
        i: cython.Py_ssize_t
        for i in range(self.count // 2):
            j: cython.Py_ssize_t = self.count - 1 - i
            self.items[i], self.items[j] = self.items[j], self.items[i]

    def take(self):
        """Empty the list, and return what it held."""
        size: cython.Py_ssize_t = self.count * cython.sizeof(cython.int)
        self.count = 0
        return cython.cast(cython.p_char, self.items)[:size] if size else b""


class Board:
    """Base of the searches. Its caller gets cells from `index`, and uses one thread at a time.

    Args:
        shape: the map's rows and columns. All are walls until `set_walls`.
        moves: up to eight (rows, columns) offsets, in the order to try them.
        work_ints: how many ints of working memory the search needs for each cell.
    """

    def __init__(self, shape: Sequence[int], moves: Sequence, work_ints: int = 1) -> None:
        self.rows, self.cols = shape
        self.border = max([max(abs(row), abs(col)) for row, col in moves])
        self.marks = np.full(np.add(shape, 2 * self.border), WALL, np.uint8)
        self.width, self.size = self.marks.shape[1], self.marks.size
        self.per_width = 1.0 / self.width
        self.memory = np.zeros((self.size + 1) * work_ints, np.intc)
        marks: cython.uchar[:, ::1] = self.marks
        memory: cython.int[::1] = self.memory
        self.cells, self.work = cython.address(marks[0, 0]), cython.address(memory[0])
        self.goals, self.path, self.abandoned, self.log = Ints(), Ints(), Ints(), Ints()
        self.move_count = len(moves)
        self.plain = self.move_count == 4 and self.border == 1
        for move, (row, col) in enumerate(moves):
            self.step_row[move], self.step_col[move] = row, col
            self.step[move] = row * self.width + col
            # Two more cells must be free. For most moves both are 0: the cell being left.
            if abs(row) == abs(col):  # the two corners that a diagonal passes
                self.side_a[move], self.side_b[move] = row * self.width, col
            elif row * col == 0 and abs(row + col) == 2:  # the doorway in a thin wall
                self.side_a[move] = self.step[move] // 2

    def index(self, cell, name):
        """The place on the board of a (row, col). Raises BadInput unless it is on the map."""
        try:
            row, col = cell
            row, col = operator.index(row), operator.index(col)
        except (TypeError, ValueError):
            raise BadInput(f"the {name} must be (row, col) in whole numbers: {cell!r}") from None
        if not (0 <= row < self.rows and 0 <= col < self.cols):
            size = f"{self.rows} rows and {self.cols} columns"
            raise BadInput(f"the {name} ({row}, {col}) is off the map, which has {size}")
        down: cython.int = row
        across: cython.int = col
        return (down + self.border) * self.width + across + self.border

    def free_of(self, indexes: list) -> list:
        """Those of these places that are not walls."""
        return [each for each in indexes if not self.cells[cython.cast(cython.int, each)]]

    def goal_indexes(self, goal: Any) -> list:
        """The places of one goal cell, or of several."""
        if type(goal) is tuple and len(goal) == 2 and type(goal[0]) is int:
            return [self.index(goal, "goal")]
        try:
            several = hasattr(next(iter(goal)), "__len__") and not isinstance(goal, str)
        except (TypeError, StopIteration):
            several = False
        return [self.index(each, "goal") for each in (goal if several else (goal,))]

    def cell(self, index: int) -> tuple:
        """The (row, col) of a place on the board."""
        return index // self.width - self.border, index % self.width - self.border

    def set_walls(self, top: int, left: int, walls: np.ndarray) -> None:
        """Replace a rectangle of the map, given by its corner in `marks`."""
        self.marks[top : top + walls.shape[0], left : left + walls.shape[1]] = walls.view(np.uint8)

    def run(
        self, start: cython.int, goals: list, max_tries: cython.longlong, trace: cython.bint
    ) -> Any:
        """The (n, 2) cells of a path to one of the goals, or None."""
        self.max_tries, self.tracing = max_tries, trace
        self.explored = self.largest_frontier = self.out_of_tries = 0
        self.goals.count = self.path.count = self.abandoned.count = self.log.count = 0
        goal: cython.int
        for goal in goals:
            self.goals.append(goal)
            self.cells[goal] |= GOAL
        try:
            with cython.nogil:
                self.search(start)
        except MemoryError:
            self.wipe(cython.NULL, self.size)
            raise
        finally:
            self.wipe(self.goals.items, self.goals.count)
        self.dead_ends, self.events = self.abandoned.take(), self.log.take()
        if trace:
            self.log = Ints()  # a trace can be far larger than the map
        return self.unpack(self.path.items, self.path.count) if self.path.count else None

    def search(self, start):
        """Fill `path` from `start` to a cell marked GOAL, and leave no other mark behind."""
        with cython.gil:
            raise NotImplementedError

    def record(self, event, cell, parent):
        self.log.append(event)
        self.log.append(cell)
        return self.log.append(parent)

    def wipe(self, touched, count):
        """Clear the marks of the `touched` cells, at a cost in proportion to their number."""
        cells: cython.p_uchar = self.cells
        size: cython.int = self.size
        i: cython.int
        if count > size // 32:  # one sweep is then quicker than hopping about
            for i in range(size):
                cells[i] &= WALL
        else:
            for i in range(count):
                cells[touched[i]] &= WALL

    def flood(
        self, start: cython.int, labels: cython.uchar[::1], label: cython.uchar, most: cython.int
    ) -> bool:
        """Give `label` to the cells that can be reached from `start`, unless they exceed `most`."""
        cells: cython.p_uchar = self.cells
        queue: cython.p_int = self.work
        head: cython.int = 0
        tail: cython.int = 1
        move: cython.int
        with cython.nogil:
            queue[0] = start
            cells[start] = SEEN
            while head < tail <= most:
                cell: cython.int = queue[head]
                head += 1
                for move in range(self.move_count):
                    near: cython.int = cell + self.step[move]
                    # Diagonals cut no corner, so they reach nothing that straight moves do not.
                    if self.side_b[move] or cells[near]:
                        continue
                    if not cells[cell + self.side_a[move]] & WALL:
                        cells[near] = SEEN
                        queue[tail] = near
                        tail += 1
            self.wipe(queue, tail)
            if tail <= most:
                for head in range(tail):
                    labels[queue[head]] = label
        return tail <= most

    def rows_and_cols(self, packed: bytes) -> np.ndarray:
        """Cells given as C ints, as an (n, 2) array of the map's rows and columns."""
        cells: cython.p_int = cython.cast(cython.p_int, cython.cast(cython.p_char, packed))
        return self.unpack(cells, len(packed) // cython.sizeof(cython.int))

    def unpack(self, cells, count):
        result = np.empty((count, 2), INT)
        view = cython.declare(Py_buffer)  # a typed memoryview costs a microsecond to make
        PyObject_GetBuffer(result, cython.address(view), PyBUF_WRITABLE)
        out: cython.p_int = cython.cast(cython.p_int, view.buf)
        width: cython.int = self.width
        border: cython.int = self.border
        per_width: cython.double = self.per_width  # multiplying is quicker than dividing
        i: cython.Py_ssize_t
        for i in range(count):
            row: cython.int = cython.cast(cython.int, (cells[i] + 0.5) * per_width)
            out[2 * i] = row - border
            out[2 * i + 1] = cells[i] - row * width - border
        PyBuffer_Release(cython.address(view))
        return result
