cdef struct Square:
    double at[3][3]

cdef Square inverse(Square m) noexcept nogil
cdef Square read(double[:, ::1] matrix) except *
cdef object as_array(Square matrix)
