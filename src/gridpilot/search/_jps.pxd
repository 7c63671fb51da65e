cimport cython

from gridpilot.search._astar cimport AStar
from gridpilot.search._jump_table cimport JumpTable


cdef class JumpPointSearch(AStar):
    cdef JumpTable table

    cdef int search(self, int start) except -1 nogil
    cdef int expand(self, int cell, int row, int col, long long cost, int arrival) except -1 nogil
    @cython.final
    cdef inline int prune(self, int cell, int arrival) noexcept nogil
    @cython.final
    cdef inline int diagonal_limit(self, int row, int col, int move) noexcept nogil
    @cython.final
    cdef inline int jump_straight(
        self, int cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil
    @cython.final
    cdef int jump_diagonally(
        self, int cell, int row, int col, long long cost, int move
    ) except -1 nogil
