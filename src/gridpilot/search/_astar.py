# mypy: disable-error-code="attr-defined, has-type, no-untyped-def, annotation-unchecked"
"""A*: takes the cell with the least cost so far plus estimated cost to go, for a shortest path.

Costs are whole numbers, so equal paths tie exactly. Two things keep a query cheap:

- The frontier is a ring of buckets, one for each small range of total cost, in place of a heap.
  Inside a bucket the order is last in, first out. A cell whose cost falls is simply pushed
  again, and the search ends only when the goal's bucket is empty, so the path is still shortest.
- `costs` is never cleared. Each query counts from a `zero` so far below the last query's that
  whatever is left in it looks too dear, as does the 0 of a cell that was never reached.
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
    WALL,
    Entry,
)
from cython.cimports.libc.string import memset


class AStar(Board):
    def __init__(self, shape: Sequence[int], moves: Sequence) -> None:
        Board.__init__(self, shape, moves, 2)
        self.costs = cython.cast(cython.p_longlong, self.work)
        self.pool = Ints()
        self.bucket_shift = 18 if self.move_count == 4 else 14  # with 4, totals are 2 cells apart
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
        self.bucket = (self.zero + self.estimate(row, col)) >> self.bucket_shift
        self.push(start, row, col, self.zero)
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

            if entry.cost != self.costs[entry.cell]:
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
                parent: cython.int = start if entry.cell == start else self.parent(entry.cell)
                self.record(EXPLORED, entry.cell, parent)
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
            if wall | (total + NOTES >= self.costs[near]):  # one branch, not two
                continue
            self.push(near, row + self.step_row[move], col + self.step_col[move], total + move)
            if self.tracing:
                self.record(FRONTIER, near, cell)
        return 0

    def begin(self):
        """Empty the frontier, choose this query's `zero`, and find the box round the goals."""
        memset(self.buckets, 0, cython.sizeof(self.buckets))
        self.pool.count = self.spare = self.entries = self.open_cells = 0
        dearest: cython.longlong = cython.cast(cython.longlong, self.size + RING) * 4 * STRAIGHT
        if self.zero < -4e18:
            memset(self.costs, 0, self.size * cython.sizeof(cython.longlong))
            self.zero = 0
        self.last_zero = self.zero
        self.zero -= dearest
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

    def set_cost(self, cell, cost):
        """Give a cell a lower cost, which outdates any entry that it has in the frontier."""
        old: cython.longlong = self.costs[cell]
        self.open_cells -= (old < self.last_zero) & (old & OPEN != 0)
        self.costs[cell] = cost

    def push(self, cell, row, col, cost):
        """Add a cell to the frontier. The lowest bits of `cost` hold the move that led to it."""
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
        """Undo the move that led to a cell, and go on undoing it over cells that were jumped."""
        cost: cython.longlong = self.costs[cell] | NOTES
        move: cython.int = self.costs[cell] & MOVE_BITS
        while True:
            cell -= self.step[move]
            cost -= self.price[move]
            if self.costs[cell] <= cost:
                return cell

    def walk_back(self, cell, start):
        self.path.append(cell)
        while cell != start:
            step: cython.int = self.step[self.costs[cell] & MOVE_BITS]
            parent: cython.int = self.parent(cell)
            while cell != parent:
                cell -= step
                self.path.append(cell)
        self.path.reverse()
        return 0
