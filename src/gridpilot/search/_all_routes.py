"""Finds every route that visits no cell twice, by backtracking. It can stop and resume.

A cell from which no goal could be reached stays VISITED, and is not tried again until the part of
the path that cut it off is taken back. That is the "blocking" of Johnson's algorithm for cycles,
and it keeps the work from one route to the next in proportion to the map.
"""

import cython
import numpy as np
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import GOAL, MOVE_SHIFT, ON_PATH, VISITED, WALL
from cython.cimports.gridpilot.search.neighbours import passes_wall


@cython.final
@cython.cclass
class AllRoutes(SearchKernel):
    """The current path is `scratch[:depth]`."""

    count = cython.declare(cython.longlong, visibility="readonly")
    steps = cython.declare(cython.longlong, visibility="readonly")
    depth = cython.declare(cython.int, visibility="readonly")  # 0 once every route is found
    route_depth: cython.int  # so many cells of the path, from the start, are on a route found
    next_move: cython.int  # the move to try from the end of the path on resuming

    def begin(self, start: cython.int, goals: list) -> None:
        goal: cython.int
        for goal in goals:
            self.flags[goal] |= GOAL
        self.flags[start] |= ON_PATH
        self.scratch[0], self.depth = start, 1

    def last_route(self) -> np.ndarray:
        """The (n, 2) cells of the route that `advance` has just stopped at."""
        return self.unpack(self.scratch, self.depth + 1)

    def advance(self, until_steps: cython.longlong, until_count: cython.longlong) -> None:
        """Search on until `steps` or `count` reaches its limit, or no route is left."""
        flags: cython.p_uchar = self.flags
        path: cython.p_int = self.scratch
        depth: cython.int = self.depth
        move: cython.int = self.next_move
        with cython.nogil:
            while depth and self.steps < until_steps and self.count < until_count:
                cell: cython.int = path[depth - 1]
                while move < self.move_count and not self.leads_to(cell, move, 0):
                    move += 1
                if move == self.move_count:  # nothing is left to try: backtrack
                    move = (flags[cell] >> MOVE_SHIFT) + 1
                    flags[cell] = VISITED
                    depth -= 1
                    if depth < self.route_depth:
                        self.route_depth = depth
                        self.unvisit(cell)
                    continue
                self.steps += 1
                neighbour: cython.int = cell + self.moves[move].offset
                path[depth] = neighbour
                if flags[neighbour] & GOAL:
                    self.count += 1
                    self.route_depth = depth
                    move += 1
                else:
                    flags[neighbour] = ON_PATH | move << MOVE_SHIFT
                    depth += 1
                    move = 0
        self.depth, self.next_move = depth, move

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def leads_to(self, cell: cython.int, move: cython.int, state: cython.int) -> cython.bint:
        """Whether a move is legal and ends off the path, in a cell whose VISITED bit is `state`."""
        if self.flags[cell + self.moves[move].offset] & (WALL | ON_PATH | VISITED) != state:
            return False
        return self.simple_moves or not passes_wall(self.flags, cell, self.moves[move])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def unvisit(self, cell: cython.int) -> cython.void:
        """Free a cell that leads to a goal, and the VISITED cells joined to it, which now do."""
        # None of them is on the path, so they fit in `scratch` behind it: a stack from the back.
        stack: cython.p_int = self.scratch + self.size
        waiting: cython.Py_ssize_t = 0
        move: cython.int
        self.flags[cell] = 0
        while True:
            for move in range(self.move_count):
                if self.leads_to(cell, move, VISITED):
                    neighbour: cython.int = cell + self.moves[move].offset
                    self.flags[neighbour] = 0
                    waiting += 1
                    stack[-waiting] = neighbour
            if not waiting:
                return
            cell = stack[-waiting]
            waiting -= 1
