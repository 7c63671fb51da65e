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

Three things differ, for speed. Straight jumps are looked up in a table. A diagonal jump pushes
what its straight jumps find, and goes on. And every jump has a greatest length, so that a query
never looks far beyond where A* would.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._astar import AStar
from cython.cimports.gridpilot.search.constants import (
    DIAGONAL_COST,
    DIAGONAL_SLACK,
    ENDS_AT_WALL,
    EXPLORED,
    FRONTIER,
    GOAL,
    LENGTH_SHIFT,
    LONGEST_JUMP,
    STRAIGHT_COST,
    WALL,
)
from cython.cimports.gridpilot.search.neighbours import hits_wall
from cython.cimports.gridpilot.search.prefetch import prefetch

from gridpilot.search._jump_table import update_jump_table

# Moves 0 to 3 are N, E, S and W. Move 4 + m is the diagonal between m and the next one clockwise.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
PREFAULT_BELOW = 2**21  # cells


class JumpPointSearch(AStar):
    def __init__(self, shape: Sequence[int]) -> None:
        AStar.__init__(self, shape, MOVES)
        self.frontier.shift = 24  # 0.6 cells a bucket: the ring spans a longest jump and back
        if self.size < PREFAULT_BELOW:  # take the page faults now, not in the first queries
            self.scratch_array.fill(0)
        self.jump_array = np.zeros((self.size, 4), np.uint8)
        table: cython.uchar[:, ::1] = self.jump_array
        self.jump_table = cython.address(table[0, 0])

    def set_walls(self, top: int, left: int, walls: np.ndarray) -> None:
        AStar.set_walls(self, top, left, walls)
        corner = top + self.border, left + self.border
        update_jump_table(self.flag_array, self.jump_array, *corner, *walls.shape)

    def expand(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        arrival: cython.int,
    ) -> cython.int:
        """Add to the frontier the jump points that can be reached from a cell."""
        directions = cython.declare(cython.int[8])
        i: cython.int
        for i in range(self.prune(cell, arrival, directions)):
            move: cython.int = directions[i]
            if move < 4:
                length: cython.int = self.jump_length(cell, row, col, move)
                self.jump_straight(cell, row, col, cost, move, length)
            else:
                self.jump_diagonally(cell, row, col, cost, move)
        return 0

    def prune(self, cell: cython.int, arrival: cython.int, directions: cython.p_int) -> cython.int:
        """Fill in the directions that are worth following from a cell, and return how many."""
        move: cython.int
        if arrival < 0:  # from the start: all, clockwise
            for move in range(4):
                directions[2 * move], directions[2 * move + 1] = move, 4 + move
            return 8
        ahead: cython.int = arrival & 3
        right: cython.int = (ahead + 1) & 3
        left: cython.int = (ahead + 3) & 3
        directions[0] = ahead
        if arrival >= 4:  # after a diagonal, such as NE: N, E and NE
            directions[1], directions[2] = right, arrival
            return 3
        # After a straight move: ahead, and the forced neighbours, where a wall beside has ended.
        count: cython.int = 1
        here: cython.p_uchar = self.flags + cell
        behind: cython.p_uchar = here - self.moves[ahead].offset
        if behind[self.moves[right].offset] & ~here[self.moves[right].offset] & WALL:
            directions[count], directions[count + 1] = right, 4 + ahead
            count += 2
        if behind[self.moves[left].offset] & ~here[self.moves[left].offset] & WALL:
            directions[count], directions[count + 1] = left, 4 + left
            count += 2
        return count

    def jump_length(
        self, cell: cython.int, row: cython.int, col: cython.int, move: cython.int
    ) -> cython.int:
        """How many cells straight ahead the next jump point or goal is; 0 if a wall comes first."""
        length: cython.int = self.jump_table[4 * cython.cast(cython.Py_ssize_t, cell) + move]
        if self.goal_top <= row <= self.goal_bottom or self.goal_left <= col <= self.goal_right:
            distance: cython.int  # the table knows nothing of goals, so look for one
            for distance in range(1, (length & ~ENDS_AT_WALL) + 1):
                if self.flags[cell + distance * self.moves[move].offset] & GOAL:
                    return distance
        return 0 if length & ENDS_AT_WALL else length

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
        if length and self.is_cheaper(neighbour, cost):
            row += length * self.moves[move].rows
            col += length * self.moves[move].cols
            # It will be expanded soon, so start loading what that needs into the cache.
            prefetch(self.jump_table + 4 * cython.cast(cython.Py_ssize_t, neighbour))
            prefetch(self.flags + neighbour - self.width)
            prefetch(self.flags + neighbour)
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

        The walk stops at a goal, when it is too long, or when it has led too far away from the
        goal. Its last cell then joins the frontier, from which it can be taken up again.
        """
        first: cython.int = move & 3
        second: cython.int = (move + 1) & 3
        length: cython.int = 0  # moves since the parent: the last cell that was given a cost
        f_limit: cython.longlong = 0
        while not hits_wall(self.flags, cell, self.moves[move]):
            if not f_limit:
                f_limit = cost + self.heuristic(row, col) + DIAGONAL_SLACK
            cell += self.moves[move].offset
            row += self.moves[move].rows
            col += self.moves[move].cols
            cost += DIAGONAL_COST
            length += 1
            stop: cython.bint = length == LONGEST_JUMP or cost + self.heuristic(row, col) > f_limit
            stop |= self.flags[cell] & GOAL != 0
            first_length: cython.int = self.jump_length(cell, row, col, first)
            second_length: cython.int = self.jump_length(cell, row, col, second)
            if not (first_length or second_length or stop):
                continue
            if not self.is_cheaper(cell, cost):
                break
            if self.tracing:
                parent: cython.int = cell - length * self.moves[move].offset
                self.record(FRONTIER if stop else EXPLORED, cell, parent)
            if stop:
                return self.add_to_frontier(cell, row, col, cost, move, length)
            self.set_cost(cell, cost + move + (length << LENGTH_SHIFT))
            self.explored += 1
            self.jump_straight(cell, row, col, cost, first, first_length)
            self.jump_straight(cell, row, col, cost, second, second_length)
            length = 0
        return 0
