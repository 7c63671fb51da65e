# mypy: disable-error-code="has-type"
"""Depth-first search without a visited set: the textbook's "tree search" with a cycle check.

    frontier = a stack holding start
    while frontier is not empty:
        cell = pop from frontier
        path = the path to the parent of cell, and then cell
        if cell is a goal:
            return path
        for each neighbour of cell that is not on path:
            if neighbour is in frontier:
                with the cycle check "frontier": skip neighbour
                with the cycle check "promote": remove it from frontier
            push neighbour on frontier, with cell as its parent

It forgets the cells that it has backed out of, so it may explore them again and again.
"""

from collections.abc import Sequence

import cython
from cython.cimports.gridpilot.search._int_list import IntList
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import (
    BACKTRACKED,
    FRONTIER,
    GOAL,
    IN_FRONTIER,
    ON_PATH,
    PATH,
    WALL,
)
from cython.cimports.gridpilot.search.neighbours import hits_wall


@cython.final
@cython.cclass
class TreeDepthFirstSearch(SearchKernel):
    """`cycle_check` is "path", "frontier" or "promote"."""

    skip_duplicates: cython.bint
    promote_duplicates: cython.bint
    # Pairs of a cell and the length of the path to its parent. A removed cell is overwritten with
    # 0, which is in the border; `scratch[cell]` says where in the list to find it.
    frontier: IntList
    frontier_size: cython.int  # without the removed cells

    def __init__(self, shape: Sequence[int], moves: Sequence, cycle_check: str) -> None:
        super().__init__(shape, moves)
        self.skip_duplicates = cycle_check == "frontier"
        self.promote_duplicates = cycle_check == "promote"
        self.frontier = IntList()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        flags: cython.p_uchar = self.flags
        found: cython.bint = False
        move: cython.int

        self.frontier.count = self.frontier_size = 0
        self.push(start)
        while self.frontier_size and self.may_go_on(self.explored):
            self.largest_frontier = max(self.largest_frontier, self.frontier_size)
            parent_depth: cython.int = self.frontier.pop()
            cell: cython.int = self.frontier.pop()
            if not cell:
                continue
            self.frontier_size -= 1
            self.explored += 1
            self.backtrack_to(parent_depth)
            self.path.append(cell)
            flags[cell] = flags[cell] & ~IN_FRONTIER | ON_PATH
            if self.tracing:
                self.record(PATH, cell, self.path.items[max(parent_depth - 1, 0)])
            if flags[cell] & GOAL:
                found = True
                break
            for move in range(self.move_count):
                neighbour: cython.int = cell + self.moves[move].offset
                if flags[neighbour] & ON_PATH or hits_wall(flags, cell, self.moves[move]):
                    continue
                if flags[neighbour] & IN_FRONTIER:
                    if self.skip_duplicates:
                        continue
                    if self.promote_duplicates:
                        self.frontier.items[self.scratch[neighbour]] = 0
                        self.frontier_size -= 1
                self.push(neighbour)
                if self.tracing:
                    self.record(FRONTIER, neighbour, cell)

        if not found and not self.out_of_tries:
            self.backtrack_to(0)
        self.clear_flags(self.path.items, self.path.count)
        i: cython.Py_ssize_t
        for i in range(0, self.frontier.count, 2):
            flags[self.frontier.items[i]] &= WALL
        if not found:
            self.path.count = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def push(self, cell: cython.int) -> cython.int:
        """Put a cell on the frontier, with the end of the path as its parent."""
        self.flags[cell] |= IN_FRONTIER
        self.scratch[cell] = self.frontier.count
        self.frontier_size += 1
        self.frontier.append(cell)
        return self.frontier.append(self.path.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def backtrack_to(self, depth: cython.int) -> cython.int:
        """Shorten the path to `depth` cells. Those that it loses are dead ends."""
        while self.path.count > depth:
            cell: cython.int = self.path.pop()
            self.flags[cell] &= ~ON_PATH
            self.dead_ends.append(cell)
            if self.tracing:
                self.record(BACKTRACKED, cell, self.path.items[max(self.path.count - 1, 0)])
        return 0
