# mypy: disable-error-code="index, operator, valid-type, name-defined, return-value"
# ruff: noqa: F821
"""Arithmetic on the 3 x 3 covariance of a pose's x, y and yaw, for which NumPy is too slow.

Square is declared in _covariance.pxd.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.math import cos, sin


def turned(covariance: cython.double[:, ::1], yaw: cython.double) -> np.ndarray:
    """The covariance in an outer frame, in which its own frame has this heading."""
    turn = identity()
    turn.at[0][0] = turn.at[1][1] = cos(yaw)
    turn.at[0][1], turn.at[1][0] = -sin(yaw), sin(yaw)
    return as_array(propagated(read(covariance), turn))


def carried(
    covariance: cython.double[:, ::1], start: Sequence[float], end: Sequence[float]
) -> np.ndarray:
    """The covariance after an exact move: an error in heading becomes one in position."""
    lever = identity()
    lever.at[0][2], lever.at[1][2] = start[1] - end[1], end[0] - start[0]
    return as_array(propagated(read(covariance), lever))


def fused(covariance: cython.double[:, ::1], information: cython.double[:, ::1]) -> np.ndarray:
    """The covariance after a measurement with this inverse covariance."""
    i: cython.int
    j: cython.int
    total, more = inverse(read(covariance)), read(information)
    for i in range(3):
        for j in range(3):
            total.at[i][j] += more.at[i][j]
    return as_array(inverse(total))


@cython.cfunc
def propagated(covariance: Square, slopes: Square) -> Square:
    """slopes @ covariance @ slopes.T"""
    result = cython.declare(Square)
    i: cython.int
    j: cython.int
    k: cython.int
    n: cython.int
    for i in range(3):
        for j in range(3):
            result.at[i][j] = 0
            for k in range(3):
                for n in range(3):
                    result.at[i][j] += slopes.at[i][k] * covariance.at[k][n] * slopes.at[j][n]
    return result


def inverse(m: Square) -> Square:
    """Of a symmetric matrix, by cofactors."""
    result = cython.declare(Square)
    i: cython.int
    j: cython.int
    for i in range(3):
        for j in range(i, 3):
            a: cython.int = (i + 1) % 3
            b: cython.int = (i + 2) % 3
            c: cython.int = (j + 1) % 3
            d: cython.int = (j + 2) % 3
            result.at[i][j] = result.at[j][i] = m.at[a][c] * m.at[b][d] - m.at[a][d] * m.at[b][c]
    determinant: cython.double = 0
    for i in range(3):
        determinant += m.at[0][i] * result.at[0][i]
    for i in range(3):
        for j in range(3):
            result.at[i][j] /= determinant
    return result


@cython.cfunc
def identity() -> Square:
    result = cython.declare(Square)
    i: cython.int
    j: cython.int
    for i in range(3):
        for j in range(3):
            result.at[i][j] = i == j
    return result


def read(matrix: cython.double[:, ::1]) -> Square:
    if matrix.shape[0] != 3 or matrix.shape[1] != 3:
        raise ValueError("a pose's covariance is 3 x 3")
    return cython.cast(cython.pointer(Square), cython.address(matrix[0, 0]))[0]


def as_array(matrix: Square) -> object:
    result = np.empty((3, 3))
    out: cython.double[:, ::1] = result
    cython.cast(cython.pointer(Square), cython.address(out[0, 0]))[0] = matrix
    return result
