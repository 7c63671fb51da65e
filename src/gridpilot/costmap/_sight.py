# mypy: disable-error-code="valid-type, index"
"""Two questions to one scan: how far past a place it sees, and how far the body can move."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, acos, atan, atan2, fabs, pi, sqrt


@cython.final
@cython.cclass
class Sight:
    """The ends of the beams that say something, in order of their bearing from `centre`.

    Where two neighbours are over `widest_gap` radians apart, nothing is known between them.
    """

    bearings: cython.double[::1]
    lengths: cython.double[::1]
    x: cython.double
    y: cython.double
    widest_gap: cython.double

    def __init__(self, centre: complex, ends: np.ndarray, widest_gap: float) -> None:
        beams = ends - centre
        bearings = np.arctan2(beams.imag, beams.real)
        order = bearings.argsort(kind="stable")
        bearings, lengths = bearings[order], np.abs(beams)[order]
        # Three laps, so that no range of bearings has to wrap round.
        self.bearings = np.concatenate((bearings - 2 * pi, bearings, bearings + 2 * pi))
        self.lengths = np.concatenate((lengths, lengths, lengths))
        self.x, self.y, self.widest_gap = centre.real, centre.imag, widest_gap

    def past(
        self, points: cython.double[:, ::1], half_width: cython.double, blur: cython.double
    ) -> np.ndarray:
        """For each point, how far beyond it the shortest of the beams near it ends.

        Those are the beams within `half_width` plus `blur` radians, and the next on each side.
        The answer is negative where a beam ends sooner, and -inf where the scan has a gap.
        """
        result = np.full(len(points), -np.inf)
        out: cython.double[::1] = result
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(out.shape[0] if self.bearings.shape[0] > 3 else 0):
                dx, dy = points[i, 0] - self.x, points[i, 1] - self.y
                distance, bearing = sqrt(dx * dx + dy * dy), atan2(dy, dx)
                spread = atan(half_width / (distance + 1e-12)) + blur
                out[i] = self.shortest(bearing - spread, bearing + spread) - distance
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shortest(self, low: cython.double, high: cython.double) -> cython.double:
        """Of the beams from the last before the bearing `low` to the first after `high`."""
        first: cython.Py_ssize_t = 0
        span: cython.Py_ssize_t = self.bearings.shape[0]
        while span > 1:  # bisect
            half: cython.Py_ssize_t = span >> 1
            first += half * (self.bearings[first + half] <= low)
            span -= half
        least: cython.double = self.lengths[first]
        i: cython.Py_ssize_t
        for i in range(first + 1, self.bearings.shape[0]):
            if self.bearings[i] - self.bearings[i - 1] > self.widest_gap:
                break
            least = min(least, self.lengths[i])
            if self.bearings[i] >= high:
                return least
        return -INFINITY


def free_travel(
    points: cython.double[:, ::1],
    x: cython.double,
    y: cython.double,
    cos: cython.double,
    sin: cython.double,
    curvature: cython.double,
    radius: cython.double,
    limit: cython.double,
) -> float:
    """How far a disc at (x, y) can go along an arc before it meets a point; at most `limit`.

    It sets off along (cos, sin). A point that it is leaving behind never counts.
    """
    side: cython.double = -1 if curvature < 0 else 1  # a right turn is a mirrored left one
    turning: cython.double = 1 / max(fabs(curvature), 1e-3)  # the arc's radius
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(points.shape[0]):
            ahead = (points[i, 0] - x) * cos + (points[i, 1] - y) * sin
            left = ((points[i, 1] - y) * cos - (points[i, 0] - x) * sin) * side
            if not (0 < ahead < limit + radius and fabs(left) < limit + radius):
                continue
            from_centre = sqrt(ahead * ahead + (turning - left) * (turning - left))
            if fabs(from_centre - turning) < radius:
                # The law of cosines gives the angle by which the disc's rim leads its centre.
                cosine = (turning**2 + from_centre**2 - radius**2) / (2 * turning * from_centre)
                angle = atan2(ahead, turning - left) - acos(max(cosine, -1))
                limit = min(limit, max(angle, 0) * turning)
    return limit
