cimport cython

from gridpilot.grid.bits cimport lowest_bit
from gridpilot.search.constants cimport BLOCKED, LONGEST_JUMP, LOOK_AHEAD, NO_JUMP
from gridpilot.search.tiles cimport Tile, load_word


cdef struct Layout:  # the bit of a cell is number first + row * per_row + col * per_col
    Py_ssize_t first, per_row, per_col
    Py_ssize_t line_bytes  # a line is a row for jumps E or W, and a column for N or S


@cython.final
cdef class JumpTable:
    cdef unsigned char[:, ::1] flags
    cdef object bit_array
    cdef unsigned char* stops  # four bitmaps, in the first half of that memory
    cdef unsigned char* walls  # and four more, laid out alike, in the second
    cdef Layout[4] layouts  # for jumps N, E, S and W

    cdef void update(self, int top, int left, int bottom, int right) noexcept nogil
    cdef void add_stop(self, int row, int col) noexcept nogil
    cdef void find_stops(self, int top, int left, int bottom, int right) noexcept nogil
    cdef inline void store(self, Tile walls, int move, int row, int col) noexcept nogil

    cdef inline Py_ssize_t bit_of(self, int row, int col, int move) noexcept nogil:
        return self.layouts[move].first + self.stride(row, col, move)

    cdef inline Py_ssize_t stride(self, int rows, int cols, int move) noexcept nogil:
        """How far a step of so many rows and columns moves the bit for `move`."""
        return rows * self.layouts[move].per_row + cols * self.layouts[move].per_col

    cdef inline bint is_stop(self, Py_ssize_t bit) noexcept nogil:
        return self.stops[bit >> 3] >> (bit & 7) & 1

    cdef inline int jump_length(self, Py_ssize_t bit) noexcept nogil:
        """How many cells ahead of this bit the next jump point is, but at most LONGEST_JUMP.

        If a wall comes first, it is NO_JUMP, or BLOCKED where that wall is the very next cell.
        """
        cdef Py_ssize_t byte = (bit + 1) >> 3
        cdef Tile next_cell = 1ULL << ((bit + 1) & 7)
        # In binary, -x has the lowest 1 of x, only zeros below it, and the opposite of x above it.
        cdef Tile stops = load_word(self.stops + byte) & -next_cell
        while not stops:
            byte, next_cell = byte + 8, 0
            if 8 * byte - bit > LOOK_AHEAD:
                return LONGEST_JUMP
            stops = load_word(self.stops + byte)
        if stops & -stops & load_word(self.walls + byte):
            return BLOCKED if stops & next_cell else NO_JUMP
        return min(8 * byte + lowest_bit(stops) - bit, LONGEST_JUMP)
