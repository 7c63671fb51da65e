# mypy: disable-error-code="has-type"
"""The searches that do not know where the goal is."""

from collections.abc import Sequence

import cython
from cython.cimports.gridpilot.search._board import Board, Ints
from cython.cimports.gridpilot.search.marks import (
    BACKTRACKED,
    EXPLORED,
    FRONTIER,
    GOAL,
    MOVE_SHIFT,
    PATH,
    QUEUED,
    SEEN,
    WALL,
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def can_enter(board: Board, cell: cython.int, move: cython.int) -> cython.bint:
    """Whether a move leads to a free cell that has not been seen, and cuts no corner."""
    here: cython.p_uchar = board.cells + cell
    if here[board.step[move]] & (WALL | SEEN):
        return False
    return not (here[board.side_a[move]] | here[board.side_b[move]]) & WALL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def enqueue(
    cells: cython.p_uchar, tail: cython.p_int, cell: cython.Py_ssize_t, move: cython.int
) -> cython.p_int:
    """Put a cell at the tail of a queue if it is free and has not been seen. Gives the new tail."""
    if cells[cell] & (WALL | SEEN):
        return tail
    cells[cell] |= SEEN | move << MOVE_SHIFT
    tail[0] = cell
    return tail + 1


@cython.final
@cython.cclass
class BreadthFirst(Board):
    """Takes cells in the order it found them, so its path has the fewest moves."""

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        cells: cython.p_uchar = self.cells
        queue: cython.p_int = self.work
        head: cython.p_int = queue
        tail: cython.p_int = enqueue(cells, queue, start, 0)
        last_try: cython.p_int = queue + min(self.max_tries, self.size)
        widest: cython.Py_ssize_t = 1
        cell: cython.Py_ssize_t = start
        if self.plain:  # the loop below, written out for the usual four moves, is much faster
            first: cython.Py_ssize_t = self.step[0]
            second: cython.Py_ssize_t = self.step[1]
            third: cython.Py_ssize_t = self.step[2]
            fourth: cython.Py_ssize_t = self.step[3]
            while head < tail and head < last_try:
                cell = head[0]
                head += 1
                if cells[cell] & GOAL:
                    break
                tail = enqueue(cells, tail, cell + first, 0)
                tail = enqueue(cells, tail, cell + second, 1)
                tail = enqueue(cells, tail, cell + third, 2)
                tail = enqueue(cells, tail, cell + fourth, 3)
                widest = max(widest, tail - head)
        else:
            move: cython.int
            while head < tail and head < last_try:
                cell = head[0]
                head += 1
                if cells[cell] & GOAL:
                    break
                for move in range(self.move_count):
                    if can_enter(self, cell, move):
                        tail = enqueue(cells, tail, cell + self.step[move], move)
                widest = max(widest, tail - head)

        self.explored, self.largest_frontier = head - queue, widest
        if cells[cell] & GOAL:
            self.walk_back(cell, start)
        else:
            self.out_of_tries = head < tail
        if self.tracing:
            self.record_queue(head - queue, tail - queue)
        self.wipe(queue, tail - queue)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def parent(self, cell: cython.int) -> cython.int:
        return cell - self.step[self.cells[cell] >> MOVE_SHIFT]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def walk_back(self, cell: cython.int, start: cython.int) -> cython.int:
        self.path.append(cell)
        while cell != start:
            cell = self.parent(cell)
            self.path.append(cell)
        self.path.reverse()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def record_queue(self, head: cython.int, tail: cython.int) -> cython.int:
        """The queue still holds the whole search in order, so the trace is read off it."""
        queue: cython.p_int = self.work
        child: cython.int = 1
        i: cython.int
        for i in range(head):
            self.record(EXPLORED, queue[i], self.parent(queue[i]) if i else queue[0])
            while child < tail and self.parent(queue[child]) == queue[i]:
                self.record(FRONTIER, queue[child], queue[i])
                child += 1
        return 0


@cython.final
@cython.cclass
class DepthFirst(Board):
    """Backtracking: takes the first move to an unseen cell, and steps back when there is none."""

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        cells: cython.p_uchar = self.cells
        # The path grows from the front of the working memory, and the dead ends from its back.
        stack: cython.p_int = self.work
        dead_ends: cython.p_int = self.work + self.size
        depth: cython.Py_ssize_t = 1
        deepest: cython.Py_ssize_t = 1
        dead: cython.Py_ssize_t = 0
        steps: cython.int[8] = self.step
        plain: cython.bint = self.plain
        tracing: cython.bint = self.tracing
        cell: cython.Py_ssize_t = start
        move: cython.int
        stack[0] = start
        cells[start] |= SEEN
        if tracing:
            self.record(PATH, start, start)
        while not cells[cell] & GOAL:
            step: cython.int = 0
            if plain:  # the same as below, in a form that the compiler unrolls
                for move in range(4):
                    if not cells[cell + steps[move]] & (WALL | SEEN):
                        step = steps[move]
                        break
            else:
                for move in range(self.move_count):
                    if can_enter(self, cell, move):
                        step = self.step[move]
                        break
            if not step:
                if tracing:
                    self.record(BACKTRACKED, cell, stack[max(depth - 2, 0)])
                dead_ends[-dead] = cell
                dead += 1
                deepest = max(deepest, depth)
                depth -= 1
                if depth == 0:
                    break
                cell = stack[depth - 1]
            elif depth + dead == self.max_tries:
                self.out_of_tries = True
                break
            else:
                if tracing:
                    self.record(PATH, cell + step, cell)
                cell += step
                cells[cell] |= SEEN
                stack[depth] = cell
                depth += 1

        self.explored, self.largest_frontier = depth + dead, max(deepest, depth)
        self.path.borrow(stack, 0 if self.out_of_tries else depth)
        self.abandoned.borrow(dead_ends - dead + 1, dead)
        self.abandoned.reverse()
        self.wipe(stack, depth)
        self.wipe(self.abandoned.items, dead)
        return 0


@cython.final
@cython.cclass
class TreeSearch(Board):
    """Depth-first search with no visited set: it avoids only the cells of its current path.

    `cycle_check` says what becomes of a successor that is already in the frontier: it is pushed
    again (path), left where it is (frontier) or moved to the top (promote).
    """

    skip_queued: cython.bint
    promote_queued: cython.bint
    stack: Ints  # pairs of a cell, or 0 if it has moved up, and the length of the path before it

    def __init__(self, shape: Sequence[int], moves: Sequence, cycle_check: str) -> None:
        super().__init__(shape, moves)
        self.skip_queued, self.promote_queued = cycle_check == "frontier", cycle_check == "promote"
        self.stack = Ints()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        cells: cython.p_uchar = self.cells
        waiting: cython.int = 1
        found: cython.bint = False
        move: cython.int
        self.stack.count = 0
        self.push(start)
        while waiting and self.explored < self.max_tries:
            self.largest_frontier = max(self.largest_frontier, waiting)
            length: cython.int = self.stack.pop()
            cell: cython.int = self.stack.pop()
            if cell == 0:
                continue
            waiting -= 1
            self.explored += 1
            self.back_to(length)
            self.path.append(cell)
            cells[cell] = cells[cell] & ~QUEUED | SEEN
            if self.tracing:
                self.record(PATH, cell, self.path.items[max(self.path.count - 2, 0)])
            if cells[cell] & GOAL:
                found = True
                break
            for move in range(self.move_count):
                if can_enter(self, cell, move):
                    near: cython.int = cell + self.step[move]
                    if cells[near] & QUEUED and self.skip_queued:
                        continue
                    if cells[near] & QUEUED and self.promote_queued:
                        self.stack.items[self.work[near]] = 0
                        waiting -= 1
                    self.push(near)
                    waiting += 1
                    if self.tracing:
                        self.record(FRONTIER, near, cell)

        self.out_of_tries = not found and waiting > 0
        if not waiting and not found:
            self.back_to(0)
        self.wipe(self.path.items, self.path.count)
        for move in range(0, self.stack.count, 2):
            cells[self.stack.items[move]] &= WALL
        if not found:
            self.path.count = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def push(self, cell: cython.int) -> cython.int:
        self.cells[cell] |= QUEUED
        self.work[cell] = self.stack.count
        self.stack.append(cell)
        return self.stack.append(self.path.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def back_to(self, length: cython.int) -> cython.int:
        while self.path.count > length:
            cell: cython.int = self.path.pop()
            self.cells[cell] &= ~SEEN
            self.abandoned.append(cell)
            if self.tracing:
                self.record(BACKTRACKED, cell, self.path.items[max(self.path.count - 1, 0)])
        return 0


@cython.final
@cython.cclass
class WallFollower(Board):
    """Walks with one hand on the wall. Its path is the whole walk, dead ends included.

    Its four moves start with the way it faces first, and each turns further towards that hand.
    """

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        cells: cython.p_uchar = self.cells
        cell: cython.int = start
        heading: cython.int = 0
        turn: cython.int
        depth: cython.int = self.enter(start, 0)
        # With no wall beside it, it goes straight ahead until there is one.
        while not cells[cell] & GOAL and not self.out_of_tries and self.wall_beside(cell) < 0:
            cell += self.step[0]
            depth = self.enter(cell, depth)
        heading = (self.wall_beside(cell) + 3) % 4

        first_cell: cython.int = 0
        first_heading: cython.int = 0
        while not cells[cell] & GOAL and not self.out_of_tries:
            for turn in range(5, 1, -1):  # towards the hand, ahead, away from it, back
                if not self.walled(cell, (heading + turn) % 4):
                    break
            else:
                break
            heading = (heading + turn) % 4
            # Each move follows from the one before, so a circle repeats the very first move.
            if cell == first_cell and heading == first_heading:
                break
            if not first_cell:
                first_cell, first_heading = cell, heading
            cell += self.step[heading]
            depth = self.enter(cell, depth)

        found: cython.bint = cells[cell] & GOAL
        self.wipe(self.path.items, self.path.count)
        if not found:
            self.path.count = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def walled(self, cell: cython.int, move: cython.int) -> cython.bint:
        return (self.cells[cell + self.step[move]] | self.cells[cell + self.side_a[move]]) & WALL

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def wall_beside(self, cell: cython.int) -> cython.int:
        """The direction of a wall next to the cell, trying the hand's side first, or -1."""
        turn: cython.int
        for turn in range(5, 1, -1):
            if self.walled(cell, turn % 4):
                return turn % 4
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def enter(self, cell: cython.int, depth: cython.int) -> cython.int:
        """Walk into a cell. `work` holds the way back to the start; returns its new length."""
        trail: cython.p_int = self.work
        self.path.append(cell)
        self.out_of_tries = self.path.count >= self.max_tries and not self.cells[cell] & GOAL
        if self.cells[cell] & QUEUED:  # back on the trail: all that came after led nowhere
            while trail[depth - 1] != cell:
                depth -= 1
                self.cells[trail[depth]] &= ~QUEUED
                self.abandoned.append(trail[depth])
                if self.tracing:
                    self.record(BACKTRACKED, trail[depth], trail[depth - 1])
            return depth
        self.explored += not self.cells[cell] & SEEN
        self.largest_frontier = 1
        self.cells[cell] |= SEEN | QUEUED
        trail[depth] = cell
        if self.tracing:
            self.record(PATH, cell, trail[max(depth - 1, 0)])
        return depth + 1
