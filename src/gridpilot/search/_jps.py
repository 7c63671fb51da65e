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
    MOVE_BITS,
    SLACK,
    STRAIGHT,
    WALL,
)

# Moves 0 to 3 are N, E, S and W. Move 4 + m is the diagonal between m and the next one clockwise.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))


class JumpPoints(AStar):
    def __init__(self, shape: Sequence[int]) -> None:
        AStar.__init__(self, shape, MOVES)
        self.bucket_shift = 16
        self.table = np.zeros(4 * self.marks.size, np.uint8)
        table: cython.uchar[::1] = self.table
        self.jumps = cython.address(table[0])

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
        length: cython.int = self.jumps[4 * cython.cast(cython.Py_ssize_t, cell) + move]
        if self.top <= row <= self.bottom or self.left <= col <= self.right:
            ahead: cython.int
            for ahead in range(1, (length & ~DEAD) + 1):
                if self.cells[cell + ahead * self.step[move]] & GOAL:
                    return ahead
        return 0 if length & DEAD else length

    def jump(self, cell, row, col, cost, move, length):
        """Push the cell at the end of a straight jump, if this is the cheapest way to it."""
        end: cython.int = cell + length * self.step[move]
        cost += length * STRAIGHT
        if length and cost + MOVE_BITS < self.costs[end]:
            row += length * self.step_row[move]
            col += length * self.step_col[move]
            self.push(end, row, col, cost + move)
            if self.tracing:
                self.record(FRONTIER, end, cell)
        return 0

    def slant(self, cell, row, col, cost, move):
        """Walk along a diagonal, jumping from each of its cells in both its straight directions."""
        parent: cython.int = cell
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
            put_off: cython.bint = self.cells[cell] & GOAL or cost + self.estimate(row, col) > limit
            first_length: cython.int = self.reach(cell, row, col, first)
            second_length: cython.int = self.reach(cell, row, col, second)
            if not (first_length or second_length or put_off):
                continue
            if cost + MOVE_BITS >= self.costs[cell]:
                return 0
            if self.tracing:
                self.record(FRONTIER if put_off else EXPLORED, cell, parent)
            if put_off:
                return self.push(cell, row, col, cost + move)
            self.costs[cell] = cost + move
            self.explored += 1
            self.jump(cell, row, col, cost, first, first_length)
            self.jump(cell, row, col, cost, second, second_length)
            parent = cell

    def set_walls(self, top: cython.int, left: cython.int, walls: np.ndarray) -> None:
        """Also measure again the jumps that end in the rectangle or beside it."""
        AStar.set_walls(self, top, left, walls)
        bottom: cython.int = top + walls.shape[0]
        right: cython.int = left + walls.shape[1]
        last_row: cython.int = self.marks.shape[0] - 2
        last_col: cython.int = self.width - 2
        top, left = max(top - 1, 1), max(left - 1, 1)
        bottom, right = min(bottom, last_row), min(right, last_col)
        row: cython.int
        with cython.nogil:
            for row in range(top, min(bottom + LONGEST_JUMP, last_row) + 1):
                self.measure(row * self.width + left, right - left + 1, 0)
            for row in range(bottom, max(top - LONGEST_JUMP, 1) - 1, -1):
                self.measure(row * self.width + left, right - left + 1, 2)
            for row in range(top, bottom + 1):
                self.measure(row * self.width + right, right - max(left - LONGEST_JUMP, 1) + 1, 1)
                self.measure(
                    row * self.width + left, min(right + LONGEST_JUMP, last_col) - left + 1, 3
                )

    def measure(self, cell, count, move):
        """Fill in the table along part of a row. Each entry follows from that of the cell ahead."""
        ahead: cython.Py_ssize_t = self.step[move]
        side: cython.Py_ssize_t = self.step[(move + 1) & 3]
        along: cython.Py_ssize_t = -1 if move == 1 else 1
        here: cython.p_uchar = self.cells + cell
        jump: cython.p_uchar = self.jumps + 4 * cython.cast(cython.Py_ssize_t, cell) + move
        for _ in range(count):
            if here[ahead]:
                jump[0] = DEAD
            elif here[side] > here[ahead + side] or here[-side] > here[ahead - side]:
                jump[0] = 1
            elif jump[4 * ahead] & ~DEAD >= LONGEST_JUMP - 1:
                jump[0] = LONGEST_JUMP
            else:
                jump[0] = jump[4 * ahead] + 1
            here += along
            jump += 4 * along
