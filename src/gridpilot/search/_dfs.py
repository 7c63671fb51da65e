# mypy: disable-error-code="has-type"
"""Depth-first search, which goes on as far as it can and backtracks from dead ends.

The textbook's recursive search with its stack made explicit, which `main_loop` follows line by
line:

    frontier = a stack holding start
    visited = {start}
    while frontier is not empty:
        cell = the top of frontier
        if cell is a goal:
            return frontier, which is the path
        find the first neighbour of cell that is not in visited
        if there is none:
            pop cell from frontier
        else:
            add neighbour to visited
            push neighbour on frontier

A cell's parent is the one below it on the stack, `frontier[:depth]`. `visited` is a bit of each
cell's byte in `flags`; see _kernel.py.
"""

import cython
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import BACKTRACKED, GOAL, PATH, VISITED, WALL
from cython.cimports.gridpilot.search.neighbours import Move, passes_wall


@cython.final
@cython.cclass
class DepthFirstSearch(SearchKernel):
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        # Given constants, the C compiler makes a much faster copy of the loop for the usual case.
        if self.simple_moves and not self.tracing:
            return self.main_loop(start, True, False)
        return self.main_loop(start, False, self.tracing)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def main_loop(
        self, start: cython.int, simple_moves: cython.bint, tracing: cython.bint
    ) -> cython.int:
        flags: cython.p_uchar = self.flags
        moves: Move[8] = self.moves
        move: cython.int
        deepest: cython.Py_ssize_t = 1
        # The stack grows from the front of `scratch`, and the list of dead ends from its back.
        dead_ends: cython.p_int = self.scratch + self.size
        dead_end_count: cython.Py_ssize_t = 0

        frontier: cython.p_int = self.scratch
        depth: cython.Py_ssize_t = 1
        frontier[0] = start
        flags[start] |= VISITED
        if tracing:
            self.record(PATH, start, start)
        cell: cython.Py_ssize_t = start  # always the top of the stack
        while depth:
            if flags[cell] & GOAL:
                self.path.borrow(frontier, depth)
                break
            for move in range(4 if simple_moves else self.move_count):
                neighbour: cython.Py_ssize_t = cell + moves[move].offset
                if flags[neighbour] & (VISITED | WALL):
                    continue
                if simple_moves or not passes_wall(flags, cell, moves[move]):
                    break
            else:  # there is none: backtrack
                deepest = max(deepest, depth)
                depth -= 1
                dead_ends[-dead_end_count] = cell
                dead_end_count += 1
                parent: cython.Py_ssize_t = frontier[depth - 1] if depth else start
                if tracing:
                    self.record(BACKTRACKED, cell, parent)
                cell = parent
                continue
            if not self.may_go_on(depth + dead_end_count):
                break
            flags[neighbour] |= VISITED
            frontier[depth] = neighbour
            depth += 1
            if tracing:
                self.record(PATH, neighbour, cell)
            cell = neighbour

        self.explored, self.largest_frontier = depth + dead_end_count, max(deepest, depth)
        self.dead_ends.borrow(dead_ends - dead_end_count + 1, dead_end_count)
        self.dead_ends.reverse()
        self.clear_flags(frontier, depth)
        self.clear_flags(self.dead_ends.items, dead_end_count)
        return 0
