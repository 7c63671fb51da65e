cimport cython

from gridpilot.search._board cimport Board, Ints
from gridpilot.search.marks cimport RING


cdef class AStar(Board):
    cdef long long* costs
    cdef long long zero, bucket
    cdef int[8] price
    cdef int long_price, short_price, bucket_shift
    cdef int top, bottom, left, right
    cdef int[RING] buckets
    cdef Ints pool
    cdef int spare, entries, open_cells

    cdef int search(self, int start) except -1 nogil
    cdef int expand(self, int cell, int row, int col, long long cost, int came) except -1 nogil
    cdef void begin(self) noexcept nogil
    @cython.final
    cdef inline long long estimate(self, int row, int col) noexcept nogil
    @cython.final
    cdef inline bint improves(self, int cell, long long cost) noexcept nogil
    @cython.final
    cdef inline void set_cost(self, int cell, long long cost) noexcept nogil
    @cython.final
    cdef inline int push(self, int cell, int row, int col, long long cost) except -1 nogil
    @cython.final
    cdef int parent(self, int cell) noexcept nogil
    cdef int walk_back(self, int cell, int start) except -1 nogil


cdef class JumpPoints(AStar):
    cdef object table
    cdef unsigned char* jumps  # [4 * cell + move]; see _jump_table.py

    cdef int expand(self, int cell, int row, int col, long long cost, int came) except -1 nogil
    @cython.final
    cdef inline int reach(self, int cell, int row, int col, int move) noexcept nogil
    @cython.final
    cdef inline int jump(
        self, int cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil
    @cython.final
    cdef int slant(self, int cell, int row, int col, long long cost, int move) except -1 nogil
