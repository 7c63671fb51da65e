# mypy: disable-error-code="valid-type, index"
"""An elastic band: relaxes a line as if it were a thin rod that walls push on."""

import cython
import numpy as np
from cython.cimports.gridpilot.grid._walls import Near, Walls
from cython.cimports.libc.math import atan2, fabs, pow, sqrt

EASING = cython.declare(cython.double, 5)  # points over which a new bend sets in
MOST_WIDENING = cython.declare(cython.double, 0.15)  # as a share of the pull of the tension
SETTLED = cython.declare(cython.double, 0.01)  # a step, in spacings, too small to go on for


@cython.final
@cython.cclass
class Band:
    """A line of evenly spaced points that seeks the least of length + bending + wall nearness.

    Each round moves the points sideways by one Newton step, whose equations have five
    diagonals, and spaces them evenly again. The first `head` and last `tail` points stay.
    """

    walls: Walls
    points: cython.double[:, ::1]
    other: cython.double[:, ::1]
    count: cython.Py_ssize_t
    head: cython.Py_ssize_t
    tail: cython.Py_ssize_t
    # One value for each point; `near` and `far` are the two upper diagonals.
    s: cython.double[::1]
    turn: cython.double[::1]
    nx: cython.double[::1]
    ny: cython.double[::1]
    diagonal: cython.double[::1]
    near: cython.double[::1]
    far: cython.double[::1]
    step: cython.double[::1]
    most_left: cython.double[::1]
    most_right: cython.double[::1]

    def __init__(self, walls: Walls, points: np.ndarray, head: int, tail: int) -> None:
        if not (head >= 1 and tail >= 1 and len(points) > head + tail):
            raise ValueError("a band needs fixed ends and a point between them")
        self.walls, self.count, self.head, self.tail = walls, len(points), head, tail
        self.points, self.other = points.copy(), points.copy()
        rows = np.zeros((10, self.count + 2))
        self.s, self.turn, self.nx, self.ny, self.diagonal = rows[:5]
        self.near, self.far, self.step, self.most_left, self.most_right = rows[5:]

    def relax(
        self,
        radius: cython.double,
        room: cython.double,
        bend: cython.double,
        tension: cython.double,
        push: cython.double,
        rounds: cython.int,
    ) -> np.ndarray:
        """The relaxed points. Walls push from `room` beyond `radius`; bends tend to radius `bend`.

        Damping rises round by round: the first move whole stretches, the last only iron out
        kinks. Without tension there are only those, and the line keeps its shape.
        """
        damping: cython.double = 0.002 if tension else 4
        growth: cython.double = pow(4 / damping, 1.0 / max(rounds - 3, 1))
        with cython.nogil:
            for _ in range(rounds):
                spacing: cython.double = self.measure()
                if not spacing > 0:
                    break
                self.add_rod(spacing, bend, tension, damping * spacing / (bend * bend))
                damping *= growth
                self.add_walls(spacing, radius, room, push)
                self.solve()
                largest: cython.double = self.move(spacing)
                self.space_evenly()
                if largest < SETTLED * spacing:
                    break
        return np.asarray(self.points)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def measure(self) -> cython.double:
        """Find each point's distance along, left normal and turn; return the mean spacing."""
        i: cython.Py_ssize_t
        ax: cython.double = 0
        ay: cython.double = 0
        for i in range(self.count - 1):
            bx: cython.double = self.points[i + 1, 0] - self.points[i, 0]
            by: cython.double = self.points[i + 1, 1] - self.points[i, 1]
            length: cython.double = sqrt(bx * bx + by * by) + 1e-12
            bx, by = bx / length, by / length
            self.s[i + 1] = self.s[i] + length
            if i:
                self.turn[i] = atan2(ax * by - ay * bx, ax * bx + ay * by)
                length = sqrt((ax + bx) * (ax + bx) + (ay + by) * (ay + by)) + 1e-12
                self.nx[i], self.ny[i] = -(ay + by) / length, (ax + bx) / length
            ax, ay = bx, by
        last: cython.Py_ssize_t = self.count - self.tail
        return (self.s[last] - self.s[self.head - 1]) / (last - self.head + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_rod(
        self, h: cython.double, bend: cython.double, tension: cython.double, damping: cython.double
    ) -> cython.void:
        """The forces (in `step`) and stiffness of length and of bending."""
        stiff: cython.double = 2 * bend * bend / (h * h * h)
        first: cython.Py_ssize_t = self.head - 1
        i: cython.Py_ssize_t
        for i in range(self.head, self.count - self.tail):
            before: cython.double = self.weight(i - 1)
            here: cython.double = self.weight(i)
            after: cython.double = self.weight(i + 1)
            turn: cython.double = self.turn[i]
            change: cython.double = (
                before * self.turn[i - 1] - 2 * here * turn + after * self.turn[i + 1]
            )
            if first > 1:  # the extra weight holds the turn to that of the fixed curve
                extra: cython.double = max(before, 1) - 2 * here + max(after, 1)
                change -= extra * self.turn[first - 1]
            # A bend that is too tight widens. Unbounded, a corner would throw a loop into the open.
            pull: cython.double = max(1 - stiff * h * turn * turn / 2, -MOST_WIDENING)
            self.step[i] = tension * turn * pull - stiff * h * change
            self.diagonal[i] = (before + 4 * here + after) * stiff + 2 / h + damping
            self.near[i] = -2 * (here + after) * stiff - 1 / h
            self.far[i] = after * stiff

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weight(self, i: cython.Py_ssize_t) -> cython.double:
        """How much a point's turn counts. After a fixed curve the bend must change gradually."""
        if i == 0 or i == self.count - 1:
            return 0
        if self.head > 2:
            return max(EASING / (i - self.head + 2), 1)
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_walls(
        self, h: cython.double, radius: cython.double, room: cython.double, push: cython.double
    ) -> cython.void:
        """The push of the nearest wall on each side, and how far each point may move.

        The push grows as 1 / gap - 1 / room. A point may move by 0.7 of its gap in one round.
        """
        sides = cython.declare(Near[2])
        last: cython.Py_ssize_t = self.count - self.tail
        limit: cython.double = radius + 1.5 * room
        first_end: cython.double = self.clearance(self.head - 1, limit)
        last_end: cython.double = self.clearance(last, limit)
        i: cython.Py_ssize_t
        k: cython.int
        for i in range(self.head, last):
            # Next to a fixed end that is close to a wall, the line may be close as well.
            from_first: cython.double = first_end + 0.3 * (self.s[i] - self.s[self.head - 1])
            from_last: cython.double = last_end + 0.3 * (self.s[last] - self.s[i])
            body: cython.double = min(radius, min(from_first, from_last) - 0.6 * room)
            nx: cython.double = self.nx[i]
            ny: cython.double = self.ny[i]
            self.walls.sides(self.points[i, 0], self.points[i, 1], nx, ny, limit, sides, sides + 1)
            for k in range(2):
                spare: cython.double = max(sides[k].distance - body, 0.05 * room)
                facing: cython.double = (sides[k].dx * nx + sides[k].dy * ny) / (
                    sides[k].distance + 1e-12
                )
                self.step[i] -= h * push * facing * 2 * max(1 / spare - 1 / room, 0)
                fade: cython.double = min(max(3 - 2 * spare / room, 0), 1)
                self.diagonal[i] += h * push * facing * facing * fade * 2 / (spare * spare)
                if k:
                    self.most_right[i] = 0.7 * spare / max(fabs(facing), 0.5)
                else:
                    self.most_left[i] = 0.7 * spare / max(fabs(facing), 0.5)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clearance(self, i: cython.Py_ssize_t, limit: cython.double) -> cython.double:
        return self.walls.nearest(self.points[i, 0], self.points[i, 1], limit).distance

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def solve(self) -> cython.void:
        """Turn the forces in `step` into sideways moves, by Gaussian elimination."""
        last: cython.Py_ssize_t = self.count - self.tail
        i: cython.Py_ssize_t
        for i in range(self.head, last):
            one: cython.double = self.near[i] / self.diagonal[i]
            two: cython.double = self.far[i] / self.diagonal[i]
            self.diagonal[i + 1] -= one * self.near[i]
            self.near[i + 1] -= one * self.far[i]
            self.diagonal[i + 2] -= two * self.far[i]
            self.step[i + 1] -= one * self.step[i]
            self.step[i + 2] -= two * self.step[i]
        self.step[last] = self.step[last + 1] = 0
        for i in range(last - 1, self.head - 1, -1):
            self.step[i] -= self.near[i] * self.step[i + 1] + self.far[i] * self.step[i + 2]
            self.step[i] /= self.diagonal[i]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move(self, h: cython.double) -> cython.double:
        """Take the share of each step that is safe, and return the largest step.

        Neighbours' shares differ by a tenth at most, so that no kink is made.
        """
        last: cython.Py_ssize_t = self.count - self.tail
        share: cython.p_double = cython.address(self.diagonal[0])
        largest: cython.double = 0
        i: cython.Py_ssize_t
        share[self.head - 1] = share[last] = 1
        for i in range(self.head, last):
            step: cython.double = self.step[i]
            most: cython.double = self.most_left[i] if step > 0 else self.most_right[i]
            if step * self.turn[i] > 0:  # inside a bend, neighbours must not cross
                most = min(most, 0.6 * h / fabs(self.turn[i]))
            share[i] = min(1, most / (fabs(step) + 1e-12), 1.1 * share[i - 1])
            largest = max(largest, fabs(step))
        for i in range(last - 1, self.head - 1, -1):
            share[i] = min(share[i], 1.1 * share[i + 1])
            self.points[i, 0] += share[i] * self.step[i] * self.nx[i]
            self.points[i, 1] += share[i] * self.step[i] * self.ny[i]
        return largest

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def space_evenly(self) -> cython.void:
        """Slide the free points along the arcs between them."""
        h: cython.double = self.measure()
        last: cython.Py_ssize_t = self.count - self.tail
        j: cython.Py_ssize_t = self.head - 1
        i: cython.Py_ssize_t
        for i in range(self.head, last):
            s: cython.double = self.s[self.head - 1] + (i - self.head + 1) * h
            while j < last - 1 and self.s[j + 1] < s:
                j += 1
            u: cython.double = (s - self.s[j]) / (self.s[j + 1] - self.s[j])
            dx: cython.double = self.points[j + 1, 0] - self.points[j, 0]
            dy: cython.double = self.points[j + 1, 1] - self.points[j, 1]
            bulge: cython.double = u * (1 - u) / 6
            bulge *= (2 - u) * self.turn[j] + (1 + u) * self.turn[j + 1]
            self.other[i, 0] = self.points[j, 0] + u * dx + bulge * dy
            self.other[i, 1] = self.points[j, 1] + u * dy - bulge * dx
        for i in range(self.head, last):
            self.points[i, 0], self.points[i, 1] = self.other[i, 0], self.other[i, 1]
