# An exact priority queue for any costs, which usually pushes and pops in constant time.
#
# It is a calendar queue: a ring of buckets, each a short sorted list of the items whose priorities
# fall in one narrow range. A bit for each bucket says whether it holds any. An item that does not
# fit, because it is outside the ring or would go deep into a long list, waits in a heap instead.
# So the width of a bucket decides only the speed, and never the order.

from cpython.mem cimport PyMem_RawFree
from libc.math cimport INFINITY, nextafter

from gridpilot.grid.bits cimport lowest_bit
from gridpilot.search.heap cimport Item, Items, add_slot, comes_before, heap_pop, heap_push


cdef enum:
    RING = 2048  # buckets
    WORDS = 32  # of 64 bits, one for each bucket
    LONGEST_WALK = 8  # items of a list that a push may step over


cdef struct CalendarQueue:  # all zeros is a valid one to `clear`
    double scale  # buckets for each unit of priority
    long long rank_step  # 1 if the oldest of equal items comes out first, and -1 if the newest
    long long rank
    long long current  # the ring holds the buckets from this one to current + RING - 1
    Items heap
    Items pool  # the items of the lists. Item 0, of infinite priority, ends every list.
    int recycled  # the list of the pool's items that can be used again
    int in_ring  # how many items
    unsigned long long[WORDS] occupied
    int[RING] first  # of each bucket's list
    int[RING] last  # kept only where the oldest comes out first, and valid if `first` is not 0


cdef inline int clear(CalendarQueue* queue) except -1 nogil:
    cdef int word
    for word in range(WORDS):
        while queue.occupied[word]:
            queue.first[64 * word + lowest_bit(queue.occupied[word])] = 0
            queue.occupied[word] &= queue.occupied[word] - 1
    queue.rank = queue.current = queue.in_ring = queue.recycled = 0
    queue.pool.count = queue.heap.count = 0
    add_slot(&queue.pool)
    queue.pool.items[0] = Item(INFINITY, 0, 0, 0, 0, 0, 0)
    return 0


cdef inline int push(
    CalendarQueue* queue, double priority, int node, int row, int col, double g
) except -1 nogil:
    queue.rank += queue.rank_step
    cdef Item item = Item(priority, queue.rank, 0, node, row, col, g)
    cdef long long number = bucket_number(queue, priority)
    if <unsigned long long>(number - queue.current) >= RING:
        return heap_push(&queue.heap, item)
    if not queue.recycled:
        queue.recycled = add_slot(&queue.pool)
        queue.pool.items[queue.recycled].next = 0

    cdef Item* pool = queue.pool.items
    cdef int index = queue.recycled, walked = 0
    cdef int bucket = number & (RING - 1)
    cdef int* link = &queue.first[bucket]  # what is to point to the new item
    cdef double ahead_of = priority  # the item goes before the first of at least this priority
    if queue.rank_step > 0:
        if not link[0] or pool[queue.last[bucket]].priority <= priority:
            link = &pool[queue.last[bucket]].next if link[0] else link
            queue.last[bucket] = index
        else:
            ahead_of = nextafter(priority, INFINITY)
    while pool[link[0]].priority < ahead_of:
        if walked == LONGEST_WALK:
            return heap_push(&queue.heap, item)
        link, walked = &pool[link[0]].next, walked + 1
    queue.recycled = pool[index].next
    item.next, link[0] = link[0], index
    pool[index] = item
    queue.occupied[bucket >> 6] |= (<unsigned long long>1) << (bucket & 63)
    queue.in_ring += 1
    return 0


cdef inline Item pop(CalendarQueue* queue) noexcept nogil:
    """Take the first item. The queue must not be empty."""
    if not queue.in_ring:
        queue.current = bucket_number(queue, queue.heap.items[0].priority)
        return heap_pop(&queue.heap)

    cdef long long number = queue.current
    cdef unsigned long long bits = queue.occupied[(number & (RING - 1)) >> 6] >> (number & 63)
    while not bits:
        number = (number | 63) + 1
        bits = queue.occupied[(number & (RING - 1)) >> 6]
    number += lowest_bit(bits)
    cdef int bucket = number & (RING - 1)
    cdef int index = queue.first[bucket]
    cdef Item* item = queue.pool.items + index
    if queue.heap.count and comes_before(queue.heap.items, item):
        return heap_pop(&queue.heap)

    queue.current, queue.first[bucket] = number, item.next
    queue.occupied[bucket >> 6] ^= (<unsigned long long>(item.next == 0)) << (bucket & 63)
    item.next, queue.recycled = queue.recycled, index
    queue.in_ring -= 1
    return item[0]


cdef inline Item* likely_next(const CalendarQueue* queue) noexcept nogil:
    """A quick guess at the item that will be taken next, or else item 0."""
    cdef int bucket = queue.current & (RING - 1)
    cdef unsigned long long bits = queue.occupied[bucket >> 6] >> (bucket & 63)
    bucket += lowest_bit(bits | (<unsigned long long>1) << 63)
    return queue.pool.items + queue.first[bucket & (RING - 1)]


cdef inline long long bucket_number(const CalendarQueue* queue, double priority) noexcept nogil:
    """Priorities too large for a whole number share one bucket."""
    cdef double number = priority * queue.scale
    return <long long>(number if number < 1e18 else 1e18)


cdef inline void release(CalendarQueue* queue) noexcept nogil:
    PyMem_RawFree(queue.pool.items)
    PyMem_RawFree(queue.heap.items)
