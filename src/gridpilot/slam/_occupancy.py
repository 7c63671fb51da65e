# mypy: disable-error-code="valid-type, index, attr-defined"
"""Enters one scan's rays in an occupancy grid. Lengths are in cells, and rows count upwards."""

import cython
import numpy as np
from cython.cimports.gridpilot.slam._rays import ECHO, NO_ECHO, PASSES, VAGUE_ECHO, Ray
from cython.cimports.libc.math import fabs, sqrt

UNKNOWN = cython.declare(cython.schar, -1)
FREE = cython.declare(cython.schar, 0)
OCCUPIED = cython.declare(cython.schar, 100)

# See SensorModel in occupancy.py.
Model = cython.struct(
    hit=cython.int,
    miss=cython.int,
    sparse_miss=cython.int,
    graze=cython.int,
    sparse_graze=cython.int,
    no_echo=cython.int,
    least=cython.int,
    wall=cython.int,
    most=cython.int,
)


@cython.final
@cython.cclass
class Update:
    """One scan's changes to `cells` and their `scores`. A score changes only once in a scan.

    Attributes:
        bounds: the lowest and highest row and column: of all changes to the cells, and of those
            to the walls.
    """

    cells: cython.schar[:, ::1]
    scores: cython.schar[:, ::1]
    is_done: cython.uchar[:, ::1]
    model: Model
    bounds = cython.declare(cython.Py_ssize_t[:, ::1], visibility="readonly")

    def __init__(self, cells: np.ndarray, scores: np.ndarray, model: dict) -> None:
        if cells.shape != scores.shape:
            raise ValueError("each cell needs a score")
        self.cells, self.scores, self.model = cells, scores, model
        self.is_done = np.zeros(cells.shape, np.uint8)
        self.bounds = np.array([[2**30, -1] * 2] * 2, np.intp)

    def draw(self, rays: Ray[::1], dense_to: cython.double) -> None:
        """Enter rays, which this changes. As far as `dense_to`, they are under a cell apart."""
        count: cython.Py_ssize_t = rays.shape[0]
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(count):
                if rays[i].kind == ECHO and self.is_behind_wall(rays[i]):
                    rays[i].kind = PASSES
            # Echoes come first, since they outrank the rays that pass through the same cell.
            for i in range(count):
                if rays[i].kind == ECHO:
                    after: Ray = rays[(i + 1) % count]
                    is_joined: cython.bint = rays[i].is_joined and after.kind == ECHO
                    self.mark(rays[i], after if is_joined else rays[i])
                elif rays[i].kind == VAGUE_ECHO:
                    self.confirm(rays[i])
            for i in range(count):
                rays[i].floor = self.trace(rays[i], rays[i].kind == NO_ECHO, dense_to)
            for i in range(count):
                self.fill(rays[i], rays[(i + 1) % count])

    def stand(self, x: cython.double, y: cython.double, radius: cython.double) -> None:
        """Where the robot stands is floor, though its lidar may not see it."""
        row: cython.Py_ssize_t
        for row in range(whole(y - radius), whole(y + radius) + 1):
            off: cython.double = max(fabs(row + 0.5 - y) - 0.5, 0)
            half: cython.double = sqrt(max(radius * radius - off * off, 0))
            self.show_floor(row, whole(x - half), whole(x + half) + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_behind_wall(self, ray: Ray) -> cython.bint:
        """Noise carries some echoes through a wall or past a corner, where no beam can undo it."""
        back: cython.int
        for back in range(2, 6):
            if back < 4 * ray.noise and self.is_wall_at(ray, ray.depth - back):
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def mark(self, ray: Ray, to: Ray) -> cython.void:
        """Count a hit in each cell on the line from one ray's echo to another's."""
        x, y = ray.x + ray.dx * ray.depth, ray.y + ray.dy * ray.depth
        dx, dy = to.x + to.dx * to.depth - x, to.y + to.dy * to.depth - y
        steps: cython.Py_ssize_t = whole(min(max(fabs(dx), fabs(dy)), 100)) + 1
        step: cython.Py_ssize_t
        for step in range(steps):
            self.hit(x + dx * step / steps, y + dy * step / steps)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def confirm(self, ray: Ray) -> cython.void:
        """Or a chair's leg would be worn away from afar, by the rays that just miss it."""
        spread: cython.Py_ssize_t = whole(min(2 * ray.noise, 50))
        step: cython.Py_ssize_t
        for step in range(-spread, spread + 1):
            at: cython.double = ray.depth + step
            if self.is_wall_at(ray, at):
                self.hit(ray.x + ray.dx * at, ray.y + ray.dy * at)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def trace(self, ray: Ray, has_no_echo: cython.bint, dense_to: cython.double) -> cython.double:
        """Count a miss in each cell that a ray crosses. Returns how far it has found floor.

        It finds none behind a wall, unless it has taken that wall away.
        """
        row: cython.Py_ssize_t = whole(ray.y)
        col: cython.Py_ssize_t = whole(ray.x)
        # Lengths along the ray: for each cell crossed, and to the next line of the grid.
        per_col: cython.double = 1 / (fabs(ray.dx) + 1e-12)
        per_row: cython.double = 1 / (fabs(ray.dy) + 1e-12)
        to_col: cython.double = per_col * (col + 1 - ray.x if ray.dx > 0 else ray.x - col)
        to_row: cython.double = per_row * (row + 1 - ray.y if ray.dy > 0 else ray.y - row)
        model: Model = self.model
        found: cython.double = ray.floor
        rows, cols = self.cells.shape[0], self.cells.shape[1]
        while 0 <= row < rows and 0 <= col < cols and min(to_col, to_row) < ray.free:
            score: cython.int = self.scores[row, col]
            if score > model.least:
                at: cython.double = min(to_col, to_row)
                miss: cython.int = model.miss if at < dense_to else model.sparse_miss
                if at > ray.clear:
                    miss = (
                        0 if has_no_echo else model.graze if at < dense_to else model.sparse_graze
                    )
                elif has_no_echo:
                    miss = min(miss, model.no_echo)
                if score > 0 or at < found:
                    self.count(row, col, -miss)
                if self.scores[row, col] <= 0 and (at < found or self.cells[row, col] == OCCUPIED):
                    self.set(row, col, FREE)
                if score > 0 and self.cells[row, col] != FREE:
                    found = min(found, at)
            if to_col < to_row:
                col, to_col = col + (1 if ray.dx > 0 else -1), to_col + per_col
            else:
                row, to_row = row + (1 if ray.dy > 0 else -1), to_row + per_row
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fill(self, a: Ray, b: Ray) -> cython.void:
        """Take the triangle between two rays for floor, short of where a corner could poke in."""
        length: cython.double = min(a.floor, b.floor, a.wedge)
        length -= 1 + length * sqrt((a.dx - b.dx) ** 2 + (a.dy - b.dy) ** 2)
        if not length > 0:
            return
        # The corners, from the first ray's start: that start, and the two ends.
        xs, ys = cython.declare(cython.double[4]), cython.declare(cython.double[4])
        xs[0] = xs[3] = ys[0] = ys[3] = 0
        xs[1], ys[1] = a.dx * length, a.dy * length
        xs[2], ys[2] = b.x - a.x + b.dx * length, b.y - a.y + b.dy * length
        slopes = cython.declare(cython.double[3])
        side: cython.int
        for side in range(3):
            slopes[side] = (xs[side + 1] - xs[side]) / (ys[side + 1] - ys[side] + 1e-300)
        row: cython.Py_ssize_t
        first: cython.Py_ssize_t = max(whole(a.y + min(0, ys[1], ys[2]) + 0.5), 0)
        end: cython.Py_ssize_t = min(whole(a.y + max(0, ys[1], ys[2]) + 0.5), self.cells.shape[0])
        for row in range(first, end):
            y, left, right = row + 0.5 - a.y, 1e9, -1e9
            for side in range(3):
                if (ys[side] <= y) != (ys[side + 1] <= y):
                    x = xs[side] + (y - ys[side]) * slopes[side]
                    left, right = min(left, x), max(right, x)
            self.show_floor(row, whole(a.x + left + 0.5), whole(a.x + right + 0.5))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def show_floor(
        self, row: cython.Py_ssize_t, first: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        col: cython.Py_ssize_t
        if 0 <= row < self.cells.shape[0]:
            for col in range(max(first, 0), min(end, self.cells.shape[1])):
                if self.cells[row, col] == UNKNOWN:
                    self.set(row, col, FREE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_wall_at(self, ray: Ray, length: cython.double) -> cython.bint:
        x, y = ray.x + ray.dx * length, ray.y + ray.dy * length
        return self.holds(x, y) and self.cells[whole(y), whole(x)] == OCCUPIED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def hit(self, x: cython.double, y: cython.double) -> cython.void:
        if self.holds(x, y):
            self.count(whole(y), whole(x), self.model.hit)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def count(
        self, row: cython.Py_ssize_t, col: cython.Py_ssize_t, evidence: cython.int
    ) -> cython.void:
        if self.is_done[row, col]:
            return
        self.is_done[row, col] = evidence != 0
        score: cython.int = self.scores[row, col] + evidence
        self.scores[row, col] = min(max(score, self.model.least), self.model.most)
        if score >= self.model.wall:
            self.set(row, col, OCCUPIED)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def set(
        self, row: cython.Py_ssize_t, col: cython.Py_ssize_t, value: cython.schar
    ) -> cython.void:
        old: cython.schar = self.cells[row, col]
        self.cells[row, col] = value
        k: cython.int
        for k in range(0 if old == value else 1 + (OCCUPIED in (old, value))):
            self.bounds[k, 0] = min(self.bounds[k, 0], row)
            self.bounds[k, 1] = max(self.bounds[k, 1], row)
            self.bounds[k, 2] = min(self.bounds[k, 2], col)
            self.bounds[k, 3] = max(self.bounds[k, 3], col)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def holds(self, x: cython.double, y: cython.double) -> cython.bint:
        return 0 <= x < self.cells.shape[1] and 0 <= y < self.cells.shape[0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def whole(value: cython.double) -> cython.Py_ssize_t:
    """The index of the cell that holds a coordinate; -1 for any before the first."""
    return cython.cast(cython.Py_ssize_t, value) if value >= 0 else -1
