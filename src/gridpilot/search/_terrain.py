"""Loops over a grid's terrain costs."""

import cython
from cython.cimports.libc.math import sqrt


def path_cost(costs: cython.double[:, :], stops: cython.int[:, :]) -> float:
    """The cost of each cell that a path enters, times the square root of 2 after a diagonal."""
    total: cython.double = 0
    i: cython.Py_ssize_t
    for i in range(1, stops.shape[0]):
        row: cython.int = stops[i, 0]
        col: cython.int = stops[i, 1]
        if not (0 <= row < costs.shape[0] and 0 <= col < costs.shape[1]):
            raise IndexError(f"({row}, {col}) is off the map")
        diagonal: cython.bint = abs(row - stops[i - 1, 0]) == abs(col - stops[i - 1, 1])
        total += costs[row, col] * (sqrt(2) if diagonal else 1)
    return total
