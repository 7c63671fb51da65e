# Asks the processor to start loading an address into its cache. It never faults.

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) nogil
