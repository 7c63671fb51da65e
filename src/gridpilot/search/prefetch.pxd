# Asks the processor to start loading an address into its cache. It never faults.

cdef extern from *:
    """
    #if !defined(_MSC_VER)
    #define gridpilot_prefetch(address) __builtin_prefetch(address)
    #elif defined(_M_ARM64)
    #include <intrin.h>
    #define gridpilot_prefetch(address) __prefetch(address)
    #else
    #include <xmmintrin.h>
    #define gridpilot_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
    #endif
    """
    void prefetch "gridpilot_prefetch"(const void* address) nogil
