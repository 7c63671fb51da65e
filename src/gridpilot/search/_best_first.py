# mypy: disable-error-code="attr-defined, has-type"
"""Best-first search, on any terrain: uniform-cost, greedy, A* and weighted A* in one loop.

With g the cost so far and h the heuristic, they differ only in the priority f:

    uniform-cost: f = g        A*:          f = g + h
    greedy:       f = h        weighted A*: f = g + weight * h

The textbook's version, which `search` follows line by line:

    frontier = a priority queue holding start
    g[start] = 0
    while frontier is not empty:
        cell = take from frontier the cell of least f
        add cell to explored
        if cell is a goal:
            return the path, by following parent back from cell to start
        for each neighbour of cell that is not in explored:
            cost = g[cell] + the cost of the move
            if neighbour is not in frontier, or cost < g[neighbour]:
                g[neighbour] = cost
                parent[neighbour] = cell
                add neighbour to frontier, in place of any older entry

`explored` and `parent` are bits of each cell's byte in `flags`; see _kernel.py. An older entry is
not removed, but skipped when its turn comes. Plain A* without terrain has a kernel of its own,
_astar.py, which jump point search builds on.
"""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.gridpilot.grid.bits import lowest_bit
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.calendar_queue import (
    RING,
    clear,
    likely_next,
    pop,
    push,
    release,
)
from cython.cimports.gridpilot.search.constants import (
    EXPLORED,
    FRONTIER,
    GOAL,
    IN_FRONTIER,
    MOVE_SHIFT,
    VISITED,
    WALL,
)
from cython.cimports.gridpilot.search.heap import Item
from cython.cimports.gridpilot.search.neighbours import hits_wall
from cython.cimports.gridpilot.search.prefetch import prefetch
from cython.cimports.libc.math import INFINITY, sqrt

from gridpilot.search._terrain import survey
from gridpilot.search.priority import AXIS_COSTS, DIAGONAL, Priority, priority_of

CACHED_CELLS = cython.declare(cython.int, 2**15)  # a smaller map stays in the processor's cache


class BestFirstSearch(SearchKernel):
    """The fields are in _best_first.pxd. `nodes` is how many times a cell can be reached."""

    def __init__(
        self, shape: Sequence[int], moves: Sequence, rule: Priority, nodes: int = 1
    ) -> None:
        SearchKernel.__init__(self, shape, moves, 3 * nodes)
        self.g = cython.cast(cython.p_double, self.scratch)
        self.reached = self.scratch + 2 * cython.cast(cython.Py_ssize_t, nodes) * self.size
        for move, (rows, cols) in enumerate(moves):
            self.move_length[move] = DIAGONAL if abs(rows) == abs(cols) else 1
            self.terrain_offset[move] = rows * self.map_cols + cols
        self.g_weight, self.h_weight = rule.g_weight, rule.h_weight
        self.long_axis_cost, self.short_axis_cost = AXIS_COSTS[rule.heuristic]
        self.plain_astar = self.simple_moves and rule == priority_of("astar", "manhattan")
        self.euclidean = rule.heuristic == "euclidean"
        self.frontier.rank_step = -1 if rule.newest_first else 1
        self.frontier.scale = RING / (2 + 2 * self.h_weight)

    def __dealloc__(self) -> None:
        release(cython.address(self.frontier))

    def set_costs(self, costs: Any, box: Any) -> None:
        SearchKernel.set_costs(self, costs, box)
        lowest, highest, typical = survey(costs if box is None else costs[box])
        if box is None:
            self.unit = INFINITY
            # The ring should span the most that f can rise in one move, but for rare dear cells.
            rise = (1.1 if self.simple_moves else 1.5) * (
                min(highest, 16 * typical) + self.h_weight * min(lowest, highest)
            )
            self.frontier.scale = RING / max(rise, 1e-290)
        self.unit = min(self.unit, lowest / self.border if self.move_count == 4 else lowest)
        self.terrain_view = np.ascontiguousarray(costs)
        self.terrain = cython.address(self.terrain_view[0, 0])

    def search(self, start: cython.int) -> cython.int:
        flags: cython.p_uchar = self.flags
        frontier = cython.address(self.frontier)
        explored: cython.Py_ssize_t = 0
        reached: cython.Py_ssize_t = 1  # so the frontier holds reached - explored cells
        largest_frontier: cython.Py_ssize_t = 1
        is_large: cython.bint = self.size > CACHED_CELLS
        is_usual: cython.bint = (
            self.plain_astar and self.terrain != cython.NULL and not self.tracing
        )
        side: cython.int

        self.find_goal_box()
        clear(frontier)
        self.reached[0] = start
        item: Item = Item(0, 0, 0, start, start // self.width, start % self.width, 0)
        while self.may_go_on(explored):
            cell: cython.Py_ssize_t = item.node
            flags[cell] |= VISITED
            explored += 1
            if self.tracing:
                self.record(EXPLORED, cell, self.parent(cell) if cell != start else start)
            if flags[cell] & GOAL:
                self.build_path(start, cell)
                break
            if is_large:  # much of the time is spent waiting for memory, so load it early
                ahead = likely_next(frontier)
                prefetch(frontier.pool.items + ahead.next)
                for side in range(-1, 2):
                    prefetch(flags + ahead.node + side * self.width)
                    prefetch(self.g + ahead.node + side * self.width)
                    prefetch(self.terrain + terrain_index(self, ahead.row + side, ahead.col))
            here: cython.Py_ssize_t = terrain_index(self, item.row, item.col)
            moves: cython.ulonglong = cheaper_moves(self, cell, here, item.g)
            while moves:
                move: cython.int = lowest_bit(moves) >> 3
                moves &= moves - 1
                neighbour: cython.Py_ssize_t = cell + self.moves[move].offset
                if is_large:  # likewise for the cell beyond
                    prefetch(flags + neighbour + self.moves[move].offset)
                    prefetch(self.g + neighbour + self.moves[move].offset)
                    prefetch(self.terrain + here + 2 * self.terrain_offset[move])
                row: cython.int = item.row + self.moves[move].rows
                col: cython.int = item.col + self.moves[move].cols
                if is_usual:  # the same as below, less the multiplications by 1
                    cost: cython.double = item.g + self.terrain[here + self.terrain_offset[move]]
                    f: cython.double = cost + heuristic(self, row, col, True)
                    self.g[neighbour] = item.g
                else:
                    cost = item.g + move_cost(self, here, move)
                    f = self.h_weight * heuristic(self, row, col, False) + self.g_weight * cost
                    self.g[neighbour] = item.g if self.simple_moves else cost
                    if self.tracing:
                        self.record(FRONTIER, neighbour, cell)
                self.reached[reached] = neighbour
                reached += not flags[neighbour] & IN_FRONTIER
                flags[neighbour] = flags[neighbour] & GOAL | IN_FRONTIER | move << MOVE_SHIFT
                push(frontier, f, neighbour, row, col, cost)
            largest_frontier = max(largest_frontier, reached - explored)
            if explored == reached:
                break
            while True:
                item = pop(frontier)
                if not flags[item.node] & VISITED:  # else it is an older entry
                    break

        self.explored, self.largest_frontier = explored, largest_frontier
        self.clear_flags(self.reached, reached)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def cheaper_moves(
    search: BestFirstSearch, cell: cython.Py_ssize_t, here: cython.Py_ssize_t, g: cython.double
) -> cython.ulonglong:
    """A byte for each move, which is 1 if it is the cheapest way yet to an unexplored neighbour.

    `here` is the cell's index in `terrain`, and `g` its cost.
    """
    cheaper: cython.ulonglong = 0
    move: cython.int
    if not search.simple_moves:
        for move in range(search.move_count):
            neighbour: cython.Py_ssize_t = cell + search.moves[move].offset
            flag: cython.int = search.flags[neighbour]
            if not (flag & VISITED or hits_wall(search.flags, cell, search.moves[move])):
                is_cheaper: cython.bint = g + move_cost(search, here, move) < search.g[neighbour]
                is_cheaper |= flag & IN_FRONTIER == 0
                cheaper |= cython.cast(cython.ulonglong, is_cheaper) << 8 * move
        return cheaper
    # The usual four moves, with few branches, since on rough terrain none can be predicted. All
    # four ways into a cell cost the same, so `search.g` holds the g of the cell's parent.
    around: cython.uint = 0  # the neighbours' flags, a byte each, to be tested all at once
    for move in range(4):
        around |= (
            cython.cast(cython.uint, search.flags[cell + search.moves[move].offset]) << 8 * move
        )
    is_open: cython.uint = ~(around // WALL | around // VISITED) & 0x01010101
    waiting: cython.uint = is_open & around // IN_FRONTIER
    if waiting:
        for move in range(4):
            cheaper |= (g < search.g[cell + search.moves[move].offset]) << 8 * move
    return is_open ^ (waiting & ~cheaper)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def terrain_index(search: BestFirstSearch, row: cython.int, col: cython.int) -> cython.Py_ssize_t:
    return (row - search.border) * search.map_cols + col - search.border


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def move_cost(search: BestFirstSearch, here: cython.Py_ssize_t, move: cython.int) -> cython.double:
    if not search.terrain:
        return search.move_length[move]
    return search.move_length[move] * search.terrain[here + search.terrain_offset[move]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def heuristic(
    search: BestFirstSearch, row: cython.int, col: cython.int, manhattan: cython.bint
) -> cython.double:
    """h, for a cell at this row and column. `Priority.h` in priority.py gives the same."""
    rows: cython.int = max(search.goal_top - row, row - search.goal_bottom, 0)
    cols: cython.int = max(search.goal_left - col, col - search.goal_right, 0)
    if manhattan:
        return search.unit * (rows + cols)
    longer: cython.double = max(rows, cols)
    shorter: cython.double = min(rows, cols)
    if search.euclidean and rows != cols:
        return search.unit * sqrt(longer * longer + shorter * shorter)
    return search.unit * (longer * search.long_axis_cost + shorter * search.short_axis_cost)
