# mypy: disable-error-code="attr-defined, has-type"
"""Bidirectional search: uniform-cost searches from the start and from the goal, until they meet.

The two halves share one priority queue, so that they grow equally fast:

    frontier = a priority queue holding start (forward) and each goal (backward), with g = 0
    best = infinity
    while both halves have cells in frontier:
        cell = take from frontier the cell of least g
        if 2 * g[cell] >= best:
            stop, since any route not yet found costs at least that
        add cell to its half's explored
        for each neighbour of cell that its half has not explored:
            cost = g[cell] + the cost of the move
            if the other half has reached neighbour, and cost + its g there < best:
                best = that sum, and remember the move
            if neither half has explored neighbour, and cost is its lowest g so far:
                g[neighbour] = cost
                parent[neighbour] = cell
                add neighbour to frontier
    return the path to the remembered move, and on from it

A "node" is a cell as one half knows it: 2 * cell forward, and 2 * cell + 1 backward.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.search._best_first import BestFirstSearch
from cython.cimports.gridpilot.search.calendar_queue import clear, pop, push
from cython.cimports.gridpilot.search.constants import (
    BACKWARD,
    EXPLORED,
    FRONTIER,
    GOAL,
    IN_FRONTIER,
    MOVE_SHIFT,
    ROOT,
    VISITED,
)
from cython.cimports.gridpilot.search.neighbours import hits_wall
from cython.cimports.libc.math import INFINITY

from gridpilot.search.priority import Priority


@cython.final
@cython.cclass
class BidirectionalSearch(BestFirstSearch):
    marks: cython.uchar[::1]  # for each node, what `flags` holds for a cell in other searches
    reached_count: cython.Py_ssize_t
    waiting: cython.int[2]  # how many nodes of each half are in the frontier
    best: cython.double
    meeting: cython.int[2]  # the forward and the backward node that the best route joins

    def __init__(self, shape: Sequence[int], moves: Sequence, rule: Priority) -> None:
        super().__init__(shape, moves, rule, 2)
        self.marks = np.zeros(2 * self.size, np.uint8)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        self.begin(start)
        if self.flags[start] & GOAL:
            self.explore(2 * start)
            return self.path.append(start)
        while self.waiting[0] and self.waiting[1]:
            self.largest_frontier = max(self.largest_frontier, self.waiting[0] + self.waiting[1])
            node: cython.int = pop(cython.address(self.frontier)).node
            if self.marks[node] & VISITED:
                continue  # an older entry
            if 2 * self.g[node] >= self.best:
                break
            if not self.may_go_on(self.explored):
                return 0
            self.explore(node)
            self.expand(node)
        if self.best < INFINITY:
            self.append_way_back(self.meeting[0])
            self.path.reverse()
            self.append_way_back(self.meeting[1])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, start: cython.int) -> cython.int:
        """Forget the last query, and leave the start and the goals in the frontier."""
        i: cython.Py_ssize_t
        for i in range(self.reached_count):
            self.marks[self.reached[i]] = 0
        self.reached_count = self.waiting[0] = self.waiting[1] = 0
        self.best, self.largest_frontier = INFINITY, 1
        clear(cython.address(self.frontier))
        self.reach(2 * start, 0, ROOT)
        for i in range(0 if self.flags[start] & GOAL else self.goals.count):
            self.reach(2 * self.goals.items[i] + 1, 0, ROOT)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def explore(self, node: cython.int) -> cython.int:
        self.marks[node] |= VISITED
        self.waiting[node & 1] -= 1
        self.explored += 1
        return self.record_node(EXPLORED, node) if self.tracing else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def expand(self, node: cython.int) -> cython.int:
        cell: cython.int = node >> 1
        backward: cython.int = node & 1
        here: cython.Py_ssize_t = (cell // self.width - self.border) * self.map_cols
        here += cell % self.width - self.border
        move: cython.int
        for move in range(self.move_count):
            neighbour: cython.int = node + 2 * self.moves[move].offset
            if self.marks[neighbour] & VISITED or hits_wall(self.flags, cell, self.moves[move]):
                continue
            cost: cython.double = self.move_length[move]
            if self.terrain:  # the route will make a backward move the other way, into `cell`
                cost *= self.terrain[here if backward else here + self.terrain_offset[move]]
            cost += self.g[node]
            twin: cython.int = neighbour ^ 1  # the same cell in the other half
            if self.marks[twin] and cost + self.g[twin] < self.best:
                self.best = cost + self.g[twin]
                self.meeting[backward], self.meeting[1 - backward] = node, twin
            if not self.marks[twin] & VISITED:
                self.reach(neighbour, cost, move << MOVE_SHIFT)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reach(self, node: cython.int, cost: cython.double, way: cython.int) -> cython.int:
        """Add a node to the frontier, if this is the cheapest way to it. `way` gives its parent."""
        if not self.marks[node]:
            self.reached[self.reached_count] = node
            self.reached_count += 1
            self.waiting[node & 1] += 1
        elif not cost < self.g[node]:
            return 0
        self.g[node], self.marks[node] = cost, IN_FRONTIER | way
        push(cython.address(self.frontier), cost, node, 0, 0, cost)
        return self.record_node(FRONTIER, node) if self.tracing else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def parent_node(self, node: cython.int) -> cython.int:
        mark: cython.int = self.marks[node]
        return node if mark & ROOT else node - 2 * self.moves[mark >> MOVE_SHIFT].offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def record_node(self, event: cython.int, node: cython.int) -> cython.int:
        return self.record(event + BACKWARD * (node & 1), node >> 1, self.parent_node(node) >> 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def append_way_back(self, node: cython.int) -> cython.int:
        """Add to the path the cells from a node to where its half began."""
        self.path.append(node >> 1)
        while not self.marks[node] & ROOT:
            node = self.parent_node(node)
            self.path.append(node >> 1)
        return 0
