# A*'s frontier: a bucket queue, which pushes and pops in constant time where a heap takes log n.
#
# Each bucket is a stack, kept as a linked list, of the entries whose priorities agree in all but
# the lowest `shift` bits. The buckets form a ring. So a priority that is pushed must be no lower
# than the current bucket's, and fewer than BUCKETS buckets above it, as is always so in A*.
#
# Cython inlines a function into another module only from a .pxd.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.string cimport memset


cdef enum:
    BUCKETS = 2048


cdef struct Entry:
    int cell, row
    long long tagged_cost  # in the middle, or GCC stores the four ints as one vector, which is slow
    int col
    int next  # the index of the next entry in its list, or 0 at the end


cdef struct BucketQueue:
    int shift
    long long current  # priority >> shift, of the bucket that is being emptied
    Entry* entries  # entry 0 is never used
    int capacity
    int used  # entries from here up have not been handed out yet
    int recycled  # the list of entries that were popped, and can be used again
    int[BUCKETS] buckets  # each bucket's first entry


cdef inline void clear(BucketQueue* queue, long long lowest_priority) noexcept nogil:
    memset(queue.buckets, 0, sizeof(queue.buckets))
    queue.used, queue.recycled = 1, 0
    queue.current = lowest_priority >> queue.shift


cdef inline int push(
    BucketQueue* queue, long long priority, int cell, int row, int col, long long tagged_cost
) except -1 nogil:
    cdef int* bucket = &queue.buckets[(priority >> queue.shift) & (BUCKETS - 1)]
    cdef int index = queue.recycled
    if index:
        queue.recycled = queue.entries[index].next
    else:
        if queue.used >= queue.capacity:
            grow(queue)
        index = queue.used
        queue.used += 1
    cdef Entry* entry = queue.entries + index
    entry.tagged_cost, entry.cell, entry.next = tagged_cost, cell, bucket[0]
    entry.row, entry.col = row, col
    bucket[0] = index
    return 0


cdef inline Entry pop(BucketQueue* queue) noexcept nogil:
    """Take the newest entry of the lowest bucket that has any. The queue must not be empty."""
    while bucket_is_empty(queue):
        queue.current += 1
    cdef int* bucket = &queue.buckets[queue.current & (BUCKETS - 1)]
    cdef int index = bucket[0]
    cdef Entry entry = queue.entries[index]
    bucket[0] = entry.next
    queue.entries[index].next = queue.recycled
    queue.recycled = index
    return entry


cdef inline bint bucket_is_empty(const BucketQueue* queue) noexcept nogil:
    return not queue.buckets[queue.current & (BUCKETS - 1)]


cdef inline int grow(BucketQueue* queue) except -1 nogil:
    cdef int capacity = 2 * queue.capacity + 64
    cdef void* entries = PyMem_RawRealloc(queue.entries, capacity * sizeof(Entry))
    if entries == NULL:
        with gil:
            raise MemoryError
    queue.entries, queue.capacity = <Entry*>entries, capacity
    return 0


cdef inline void release(BucketQueue* queue) noexcept nogil:
    PyMem_RawFree(queue.entries)
