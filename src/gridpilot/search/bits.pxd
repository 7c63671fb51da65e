# The place of the lowest 1 in a number that is not 0, which processors find in one instruction.

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int gridpilot_lowest_bit(unsigned long long bits) {
        unsigned long place;
        _BitScanForward64(&place, bits);
        return (int)place;
    }
    #else
    #define gridpilot_lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit "gridpilot_lowest_bit"(unsigned long long bits) nogil
