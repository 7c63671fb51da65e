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
