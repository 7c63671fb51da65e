cimport cython

from gridpilot.search._astar cimport AStar


cdef class JumpPoints(AStar):
    cdef object table
    cdef unsigned char* jumps[4]  # [move][cell]

    cdef int expand(self, int cell, int row, int col, long long cost, int came) except -1 nogil
    @cython.final
    cdef inline int reach(self, int cell, int row, int col, int move) noexcept nogil
    @cython.final
    cdef inline int jump(
        self, int cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil
    @cython.final
    cdef int slant(self, int cell, int row, int col, long long cost, int move) except -1 nogil
    @cython.final
    cdef void measure_vertical(self, int row_start, int first, int last, int move) noexcept nogil
    @cython.final
    cdef void measure_horizontal(self, int row_start, int first, int last, int move) noexcept nogil
