# mypy: disable-error-code="attr-defined, has-type"
"""Jump point search: A* with 8 moves that skips the cells where a shortest path need not turn.

Of all equally short paths it follows only the one that makes its diagonal moves first. That path
leaves a straight line only at a jump point: a cell just past the corner of a wall, which has a
"forced" neighbour. The main loop is A*'s, in _astar.py. Only the loop over neighbours differs:

    for each direction from cell that is not pruned, given the move that led to cell:
        neighbour = jump(cell, direction)
        if there is one, and this is the cheapest way to it:
            parent[neighbour] = cell
            add neighbour to frontier

    jump(cell, direction):
        step in direction until
            a wall is in the way: return nothing
            the cell is a goal, or has a forced neighbour: return it
            direction is diagonal, and a straight jump from the cell finds something: return it

Three things differ, for speed. A straight jump scans 64 cells at a time; see _jump_table.py. A
diagonal jump pushes what its straight jumps find, and goes on. And every jump has a greatest
length, so that a query never looks far beyond where A* would.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.grid.bits import lowest_bit
from cython.cimports.gridpilot.search._astar import AStar
from cython.cimports.gridpilot.search._jump_table import JumpTable
from cython.cimports.gridpilot.search.constants import (
    BLOCKED,
    DIAGONAL_COST,
    DIAGONAL_SLACK,
    EXPLORED,
    FRONTIER,
    GOAL,
    JUMP_POINT_PENALTY,
    LENGTH_SHIFT,
    LONGEST_DIAGONAL,
    STRAIGHT_COST,
    VISITED,
    WALL,
)
from cython.cimports.gridpilot.search.neighbours import Move
from cython.cimports.gridpilot.search.prefetch import prefetch

# Moves 0 to 3 are N, E, S and W. Move 4 + m is the diagonal between m and the next one clockwise.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
NO_ARRIVAL = cython.declare(cython.int, 8)  # in place of the move that led to the start


@cython.cfunc
def unpruned_moves(arrival: cython.int, walls: cython.int) -> cython.int:
    """The moves worth making from a cell, given the move that led to it and its walled neighbours.

    In `walls` and in the result, bit m stands for move m. So `16 << m` is the diagonal after m.
    """
    ahead: cython.int = arrival % 4
    right, back, left = (ahead + 1) % 4, (ahead + 2) % 4, (ahead + 3) % 4
    if arrival == NO_ARRIVAL:
        moves: cython.int = 0xFF
    elif arrival >= 4:  # after NE, for example: N, E and NE
        moves = 1 << ahead | 1 << right | 1 << arrival
    else:  # ahead, and to the forced neighbours: those beside the cell, where a wall has ended
        moves = 1 << ahead
        if walls & 16 << right:  # behind, on the right
            moves |= 1 << right | 16 << ahead
        if walls & 16 << back:  # behind, on the left
            moves |= 1 << left | 16 << left
    straight: cython.int = walls & 15
    cut_corners: cython.int = (straight | straight >> 1 | straight << 3) << 4
    return moves & ~(walls | cut_corners)


# That rule as a table, at [256 * arrival + walls]
UNPRUNED = cython.declare(cython.uchar[9 * 256])
UNPRUNED[:] = [unpruned_moves(index // 256, index % 256) for index in range(9 * 256)]


class JumpPointSearch(AStar):
    def __init__(self, shape: Sequence[int]) -> None:
        AStar.__init__(self, shape, MOVES)
        self.frontier.shift = 24  # 0.6 cells a bucket: the ring spans the longest jumps and back
        self.table = JumpTable(self.flag_array)

    def set_walls(self, top: int, left: int, walls: np.ndarray) -> None:
        AStar.set_walls(self, top, left, walls)
        # The table counts the border too, so this is the rectangle and the cells around it.
        first_row: cython.int = top
        first_col: cython.int = left
        last_row: cython.int = top + walls.shape[0] + 1
        last_col: cython.int = left + walls.shape[1] + 1
        with cython.nogil:
            self.table.update(first_row, first_col, last_row, last_col)

    def search(self, start: cython.int) -> cython.int:
        """Run A*, with the goals added to the table for as long as it takes."""
        i: cython.Py_ssize_t
        for i in range(self.goals.count):
            self.table.add_stop(self.goals.items[i] // self.width, self.goals.items[i] % self.width)
        AStar.search(self, start)
        for i in range(self.goals.count):
            row: cython.int = self.goals.items[i] // self.width
            col: cython.int = self.goals.items[i] % self.width
            self.table.find_stops(row, col, row, col)
        return 0

    def expand(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        arrival: cython.int,
    ) -> cython.int:
        """Add to the frontier the jump points that can be reached from a cell."""
        moves: cython.int = self.prune(cell, arrival)
        while moves:
            move: cython.int = lowest_bit(moves)
            moves &= moves - 1
            if move < 4:
                length: cython.int = self.table.jump_length(self.table.bit_of(row, col, move))
                self.jump_straight(cell, row, col, cost, move, length)
            else:
                self.jump_diagonally(cell, row, col, cost, move)
        return 0

    def prune(self, cell: cython.int, arrival: cython.int) -> cython.int:
        """The moves that are worth making from a cell, as bits."""
        walls: cython.int = 0
        move: cython.int
        for move in range(8):
            walls |= (self.flags[cell + self.moves[move].offset] & WALL) << move
        return UNPRUNED[256 * (NO_ARRIVAL if arrival < 0 else arrival) + walls]

    def diagonal_limit(self, row: cython.int, col: cython.int, move: cython.int) -> cython.int:
        """The most moves of a diagonal jump: all that near the goal on both axes, and some more.

        The further off the goal is, the more it pays to go on rather than to come back later.
        """
        step: Move = self.moves[move]
        rows: cython.int = self.goal_top - row if step.rows > 0 else row - self.goal_bottom
        cols: cython.int = self.goal_left - col if step.cols > 0 else col - self.goal_right
        more: cython.int = DIAGONAL_SLACK + (max(abs(rows), abs(cols)) >> 3)
        return min(max(min(rows, cols), 0) + more, LONGEST_DIAGONAL)

    def jump_straight(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        move: cython.int,
        length: cython.int,
    ) -> cython.int:
        """Add the cell `length` moves away to the frontier, if this is the cheapest way to it."""
        neighbour: cython.int = cell + length * self.moves[move].offset
        cost += cython.cast(cython.longlong, length) * STRAIGHT_COST
        if length > 0 and self.is_cheaper(neighbour, cost):
            row += length * self.moves[move].rows
            col += length * self.moves[move].cols
            prefetch(self.flags + neighbour - self.width)  # `prune` will soon need these rows
            prefetch(self.flags + neighbour + self.width)
            self.add_to_frontier(neighbour, row, col, cost, move, length)
            if self.tracing:
                self.record(FRONTIER, neighbour, cell)
        return 0

    def jump_diagonally(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        move: cython.int,
    ) -> cython.int:
        """Walk along a diagonal such as NE, jumping N and E from each of its cells.

        `prune` has found its first move open. The walk ends at a wall, at a goal or at its limit.
        At the last two its cell joins the frontier, from which the walk can be taken up again.
        """
        first: cython.int = move & 3
        second: cython.int = (move + 1) & 3
        step: Move = self.moves[move]
        first_bit: cython.Py_ssize_t = self.table.bit_of(row, col, first)
        second_bit: cython.Py_ssize_t = self.table.bit_of(row, col, second)
        first_stride: cython.Py_ssize_t = self.table.stride(step.rows, step.cols, first)
        second_stride: cython.Py_ssize_t = self.table.stride(step.rows, step.cols, second)
        moves_left: cython.int = self.diagonal_limit(row, col, move)
        length: cython.int = 0  # moves since the parent: the last cell that was given a cost
        while True:
            cell += step.offset
            first_bit += first_stride
            second_bit += second_stride
            length += 1
            stop: cython.bint = length == moves_left
            if self.table.is_stop(first_bit):  # the table is in the cache, and `flags` may not be
                if self.flags[cell] & WALL:
                    return 0
                stop |= self.flags[cell] & GOAL
            first_length: cython.int = self.table.jump_length(first_bit)
            second_length: cython.int = self.table.jump_length(second_bit)
            if first_length > 0 or second_length > 0 or stop:
                row += length * step.rows
                col += length * step.cols
                cost += cython.cast(cython.longlong, length) * DIAGONAL_COST
                if not self.is_cheaper(cell, cost):
                    return 0
                if self.tracing:
                    self.record(FRONTIER if stop else EXPLORED, cell, cell - length * step.offset)
                if stop:
                    return self.add_to_frontier(cell, row, col, cost, move, length)
                self.set_cost(cell, cost + move + (length << LENGTH_SHIFT), VISITED)
                self.explored += 1
                self.jump_straight(cell, row, col, cost, first, first_length)
                self.jump_straight(cell, row, col, cost, second, second_length)
                moves_left = max(moves_left - length - JUMP_POINT_PENALTY, 1)
                length = 0
            if first_length == BLOCKED or second_length == BLOCKED:  # it would cut a corner
                return 0
