cimport cython

cdef enum:
    FREE
    UNKNOWN  # or off the map
    WALL


@cython.final
cdef class Faces:
    cdef signed char[:, :] cells
    cdef unsigned char[:, ::1] room
    cdef bint has_room, has_grey_walls
    cdef int blocked_from
    cdef readonly double size, x, y, yaw, cos, sin

    cdef int solidity(self, double column, double row) noexcept nogil
    cdef int along_axis(self, double along, double across, bint upwards) noexcept nogil
    cdef double past_face(
        self, double along, double across, bint upwards, double beam, double reach
    ) noexcept nogil
    cdef double half_thickness(
        self, double face, double across, bint upwards, double beam
    ) noexcept nogil
    cdef double permanence(
        self, double face, double across, bint upwards, double beam
    ) noexcept nogil
    cdef double cast(
        self, double column, double row, double dx, double dy, double limit, double unknown
    ) noexcept nogil
    cdef void spread_room(self, int step) noexcept nogil
