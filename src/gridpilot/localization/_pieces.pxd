cimport cython

from gridpilot.localization._faces cimport Faces


@cython.final
cdef class Pieces:
    cdef readonly Faces faces
    cdef readonly double tolerance
    cdef readonly list centres
    cdef short[:, ::1] labels
    cdef int[:, ::1] queue
    cdef int stride, margin, largest, longest_thin, left, right, bottom, top, flooded

    cdef int label_at(self, double column, double row) except? -9
    cdef int examine(self, int column, int row) except? -9
    cdef bint is_solid(self, int column, int row) noexcept
    cdef bint is_core(self, int column, int row) noexcept
    cdef bint flood(self, int column, int row, bint cores) noexcept
    cdef void mark(self, int label, int margin) noexcept
    cdef int add_piece(self, int margin) except? -9
