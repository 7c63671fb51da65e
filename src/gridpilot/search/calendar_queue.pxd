# An exact priority queue for any costs, which usually pushes and pops in constant time.
#
# It is a calendar queue: a ring of buckets, each a short sorted list of the items whose priorities
# fall in one narrow range. A bit for each bucket says whether it holds any. An item that does not
# fit, because it is outside the ring or would go deep into a long list, waits in a heap instead.
# So the width of a bucket decides only the speed, and never the order.

from cpython.mem cimport PyMem_RawFree
from libc.string cimport memcpy, memset

from gridpilot.search.heap cimport Item, Items, add_slot, comes_before, heap_pop, heap_push


cdef enum:
    RING = 2048  # buckets
    WORDS = 32  # of 64 bits, one for each bucket
    LONGEST_WALK = 8  # items of a list that a push may step over


cdef struct Bucket:
    int first, last  # indexes in `pool`


cdef struct CalendarQueue:
    double scale  # buckets for each unit of priority
    int rank_step  # 1 if the oldest of equal items comes out first, and -1 if the newest
    long long rank
    long long current  # the ring holds the buckets from this one to current + RING - 1
    int in_ring  # how many items
    int recycled  # the list of the pool's items that can be used again; -1 ends a list
    Items pool, heap
    unsigned long long[WORDS] occupied
    Bucket[RING] buckets


cdef inline void clear(CalendarQueue* queue) noexcept nogil:
    memset(queue.occupied, 0, sizeof(queue.occupied))
    queue.rank = queue.current = queue.in_ring = queue.pool.count = queue.heap.count = 0
    queue.recycled = -1


cdef inline int push(CalendarQueue* queue, double priority, int node) except -1 nogil:
    queue.rank += queue.rank_step
    cdef Item item = Item(priority, queue.rank, node, -1)
    cdef long long number = bucket_number(queue, priority)
    if <unsigned long long>(number - queue.current) >= RING:
        return heap_push(&queue.heap, item)

    if queue.recycled < 0:
        queue.recycled = add_slot(&queue.pool)
        queue.pool.items[queue.recycled].next = -1
    cdef int index = queue.recycled
    cdef Item* pool = queue.pool.items
    cdef int slot = number & (RING - 1)
    cdef Bucket* bucket = &queue.buckets[slot]
    cdef unsigned long long bit = (<unsigned long long>1) << (slot & 63)
    cdef int before, walked = 0
    if not queue.occupied[slot >> 6] & bit:
        queue.occupied[slot >> 6] |= bit
        bucket.first = bucket.last = index
    elif comes_before(&item, pool + bucket.first):
        item.next, bucket.first = bucket.first, index
    elif not comes_before(&item, pool + bucket.last):
        pool[bucket.last].next = index
        bucket.last = index
    else:
        before = bucket.first
        while comes_before(pool + pool[before].next, &item):
            before, walked = pool[before].next, walked + 1
            if walked == LONGEST_WALK:
                return heap_push(&queue.heap, item)
        item.next, pool[before].next = pool[before].next, index
    queue.recycled = pool[index].next
    pool[index] = item
    queue.in_ring += 1
    return 0


cdef inline int pop(CalendarQueue* queue) noexcept nogil:
    """Take the first item, and return its node. The queue must not be empty."""
    if not queue.in_ring:
        queue.current = bucket_number(queue, queue.heap.items[0].priority)
        return heap_pop(&queue.heap).node

    cdef long long number = queue.current
    cdef unsigned long long bits = queue.occupied[(number & (RING - 1)) >> 6] >> (number & 63)
    while not bits:
        number = (number | 63) + 1
        bits = queue.occupied[(number & (RING - 1)) >> 6]
    number += lowest_bit(bits)
    cdef int slot = number & (RING - 1)
    cdef int index = queue.buckets[slot].first
    cdef Item* item = queue.pool.items + index
    if queue.heap.count and comes_before(queue.heap.items, item):
        return heap_pop(&queue.heap).node

    queue.current = number
    queue.buckets[slot].first = item.next
    queue.occupied[slot >> 6] ^= (<unsigned long long>(item.next < 0)) << (slot & 63)
    item.next, queue.recycled = queue.recycled, index
    queue.in_ring -= 1
    return item.node


cdef inline long long bucket_number(const CalendarQueue* queue, double priority) noexcept nogil:
    """Priorities too large for a whole number share one bucket."""
    cdef double number = priority * queue.scale
    return <long long>(number if number < 1e18 else 1e18)


cdef inline int lowest_bit(unsigned long long bits) noexcept nogil:
    """The place of the lowest 1. On its own it is a power of 2, whose exponent a double holds."""
    cdef double power = <double><long long>(bits & (0 - bits))
    cdef unsigned long long pattern
    memcpy(&pattern, &power, sizeof(double))
    return <int>((pattern >> 52) & 2047) - 1023


cdef inline void release(CalendarQueue* queue) noexcept nogil:
    PyMem_RawFree(queue.pool.items)
    PyMem_RawFree(queue.heap.items)
