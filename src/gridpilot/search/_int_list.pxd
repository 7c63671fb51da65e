cimport cython


@cython.final
cdef class IntList:
    cdef int* items
    cdef Py_ssize_t count, capacity

    cdef int reserve(self, Py_ssize_t capacity) except -1 nogil
    cdef int append(self, int item) except -1 nogil
    cdef int pop(self) noexcept nogil
    cdef int* grow(self, Py_ssize_t more) except NULL nogil
    cdef void borrow(self, int* first, Py_ssize_t count) noexcept nogil
    cdef void reverse(self) noexcept nogil
    cdef bytes take_bytes(self)
