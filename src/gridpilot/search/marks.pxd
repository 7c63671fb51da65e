# The constants that the kernels share.

cdef enum:  # the bits of a cell's byte
    WALL = 1
    SEEN = 2
    GOAL = 4
    QUEUED = 8
    MOVE_SHIFT = 4  # the bits from here up hold the move that led to the cell

cdef enum:  # the events of a trace, numbered as in trace.State
    FRONTIER = 1
    EXPLORED = 2
    PATH = 3
    BACKTRACKED = 4

cdef enum:  # the costs of A*. Prices are multiples of 2048, which leaves bits for notes.
    MOVE_BITS = 7  # the move that led to the cell
    OPEN = 8  # the cell is in the frontier
    TIMES = 16  # multiplied by how many times that move was made, up to LONGEST_JUMP
    NOTES = 2047
    STRAIGHT = 2048 * 13860
    DIAGONAL = 2048 * 19601  # 19601 / 13860 is the square root of 2 to nine digits
    ENTRY_INTS = 4  # the size of an Entry
    RING = 1024  # buckets in the frontier; they span more than one expansion adds to a total

cdef struct Entry:  # a cell in A*'s frontier
    long long cost
    int cell
    int below  # the next entry in its bucket, or 0

cdef enum:  # jump point search
    LONGEST_JUMP = 127
    DEAD = 128  # added to the length of a jump that ends at a wall
    SLACK = 8 * STRAIGHT  # a diagonal is put off once it has raised the total cost by this much

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) nogil
