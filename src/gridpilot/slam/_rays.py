# mypy: disable-error-code="valid-type, index, name-defined, attr-defined"
# ruff: noqa: F821
"""Works out what each beam of a scan shows, from its range and those of its neighbours.

Lengths are in cells. Ray and its kinds are declared in _rays.pxd.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, cos, fabs, pi, sqrt

LENGTHS = "x y dx dy free floor clear wedge depth noise sigma"
RAY = np.dtype([*((n, float) for n in LENGTHS.split()), ("kind", np.intc), ("is_joined", np.intc)])

WIDEST = cython.declare(cython.int, 8)  # beams on each side over which a range is averaged
MOST_OBLIQUE = cython.declare(cython.double, 3)  # 1 / cosine of the angle of incidence
WIDE = cython.declare(cython.double, pi / 4)  # a gap between echoes that is no mere window
BESIDE = cython.declare(cython.double, 0.75)  # a ray that passes an echo so near grazes it

# See `rays_of` in rays.py.
Rules = cython.struct(
    step=cython.double,
    reach=cython.double,
    open_reach=cython.double,
    least_floor=cython.double,
    most_floor=cython.double,
    inside=cython.double,
    noisiest=cython.double,
    gap=cython.double,
)


@cython.final
@cython.cclass
class Caster:
    """For a scan's `ranges` and their standard deviations, `noises`."""

    ranges: cython.double[::1]
    noises: cython.double[::1]
    rays: Ray[::1]
    count: cython.Py_ssize_t
    rules: Rules

    def __init__(self, ranges: np.ndarray, noises: np.ndarray, rules: dict) -> None:
        if len(ranges) != len(noises):
            raise ValueError("each range needs its noise")
        self.ranges, self.noises, self.rules, self.count = ranges, noises, rules, len(ranges)

    def cast(self, starts: cython.double[:, ::1], directions: cython.double[:, ::1]) -> np.ndarray:
        """The beams that say something, as RAY records."""
        if not starts.shape[0] == directions.shape[0] == self.count:
            raise ValueError("each range needs a start and a direction")
        self.rays = result = np.zeros(self.count, RAY)
        kept: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(self.count):
                self.rays[i].x, self.rays[i].y = starts[i, 0], starts[i, 1]
                self.rays[i].dx, self.rays[i].dy = directions[i, 0], directions[i, 1]
                self.measure(i)
            for i in range(self.count):
                if self.rays[i].kind != SILENT:
                    self.shade_neighbours(i)
            self.limit_open_floor()
            for i in range(self.count):
                self.rays[kept] = self.rays[i]
                kept += self.rays[i].kind != SILENT
            for i in range(kept):
                self.link(i, kept)
        return result[:kept]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def measure(self, i: cython.Py_ssize_t) -> cython.void:
        """Find a ray's kind, how far it is empty, and where its echo is."""
        ray: cython.pointer(Ray) = cython.address(self.rays[i])
        if self.ranges[i] == INFINITY:
            ray.kind, ray.free = NO_ECHO, self.rules.open_reach
        elif self.ranges[i] > 0:
            is_sharp: cython.bint = self.smooth(i) <= self.rules.noisiest
            length: cython.double = ray.depth + self.rules.inside
            # A cell is marked by the shortest of many echoes, so noise would thicken every wall.
            ray.depth = length + 0.5 * ray.sigma
            ray.kind = PASSES if ray.depth >= self.rules.reach else ECHO if is_sharp else VAGUE_ECHO
            # With no wall marked to stop it, noise would carry a ray into the wall.
            ray.free = min(length - (0.5 if ray.kind == ECHO else 3) * ray.sigma, self.rules.reach)
        if not ray.free > 0:
            ray.kind = SILENT
        ray.floor, ray.clear = ray.free, ray.free - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def smooth(self, i: cython.Py_ssize_t) -> cython.double:
        """Average an echo with others on its surface. Returns its noise across that surface.

        On a straight wall, the beams k to each side predict the one between them exactly. Such
        pairs are added while they agree with it, up to three sigmas away, so corners stay sharp.
        """
        noise, total, used, slope = self.noises[i], self.ranges[i], 1.0, 0.0
        k: cython.Py_ssize_t
        for k in range(1, min(WIDEST, i, self.count - 1 - i) + 1):
            aside: cython.double = k * fabs(self.rules.step) * self.ranges[i]
            if not aside < 3 * noise:
                break
            before, after = self.ranges[i - k], self.ranges[i + k]
            if not before + after < INFINITY:
                continue
            between: cython.double = 2 * cos(k * self.rules.step) / (1 / before + 1 / after)
            if fabs(between - total / used) > 3 * noise * sqrt(0.5 + 1 / used):
                break
            total, used, slope = total + 2 * between, used + 2, (after - before) / (2 * aside)
        self.rays[i].depth = total / used
        self.rays[i].noise, self.rays[i].sigma = noise, noise / sqrt(used)
        return noise / min(sqrt(1 + slope * slope), MOST_OBLIQUE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shade_neighbours(self, i: cython.Py_ssize_t) -> cython.void:
        """Beyond a ray's end, those beside it may only be grazing a wall."""
        end: cython.double = self.rays[i].free
        side: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for side in range(-1, 2, 2):
            for k in range(1, self.count // 4):
                other: cython.pointer(Ray) = cython.address(
                    self.rays[(i + side * k + self.count) % self.count]
                )
                other.clear = min(other.clear, end - 1)
                if other.kind != SILENT and k * fabs(self.rules.step) * end > BESIDE:
                    break

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def limit_open_floor(self) -> cython.void:
        """A narrow gap among echoes may be a window or a dark patch: no floor lies beyond it."""
        last: cython.Py_ssize_t = -1  # the latest beam with an echo, counted over two laps
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for i in range(self.count):
            if self.rays[i].kind == NO_ECHO:
                self.rays[i].floor = min(self.rays[i].floor, self.rules.most_floor)
        for i in range(2 * self.count):
            if not 0 < self.ranges[i % self.count] < INFINITY:
                continue
            if last >= 0 and (i - last) * fabs(self.rules.step) < WIDE:
                sides = min(self.ranges[last % self.count], self.ranges[i % self.count])
                for k in range(last + 1, i):
                    ray: cython.pointer(Ray) = cython.address(self.rays[k % self.count])
                    ray.floor = min(ray.free, max(sides, self.rules.least_floor))
            last = i

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, i: cython.Py_ssize_t, count: cython.Py_ssize_t) -> cython.void:
        """Find what lies between a ray and the next: floor, and perhaps wall."""
        a: cython.pointer(Ray) = cython.address(self.rays[i])
        b: cython.pointer(Ray) = cython.address(self.rays[(i + 1) % count])
        step, gap = self.rules.step, self.rules.gap
        sine: cython.double = (a.dx * b.dy - a.dy * b.dx) * (1 if step > 0 else -1)
        if sine > 0 and a.dx * b.dx + a.dy * b.dy > cos(WIDE):
            has_lost_beams: cython.bint = sine > 1.5 * fabs(step)
            a.wedge = (gap / 2 if has_lost_beams else gap) / sine
        dx, dy = end_x(b) - end_x(a), end_y(b) - end_y(a)
        # A step that noise could have made says nothing about which way the wall runs.
        a.is_joined = (
            3 * a.sigma < sqrt(dx * dx + dy * dy) < gap
            and is_in_line(cython.address(self.rays[(i + count - 1) % count]), a, b)
            and is_in_line(a, b, cython.address(self.rays[(i + 2) % count]))
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_in_line(
    a: cython.pointer(Ray), b: cython.pointer(Ray), c: cython.pointer(Ray)
) -> cython.bint:
    """Whether three rays have echoes on one straight line, as far as their noise can tell."""
    dx, dy = end_x(c) - end_x(a), end_y(c) - end_y(a)
    cross: cython.double = (end_x(b) - end_x(a)) * dy - (end_y(b) - end_y(a)) * dx
    is_near: cython.bint = fabs(cross) < (2 * b.sigma + 0.02) * sqrt(dx * dx + dy * dy)
    return is_near and a.kind == ECHO and b.kind == ECHO and c.kind == ECHO


def extent(rays: Ray[::1], x: cython.double, y: cython.double, radius: cython.double) -> tuple:
    """The lowest and highest y and x that rays, and a robot at (x, y), can change."""
    bottom, top, left, right = y - radius, y + radius, x - radius, x + radius
    i: cython.Py_ssize_t
    for i in range(rays.shape[0]):
        ray: Ray = rays[i]
        has_echo: cython.bint = ray.kind == ECHO or ray.kind == VAGUE_ECHO
        length: cython.double = ray.depth + 2 * ray.noise if has_echo else ray.free
        x, y = ray.x + ray.dx * length, ray.y + ray.dy * length
        bottom, top = min(bottom, ray.y, y), max(top, ray.y, y)
        left, right = min(left, ray.x, x), max(right, ray.x, x)
    return bottom, top, left, right
