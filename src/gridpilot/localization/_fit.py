# mypy: disable-error-code="index, operator, valid-type, attr-defined"
"""Fits a scan's echoes to the faces of a map's walls, by robust point-to-line least squares."""

from collections.abc import Sequence
from typing import Optional

import cython
from cython.cimports.gridpilot.localization._faces import Faces
from cython.cimports.gridpilot.localization._pieces import Pieces
from cython.cimports.libc.math import NAN, atan2, cos, fabs, hypot, sin, sqrt
from cython.cimports.libc.string import memset

MAX_POINTS = cython.declare(cython.int, 400)
ROUNDS = cython.declare(cython.int, 6)
SETTLED = cython.declare(cython.double, 3e-4)  # m plus rad in a round
MAX_REACH = cython.declare(cython.double, 1.0)  # m from a point within which a wall is looked for
COARSEST = cython.declare(cython.double, 0.11)  # m; larger cells are drawn, not mapped by SLAM
# Neighbouring beams share their errors, so together they are worth fewer than their number.
BEAMS_WORTH = cython.declare(cython.double, 0.25)

Point = cython.struct(  # a row of View.points
    x=cython.double,
    y=cython.double,
    normal_x=cython.double,
    normal_y=cython.double,
    variance=cython.double,
    share=cython.double,
)
Probe = cython.struct(  # a point on the map, in the row or column that is nearest to its normal
    along=cython.double,
    across=cython.double,
    upwards=cython.bint,  # in a column
    facing=cython.double,  # the normal's part along it
    normal_x=cython.double,
    normal_y=cython.double,
    turn=cython.double,  # how far along the normal the point moves as the robot turns
)
Pair = cython.struct(  # a point and its wall
    at=Probe,
    past=cython.double,  # cells from the face to the point
    slope=cython.double[4],  # how `error` changes with x, y, yaw and depth
    error=cython.double,
    weight=cython.double,  # from 0 for an outlier to 1
    precision=cython.double,
    share=cython.double,  # of the wall in view, less if it may have been moved
    worth=cython.double,  # in independent beams
)


@cython.final
@cython.cclass
class Fitter:
    """The echoes of one scan. It never changes, so threads may share it.

    A state is x, y and yaw on the map, and a depth: where in a wall its surface lies, from 0 at
    the face to 1 in the middle.
    """

    rows: cython.double[:, ::1]
    points: cython.pointer(Point)  # the same memory
    count = cython.declare(cython.int, visibility="readonly")
    patch: cython.double
    farthest: cython.double

    def __init__(self, points: cython.double[:, ::1], patch: float, farthest: float) -> None:
        """`points` are as in View.points, with normals from `patch` metres on each side.

        Faces beyond `farthest` are not used. At the end of a lidar's range, only the echoes that
        noise has shortened come back, and would put the wall too near.
        """
        self.count = min(len(points), MAX_POINTS) if points.shape[1] == 6 else 0
        self.rows, self.patch, self.farthest = points, patch, farthest
        self.points = cython.cast(cython.pointer(Point), cython.address(points[0, 0]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pair(
        self,
        faces: Faces,
        state: cython.p_double,
        covariance: cython.double[:, ::1],
        share: cython.double,
        roughness: cython.double,
        stride: cython.int,
        pairs: cython.pointer(Pair),
    ) -> cython.int:
        """Pair each point with a face as far off as noise and `share` of the covariance allow."""
        c, s, size = cos(state[2]), sin(state[2]), faces.size
        count: cython.int = 0
        i: cython.int
        for i in range((self.count + stride - 1) // stride):
            p: cython.pointer(Point) = cython.address(self.points[i * stride])
            at = probe(faces, p, state, c, s)
            if fabs(at.facing) < 0.5:
                continue
            a, b, turn, facing = at.normal_x, at.normal_y, at.turn, at.facing
            noise = roughness * roughness + p.variance
            spread = noise + share * (
                a * (a * covariance[0, 0] + 2 * b * covariance[0, 1])
                + b * (b * covariance[1, 1] + 2 * turn * covariance[1, 2])
                + turn * (turn * covariance[2, 2] + 2 * a * covariance[0, 2])
            )
            reach = min(max(3.5 * sqrt(spread), 1.5 * self.patch), MAX_REACH)
            cells = reach / size / fabs(facing)
            past = faces.past_face(at.along, at.across, at.upwards, facing, cells)
            if past == cells:
                continue
            length = sqrt(p.x * p.x + p.y * p.y) + 1e-9
            head_on = max((p.x * p.normal_x + p.y * p.normal_y) / length, 0.3)
            if length - past * facing * size / head_on > self.farthest:
                continue
            middle = faces.half_thickness(at.along - past, at.across, at.upwards, facing)
            middle *= facing * size if size < COARSEST else 0.0
            q: cython.pointer(Pair) = cython.address(pairs[count])
            count += 1
            q.at, q.past = at, past
            q.slope[0], q.slope[1], q.slope[2], q.slope[3] = a, b, turn, -middle
            q.error, q.precision = past * facing * size - state[3] * middle, 1 / noise
            weight = stride * faces.permanence(at.along - past, at.across, at.upwards, facing)
            q.share = weight * p.share
            q.worth = weight * BEAMS_WORTH * (1 + p.share * self.count) / 2
            # Geman and McClure's weight, brought to zero at the edge of the reach.
            q.weight = (1 - (past / cells) ** 4) / (1 + q.error**2 / (5 * spread)) ** 2
        return count

    def claim(
        self,
        pieces: Pieces,
        pose: Sequence[float],
        piece: cython.int,
        reach: cython.double,
        owners: cython.int[::1],
        distances: cython.double[::1],
    ) -> None:
        """Note the piece of the face nearest to each point, if that is nearer than noted so far.

        Only faces within `reach` count, and only those of this `piece` unless it is negative.
        """
        state = cython.declare(cython.double[3], [pose[0], pose[1], pose[2]])
        faces: Faces = pieces.faces
        c, s = cos(state[2]), sin(state[2])
        i: cython.Py_ssize_t
        for i in range(min(self.count, owners.shape[0], distances.shape[0])):
            if distances[i] < self.patch / 8:
                continue  # it lies right on a face
            at = probe(faces, cython.address(self.points[i]), state, c, s)
            if fabs(at.facing) < 0.5:
                continue
            per_cell = faces.size * fabs(at.facing)
            cells = min(reach, distances[i]) / per_cell
            past = faces.past_face(at.along, at.across, at.upwards, at.facing, cells)
            if past != cells:
                label: cython.int = owner(pieces, cython.address(at), past)
                if piece < 0 or label == piece:
                    owners[i], distances[i] = label, fabs(past) * per_cell

    def fit(
        self,
        faces: Faces,
        start: Sequence[float],
        covariance: cython.double[:, ::1],
        expected: Sequence[float],
        precision: cython.double[:, ::1],
        roughness: cython.double,
        most: cython.int,
        information: cython.double[:, ::1],
        pieces: Optional[Pieces],  # noqa: UP045
    ) -> Sequence[float]:
        """The state near `start` that best suits up to `most` points and the `expected` state.

        `covariance` is that of `start`, `precision` the 4 x 4 inverse covariance of `expected`,
        and `roughness` how far the true walls are from the map's. Fills in what the scan tells,
        as an inverse covariance. Returns the state, and then the other fields of a view.Fit.
        Given `pieces`, points on those do not count as being on walls.
        """
        state = cython.declare(cython.double[4], [start[0], start[1], start[2], start[3]])
        prior = cython.declare(cython.double[4], list(expected))
        system = cython.declare(cython.double[5][5])  # 4 equations, with their right sides
        pairs = cython.declare(Pair[400])
        stride: cython.int = max(self.count - 1, 0) // max(most, 1) + 1
        share, unseen = 1.0, NAN
        vagueness = covariance[0, 0] + covariance[1, 1] + 4 * covariance[2, 2]  # at 2 m
        xx = xy = yy = matched = excess = weights = 0.0
        count: cython.int = 0
        i: cython.int
        j: cython.int
        k: cython.int
        with cython.nogil:
            for _ in range(ROUNDS):  # Gauss-Newton, pairing more strictly each time
                count = self.pair(faces, state, covariance, share, roughness, stride, pairs)
                unseen = align_parallel_walls(pairs, count, stride)
                share *= 0.25
                memset(system, 0, cython.sizeof(system))
                for k in range(count):
                    worth = pairs[k].worth * pairs[k].weight * pairs[k].precision
                    for i in range(4):
                        system[i][4] -= worth * pairs[k].slope[i] * pairs[k].error
                        for j in range(4):
                            system[i][j] += worth * pairs[k].slope[i] * pairs[k].slope[j]
                for i in range(4):
                    for j in range(4):
                        information[i, j] = system[i][j]
                        system[i][j] += precision[i, j]
                        system[i][4] += precision[i, j] * (prior[j] - state[j])
                for i in range(4):  # Gauss-Jordan; the matrix is positive definite
                    for j in range(4):
                        factor = system[j][i] / system[i][i] if j != i else 0.0
                        for k in range(5):
                            system[j][k] -= factor * system[i][k]
                moved = 0.0
                for i in range(4):
                    state[i] += system[i][4] / system[i][i]
                for i in range(3):
                    moved += fabs(system[i][4] / system[i][i])
                if moved < SETTLED and share * vagueness < 0.1 * roughness**2:
                    break  # another round would pair the points alike
            for k in range(count):
                matched += pairs[k].weight * stride / self.count
                worth = pairs[k].weight * pairs[k].precision ** 2 * pairs[k].share
                weights += worth
                excess += worth * (1.8 * pairs[k].error ** 2 - 1 / pairs[k].precision)
        for k in range(count):
            if pieces is None or not owner(pieces, cython.address(pairs[k].at), pairs[k].past):
                worth, a, b = (
                    pairs[k].weight * pairs[k].share,
                    pairs[k].at.normal_x,
                    pairs[k].at.normal_y,
                )
                xx, xy, yy = xx + worth * a * a, xy + worth * a * b, yy + worth * b * b
        on_walls, weakest = xx + yy, (xx + yy - hypot(xx - yy, 2 * xy)) / 2
        shown = sqrt(max(roughness**2 + excess / (weights + 1e-9), 0.0))
        return state[0], state[1], state[2], state[3], on_walls, weakest, matched, shown, unseen


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def probe(
    faces: Faces,
    p: cython.pointer(Point),
    pose: cython.p_double,
    c: cython.double,
    s: cython.double,
) -> Probe:
    """Put a point on the map. `c` and `s` are the cosine and sine of the pose's yaw."""
    at = cython.declare(Probe)
    x, y = c * p.x - s * p.y, s * p.x + c * p.y
    a, b = c * p.normal_x - s * p.normal_y, s * p.normal_x + c * p.normal_y
    at.normal_x, at.normal_y, at.turn = a, b, b * x - a * y
    x, y = (pose[0] + x - faces.x) / faces.size, (pose[1] + y - faces.y) / faces.size
    column, row = faces.cos * x + faces.sin * y, faces.cos * y - faces.sin * x
    right, up = faces.cos * a + faces.sin * b, faces.cos * b - faces.sin * a
    at.upwards = fabs(up) > fabs(right)
    at.along, at.across, at.facing = (row, column, up) if at.upwards else (column, row, right)
    return at


@cython.cfunc
@cython.exceptval(-9, check=True)
def owner(pieces: Pieces, at: cython.pointer(Probe), past: cython.double) -> cython.int:
    """The label of the face that a point is so many cells `past`."""
    behind = at.along - past + (0.5 if at.facing > 0 else -0.5)
    return pieces.label_at(at.across, behind) if at.upwards else pieces.label_at(behind, at.across)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def align_parallel_walls(
    pairs: cython.pointer(Pair), count: cython.int, stride: cython.int
) -> cython.double:
    """Keep the noise in the normals of a corridor's walls from seeming to measure its length.

    Returns the corridor's heading if nothing crosses it, and otherwise NaN.
    """
    xx = xy = yy = 0.0
    crossing: cython.double = 0.0
    i: cython.int
    for i in range(count):
        xx += pairs[i].weight * pairs[i].slope[0] ** 2
        xy += pairs[i].weight * pairs[i].slope[0] * pairs[i].slope[1]
        yy += pairs[i].weight * pairs[i].slope[1] ** 2
    if hypot(xx - yy, 2 * xy) <= 0.8 * (xx + yy):
        return NAN  # the normals spread by over 18 degrees
    best = atan2(2 * xy, xx - yy) / 2
    c, s = cos(best), sin(best)
    for i in range(count):
        if fabs(c * pairs[i].slope[1] - s * pairs[i].slope[0]) > 0.75:
            crossing += pairs[i].weight
    is_crossed: cython.bint = crossing * stride >= 2.0
    for i in range(count):
        seen = c * pairs[i].slope[0] + s * pairs[i].slope[1]
        if fabs(seen) > 0.8 or not is_crossed:
            pairs[i].slope[0], pairs[i].slope[1] = seen * c, seen * s
    return NAN if is_crossed else atan2(c, -s)
