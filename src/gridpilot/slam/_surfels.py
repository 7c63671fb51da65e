# mypy: disable-error-code="index, operator, valid-type, attr-defined, name-defined, has-type"
# ruff: noqa: F821
"""Walls as surfels: short pieces of surface, each the mean of the echoes that fell on it.

Unlike a grid's cell, a surfel is exact to a fraction of the lidar's noise, and tells the two sides
of a thin wall apart. A spatial hash holds them, so memory follows the length of wall seen.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Realloc
from cython.cimports.libc.math import cos, fabs, floor, sin, sqrt

# Lengths in tolerances.
CELL = cython.declare(cython.double, 4.0)  # of the hash; a search reaches half of it
HALF_WIDTH = cython.declare(cython.double, 0.5)  # of a surfel
THICKNESS = cython.declare(cython.double, 0.8)  # beyond its noise, by which an echo may miss it
SMOOTHEST = cython.declare(cython.double, 0.05)  # no echo is taken to be more exact

SAME_SIDE = cython.declare(cython.double, 0.7)  # the least cosine between normals of one surface
FARTHEST = cython.declare(cython.double, 1e5)  # m; points beyond it are ignored


class Surfels:
    """Threads may share one that is no longer added to.

    Points are rows as in View.points. `tolerance` is the unit of length, as in View.
    """

    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.reserve(64)

    def __len__(self) -> int:
        return self.count

    def __dealloc__(self) -> None:
        PyMem_Free(self.items)
        PyMem_Free(self.buckets)

    def add(self, points: cython.double[:, ::1], proof: cython.double) -> None:
        """Enter the points of one scan, which is so much `proof` that they stand still."""
        least = (SMOOTHEST * self.tolerance) ** 2
        self.reserve(self.count + len(points))
        self.scans += 1
        i: cython.Py_ssize_t
        for i in range(points.shape[0] if points.shape[1] == 6 else 0):
            precision = 1 / (points[i, 4] + least)
            self.insert(points[i, 0], points[i, 1], points[i, 2], points[i, 3], precision, proof)

    def merge(self, other: Surfels, pose: Sequence[float]) -> None:
        """Enter all of another, whose frame stands at `pose`."""
        x, y = cython.cast(cython.double, pose[0]), cython.cast(cython.double, pose[1])
        c, s = cos(pose[2]), sin(pose[2])
        self.reserve(self.count + other.count)
        self.scans += 1
        i: cython.int
        with cython.nogil:
            for i in range(other.count):
                p: Surfel = other.items[i]
                u, v = x + c * p.x - s * p.y, y + s * p.x + c * p.y
                a, b = c * p.normal_x - s * p.normal_y, s * p.normal_x + c * p.normal_y
                self.insert(u, v, a, b, p.precision, p.proof)

    def points(self) -> np.ndarray:
        """The surfels as points. The last column is the proof that each stands still."""
        result = np.empty((self.count, 6))
        rows: cython.double[:, ::1] = result
        i: cython.int
        for i in range(self.count):
            p: Surfel = self.items[i]
            rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3] = p.x, p.y, p.normal_x, p.normal_y
            rows[i, 4], rows[i, 5] = 1 / p.precision, p.proof
        return result

    def nearest(
        self,
        x: cython.double,
        y: cython.double,
        a: cython.double,
        b: cython.double,
        along: cython.double,
        across: cython.double,
    ) -> cython.int:
        """The nearest surfel that faces like (a, b), within these distances from (x, y); or -1."""
        best: cython.int = -1
        least: cython.double = 1e18
        half: cython.double = CELL / 2 * self.tolerance
        corner: cython.int
        for corner in range(4 if fabs(x) + fabs(y) < FARTHEST else 0):
            dx, dy = half if corner & 1 else -half, half if corner & 2 else -half
            i: cython.int = self.buckets[self.bucket(x + dx, y + dy)]
            while i >= 0:
                p: cython.pointer(Surfel) = cython.address(self.items[i])
                dx, dy = x - p.x, y - p.y
                if (
                    dx * dx + dy * dy < least
                    and a * p.normal_x + b * p.normal_y > SAME_SIDE
                    and fabs(dx * p.normal_y - dy * p.normal_x) < along
                    and fabs(dx * p.normal_x + dy * p.normal_y) < across
                ):
                    best, least = i, dx * dx + dy * dy
                i = p.next
        return best

    def insert(
        self,
        x: cython.double,
        y: cython.double,
        a: cython.double,
        b: cython.double,
        precision: cython.double,
        proof: cython.double,
    ) -> cython.void:
        """Average a point into its surfel, or make it one. There must be room for one more."""
        if not (a * a + b * b > 0.5 and fabs(x) + fabs(y) < FARTHEST and precision > 0):
            return
        across: cython.double = THICKNESS * self.tolerance + 3 / sqrt(precision)
        i: cython.int = self.nearest(x, y, a, b, HALF_WIDTH * self.tolerance, across)
        if i < 0:
            first: cython.p_int = cython.address(self.buckets[self.bucket(x, y)])
            self.items[self.count] = Surfel(x, y, a, b, precision, proof, self.scans, first[0])
            first[0] = self.count
            self.count += 1
            return
        p: cython.pointer(Surfel) = cython.address(self.items[i])
        p.precision += precision
        share: cython.double = precision / p.precision
        a, b = p.normal_x + share * (a - p.normal_x), p.normal_y + share * (b - p.normal_y)
        p.normal_x, p.normal_y = a / sqrt(a * a + b * b), b / sqrt(a * a + b * b)
        p.x, p.y = p.x + share * (x - p.x), p.y + share * (y - p.y)
        if p.last_scan != self.scans:
            p.proof, p.last_scan = p.proof + proof, self.scans

    def bucket(self, x: cython.double, y: cython.double) -> cython.int:
        size: cython.double = CELL * self.tolerance
        column: cython.longlong = cython.cast(cython.longlong, floor(x / size))
        row: cython.longlong = cython.cast(cython.longlong, floor(y / size))
        return (column * 73856093 + row * 19349663) & (self.capacity - 1)

    def index(self) -> cython.void:
        i: cython.int
        for i in range(self.capacity):
            self.buckets[i] = -1
        for i in range(self.count):
            first: cython.int = self.bucket(self.items[i].x, self.items[i].y)
            self.items[i].next, self.buckets[first] = self.buckets[first], i

    def reserve(self, capacity: cython.int) -> cython.void:
        """Make room for so many. There is a bucket for each, and their number is a power of 2."""
        size: cython.int = max(self.capacity, 1)
        while size < capacity:
            size *= 2
        if size == self.capacity:
            return
        items = PyMem_Realloc(self.items, size * cython.sizeof(Surfel))
        if items:
            self.items = cython.cast(cython.pointer(Surfel), items)
        buckets = PyMem_Realloc(self.buckets, size * cython.sizeof(cython.int))
        if buckets:
            self.buckets = cython.cast(cython.p_int, buckets)
        if not (items and buckets):
            raise MemoryError
        self.capacity = size
        self.index()
