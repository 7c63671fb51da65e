# mypy: disable-error-code="attr-defined, has-type"
"""A*, which finds a shortest path and is guided towards the goal by a heuristic.

With g the cost so far and h the heuristic, the textbook's version is:

    frontier = a priority queue holding start
    g[start] = 0
    while frontier is not empty:
        cell = take from frontier the cell of least f = g + h
        if cell is a goal:
            return the path, by following parent back from cell to start
        for each neighbour of cell:
            cost = g[cell] + the cost of the move
            if cost < g[neighbour]:
                g[neighbour] = cost
                parent[neighbour] = cell
                add neighbour to frontier

`search` is the outer loop, and `add_neighbours` the inner one. Two things differ, for speed:

- The frontier is a bucket queue, in which nearly equal values of f come out in any order. So on
  reaching a goal the search first empties that bucket, in case it holds a shorter way.
- Costs are whole numbers, so equal paths tie exactly. The low bits of each g are a tag that leads
  to the parent; see constants.pxd.

Whether a cell is IN_FRONTIER or VISITED is in its byte in `flags`; see _kernel.py. With neither,
its g counts as infinite.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.bucket_queue import (
    Entry,
    bucket_is_empty,
    clear,
    pop,
    release,
)
from cython.cimports.gridpilot.search.constants import (
    DIAGONAL_COST,
    EXPLORED,
    FRONTIER,
    GOAL,
    IN_FRONTIER,
    LENGTH_SHIFT,
    MOVE_MASK,
    STRAIGHT_COST,
    SWEEP_SHARE,
    TAG_MASK,
    VISITED,
    WALL,
)
from cython.cimports.gridpilot.search.neighbours import passes_wall


class AStar(SearchKernel):
    """The fields, the heuristic and the smallest methods are in _astar.pxd."""

    def __init__(self, shape: Sequence[int], moves: Sequence) -> None:
        SearchKernel.__init__(self, shape, moves, 2)
        self.costs = cython.cast(cython.p_longlong, self.scratch)
        self.reached_room = self.size // SWEEP_SHARE
        self.reached_array = np.empty(self.reached_room + 1, np.intc)
        reached: cython.int[::1] = self.reached_array
        self.reached = cython.address(reached[0])
        # A bucket is 0.6 cells wide with 4 moves, where f is a whole number, and otherwise 0.07.
        self.frontier.shift = 24 if self.move_count == 4 else 21
        for move, (rows, cols) in enumerate(moves):
            self.move_cost[move] = DIAGONAL_COST if abs(rows) == abs(cols) else STRAIGHT_COST
        # A move gains at most `border` cells on an axis. A knight's h uses the long axis alone.
        self.long_axis_cost = STRAIGHT_COST // self.border
        if self.move_count == 4:  # Manhattan distance
            self.short_axis_cost = self.long_axis_cost
        elif self.border == 1:  # octile distance
            self.short_axis_cost = DIAGONAL_COST - STRAIGHT_COST

    @property
    def bucket(self) -> int:
        """The width of a bucket, in the units of `Priority.bucket`."""
        return (1 << self.frontier.shift) // (TAG_MASK + 1)

    def __dealloc__(self) -> None:
        release(cython.address(self.frontier))

    def search(self, start: cython.int) -> cython.int:
        frontier = cython.address(self.frontier)
        goal: cython.int = 0  # the cheapest goal reached so far, if any
        goal_cost: cython.longlong = 0

        self.begin(start)
        while self.frontier_size and not (goal and bucket_is_empty(frontier)):
            self.largest_frontier = max(self.largest_frontier, self.frontier_size)
            entry: Entry = pop(frontier)
            cell: cython.int = entry.cell
            state: cython.int = self.flags[cell]
            if not state & IN_FRONTIER:
                continue  # outdated: a cheaper way to this cell was found later, and taken first
            cost: cython.longlong = entry.tagged_cost & ~TAG_MASK
            if goal and cost + self.heuristic(entry.row, entry.col) >= goal_cost:
                continue
            if not self.may_go_on(self.explored):
                goal = 0
                break
            self.flags[cell] = state & GOAL | VISITED
            self.frontier_size -= 1
            self.explored += 1
            if self.tracing:
                self.record(EXPLORED, cell, self.parent(cell))
            if state & GOAL:
                goal, goal_cost = cell, cost
            elif self.simple_moves:  # given a constant, the C compiler makes a faster copy
                self.add_neighbours(cell, entry.row, entry.col, cost, True)
            else:
                arrival: cython.int = -1 if cell == start else entry.tagged_cost & MOVE_MASK
                self.expand(cell, entry.row, entry.col, cost, arrival)
        self.clear_flags(self.reached, self.reached_count)
        return self.build_path(start, goal) if goal else 0

    def expand(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        arrival: cython.int,
    ) -> cython.int:
        """Jump point search replaces this. `arrival` is the move that led here; -1 at the start."""
        return self.add_neighbours(cell, row, col, cost, False)

    def add_neighbours(
        self,
        cell: cython.int,
        row: cython.int,
        col: cython.int,
        cost: cython.longlong,
        simple_moves: cython.bint,
    ) -> cython.int:
        """Add to the frontier each neighbour to which this cell is the cheapest way so far."""
        i: cython.int
        for i in range(4 if simple_moves else self.move_count):
            move = cython.address(self.moves[i])
            neighbour: cython.Py_ssize_t = cell + move.offset
            # With simple moves a bucket holds one value of f, so an explored cell's g is final.
            if self.flags[neighbour] & (WALL | VISITED if simple_moves else WALL):
                continue
            step_cost: cython.int = STRAIGHT_COST if simple_moves else self.move_cost[i]
            new_cost: cython.longlong = cost + step_cost
            if self.is_cheaper(neighbour, new_cost) and (
                simple_moves or not passes_wall(self.flags, cell, move[0])
            ):
                self.add_to_frontier(neighbour, row + move.rows, col + move.cols, new_cost, i, 1)
                if self.tracing:
                    self.record(FRONTIER, neighbour, cell)
        return 0

    def begin(self, start: cython.int) -> cython.int:
        """Aim the heuristic, and leave only the start in the frontier."""
        self.find_goal_box()
        row: cython.int = start // self.width
        col: cython.int = start % self.width
        clear(cython.address(self.frontier), self.heuristic(row, col))
        self.frontier_size = self.reached_count = 0
        return self.add_to_frontier(start, row, col, 0, 0, 0)

    def parent(self, cell: cython.int) -> cython.int:
        """The cell from which this one was reached. The start is its own parent."""
        tag: cython.int = self.costs[cell] & TAG_MASK
        return cell - (tag >> LENGTH_SHIFT) * self.moves[tag & MOVE_MASK].offset

    def build_path(self, start: cython.int, cell: cython.int) -> cython.int:
        """Follow the parents back to the start, filling in any cells that were jumped over."""
        self.path.append(cell)
        while cell != start:
            tag: cython.int = self.costs[cell] & TAG_MASK
            offset: cython.int = self.moves[tag & MOVE_MASK].offset
            length: cython.int = tag >> LENGTH_SHIFT
            added: cython.p_int = self.path.grow(length)
            i: cython.int
            for i in range(length):
                cell -= offset
                added[i] = cell
        self.path.reverse()
        return 0
