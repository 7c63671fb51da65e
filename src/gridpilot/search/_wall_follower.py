# mypy: disable-error-code="has-type"
"""The wall follower: the right-hand and left-hand rules for mazes.

    cell = start
    while cell is not a goal:
        if the hand is on no wall yet, and a wall is beside cell:
            turn so that the hand is on it
        if the hand is on a wall:
            heading = the first open way of: towards the hand, ahead, away from the hand, back
            if there is none, or this repeats the first move along the wall:
                give up
        cell = the neighbour of cell in the direction of heading

It has no frontier, and does not use what it has visited. The path is the whole walk, dead ends
included.
"""

import cython
from cython.cimports.gridpilot.search._kernel import SearchKernel
from cython.cimports.gridpilot.search.constants import BACKTRACKED, GOAL, ON_PATH, PATH, VISITED
from cython.cimports.gridpilot.search.neighbours import hits_wall


@cython.final
@cython.cclass
class WallFollower(SearchKernel):
    """Move 0 is the first heading, and each next move is a quarter turn towards the hand.

    So the moves N, E, S, W give the right-hand rule, and N, W, S, E the left-hand rule.
    """

    depth: cython.int  # `scratch[:depth]` is the walk without its dead ends

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, start: cython.int) -> cython.int:
        hand_on_wall: cython.bint = False
        heading: cython.int = 0
        first_cell: cython.int = 0  # with first_heading, the first move along the wall
        first_heading: cython.int = 0
        self.depth, self.largest_frontier = 0, 1

        cell: cython.int = start
        self.enter(cell)
        while not self.flags[cell] & GOAL:
            if not self.may_go_on(self.path.count):
                break
            if not hand_on_wall:
                wall: cython.int = self.first_direction(cell, heading, True)
                if wall >= 0:
                    hand_on_wall, heading = True, (wall + 3) % 4
            if hand_on_wall:
                heading = self.first_direction(cell, heading, False)
                # Each move has just one possible move before it, so a circle includes the first.
                if heading < 0 or (cell == first_cell and heading == first_heading):
                    break
                if not first_cell:
                    first_cell, first_heading = cell, heading
            cell += self.moves[heading].offset
            self.enter(cell)

        found: cython.bint = self.flags[cell] & GOAL
        self.clear_flags(self.path.items, self.path.count)
        if not found:
            self.path.count = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first_direction(
        self, cell: cython.int, heading: cython.int, want_wall: cython.bint
    ) -> cython.int:
        """The first move from a cell that is walled, or else open, as asked; -1 if none is."""
        turn: cython.int
        for turn in range(5, 1, -1):  # modulo 4: towards the hand, ahead, away from the hand, back
            move: cython.int = (heading + turn) % 4
            if hits_wall(self.flags, cell, self.moves[move]) == want_wall:
                return move
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def enter(self, cell: cython.int) -> cython.int:
        """Add a cell to the walk, and keep count of the explored cells and the dead ends."""
        stack: cython.p_int = self.scratch
        self.path.append(cell)
        if self.flags[cell] & ON_PATH:  # here again, so the cells since last time led nowhere
            while stack[self.depth - 1] != cell:
                self.depth -= 1
                self.flags[stack[self.depth]] &= ~ON_PATH
                self.dead_ends.append(stack[self.depth])
                if self.tracing:
                    self.record(BACKTRACKED, stack[self.depth], stack[self.depth - 1])
            return 0
        self.explored += not self.flags[cell] & VISITED
        self.flags[cell] |= VISITED | ON_PATH
        stack[self.depth] = cell
        if self.tracing:
            self.record(PATH, cell, stack[max(self.depth - 1, 0)])
        self.depth += 1
        return 0
