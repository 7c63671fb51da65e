cimport cython

from gridpilot.search._kernel cimport SearchKernel
from gridpilot.search.bucket_queue cimport BucketQueue, push
from gridpilot.search.constants cimport (
    GOAL, IN_FRONTIER, LENGTH_SHIFT, STRAIGHT_COST, TAG_MASK, VISITED
)


cdef class AStar(SearchKernel):
    cdef long long* costs  # g + tag, for each cell that is IN_FRONTIER or VISITED
    cdef object reached_array
    cdef int* reached  # those cells, to be cleared afterwards; see `set_cost`
    cdef long long reached_count, reached_room
    cdef int[8] move_cost
    cdef int long_axis_cost, short_axis_cost  # see `heuristic`
    cdef int frontier_size  # the cells in `frontier`, not counting outdated entries
    cdef BucketQueue frontier

    cdef int search(self, int start) except -1 nogil
    cdef int expand(self, int cell, int row, int col, long long cost, int arrival) except -1 nogil
    @cython.final
    cdef inline int add_neighbours(
        self, int cell, int row, int col, long long cost, bint simple_moves
    ) except -1 nogil
    cdef int begin(self, int start) except -1 nogil
    cdef int parent(self, int cell) noexcept nogil
    cdef int build_path(self, int start, int cell) except -1 nogil

    # Jump point search needs the rest too, and Cython inlines across modules only from a .pxd.

    @cython.final
    cdef inline long long heuristic(self, int row, int col) noexcept nogil:
        """h: the cost of reaching the box round the goals if there were no walls."""
        cdef long long rows = max(self.goal_top - row, row - self.goal_bottom, 0)
        cdef long long cols = max(self.goal_left - col, col - self.goal_right, 0)
        if self.simple_moves:
            return (rows + cols) * STRAIGHT_COST
        return max(rows, cols) * self.long_axis_cost + min(rows, cols) * self.short_axis_cost

    @cython.final
    cdef inline bint is_cheaper(self, Py_ssize_t cell, long long cost) noexcept nogil:
        """Whether cost < g[cell], which is infinite until the cell has been reached."""
        return not self.flags[cell] & (IN_FRONTIER | VISITED) or cost + TAG_MASK < self.costs[cell]

    @cython.final
    cdef inline void set_cost(
        self, Py_ssize_t cell, long long tagged_cost, int state
    ) noexcept nogil:
        """Lower g[cell], and make the cell's state IN_FRONTIER or VISITED."""
        cdef int old = self.flags[cell]
        self.frontier_size += (state == IN_FRONTIER) - (old & IN_FRONTIER != 0)
        self.costs[cell] = tagged_cost
        # Once the list is full, `clear_flags` sweeps the whole map and has no use for it.
        self.reached[min(self.reached_count, self.reached_room)] = cell
        self.reached_count += 1
        self.flags[cell] = old & GOAL | state

    @cython.final
    cdef inline int add_to_frontier(
        self, Py_ssize_t cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil:
        """Set g[cell], and the parent as `length` moves back, and push with priority g + h."""
        cdef long long tagged_cost = cost + move + (length << LENGTH_SHIFT)
        push(&self.frontier, cost + self.heuristic(row, col), cell, row, col, tagged_cost)
        self.set_cost(cell, tagged_cost, IN_FRONTIER)
        return 0
