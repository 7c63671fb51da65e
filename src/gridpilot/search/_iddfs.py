# mypy: disable-error-code="has-type"
"""Iterative deepening: depth-first search again and again, one move deeper each time.

    for limit = 0, 1, 2 and so on:
        stack = a stack holding start
        while stack is not empty:
            cell = the top of stack
            if cell is a goal:
                return stack, which is the path
            if stack holds fewer than limit moves:
                find the first neighbour of cell that this round has not entered,
                and that no earlier round reached in fewer moves
            if there is none:
                pop cell from stack
            else:
                push neighbour on stack
        if this round reached no new cell:
            there is no path

The textbook's version skips only the cells on the stack. On open floor that tries every one of
exponentially many paths to the same cell. This one finds the same route, but enters a cell only
once in a round, at the price of remembering a depth for each.
"""

from collections.abc import Sequence

import cython
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import BACKTRACKED, GOAL, PATH, VISITED
from cython.cimports.gridpilot.search.neighbours import hits_wall

MOST_EVENTS = cython.declare(cython.int, 1_000_000)  # of earlier rounds, that a trace keeps


@cython.final
@cython.cclass
class IterativeDeepening(SearchKernel):
    first_limit = cython.declare(cython.int, visibility="readonly")  # of the trace's first round
    # Four parts of `scratch`. A cell is VISITED once any round has reached it.
    stack: cython.p_int
    reached: cython.p_int  # the VISITED cells
    depth_of: cython.p_int  # by cell: the fewest moves to it
    round_of: cython.p_int  # by cell: the limit of the last round that entered it
    reached_count: cython.int

    def __init__(self, shape: Sequence[int], moves: Sequence) -> None:
        super().__init__(shape, moves, 4)
        self.stack = self.scratch
        self.reached = self.stack + self.size
        self.depth_of = self.reached + self.size
        self.round_of = self.depth_of + self.size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        self.first_limit = self.reached_count = 0
        limit: cython.int = 0
        reached_before: cython.int = -1
        while self.reached_count > reached_before and not (self.path.count or self.out_of_tries):
            if not self.may_go_on(self.explored):
                break
            if self.events.count > 3 * MOST_EVENTS:
                self.events.count, self.first_limit = 0, limit
            reached_before = self.reached_count
            self.depth_limited_search(start, limit)
            limit += 1
        self.clear_flags(self.reached, self.reached_count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def depth_limited_search(self, start: cython.int, limit: cython.int) -> cython.int:
        """One round. The dead ends are those of the last."""
        self.dead_ends.count = 0
        depth: cython.int = 0  # in moves, so the top of the stack is `stack[depth]`
        self.enter(start, 0, limit)
        while depth >= 0:
            cell: cython.int = self.stack[depth]
            if self.flags[cell] & GOAL:
                self.path.borrow(self.stack, depth + 1)
                break
            neighbour: cython.int = self.next_cell(cell, depth + 1, limit) if depth < limit else 0
            if not neighbour:
                depth -= 1
                self.dead_ends.append(cell)
                if self.tracing:
                    self.record(BACKTRACKED, cell, self.stack[max(depth, 0)])
            elif not self.may_go_on(self.explored):
                break
            else:
                depth += 1
                self.enter(neighbour, depth, limit)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def next_cell(self, cell: cython.int, depth: cython.int, limit: cython.int) -> cython.int:
        """The first neighbour that may be entered at `depth` in this round, or 0."""
        move: cython.int
        for move in range(self.move_count):
            neighbour: cython.int = cell + self.moves[move].offset
            if self.flags[neighbour] & VISITED and (
                self.depth_of[neighbour] < depth or self.round_of[neighbour] == limit
            ):
                continue
            if not hits_wall(self.flags, cell, self.moves[move]):
                return neighbour
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def enter(self, cell: cython.int, depth: cython.int, limit: cython.int) -> cython.int:
        if not self.flags[cell] & VISITED:
            self.flags[cell] |= VISITED
            self.reached[self.reached_count], self.depth_of[cell] = cell, depth
            self.reached_count += 1
        self.stack[depth], self.round_of[cell] = cell, limit
        self.explored += 1
        self.largest_frontier = max(self.largest_frontier, depth + 1)
        return self.record(PATH, cell, self.stack[max(depth - 1, 0)]) if self.tracing else 0
