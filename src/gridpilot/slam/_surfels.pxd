cimport cython

cdef struct Surfel:
    float x, y, normal_x, normal_y
    float precision  # of its place along the normal
    float proof  # that it stands still; 1 is enough
    int last_scan
    int next  # in the same bucket, or -1


@cython.final
cdef class Surfels:
    cdef Surfel* items
    cdef int* buckets
    cdef int count, capacity, scans
    cdef readonly double tolerance

    cdef int nearest(
        self, double x, double y, double a, double b, double along, double across
    ) noexcept nogil
    cdef void insert(
        self, double x, double y, double a, double b, double precision, double proof
    ) noexcept nogil
    cdef int bucket(self, double x, double y) noexcept nogil
    cdef void index(self) noexcept nogil
    cdef void reserve(self, int capacity)
