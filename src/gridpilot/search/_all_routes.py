"""Finds every simple route by backtracking, a slice of the work at a time.

A cell from which the goal could not be reached stays marked as hopeless, and is not tried again
until the path that hemmed it in draws back (the idea of Johnson's search for cycles). So the
work from one route to the next is at most in proportion to the map.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._board import Board, Ints
from cython.cimports.gridpilot.search.marks import GOAL, MOVE_SHIFT, QUEUED, SEEN, WALL


@cython.final
@cython.cclass
class AllRoutes(Board):
    """SEEN marks the cells of the path, and QUEUED the hopeless ones."""

    count = cython.declare(cython.longlong, visibility="readonly")
    steps = cython.declare(cython.longlong, visibility="readonly")
    depth = cython.declare(cython.int, visibility="readonly")  # 0 once every route is found
    fruitful: cython.int  # how many cells of the path, from the start, have led to a goal
    next_move: cython.int
    reopened: Ints

    def __init__(self, shape: Sequence[int], moves: Sequence) -> None:
        super().__init__(shape, moves)
        self.reopened = Ints()

    def begin(self, start: cython.int, goals: list) -> None:
        goal: cython.int
        for goal in goals:
            self.cells[goal] |= GOAL
        self.cells[start] |= SEEN
        self.work[0], self.depth = start, 1

    def last_route(self) -> np.ndarray:
        """The (n, 2) cells of the route that `advance` has just stopped at."""
        return self.unpack(self.work, self.depth + 1)

    def advance(self, until_steps: cython.longlong, until_count: cython.longlong) -> None:
        """Search on until `steps` or `count` reaches its limit, or no route is left."""
        cells: cython.p_uchar = self.cells
        path: cython.p_int = self.work
        depth: cython.int = self.depth
        move: cython.int = self.next_move
        with cython.nogil:
            while depth and self.steps < until_steps and self.count < until_count:
                cell: cython.int = path[depth - 1]
                while move < self.move_count and not self.is_open(cell, move, SEEN | QUEUED, 0):
                    move += 1
                if move == self.move_count:  # nothing is left to try: step back
                    move = (cells[cell] >> MOVE_SHIFT) + 1
                    cells[cell] = QUEUED
                    depth -= 1
                    if depth < self.fruitful:
                        self.fruitful = depth
                        self.reopen(cell)
                    continue
                self.steps += 1
                near: cython.int = cell + self.step[move]
                path[depth] = near
                if cells[near] & GOAL:
                    self.count += 1
                    self.fruitful = depth
                    move += 1
                else:
                    cells[near] = SEEN | move << MOVE_SHIFT
                    depth += 1
                    move = 0
        self.depth, self.next_move = depth, move

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_open(
        self, cell: cython.int, move: cython.int, marks: cython.int, wanted: cython.int
    ) -> cython.bint:
        """Whether a move is legal, and leads to a cell that has just the wanted of `marks`."""
        here: cython.p_uchar = self.cells + cell
        if here[self.step[move]] & (WALL | marks) != wanted:
            return False
        return not (here[self.side_a[move]] | here[self.side_b[move]]) & WALL

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reopen(self, cell: cython.int) -> cython.int:
        """The goal can be reached from this cell, and so from all the hopeless cells it joins."""
        move: cython.int
        self.cells[cell] = 0
        while True:
            for move in range(self.move_count):
                if self.is_open(cell, move, QUEUED, QUEUED):
                    self.cells[cell + self.step[move]] = 0
                    self.reopened.append(cell + self.step[move])
            if not self.reopened.count:
                return 0
            cell = self.reopened.pop()
