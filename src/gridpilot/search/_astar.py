# mypy: disable-error-code="attr-defined, has-type, no-untyped-def, annotation-unchecked"
"""A*: takes the cell with the least cost so far plus estimated cost to go, for a shortest path.

Costs are whole numbers, so equal paths tie exactly. Two things keep a query cheap:

- The frontier is a ring of buckets, one for each small range of total cost, in place of a heap.
  Inside a bucket the order is last in, first out. A cell whose cost falls is simply pushed
  again, and the search ends only when the goal's bucket is empty, so the path is still shortest.
- `costs` is never cleared. Each query counts from a `zero` above all that earlier ones left
  there, so those costs are negative to it, and as unsigned numbers look far too dear.
"""

from collections.abc import Sequence

import cython
from cython.cimports.gridpilot.search._board import Board, Ints
from cython.cimports.gridpilot.search.marks import (
    DIAGONAL,
    EXPLORED,
    FRONTIER,
    GOAL,
    MOVE_BITS,
    NOTES,
    OPEN,
    RING,
    STRAIGHT,
    TIMES,
    WALL,
    Entry,
)
from cython.cimports.libc.string import memset


# Far below the 0 of a cell that was never reached, and the cells that `flood` leaves in `costs`.
FIRST_ZERO = cython.declare(cython.longlong, -(2**62))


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
            self.costs[entry.cell] -= OPEN
            self.open_cells -= 1
            cost: cython.longlong = entry.cost & ~NOTES
            row = cython.cast(cython.int, (entry.cell + 0.5) * self.per_width)
            col = entry.cell - row * self.width
            if goal and cost + self.estimate(row, col) >= best:
                continue
            if self.explored >= self.max_tries:
                self.out_of_tries = True
                return 0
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
        self.pool.count = self.spare = self.entries = self.open_cells = 0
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
            self.pool.count += 1  # entry 0 is not used, since 0 ends a list
            index = self.pool.count
            if self.pool.room < 4 * (index + 1):
                self.pool.reserve(8 * (index + 64))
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
            if self.path.count + times > self.path.room:
                self.path.reserve(2 * self.path.room + times)
            end: cython.p_int = self.path.items + self.path.count
            i: cython.int
            for i in range(times):
                cell -= step
                end[i] = cell
            self.path.count += times
        self.path.reverse()
        return 0
