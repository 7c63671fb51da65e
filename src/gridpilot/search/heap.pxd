# A binary heap: an array in which entry i comes out before its children, 2i + 1 and 2i + 2.
#
# Cython inlines a function into another module only from a .pxd.

from cpython.mem cimport PyMem_RawRealloc


cdef struct Item:
    double priority
    long long rank  # settles a tie: of equal priorities, the lower rank comes out first
    int next  # for calendar_queue.pxd
    # What the search wants back. Carrying more than the node saves it from waiting for memory.
    int node, row, col
    double g


cdef struct Items:  # a growing array
    Item* items
    Py_ssize_t count, capacity


cdef inline bint comes_before(const Item* one, const Item* other) noexcept nogil:
    return (one.priority < other.priority) | (
        (one.priority == other.priority) & (one.rank < other.rank)
    )


cdef inline Py_ssize_t add_slot(Items* array) except -1 nogil:
    """Make the array one item longer, and return that item's index."""
    cdef void* items
    if array.count >= array.capacity:
        items = PyMem_RawRealloc(array.items, (2 * array.capacity + 256) * sizeof(Item))
        if items == NULL:
            with gil:
                raise MemoryError
        array.items, array.capacity = <Item*>items, 2 * array.capacity + 256
    array.count += 1
    return array.count - 1


cdef inline int heap_push(Items* heap, Item item) except -1 nogil:
    sift_up(heap, add_slot(heap), item)
    return 0


cdef inline Item heap_pop(Items* heap) noexcept nogil:
    """Take the first item. The gap that it leaves sinks to the bottom, and the last fills it."""
    cdef Item first = heap.items[0]
    cdef Py_ssize_t gap = 0, child = 1
    heap.count -= 1
    while child < heap.count:
        child += comes_before(heap.items + child + 1, heap.items + child)
        if child == heap.count:
            break
        heap.items[gap] = heap.items[child]
        gap, child = child, 2 * child + 1
    sift_up(heap, gap, heap.items[heap.count])
    return first


cdef inline void sift_up(Items* heap, Py_ssize_t gap, Item item) noexcept nogil:
    while gap and comes_before(&item, heap.items + ((gap - 1) >> 1)):
        heap.items[gap] = heap.items[(gap - 1) >> 1]
        gap = (gap - 1) >> 1
    heap.items[gap] = item
