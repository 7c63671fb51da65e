# mypy: disable-error-code="index, operator, valid-type"
"""A Kalman filter's update by the result of a least-squares fit, and its small matrix algebra.

At these sizes NumPy's own takes several times as long, and pages in a megabyte of LAPACK.
"""

from typing import Any

import cython
import numpy as np

MOST_STATES = cython.declare(cython.int, 64)


def inverse(matrix: cython.double[:, :]) -> np.ndarray:
    """Of a positive definite matrix, by Gauss-Jordan elimination in place."""
    size: cython.Py_ssize_t = matrix.shape[0]
    if matrix.shape[1] != size:
        raise ValueError("the matrix must be square")
    result = np.empty((size, size))
    out: cython.double[:, ::1] = result
    out[:, :] = matrix
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(size):
        pivot, out[i, i] = out[i, i], 1
        for k in range(size):
            out[i, k] /= pivot
        for j in range(size):
            if j != i:
                factor, out[j, i] = out[j, i], 0
                for k in range(size):
                    out[j, k] -= factor * out[i, k]
    return result


def applied(matrix: cython.double[:, :], vector: Any) -> np.ndarray:
    """matrix @ vector"""
    if matrix.shape[1] != len(vector):
        raise ValueError("the shapes do not match")
    result = np.zeros(matrix.shape[0])
    out: cython.double[::1] = result
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    for j in range(matrix.shape[1]):
        value: cython.double = vector[j]
        for i in range(matrix.shape[0]):
            out[i] += matrix[i, j] * value
    return result


def propagated(jacobian: cython.double[:, :], covariance: cython.double[:, ::1]) -> np.ndarray:
    """jacobian @ covariance @ jacobian.T, which is quick if the Jacobian is mostly zeros."""
    size: cython.Py_ssize_t = jacobian.shape[1]
    if size > MOST_STATES or not size == covariance.shape[0] == covariance.shape[1]:
        raise ValueError("the shapes do not match")
    result = np.zeros((jacobian.shape[0], jacobian.shape[0]))
    out: cython.double[:, ::1] = result
    row = cython.declare(cython.double[64])  # of jacobian @ covariance
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(jacobian.shape[0]):
        for j in range(size):
            row[j] = 0
        for k in range(size):
            if jacobian[i, k]:
                for j in range(size):
                    row[j] += jacobian[i, k] * covariance[k, j]
        for j in range(i + 1):
            total: cython.double = 0
            for k in range(size):
                if jacobian[j, k]:
                    total += row[k] * jacobian[j, k]
            out[i, j] = out[j, i] = total
    return result


def update(
    mean: cython.double[::1],
    covariance: cython.double[:, ::1],
    jacobian: cython.double[:, ::1],
    information: cython.double[:, ::1],
    gradient: cython.double[::1],
    weakest: cython.double,
) -> None:
    """Correct `mean` and `covariance` in place, by a fit of four values that depend on them.

    The fit measures `inverse(information) @ gradient` as the error of the four. A pivoted Cholesky
    factorisation splits that into scalar measurements; any that holds under `weakest` of all the
    information is passed over. `information` and `gradient` are overwritten.
    """
    size: cython.Py_ssize_t = mean.shape[0]
    if (
        size > MOST_STATES
        or not size == covariance.shape[0] == covariance.shape[1] == jacobian.shape[1]
        or not 4 == jacobian.shape[0] == information.shape[0] == information.shape[1]
        or gradient.shape[0] != 4
    ):
        raise ValueError("the shapes do not match")
    row = cython.declare(cython.double[4])
    slope = cython.declare(cython.double[64])
    spread = cython.declare(cython.double[64])
    shift = cython.declare(cython.double[64])
    total = 0.0
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    with cython.nogil:
        for i in range(4):
            total += information[i, i]
        for i in range(size):
            shift[i] = 0
        for _ in range(4):
            pivot: cython.Py_ssize_t = 0
            for i in range(4):
                if information[i, i] > information[pivot, pivot]:
                    pivot = i
            precision = information[pivot, pivot]
            if not precision > weakest * total + 1e-6:
                break
            error, variance = gradient[pivot] / precision, 1 / precision
            for i in range(4):
                row[i] = information[pivot, i] / precision
            for i in range(4):  # what is left for the other measurements
                gradient[i] -= precision * row[i] * error
                for j in range(4):
                    information[i, j] -= precision * row[i] * row[j]
            for j in range(size):
                slope[j] = 0
                for i in range(4):
                    slope[j] += row[i] * jacobian[i, j]
            for i in range(size):
                spread[i] = 0
                for j in range(size):
                    spread[i] += covariance[i, j] * slope[j]
                variance += slope[i] * spread[i]
                error -= slope[i] * shift[i]
            for i in range(size):
                shift[i] += spread[i] * error / variance
                for j in range(size):
                    covariance[i, j] -= spread[i] * spread[j] / variance
        for i in range(size):
            mean[i] += shift[i]
