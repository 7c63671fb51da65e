cimport cython

from gridpilot.search._kernel cimport SearchKernel
from gridpilot.search.calendar_queue cimport CalendarQueue


cdef class BestFirstSearch(SearchKernel):
    cdef const double[:, ::1] terrain_view
    cdef const double* terrain  # the grid's own costs, with no border; NULL if every cell costs 1
    cdef Py_ssize_t[8] terrain_offset  # like a Move's offset, but in `terrain`
    cdef double[8] move_length
    cdef double g_weight, h_weight, long_axis_cost, short_axis_cost  # see priority.py
    cdef bint euclidean
    cdef bint plain_astar  # four moves, the Manhattan distance and a weight of 1
    cdef double* g  # by cell, once it has been reached; see `cheaper_moves`
    cdef int* reached  # the cells whose flags must be cleared afterwards
    cdef CalendarQueue frontier

    cdef int search(self, int start) except -1 nogil
