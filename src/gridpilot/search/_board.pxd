cimport cython


@cython.final
cdef class Ints:
    cdef int* items
    cdef Py_ssize_t count, room

    cdef int reserve(self, Py_ssize_t room) except -1 nogil
    cdef int append(self, int item) except -1 nogil
    cdef int extend(self, int* first, Py_ssize_t count, int stride) except -1 nogil
    cdef void reverse(self) noexcept nogil
    cdef bytes take(self)


cdef class Board:
    cdef readonly object marks
    cdef readonly int border, width
    cdef readonly long long explored, largest_frontier
    cdef readonly bint out_of_tries
    cdef readonly bytes dead_ends, events
    cdef object memory
    cdef unsigned char* cells
    cdef int* work
    cdef int rows, cols, size, move_count
    cdef int[8] step, step_row, step_col, side_a, side_b
    cdef double per_width
    cdef long long max_tries
    cdef bint tracing
    cdef Ints goals, path, abandoned, log

    cdef int search(self, int start) except -1 nogil
    cdef int record(self, int event, int cell, int parent) except -1 nogil
    cdef void wipe(self, int* touched, int count) noexcept nogil
