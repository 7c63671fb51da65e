# Which neighbours a cell has. Cython inlines a function into another module only from a .pxd.

from gridpilot.search.constants cimport WALL


cdef struct Move:
    Py_ssize_t offset  # cell + offset is the neighbour
    int rows
    int cols
    # The offsets of the cells that the move passes, which must be free too: the two corners
    # beside a diagonal, or the doorway in a thin wall. Otherwise 0, the cell that it leaves.
    int passes_a
    int passes_b


cdef inline bint passes_wall(const unsigned char* flags, Py_ssize_t cell, Move move) noexcept nogil:
    """Whether a move would cut the corner of a wall, or go through a thin one."""
    return (flags[cell + move.passes_a] | flags[cell + move.passes_b]) & WALL


cdef inline bint hits_wall(const unsigned char* flags, Py_ssize_t cell, Move move) noexcept nogil:
    """Whether a move would end in a wall or pass one."""
    return flags[cell + move.offset] & WALL | passes_wall(flags, cell, move)
