cimport cython


@cython.final
cdef class Ints:
    cdef int* items
    cdef Py_ssize_t count, room

    cdef int reserve(self, Py_ssize_t room) except -1 nogil
    cdef int append(self, int item) except -1 nogil
    cdef int pop(self) noexcept nogil
    cdef int* grow(self, Py_ssize_t more) except NULL nogil
    cdef void borrow(self, int* first, Py_ssize_t count) noexcept nogil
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
    cdef bint plain  # the moves are the usual four, which pass no corner or doorway
    cdef bint tracing
    cdef Ints goals, path, abandoned, log

    cpdef int index(self, cell, str name) except -1
    cdef object unpack(self, int* cells, Py_ssize_t count)
    cdef int search(self, int start) except -1 nogil
    cdef int record(self, int event, int cell, int parent) except -1 nogil
    cdef void wipe(self, int* touched, int count) noexcept nogil
