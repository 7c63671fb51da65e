cdef enum Kind:
    SILENT  # it says nothing, and is left out
    ECHO  # it ends on something, at a place that is known well enough to mark
    VAGUE_ECHO  # it ends on something, but can only confirm a wall that is marked already
    PASSES  # it ends further off than it is followed
    NO_ECHO  # nothing is in range, or it has been lost on a wall


cdef struct Ray:
    double x, y  # where it starts
    double dx, dy  # its direction, a unit vector
    double free  # how far it is empty
    double floor  # how far that alone makes unknown cells floor
    double clear  # how far the rays beside it are empty too
    double wedge  # how far it is so near to the next ray that nothing hides between them
    double depth  # how far off its echo is
    double noise, sigma  # the standard deviation of that, as measured and once smoothed
    int kind
    int is_joined  # whether a wall runs from its echo to that of the next ray


cdef inline double end_x(Ray* ray) noexcept nogil:
    return ray.x + ray.dx * ray.depth


cdef inline double end_y(Ray* ray) noexcept nogil:
    return ray.y + ray.dy * ray.depth
