# Each of these is one instruction, which compilers name differently. The word must not be 0.
cdef extern from *:
    """
    #if !defined(_MSC_VER)
    #define gridpilot_lowest_bit(word) __builtin_ctzll(word)
    #define gridpilot_leading_zeros(word) __builtin_clzll(word)
    #else
    #include <intrin.h>
    static __inline int gridpilot_lowest_bit(unsigned long long word) {
        unsigned long bit;
        _BitScanForward64(&bit, word);
        return (int)bit;
    }
    static __inline int gridpilot_leading_zeros(unsigned long long word) {
        unsigned long bit;
        _BitScanReverse64(&bit, word);
        return 63 - (int)bit;
    }
    #endif
    """
    int lowest_bit "gridpilot_lowest_bit" (unsigned long long) noexcept nogil
    int leading_zeros "gridpilot_leading_zeros" (unsigned long long) noexcept nogil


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
