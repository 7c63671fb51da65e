cimport cython

from gridpilot.search._astar cimport AStar


cdef class JumpPointSearch(AStar):
    cdef object jump_array
    cdef unsigned char* jump_table  # the same bytes, at [4 * cell + move]; see _jump_table.py

    cdef int expand(self, int cell, int row, int col, long long cost, int arrival) except -1 nogil
    @cython.final
    cdef inline int prune(self, int cell, int arrival, int* directions) noexcept nogil
    @cython.final
    cdef inline int jump_length(self, int cell, int row, int col, int move) noexcept nogil
    @cython.final
    cdef inline int jump_straight(
        self, int cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil
    @cython.final
    cdef int jump_diagonally(
        self, int cell, int row, int col, long long cost, int move
    ) except -1 nogil
