cimport cython

from gridpilot.search._kernel cimport SearchKernel
from gridpilot.search.bucket_queue cimport BucketQueue, push
from gridpilot.search.constants cimport LENGTH_SHIFT, OPEN, TAG_MASK


cdef class AStar(SearchKernel):
    cdef long long* costs  # for each cell, baseline + g + tag
    cdef long long baseline
    cdef int[8] move_cost
    cdef int long_axis_cost, short_axis_cost  # see `heuristic`
    cdef int frontier_size  # the cells in `frontier`, not counting outdated entries
    cdef BucketQueue frontier

    cdef int search(self, int start) except -1 nogil
    cdef int expand(self, int cell, int row, int col, long long cost, int arrival) except -1 nogil
    cdef int begin(self, int start) except -1 nogil
    cdef int parent(self, int cell) noexcept nogil
    cdef int build_path(self, int start, int cell) except -1 nogil

    # Jump point search needs the rest too, and Cython inlines across modules only from a .pxd.

    @cython.final
    cdef inline long long heuristic(self, int row, int col) noexcept nogil:
        """h: the cost of reaching the box round the goals if there were no walls."""
        cdef long long rows = max(self.goal_top - row, row - self.goal_bottom, 0)
        cdef long long cols = max(self.goal_left - col, col - self.goal_right, 0)
        return max(rows, cols) * self.long_axis_cost + min(rows, cols) * self.short_axis_cost

    @cython.final
    cdef inline bint is_cheaper(self, Py_ssize_t cell, long long cost) noexcept nogil:
        """Whether cost < g[cell]. As an unsigned number, an earlier query's g is huge."""
        return <unsigned long long>(cost + TAG_MASK) < <unsigned long long>(
            self.costs[cell] - self.baseline
        )

    @cython.final
    cdef inline void set_cost(self, Py_ssize_t cell, long long tagged_cost) noexcept nogil:
        """Lower g[cell], which outdates any entry that the cell has in the frontier."""
        cdef long long old = self.costs[cell]
        self.frontier_size -= (self.baseline <= old) & (old < 0) & (old & OPEN != 0)
        self.costs[cell] = self.baseline + tagged_cost

    @cython.final
    cdef inline int add_to_frontier(
        self, Py_ssize_t cell, int row, int col, long long cost, int move, int length
    ) except -1 nogil:
        """Set g[cell], and the parent as `length` moves back, and push with priority g + h."""
        cdef long long tagged_cost = cost + move + OPEN + (length << LENGTH_SHIFT)
        push(&self.frontier, cost + self.heuristic(row, col), cell, tagged_cost)
        self.set_cost(cell, tagged_cost)
        self.frontier_size += 1
        return 0
