# mypy: disable-error-code="index, operator, attr-defined, union-attr"
"""Checks a scan against the map, and against an earlier scan.

`beams` are rows as in View.beams. A `tolerance` is how far from its place a wall may stand, m.
"""

from collections.abc import Sequence
from typing import Optional

import cython
import numpy as np
from cython.cimports.gridpilot.localization._faces import UNKNOWN, WALL, Faces
from cython.cimports.gridpilot.localization._pieces import Pieces
from cython.cimports.libc.math import INFINITY, M_PI, atan2, cos, fabs, floor, sin, sqrt

# What a beam costs, by how rarely it happens at the true pose. One that ends on a wall is free.
UNEXPLAINED = cython.declare(cython.double, 0.5)  # ends short of the walls: a person, a new box
UNMAPPED = cython.declare(cython.double, 0.4)  # ends in unknown space
WALL_BEHIND = cython.declare(cython.double, 0.4)  # passes one wall and ends on another: a sofa gone
NO_ECHO = cython.declare(cython.double, 0.6)  # misses a wall: glass, black cloth
THROUGH = cython.declare(cython.double, 1.0)  # passes a wall and ends nowhere
FRONTIER = cython.declare(cython.double, 0.5)  # how far off the edge of unknown space counts
AT_FURNITURE = cython.declare(cython.double, 0.45)  # a factor; the piece may have moved, or gone

FARTHEST = cython.declare(cython.double, 400)  # cells of a beam that are checked for walls
COLUMNS = 8


def costs(
    faces: Faces,
    beams: cython.double[:, ::1],
    pose: Sequence[float],
    tolerance: cython.double,
    pieces: Optional[Pieces],  # noqa: UP045
) -> np.ndarray:
    """Each beam's weight times its cost at this pose, which is 0 if the map explains it.

    Given `pieces`, a beam that is aimed at one of them costs less.
    """
    result = np.zeros(len(beams) if beams.shape[1] == COLUMNS else 0)
    out: cython.double[::1] = result
    size = faces.size
    x: cython.double = (pose[0] - faces.x) / size
    y: cython.double = (pose[1] - faces.y) / size
    x, y = faces.cos * x + faces.sin * y, faces.cos * y - faces.sin * x
    yaw: cython.double = pose[2] - faces.yaw
    c, s = cos(yaw), sin(yaw)
    has_pieces: cython.bint = pieces is not None
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(out.shape[0]):
            column = x + (c * beams[i, 0] - s * beams[i, 1]) / size
            row = y + (s * beams[i, 0] + c * beams[i, 1]) / size
            dx, dy = c * beams[i, 2] - s * beams[i, 3], s * beams[i, 2] + c * beams[i, 3]
            length, slack = beams[i, 4] / size, (tolerance + 2 * beams[i, 5]) / size
            passes = passes_wall(faces, column, row, dx, dy, length - 1.5 * slack, tolerance / size)
            if beams[i, 6]:
                end_x, end_y = column + length * dx, row + length * dy
                cost = echo_cost(faces, end_x, end_y, dx, dy, 1.5 * slack, passes)
            else:
                cost = NO_ECHO * passes
            if has_pieces and cost:
                limit = min(length + 4 * tolerance / size, FARTHEST)
                hit = faces.cast(column, row, dx, dy, limit, 1.0) + 0.01
                with cython.gil:
                    if hit < limit and pieces.label_at(column + hit * dx, row + hit * dy):
                        cost *= AT_FURNITURE
            out[i] = beams[i, 7] * cost
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def echo_cost(
    faces: Faces,
    column: cython.double,
    row: cython.double,
    dx: cython.double,
    dy: cython.double,
    reach: cython.double,
    passes: cython.bint,
) -> cython.double:
    """The cost of an echo here, of a beam that `passes` a wall on its way or does not."""
    off = min(
        off_face(faces, column, row, False, dx, reach),
        off_face(faces, row, column, True, dy, reach),
    )
    if passes:
        return WALL_BEHIND + off * (THROUGH - WALL_BEHIND)
    return off * (UNMAPPED if faces.solidity(column, row) == UNKNOWN else UNEXPLAINED)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def off_face(
    faces: Faces,
    along: cython.double,
    across: cython.double,
    upwards: cython.bint,
    beam: cython.double,
    reach: cython.double,
) -> cython.double:
    """From 0 for a point on a wall's face to 1 for one `reach` cells from any, along one axis."""
    past = faces.past_face(along, across, upwards, beam, reach)
    off = fabs(past / reach) * sqrt(fabs(past / reach))
    if off >= FRONTIER or faces.has_grey_walls:
        return off
    step: cython.double = 1.0 if beam > 0 else -1.0
    cells: cython.int
    for cells in range(3):  # a wall may have a fringe of unknown cells
        if faces.along_axis(along - past + (cells + 0.5) * step, across, upwards) == WALL:
            return off
    return FRONTIER


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def passes_wall(
    faces: Faces,
    column: cython.double,
    row: cython.double,
    dx: cython.double,
    dy: cython.double,
    length: cython.double,
    aside: cython.double,
) -> cython.bint:
    """Whether a wall stops this ray and those to either side of it, so that it is no graze."""
    length = min(length, FARTHEST)
    unknown: cython.double = 1.0 if faces.has_grey_walls else INFINITY
    left, up = -0.7 * aside * dy, 0.7 * aside * dx
    return (
        faces.cast(column, row, dx, dy, length, unknown) < length
        and faces.cast(column + left, row + up, dx, dy, length, unknown) < length
        and faces.cast(column - left, row - up, dx, dy, length, unknown) < length
    )


def seen_through(
    beams: cython.double[:, ::1],
    pose: Sequence[float],
    nearest: cython.double[::1],
    tolerance: cython.double,
) -> float:
    """The share of the echoes that lie where another scan saw free space.

    `pose` is that of the beams' robot as seen from the other lidar. `nearest` is how far that
    lidar saw in each of a full circle of directions, or NaN.
    """
    x: cython.double = pose[0]
    y: cython.double = pose[1]
    c, s = cos(pose[2]), sin(pose[2])
    bins: cython.Py_ssize_t = nearest.shape[0]
    total = 0.0
    i: cython.Py_ssize_t
    for i in range(beams.shape[0] if bins and beams.shape[1] == COLUMNS else 0):
        a, b = beams[i, 0] + beams[i, 2] * beams[i, 4], beams[i, 1] + beams[i, 3] * beams[i, 4]
        a, b = x + c * a - s * b, y + s * a + c * b
        turns = atan2(b, a) / (2 * M_PI) + 1
        if beams[i, 6] and turns > 0:
            free = nearest[cython.cast(cython.Py_ssize_t, floor(turns * bins + 0.5)) % bins]
            inside = (free - sqrt(a * a + b * b) - 3 * beams[i, 5]) / tolerance - 0.25
            if inside > 0:
                total += beams[i, 7] * min(inside, 1.0)
    return total
