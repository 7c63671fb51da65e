cimport cython  # Cython 3.0 needs this to read the annotations in _kernel.py

from gridpilot.search._int_list cimport IntList
from gridpilot.search.neighbours cimport Move

cdef extern from *:
    bint likely(bint condition) noexcept nogil  # Cython's own hint to the C compiler


cdef class SearchKernel:
    # The map with its border
    cdef readonly object flag_array  # (rows, cols), for Python
    cdef unsigned char* flags  # the same bytes, by cell
    cdef readonly int border, width
    cdef int size
    cdef double inverse_width
    cdef int map_rows, map_cols  # without the border

    cdef Move[8] moves
    cdef int move_count
    cdef bint simple_moves  # the moves are N, E, S and W by one cell, so they pass no other cell

    cdef readonly double unit  # the least that it costs to cross a grid cell: a heuristic's scale

    cdef list move_list  # the moves as (rows, columns)
    cdef object regions  # None until a search has failed or run long

    # Memory that each search uses in its own way
    cdef object scratch_array
    cdef int* scratch

    # The query
    cdef IntList goals
    cdef int goal_top, goal_bottom, goal_left, goal_right  # see `find_goal_box`
    cdef int start
    cdef long long max_tries
    cdef long long next_check  # see `may_go_on`
    cdef bint tracing

    # Its results
    cdef IntList path, dead_ends, events
    cdef readonly bytes packed_dead_ends  # that list, for Python
    cdef readonly long long explored, largest_frontier
    cdef readonly bint out_of_tries

    cpdef int index(self, cell, str name) except -1
    cdef object unpack(self, int* cells, Py_ssize_t count)
    cdef int search(self, int start) except -1 nogil
    cdef int record(self, int event, int cell, int parent) except -1 nogil
    cdef void find_goal_box(self) noexcept nogil
    cdef int parent(self, int cell) noexcept nogil
    cdef int build_path(self, int start, int cell) except -1 nogil
    cdef void clear_flags(self, int* touched, long long count) noexcept nogil
    cdef bint check_progress(self, long long tries) except -1 nogil

    @cython.final
    cdef inline bint may_go_on(self, long long tries) except -1 nogil:
        """Whether a search that has taken so many cells should take another."""
        return likely(tries < self.next_check) or self.check_progress(tries)
