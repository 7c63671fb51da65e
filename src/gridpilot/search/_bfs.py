# mypy: disable-error-code="has-type"
"""Breadth-first search, which finds a path with the fewest moves.

The textbook's version, which `main_loop` follows line by line:

    frontier = a queue holding start
    visited = {start}
    while frontier is not empty:
        cell = take the oldest from frontier
        if cell is a goal:
            return the path, by following parent back from cell to start
        for each neighbour of cell:
            if neighbour is not in visited:
                add neighbour to visited
                parent[neighbour] = cell
                add neighbour to frontier

Here `visited` and `parent` are bits of each cell's byte in `flags`; see _kernel.py. The queue is
`frontier[head:tail]`, in an array with room for every cell.
"""

import cython
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import (
    EXPLORED,
    FRONTIER,
    GOAL,
    MOVE_SHIFT,
    VISITED,
    WALL,
)
from cython.cimports.gridpilot.search.neighbours import Move, passes_wall


@cython.final
@cython.cclass
class BreadthFirstSearch(SearchKernel):
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        # Given a constant, the C compiler makes a much faster copy of the loop for simple moves.
        return self.main_loop(start, True) if self.simple_moves else self.main_loop(start, False)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def main_loop(self, start: cython.int, simple_moves: cython.bint) -> cython.int:
        flags: cython.p_uchar = self.flags
        moves: Move[8] = self.moves
        move: cython.int
        largest_frontier: cython.Py_ssize_t = 1

        frontier: cython.p_int = self.scratch
        head: cython.Py_ssize_t = 0
        tail: cython.Py_ssize_t = 1
        frontier[0] = start
        flags[start] |= VISITED
        while head < tail and self.may_go_on(head):
            cell: cython.Py_ssize_t = frontier[head]
            head += 1
            if flags[cell] & GOAL:
                self.build_path(start, cell)
                break
            for move in range(4 if simple_moves else self.move_count):
                neighbour: cython.Py_ssize_t = cell + moves[move].offset
                if flags[neighbour] & (VISITED | WALL):
                    continue
                if simple_moves or not passes_wall(flags, cell, moves[move]):
                    flags[neighbour] |= VISITED | move << MOVE_SHIFT  # the move gives the parent
                    frontier[tail] = neighbour
                    tail += 1
            largest_frontier = max(largest_frontier, tail - head)

        self.explored, self.largest_frontier = head, largest_frontier
        if self.tracing:
            self.record_trace(head, tail)
        self.clear_flags(frontier, tail)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def record_trace(self, head: cython.int, tail: cython.int) -> cython.int:
        """Read the trace off the queue's array, which still holds every cell in the order found."""
        found: cython.p_int = self.scratch
        child: cython.int = 1
        i: cython.int
        for i in range(head):
            self.record(EXPLORED, found[i], self.parent(found[i]) if i else found[0])
            while child < tail and self.parent(found[child]) == found[i]:
                self.record(FRONTIER, found[child], found[i])
                child += 1
        return 0
