# mypy: disable-error-code="index, operator"
"""Fits a scan's points to the faces of a map's walls.

Everything here is in metres from the map's bottom-left corner, along its columns and rows.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.math import NAN, atan2, ceil, cos, fabs, floor, hypot, sin, sqrt
from cython.cimports.libc.string import memset

MAX_POINTS = cython.declare(cython.int, 400)  # a denser scan is thinned
ROUNDS = cython.declare(cython.int, 6)
PATCH = cython.declare(cython.double, 0.1)  # a point's normal comes from this much wall each side
MAX_REACH = cython.declare(cython.double, 1.0)  # how far from a point a wall is looked for
# Neighbouring beams share their errors, so together they are worth fewer than their number.
BEAMS_WORTH = cython.declare(cython.double, 0.1)

Point = cython.struct(
    x=cython.double,  # on the robot
    y=cython.double,
    normal_x=cython.double,
    normal_y=cython.double,
    # The rest describes its latest pairing with a wall.
    along_x=cython.double,  # how `error` changes with the pose
    along_y=cython.double,
    along_yaw=cython.double,
    error=cython.double,
    weight=cython.double,
    on_wall=cython.bint,
)


@cython.final
@cython.cclass
class Fitter:
    """One map, and the scan last loaded. Poses given to it must be finite."""

    cells: cython.schar[:, :]
    resolution: cython.double
    blocked_from: cython.int
    points: Point[400]  # type: ignore[valid-type]
    lidar_x: cython.double
    lidar_y: cython.double
    count = cython.declare(cython.int, visibility="readonly")
    # After a fit: the heading along which the scan says nothing, or NaN.
    unseen = cython.declare(cython.double, visibility="readonly")

    def __init__(self, occupancy: np.ndarray, resolution: float, blocked_from: int) -> None:
        self.cells = np.require(occupancy, requirements="W")[::-1]
        self.resolution = resolution
        self.blocked_from = blocked_from

    def load(
        self,
        xs: cython.double[:],
        ys: cython.double[:],
        step: cython.double,
        lidar_x: cython.double,
        lidar_y: cython.double,
    ) -> None:
        """Take the echoes, in the robot's frame, of beams that are `step` radians apart."""
        stride: cython.int = xs.shape[0] // (MAX_POINTS + 1) + 1
        i: cython.int
        self.lidar_x, self.lidar_y = lidar_x, lidar_y
        self.count = min(xs.shape[0], ys.shape[0]) // stride
        with cython.nogil:
            for i in range(self.count):
                self.points[i].x, self.points[i].y = xs[i * stride], ys[i * stride]
            for i in range(self.count):
                self.find_normal(i, fabs(step) * stride)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find_normal(self, index: cython.int, step: cython.double) -> cython.void:
        """The normal of the line through a point and its neighbours in the scan."""
        point: cython.pointer(Point) = cython.address(self.points[index])  # type: ignore[valid-type]
        spacing: cython.double = step * hypot(point.x - self.lidar_x, point.y - self.lidar_y)
        side: cython.int = cython.cast(cython.int, ceil(PATCH / max(spacing, PATCH / 20)))
        n = sum_x = sum_y = xx = xy = yy = 0.0
        i: cython.int
        for i in range(max(index - side, 0), min(index + side + 1, self.count)):
            x, y = self.points[i].x - point.x, self.points[i].y - point.y
            if i == index or fabs(x) + fabs(y) < 2 * PATCH + 8 * spacing:  # on the same surface
                n, sum_x, sum_y = n + 1, sum_x + x, sum_y + y
                xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        slope = atan2(2 * (n * xy - sum_x * sum_y), n * (xx - yy) - sum_x**2 + sum_y**2) / 2
        point.normal_x, point.normal_y = (-sin(slope), cos(slope)) if n > 1 else (0.0, 0.0)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def solidity(self, column: cython.double, row: cython.double) -> cython.int:
        """0 for free space, 1 for unknown space or off the map, 2 for a wall."""
        if not (0 <= column < self.cells.shape[1] and 0 <= row < self.cells.shape[0]):
            return 1
        value = self.cells[cython.cast(cython.int, row), cython.cast(cython.int, column)]
        return 2 if value >= self.blocked_from else value < 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def past_face(
        self,
        along: cython.double,
        across: cython.double,
        upwards: cython.bint,
        beam: cython.double,
        reach: cython.double,
    ) -> cython.double:
        """How far a point is past the nearest face in its row or column, in cells; else `reach`.

        Only faces that a beam going in the direction of `beam` could hit count, so the far side
        of a thin wall never does.
        """
        half: cython.double = 0.5 if beam > 0 else -0.5
        edge: cython.double = floor(along + 0.5)
        hop: cython.double = 1.0 if along > edge else -1.0
        while fabs(along - edge) < reach and fabs(hop) < 1000:
            if (
                self.solidity(across, edge + half) > self.solidity(across, edge - half)
                if upwards
                else self.solidity(edge + half, across) > self.solidity(edge - half, across)
            ):
                return along - edge
            edge += hop
            hop = -hop - 1 if hop > 0 else 1 - hop  # to and fro, nearest first
        return reach

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pair(
        self,
        pose: cython.p_double,
        covariance: cython.double[:, ::1],
        share: cython.double,
        noise: cython.double,
        stride: cython.int,
    ) -> cython.void:
        """Pair each point with a face as far off as noise and `share` of the covariance allow."""
        c, s, size = cos(pose[2]), sin(pose[2]), self.resolution
        i: cython.int = 0
        while i < self.count:
            p: cython.pointer(Point) = cython.address(self.points[i])  # type: ignore[valid-type]
            i += stride
            x, y = c * p.x - s * p.y, s * p.x + c * p.y
            a, b = c * p.normal_x - s * p.normal_y, s * p.normal_x + c * p.normal_y
            turn = b * x - a * y
            variance = (
                a * (a * covariance[0, 0] + 2 * b * covariance[0, 1])
                + b * (b * covariance[1, 1] + 2 * turn * covariance[1, 2])
                + turn * (turn * covariance[2, 2] + 2 * a * covariance[0, 2])
            )
            reach = min(3 * sqrt(noise * noise + share * variance), MAX_REACH) / size
            column, row = (pose[0] + x) / size, (pose[1] + y) / size
            beam_x = x - c * self.lidar_x + s * self.lidar_y
            beam_y = y - s * self.lidar_x - c * self.lidar_y
            past_x = self.past_face(column, row, False, beam_x, reach)
            past_y = self.past_face(row, column, True, beam_y, fabs(past_x))
            past, facing = (past_y, b) if fabs(past_y) < fabs(past_x) else (past_x, a)
            p.along_x, p.along_y, p.along_yaw = a, b, turn
            p.on_wall = fabs(past) < reach
            p.error = past * facing * size
            # Tukey's weight, if the scan and the map agree on which way the wall runs.
            p.weight = (1 - (past / reach) ** 2) ** 2 if fabs(facing) > 0.6 else 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ignore_unseen_direction(self, stride: cython.int) -> cython.void:
        """Between parallel walls, let the points say nothing about motion along them."""
        xx = xy = yy = crossing = 0.0
        self.unseen = NAN
        used: cython.int = (self.count + stride - 1) // stride
        p: cython.pointer(Point)  # type: ignore[valid-type]
        i: cython.int
        for i in range(used):
            p = cython.address(self.points[i * stride])
            xx += p.weight * p.along_x**2
            xy += p.weight * p.along_x * p.along_y
            yy += p.weight * p.along_y**2
        if hypot(xx - yy, 2 * xy) < 0.9 * (xx + yy):
            return  # the normals spread by over 13 degrees
        best = atan2(2 * xy, xx - yy) / 2
        c, s = cos(best), sin(best)
        for i in range(used):
            p = cython.address(self.points[i * stride])
            crossing += p.weight if fabs(c * p.along_y - s * p.along_x) > 0.82 else 0.0
        if crossing * stride < 2.5:
            self.unseen = atan2(c, -s)
            for i in range(used):
                p = cython.address(self.points[i * stride])
                seen = c * p.along_x + s * p.along_y
                p.along_x, p.along_y = seen * c, seen * s

    def fit(
        self,
        start: Sequence[float],
        covariance: cython.double[:, ::1],
        expected: Sequence[float],
        precision: cython.double[:, ::1],
        noise: cython.double,
        most: cython.int,
        information: cython.double[:, ::1],
    ) -> Sequence[float]:
        """The pose near `start` that best suits up to `most` points and the `expected` pose.

        `covariance` is that of `start`, and `precision` the inverse covariance of `expected`.
        Fills in what the scan tells, as an inverse covariance. Returns x, y, yaw, a score from 0
        to 1, and the RMS distance from the paired points to their walls.
        """
        pose = cython.declare(cython.double[3], [start[0], start[1], start[2]])
        prior = cython.declare(cython.double[3], [expected[0], expected[1], expected[2]])
        system = cython.declare(cython.double[4][4])  # 3 equations, with their right sides
        slope = cython.declare(cython.double[3])
        stride: cython.int = (self.count - 1) // most + 1
        used: cython.int = (self.count + stride - 1) // stride
        worth: cython.double = BEAMS_WORTH * stride / noise**2
        share = 1.0
        score = squares = 0.0
        i: cython.int
        j: cython.int
        k: cython.int
        with cython.nogil:
            for _ in range(ROUNDS):  # Gauss-Newton, pairing more strictly each time
                self.pair(pose, covariance, share, noise, stride)
                self.ignore_unseen_direction(stride)
                share *= 0.2
                memset(system, 0, cython.sizeof(system))
                score = squares = 0.0
                for k in range(used):
                    p = cython.address(self.points[k * stride])
                    slope[0], slope[1], slope[2] = p.along_x, p.along_y, p.along_yaw
                    score, squares = score + p.weight, squares + p.weight * p.error**2
                    for i in range(3):
                        system[i][3] -= worth * p.weight * slope[i] * p.error
                        for j in range(3):
                            system[i][j] += worth * p.weight * slope[i] * slope[j]
                for i in range(3):
                    for j in range(3):
                        information[i, j] = system[i][j]
                        system[i][j] += precision[i, j]
                        system[i][3] += precision[i, j] * (prior[j] - pose[j])
                for i in range(3):  # Gauss-Jordan; the matrix is positive definite
                    for j in range(3):
                        factor = system[j][i] / system[i][i] if j != i else 0.0
                        for k in range(4):
                            system[j][k] -= factor * system[i][k]
                for i in range(3):
                    pose[i] += system[i][3] / system[i][i]
        return pose[0], pose[1], pose[2], score / used, sqrt(squares / max(score, 1.0))

    def judge(self, pose: Sequence[float], margin: cython.double) -> Sequence[int]:
        """After a fit of every point: how many lie on a wall, and how many behind one."""
        x: cython.double = pose[0]
        y: cython.double = pose[1]
        c: cython.double = cos(pose[2]) / self.resolution
        s: cython.double = sin(pose[2]) / self.resolution
        column = x / self.resolution + c * self.lidar_x - s * self.lidar_y
        row = y / self.resolution + s * self.lidar_x + c * self.lidar_y
        step: cython.double = min(self.resolution, 0.05)
        on_wall: cython.int = 0
        behind: cython.int = 0
        i: cython.int
        with cython.nogil:
            for i in range(self.count):
                x, y = self.points[i].x - self.lidar_x, self.points[i].y - self.lidar_y
                length = hypot(x, y)
                x, y = (c * x - s * y) / length, (s * x + c * y) / length
                paired = self.points[i].on_wall
                end = min(0.8 * length if paired else length, 300 * step) - margin
                at = step
                while at < end and self.solidity(column + at * x, row + at * y) < 2:
                    at += step
                # A point on one wall but behind another counts for neither: it may be a graze.
                on_wall += paired and at >= end
                behind += not paired and at < end
        return on_wall, behind
