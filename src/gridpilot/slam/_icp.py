# mypy: disable-error-code="index, operator, valid-type, attr-defined"
"""Point-to-line ICP of points against surfels, with a robust loss and a prior."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.gridpilot.slam._covariance import Square, as_array, inverse, read
from cython.cimports.gridpilot.slam._surfels import Surfel, Surfels
from cython.cimports.libc.math import atan2, cos, fabs, hypot, sin
from cython.cimports.libc.string import memset

# Lengths in tolerances.
ALONG = cython.declare(cython.double, 1.5)  # a wall, by which a point may miss a surfel
ACROSS = cython.declare(cython.double, 2.0)
ROUGHNESS = cython.declare(cython.double, 0.1)  # of real walls, beyond the lidar's noise
GATE = cython.declare(cython.double, 9)  # variances at which a pair has a quarter of its weight
ROUNDS = cython.declare(cython.int, 6)
# Neighbouring points share their errors, so all together are worth no more than so many.
MOST_WORTH = cython.declare(cython.double, 60)

Pair = cython.struct(
    slope=cython.double[3],  # how `error` changes with x, y and yaw
    error=cython.double,
    precision=cython.double,
    weight=cython.double,  # from 0 for an outlier to 1
)


def icp(
    surfels: Surfels,
    points: cython.double[:, ::1],
    start: Sequence[float],
    expected: Sequence[float],
    covariance: cython.double[:, ::1],
) -> tuple[float, float, float, float, np.ndarray]:
    """The pose near `start` that best suits the points and the prior.

    `covariance` is that of the `expected` pose. Returns x, y and yaw, the number of points that
    lie on surfels, and what they tell of the pose, as an inverse covariance.
    """
    if points.shape[1] != 6:
        raise ValueError("points have six columns")
    precision: Square = inverse(read(covariance))
    pose = cython.declare(cython.double[3], [start[0], start[1], start[2]])
    prior = cython.declare(cython.double[3], [expected[0], expected[1], expected[2]])
    pull = cython.declare(cython.double[3])
    information, total = cython.declare(Square), cython.declare(Square)
    store: cython.uchar[::1] = np.empty((len(points) + 1) * cython.sizeof(Pair), np.uint8)
    pairs = cython.cast(cython.pointer(Pair), cython.address(store[0]))
    share: cython.double = 1.0
    inliers: cython.double = 0
    i: cython.int
    j: cython.int
    k: cython.int
    with cython.nogil:
        for _ in range(ROUNDS):  # Gauss-Newton, weighing more strictly each time
            count = pair_up(surfels, points, pose, covariance, share, pairs)
            share *= 0.25
            flatten_corridor(pairs, count)
            inliers = pull[0] = pull[1] = pull[2] = 0
            for k in range(count):
                inliers += pairs[k].weight
            memset(information.at, 0, cython.sizeof(Square))
            for k in range(count):
                worth = pairs[k].weight * pairs[k].precision * MOST_WORTH / (inliers + MOST_WORTH)
                for i in range(3):
                    pull[i] -= worth * pairs[k].slope[i] * pairs[k].error
                    for j in range(3):
                        information.at[i][j] += worth * pairs[k].slope[i] * pairs[k].slope[j]
            for i in range(3):
                for j in range(3):
                    total.at[i][j] = information.at[i][j] + precision.at[i][j]
                    pull[i] += precision.at[i][j] * (prior[j] - pose[j])
            total = inverse(total)
            for i in range(3):
                for j in range(3):
                    pose[i] += total.at[i][j] * pull[j]
    return pose[0], pose[1], pose[2], inliers, as_array(information)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def pair_up(
    surfels: Surfels,
    points: cython.double[:, ::1],
    pose: cython.p_double,
    covariance: cython.double[:, ::1],
    share: cython.double,
    pairs: cython.pointer(Pair),
) -> cython.int:
    """Pair each point with its nearest surfel. Returns how many have one.

    A pair is an outlier if noise and `share` of the pose's covariance do not explain its error.
    """
    c, s, unit = cos(pose[2]), sin(pose[2]), surfels.tolerance
    count: cython.int = 0
    i: cython.Py_ssize_t
    for i in range(points.shape[0]):
        x, y = c * points[i, 0] - s * points[i, 1], s * points[i, 0] + c * points[i, 1]
        a, b = c * points[i, 2] - s * points[i, 3], s * points[i, 2] + c * points[i, 3]
        found = surfels.nearest(pose[0] + x, pose[1] + y, a, b, ALONG * unit, ACROSS * unit)
        if found < 0:
            continue
        p: cython.pointer(Surfel) = cython.address(surfels.items[found])
        q: cython.pointer(Pair) = cython.address(pairs[count])
        count += 1
        a, b = p.normal_x, p.normal_y
        q.slope[0], q.slope[1], q.slope[2] = a, b, b * x - a * y
        q.error = a * (pose[0] + x - p.x) + b * (pose[1] + y - p.y)
        variance = (ROUGHNESS * unit) ** 2 + points[i, 4] + 1 / p.precision
        q.precision = min(p.proof, 1.0) ** 2 / variance
        turn = q.slope[2]
        spread = variance + share * (
            a * (a * covariance[0, 0] + 2 * b * covariance[0, 1])
            + b * (b * covariance[1, 1] + 2 * turn * covariance[1, 2])
            + turn * (turn * covariance[2, 2] + 2 * a * covariance[0, 2])
        )
        q.weight = 1 / (1 + q.error**2 / (GATE * spread)) ** 2  # Geman and McClure
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def flatten_corridor(pairs: cython.pointer(Pair), count: cython.int) -> cython.void:
    """Keep the noise in parallel walls' normals from seeming to measure the way along them."""
    cosines = sines = total = 0.0
    i: cython.int
    for i in range(count):
        a, b = pairs[i].slope[0], pairs[i].slope[1]
        cosines += pairs[i].weight * (a * a - b * b)
        sines += pairs[i].weight * 2 * a * b
        total += pairs[i].weight
    if hypot(cosines, sines) <= 0.6 * total:
        return
    c, s = cos(atan2(sines, cosines) / 2), sin(atan2(sines, cosines) / 2)
    for i in range(count):
        across = c * pairs[i].slope[0] + s * pairs[i].slope[1]
        if fabs(across) > 0.85:
            pairs[i].slope[0], pairs[i].slope[1] = across * c, across * s
