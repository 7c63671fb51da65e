cimport cython

cpdef double path_cost(const double[:, :] costs, const int[:, :] stops) except? -1
cpdef tuple survey(const double[:, :] costs)
