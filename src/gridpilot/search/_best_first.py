# mypy: disable-error-code="attr-defined, has-type"
"""Best-first search, on any terrain: uniform-cost, greedy, A* and weighted A* in one loop.

With g the cost so far and h the heuristic, they differ only in the priority f:

    uniform-cost: f = g        A*:          f = g + h
    greedy:       f = h        weighted A*: f = g + weight * h

The textbook's version, which `main_loop` follows line by line:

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
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.calendar_queue import (
    RING,
    clear,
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
from cython.cimports.gridpilot.search.neighbours import Move, passes_wall
from cython.cimports.libc.math import INFINITY, sqrt

from gridpilot.search._terrain import survey
from gridpilot.search.priority import AXIS_COSTS, DIAGONAL, Priority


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
            rise = 1.5 * (min(highest, 16 * typical) + self.h_weight * min(lowest, highest))
            self.frontier.scale = RING / max(rise, 1e-290)
        self.unit = min(self.unit, lowest / self.border if self.move_count == 4 else lowest)
        self.terrain_view = np.ascontiguousarray(costs)
        self.terrain = cython.address(self.terrain_view[0, 0])

    def search(self, start: cython.int) -> cython.int:
        # Given a constant, the C compiler makes a faster copy of the loop for the usual case.
        if self.simple_moves and not (self.tracing or self.euclidean):
            return self.main_loop(start, True)
        return self.main_loop(start, False)

    def main_loop(self, start: cython.int, simple: cython.bint) -> cython.int:
        flags: cython.p_uchar = self.flags
        g: cython.p_double = self.g
        frontier = cython.address(self.frontier)
        moves: Move[8] = self.moves
        move: cython.int
        tracing: cython.bint = not simple and self.tracing
        explored: cython.Py_ssize_t = 0
        reached: cython.Py_ssize_t = 1  # so the frontier holds reached - explored cells
        largest_frontier: cython.Py_ssize_t = 1

        self.find_goal_box()
        clear(frontier)
        g[start] = 0
        flags[start] |= IN_FRONTIER
        self.reached[0] = start
        push(frontier, self.priority(0, start // self.width, start % self.width, simple), start)
        while explored < reached:
            cell: cython.Py_ssize_t = pop(frontier)
            if flags[cell] & VISITED:
                continue  # an older entry
            if explored == self.max_tries:
                self.out_of_tries = True
                break
            flags[cell] |= VISITED
            explored += 1
            if tracing:
                self.record(EXPLORED, cell, self.parent(cell) if cell != start else start)
            if flags[cell] & GOAL:
                self.build_path(start, cell)
                break
            row: cython.int = cython.cast(cython.int, (cell + 0.5) * self.inverse_width)
            col: cython.int = cell - row * self.width
            here: cython.Py_ssize_t = (row - self.border) * self.map_cols + col - self.border
            for move in range(4 if simple else self.move_count):
                neighbour: cython.Py_ssize_t = cell + moves[move].offset
                flag: cython.int = flags[neighbour]
                if flag & (VISITED | WALL) or (
                    not simple and passes_wall(flags, cell, moves[move])
                ):
                    continue
                cost: cython.double = 1 if simple else self.move_length[move]
                if self.terrain:
                    cost *= self.terrain[here + self.terrain_offset[move]]
                cost += g[cell]
                if not flag & IN_FRONTIER:
                    self.reached[reached] = neighbour
                    reached += 1
                elif not cost < g[neighbour]:
                    continue
                g[neighbour] = cost
                flags[neighbour] = flag & GOAL | IN_FRONTIER | move << MOVE_SHIFT
                f = self.priority(cost, row + moves[move].rows, col + moves[move].cols, simple)
                push(frontier, f, neighbour)
                if tracing:
                    self.record(FRONTIER, neighbour, cell)
            largest_frontier = max(largest_frontier, reached - explored)

        self.explored, self.largest_frontier = explored, largest_frontier
        self.clear_flags(self.reached, reached)
        return 0

    def priority(
        self, g: cython.double, row: cython.int, col: cython.int, simple: cython.bint
    ) -> cython.double:
        """f, for a cell at this row and column. `Priority` in priority.py gives the same."""
        rows: cython.int = max(self.goal_top - row, row - self.goal_bottom, 0)
        cols: cython.int = max(self.goal_left - col, col - self.goal_right, 0)
        far: cython.double = max(rows, cols)
        near: cython.double = min(rows, cols)
        distance: cython.double = far * self.long_axis_cost + near * self.short_axis_cost
        if not simple and self.euclidean and rows != cols:
            distance = sqrt(far * far + near * near)
        return self.g_weight * g + self.h_weight * (self.unit * distance)
