from gridpilot.grid.bits cimport leading_zeros, lowest_bit


cdef struct Near:  # the nearest point of a wall
    double distance
    double dx  # from the point asked about to the nearest point of a wall
    double dy


cdef class Walls:
    cdef const unsigned long long[:, ::1] bits
    cdef Py_ssize_t rows, cols
    cdef double resolution, x0, y0, cos, sin

    cdef void sides(
        self, double x, double y, double nx, double ny, double limit, Near* left, Near* right
    ) noexcept nogil
    cdef Near nearest(self, double x, double y, double limit) noexcept nogil
    cdef bint passes(self, double ax, double ay, double bx, double by, double need) noexcept nogil
