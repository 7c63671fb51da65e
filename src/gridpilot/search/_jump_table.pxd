cimport cython

from gridpilot.grid.bits cimport lowest_bit
from gridpilot.search.constants cimport LONGEST_JUMP, LOOK_AHEAD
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

    cdef inline bint is_wall(self, Py_ssize_t bit) noexcept nogil:
        return self.walls[bit >> 3] >> (bit & 7) & 1

    cdef inline bint is_stop(self, Py_ssize_t bit) noexcept nogil:
        return self.stops[bit >> 3] >> (bit & 7) & 1

    cdef inline int jump_length(self, Py_ssize_t bit) noexcept nogil:
        """How many cells ahead of this bit the next jump point is; 0 if a wall comes first."""
        cdef Py_ssize_t byte = (bit + 1) >> 3
        cdef Tile stops = load_word(self.stops + byte) & (~0ULL << ((bit + 1) & 7))
        while not stops:
            byte += 8
            if 8 * byte - bit > LOOK_AHEAD:
                return LONGEST_JUMP
            stops = load_word(self.stops + byte)
        if stops & -stops & load_word(self.walls + byte):  # x & -x is the lowest bit of x
            return 0
        return min(8 * byte + lowest_bit(stops) - bit, LONGEST_JUMP)
