# The constants that the search kernels share.

cdef enum:  # the bits of a cell's byte in `SearchKernel.flags`
    WALL = 1
    VISITED = 2
    GOAL = 4
    ON_PATH = 8  # on the way from the start to the cell where the search now is
    ROOT = 8  # in bidirectional search: the start or a goal, which has no parent
    IN_FRONTIER = 16
    MOVE_SHIFT = 5  # the top three bits hold the move from the cell's parent

cdef enum:
    SWEEP_SHARE = 32  # if a search touched over 1/32 of the map, clearing all of it is quicker

cdef enum:  # the events of a trace, numbered as in trace.State
    FRONTIER = 1
    EXPLORED = 2
    PATH = 3
    BACKTRACKED = 4
    BACKWARD = 8  # added to an event of the half of a bidirectional search that is from the goal

cdef enum:  # what a move costs in A*. Multiples of 2048 leave 11 bits free for a tag.
    STRAIGHT_COST = 2048 * 13860
    DIAGONAL_COST = 2048 * 19601  # 19601 / 13860 is the square root of 2 to nine digits

cdef enum:  # the tag in the low bits of a cell's cost
    MOVE_MASK = 7  # bits 0 to 2: the move from the cell's parent
    LENGTH_SHIFT = 3  # bits 3 to 10: how many times that move was made; 1 except in a jump
    TAG_MASK = 2047

cdef enum:  # jump point search
    LONGEST_JUMP = 255  # cells; the most that a tag can hold
    NO_JUMP = 0  # in place of a jump's length: it ends at a wall
    BLOCKED = -1  # likewise, and that wall is the very next cell
    LOOK_AHEAD = 2048  # cells; how far a straight jump looks for a jump point or a wall
    LONGEST_DIAGONAL = 200  # cells; see `JumpPointSearch.diagonal_limit`
    DIAGONAL_SLACK = 16  # likewise
    JUMP_POINT_PENALTY = 4  # each jump point that a diagonal finds shortens it by so many cells
