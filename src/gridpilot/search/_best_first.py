# mypy: disable-error-code="attr-defined, has-type, no-untyped-def, annotation-unchecked"
"""A* and jump point search, which take the cell of least cost so far plus estimated cost to go.

Costs are whole numbers, so equal paths tie exactly. Two things keep a query cheap:

- The frontier is a ring of buckets, one for each small range of total cost, in place of a heap.
  Inside a bucket the order is last in, first out. A cell whose cost falls is simply pushed
  again, and the search ends only when the goal's bucket is empty, so the path is still shortest.
- `costs` is never cleared. Each query counts from a `zero` above all that earlier ones left
  there, so those costs are negative to it, and as unsigned numbers look far too dear.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._board import Board, Ints
from cython.cimports.gridpilot.search.marks import (
    DEAD,
    DIAGONAL,
    ENTRY_INTS,
    EXPLORED,
    FRONTIER,
    GOAL,
    LONGEST_JUMP,
    MOVE_BITS,
    NOTES,
    OPEN,
    RING,
    SLACK,
    STRAIGHT,
    TIMES,
    WALL,
    Entry,
    prefetch,
)
from cython.cimports.libc.string import memset

from gridpilot.search._jump_table import measure

# Far below the 0 of a cell that was never reached, and the cells that `flood` leaves in `costs`.
FIRST_ZERO = cython.declare(cython.longlong, -(2**62))

# Moves 0 to 3 are N, E, S and W. Move 4 + m is the diagonal between m and the next one clockwise.
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
PREPARED_CELLS = 2**21


class AStar(Board):
    def __init__(self, shape: Sequence[int], moves: Sequence) -> None:
        Board.__init__(self, shape, moves, 2)
        self.costs = cython.cast(cython.p_longlong, self.work)
        self.pool = Ints()
        self.zero = FIRST_ZERO
        self.bucket_shift = 25 if self.move_count == 4 else 21  # with 4, totals are 2 cells apart
        for move in range(self.move_count):
            self.price[move] = DIAGONAL if self.side_b[move] else STRAIGHT
        # The estimate has a price for the longer and for the shorter side of the way to go.
        self.long_price = STRAIGHT // self.border  # the border is as wide as the longest move
        if self.move_count == 4:
            self.short_price = self.long_price
        elif self.border == 1:
            self.short_price = DIAGONAL - STRAIGHT

    def search(self, start):
        self.begin()
        row: cython.int = start // self.width
        col: cython.int = start % self.width
        self.bucket = self.estimate(row, col) >> self.bucket_shift
        self.push(start, row, col, 0)
        goal: cython.int = 0
        best: cython.longlong = 0
        while self.entries:
            slot: cython.p_int = cython.address(self.buckets[self.bucket & (RING - 1)])
            if not slot[0]:
                if goal:
                    break
                self.bucket += 1
                continue
            self.largest_frontier = max(self.largest_frontier, self.open_cells)
            index: cython.int = slot[0]
            entry: Entry = cython.cast(cython.pointer(Entry), self.pool.items)[index]
            slot[0] = entry.below
            cython.cast(cython.pointer(Entry), self.pool.items)[index].below = self.spare
            self.spare = index
            self.entries -= 1

            if entry.cost != self.costs[entry.cell] - self.zero:
                continue  # a cheaper way to this cell was found meanwhile
            cost: cython.longlong = entry.cost & ~NOTES
            row = cython.cast(cython.int, (entry.cell + 0.5) * self.per_width)
            col = entry.cell - row * self.width
            if goal and cost + self.estimate(row, col) >= best:
                continue
            if self.explored >= self.max_tries:
                self.out_of_tries = True
                return 0
            self.costs[entry.cell] -= OPEN
            self.open_cells -= 1
            self.explored += 1
            if self.tracing:
                self.record(EXPLORED, entry.cell, self.parent(entry.cell))
            if self.cells[entry.cell] & GOAL:
                goal, best = entry.cell, cost
            else:
                came: cython.int = -1 if entry.cell == start else entry.cost & MOVE_BITS
                self.expand(entry.cell, row, col, cost, came)
        return self.walk_back(goal, start) if goal else 0

    def expand(self, cell, row, col, cost, came):
        """Push the neighbours to which this cell is the cheapest way so far."""
        here: cython.p_uchar = self.cells + cell
        move: cython.int
        for move in range(self.move_count):
            near: cython.int = cell + self.step[move]
            total: cython.longlong = cost + self.price[move]
            passed: cython.int = here[self.side_a[move]] | here[self.side_b[move]]
            wall: cython.int = (here[self.step[move]] | passed) & WALL
            if wall | (not self.improves(near, total)):  # one branch, not two
                continue
            total += move + TIMES
            self.push(near, row + self.step_row[move], col + self.step_col[move], total)
            if self.tracing:
                self.record(FRONTIER, near, cell)
        return 0

    def begin(self):
        """Empty the frontier, choose this query's `zero`, and find the box round the goals."""
        memset(self.buckets, 0, cython.sizeof(self.buckets))
        self.pool.count = ENTRY_INTS  # entry 0 is not used, since 0 ends a list
        self.spare = self.entries = self.open_cells = 0
        self.zero += (self.bucket + RING) << self.bucket_shift
        if self.zero > FIRST_ZERO // 2:  # after some hundred million queries
            memset(self.costs, 0, self.size * cython.sizeof(cython.longlong))
            self.zero = FIRST_ZERO
        self.top = self.left = self.size
        self.bottom = self.right = 0
        i: cython.Py_ssize_t
        for i in range(self.goals.count):
            row: cython.int = self.goals.items[i] // self.width
            col: cython.int = self.goals.items[i] % self.width
            self.top, self.bottom = min(self.top, row), max(self.bottom, row)
            self.left, self.right = min(self.left, col), max(self.right, col)

    def estimate(self, row, col):
        """The cost of reaching the goals' box if there were no walls."""
        rows: cython.longlong = max(self.top - row, row - self.bottom, 0)
        cols: cython.longlong = max(self.left - col, col - self.right, 0)
        return max(rows, cols) * self.long_price + min(rows, cols) * self.short_price

    def improves(self, cell, cost):
        """Whether a cost is less than any that this query has found for a cell."""
        known: cython.ulonglong = self.costs[cell] - self.zero
        return cython.cast(cython.ulonglong, cost + NOTES) < known

    def set_cost(self, cell, cost):
        """Give a cell a lower cost, which outdates any entry that it has in the frontier."""
        old: cython.longlong = self.costs[cell]
        self.open_cells -= (self.zero <= old) & (old < 0) & (old & OPEN != 0)
        self.costs[cell] = self.zero + cost

    def push(self, cell, row, col, cost):
        """Add a cell to the frontier. The lowest bits of `cost` note the moves that led to it."""
        index: cython.int = self.spare
        if not index:
            index = self.pool.count // ENTRY_INTS
            self.pool.grow(ENTRY_INTS)
        entry: cython.pointer(Entry) = cython.cast(cython.pointer(Entry), self.pool.items) + index
        if self.spare:
            self.spare = entry.below
        total: cython.longlong = (cost & ~NOTES) + self.estimate(row, col)
        bucket: cython.int = (total >> self.bucket_shift) & (RING - 1)
        entry.cost, entry.cell, entry.below = cost | OPEN, cell, self.buckets[bucket]
        self.buckets[bucket] = index
        self.set_cost(cell, cost | OPEN)
        self.open_cells += 1
        self.entries += 1
        return 0

    def parent(self, cell):
        """The cell from which this one was pushed. That of the start is the start."""
        notes: cython.int = self.costs[cell] & NOTES
        return cell - notes // TIMES * self.step[notes & MOVE_BITS]

    def walk_back(self, cell, start):
        """Put every cell in the path, also those that were jumped over."""
        self.path.append(cell)
        while cell != start:
            notes: cython.int = self.costs[cell] & NOTES
            step: cython.int = self.step[notes & MOVE_BITS]
            times: cython.int = notes // TIMES
            end: cython.p_int = self.path.grow(times)
            i: cython.int
            for i in range(times):
                cell -= step
                end[i] = cell
        self.path.reverse()
        return 0


class JumpPoints(AStar):
    """Jump point search: A* with 8 moves that skips the cells where a shortest path need not turn.

    Of all equally short paths it follows only the one that takes its diagonal moves first. Such a
    path leaves a straight line only at a jump point: a cell just past the corner of a wall. Every
    jump has a greatest length, so a query never looks far beyond where A* would.
    """

    def __init__(self, shape: Sequence[int]) -> None:
        AStar.__init__(self, shape, MOVES)
        self.bucket_shift = 24  # 0.6 cells, so that the ring spans a longest jump and back
        if self.size < PREPARED_CELLS:  # or page faults would slow the first queries
            self.memory.fill(0)
        self.table = np.zeros((self.size, 4), np.uint8)
        table: cython.uchar[:, ::1] = self.table
        self.jumps = cython.address(table[0, 0])

    def set_walls(self, top: int, left: int, walls: np.ndarray) -> None:
        AStar.set_walls(self, top, left, walls)
        measure(self.marks, self.table, top, left, walls.shape[0], walls.shape[1])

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
        cost += cython.cast(cython.longlong, length) * STRAIGHT
        if length and self.improves(end, cost):
            row += length * self.step_row[move]
            col += length * self.step_col[move]
            # The end is taken a little later; by then what it needs can be in the cache.
            prefetch(self.jumps + 4 * cython.cast(cython.Py_ssize_t, end))
            prefetch(self.cells + end - self.width)
            prefetch(self.cells + end)
            prefetch(self.cells + end + self.width)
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
