# mypy: disable-error-code="attr-defined, has-type"
"""The list that the searches use while they do not hold the GIL."""

import cython
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawRealloc


class IntList:
    """A growing array of C ints: the first `count` of `items`."""

    def __dealloc__(self) -> None:
        if self.capacity:
            PyMem_RawFree(self.items)

    def reserve(self, capacity: cython.Py_ssize_t) -> cython.int:
        size: cython.size_t = capacity * cython.sizeof(cython.int)
        items: cython.p_void = PyMem_RawRealloc(self.items, size)
        if items == cython.NULL:
            with cython.gil:
                raise MemoryError
        self.items, self.capacity = cython.cast(cython.p_int, items), capacity
        return 0

    def append(self, item: cython.int) -> cython.int:
        if self.count == self.capacity:
            self.reserve(2 * self.capacity + 256)
        self.items[self.count] = item
        self.count += 1
        return 0

    def pop(self) -> cython.int:
        self.count -= 1
        return self.items[self.count]

    def grow(self, more: cython.Py_ssize_t) -> cython.p_int:
        """Add `more` ints at the end for the caller to fill, and return the first's address."""
        if self.count + more > self.capacity:
            self.reserve(2 * self.capacity + more + 256)
        self.count += more
        return self.items + self.count - more

    def borrow(self, first: cython.p_int, count: cython.Py_ssize_t) -> cython.void:
        """Become a view of another array, without copying. Such a list must never grow."""
        self.items, self.count = first, count

    def reverse(self) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(self.count // 2):
            j: cython.Py_ssize_t = self.count - 1 - i
            self.items[i], self.items[j] = self.items[j], self.items[i]

    def take_bytes(self) -> bytes:
        """Empty the list, and return what it held."""
        size: cython.Py_ssize_t = self.count * cython.sizeof(cython.int)
        self.count = 0
        return cython.cast(cython.p_char, self.items)[:size] if size else b""
