# mypy: disable-error-code="attr-defined, has-type, no-untyped-def, annotation-unchecked"
"""Jump point search: A* with 8 moves that skips the cells where a shortest path need not turn.

Of all equally short paths it follows only the one that takes its diagonal moves first. Such a
path leaves a straight line only at a jump point: a cell just past the corner of a wall. A table
holds, for each cell and straight direction, how far off the next jump point or wall is.

Every jump has a greatest length, so a query never looks far beyond where A* would, and a change
to the map alters the table only nearby.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._astar import AStar
from cython.cimports.gridpilot.search.marks import (
    DEAD,
    DIAGONAL,
    EXPLORED,
    FRONTIER,
    GOAL,
    LONGEST_JUMP,
    SLACK,
    STRAIGHT,
    TIMES,
    WALL,
)

# Moves 0 to 3 are N, E, S and W. Move 4 + m is the diagonal between m and the next one clockwise.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
PREPARED_CELLS = 2**21


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def jump_length(
    here: cython.p_uchar, ahead: cython.Py_ssize_t, side: cython.Py_ssize_t, further: cython.uchar
) -> cython.uchar:
    """The table's entry for a cell, given the entry `further` of the cell ahead of it."""
    corner: cython.uchar = here[side] & ~here[ahead + side] | here[-side] & ~here[ahead - side]
    too_long: cython.bint = further & LONGEST_JUMP >= LONGEST_JUMP - 1
    length: cython.uchar = LONGEST_JUMP if too_long else further + 1
    length = 1 if corner else length
    return DEAD if here[ahead] else length


class JumpPoints(AStar):
    def __init__(self, shape: Sequence[int]) -> None:
        AStar.__init__(self, shape, MOVES)
        self.bucket_shift = 25
        if (
            self.size < PREPARED_CELLS
        ):  # or page faults would cost early queries more than searching
            self.memory.fill(0)
        self.table = np.zeros((4, self.size), np.uint8)
        table: cython.uchar[:, ::1] = self.table
        for move in range(4):
            self.jumps[move] = cython.address(table[move, 0])

    def expand(self, cell, row, col, cost, came):
        move: cython.int
        if came < 0:
            for move in range(4):
                self.jump(cell, row, col, cost, move, self.reach(cell, row, col, move))
                self.slant(cell, row, col, cost, 4 + move)
            return 0
        move = came & 3
        right: cython.int = (move + 1) & 3
        self.jump(cell, row, col, cost, move, self.reach(cell, row, col, move))
        if came >= 4:
            self.jump(cell, row, col, cost, right, self.reach(cell, row, col, right))
            return self.slant(cell, row, col, cost, came)
        # A straight run turns only round a corner: where a wall beside it has just ended.
        left: cython.int = (move + 3) & 3
        here: cython.p_uchar = self.cells + cell
        behind: cython.p_uchar = here - self.step[move]
        if behind[self.step[right]] & ~here[self.step[right]] & WALL:
            self.jump(cell, row, col, cost, right, self.reach(cell, row, col, right))
            self.slant(cell, row, col, cost, 4 + move)
        if behind[self.step[left]] & ~here[self.step[left]] & WALL:
            self.jump(cell, row, col, cost, left, self.reach(cell, row, col, left))
            self.slant(cell, row, col, cost, 4 + left)
        return 0

    def reach(self, cell, row, col, move):
        """How many cells straight ahead the next jump point or goal is; 0 if a wall comes first."""
        length: cython.int = self.jumps[move][cell]
        if self.top <= row <= self.bottom or self.left <= col <= self.right:
            ahead: cython.int
            for ahead in range(1, (length & ~DEAD) + 1):
                if self.cells[cell + ahead * self.step[move]] & GOAL:
                    return ahead
        return 0 if length & DEAD else length

    def jump(self, cell, row, col, cost, move, length):
        """Push the cell at the end of a straight jump, if this is the cheapest way to it."""
        end: cython.int = cell + length * self.step[move]
        cost += cython.cast(cython.longlong, length) * STRAIGHT
        if length and self.improves(end, cost):
            row += length * self.step_row[move]
            col += length * self.step_col[move]
            self.push(end, row, col, cost + move + length * TIMES)
            if self.tracing:
                self.record(FRONTIER, end, cell)
        return 0

    def slant(self, cell, row, col, cost, move):
        """Walk along a diagonal, jumping from each of its cells in both its straight directions."""
        length: cython.int = 0  # since the last cell that was given a cost
        first: cython.int = move & 3
        second: cython.int = (move + 1) & 3
        limit: cython.longlong = 0
        while True:
            here: cython.p_uchar = self.cells + cell
            if (here[self.step[move]] | here[self.side_a[move]] | here[self.side_b[move]]) & WALL:
                return 0
            if not limit:
                limit = cost + self.estimate(row, col) + SLACK
            cell += self.step[move]
            row += self.step_row[move]
            col += self.step_col[move]
            cost += DIAGONAL
            length += 1
            put_off: cython.bint = length == LONGEST_JUMP or cost + self.estimate(row, col) > limit
            put_off |= self.cells[cell] & GOAL != 0
            first_length: cython.int = self.reach(cell, row, col, first)
            second_length: cython.int = self.reach(cell, row, col, second)
            if not (first_length or second_length or put_off):
                continue
            if not self.improves(cell, cost):
                return 0
            if self.tracing:
                self.record(
                    FRONTIER if put_off else EXPLORED, cell, cell - length * self.step[move]
                )
            if put_off:
                return self.push(cell, row, col, cost + move + length * TIMES)
            self.set_cost(cell, cost + move + length * TIMES)
            self.explored += 1
            self.jump(cell, row, col, cost, first, first_length)
            self.jump(cell, row, col, cost, second, second_length)
            length = 0

    def set_walls(self, top: cython.int, left: cython.int, walls: np.ndarray) -> None:
        """Also measure again the jumps that end in the rectangle or beside it."""
        AStar.set_walls(self, top, left, walls)
        bottom: cython.int = top + walls.shape[0]
        right: cython.int = left + walls.shape[1]
        last_row: cython.int = self.marks.shape[0] - 2
        last_col: cython.int = self.width - 2
        top, left = max(top - 1, 1), max(left - 1, 1)
        bottom, right = min(bottom, last_row), min(right, last_col)
        far_left: cython.int = max(left - LONGEST_JUMP, 1)
        far_right: cython.int = min(right + LONGEST_JUMP, last_col)
        row: cython.int
        with cython.nogil:
            for row in range(top, min(bottom + LONGEST_JUMP, last_row) + 1):
                self.measure_vertical(row * self.width, left, right, 0)
            for row in range(bottom, max(top - LONGEST_JUMP, 1) - 1, -1):
                self.measure_vertical(row * self.width, left, right, 2)
            for row in range(top, bottom + 1):
                self.measure_horizontal(row * self.width, right, far_left, 1)
                self.measure_horizontal(row * self.width, left, far_right, 3)

    def measure_vertical(self, row_start, first, last, move):
        """Fill in part of a row of the table for N or S, from the row ahead of it."""
        cells: cython.p_uchar = self.cells + row_start
        jumps: cython.p_uchar = self.jumps[move] + row_start
        ahead: cython.Py_ssize_t = self.step[move]
        col: cython.Py_ssize_t
        for col in range(first, last + 1):
            jumps[col] = jump_length(cells + col, ahead, 1, jumps[col + ahead])

    def measure_horizontal(self, row_start, first, last, move):
        """Fill in part of a row of the table for E or W, working against that direction."""
        cells: cython.p_uchar = self.cells + row_start
        jumps: cython.p_uchar = self.jumps[move] + row_start
        ahead: cython.Py_ssize_t = self.step[move]
        width: cython.Py_ssize_t = self.width
        col: cython.Py_ssize_t = first
        length: cython.uchar = jumps[col + ahead]
        while col != last - ahead:
            length = jump_length(cells + col, ahead, width, length)
            jumps[col] = length
            col -= ahead
