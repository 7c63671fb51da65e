# mypy: disable-error-code="no-untyped-def"
"""Loops over a grid's terrain costs. The arguments' types are in _terrain.pxd."""

import cython
from cython.cimports.libc.math import INFINITY, frexp, ldexp, sqrt
from cython.cimports.libc.string import memcpy

from gridpilot.errors import BadInput

HIGHEST_COST = cython.declare(cython.double, 1e290)  # so that no sum of costs overflows
SAMPLES = cython.declare(cython.int, 16)  # along each axis, for the typical cost


def path_cost(costs, stops) -> cython.double:
    """The cost of each cell that a path enters, times the square root of 2 after a diagonal."""
    total: cython.double = 0
    i: cython.Py_ssize_t
    for i in range(1, stops.shape[0]):
        row: cython.int = stops[i, 0]
        col: cython.int = stops[i, 1]
        if not (0 <= row < costs.shape[0] and 0 <= col < costs.shape[1]):
            raise BadInput(f"the route leaves the map at ({row}, {col})")
        diagonal: cython.bint = abs(row - stops[i - 1, 0]) == abs(col - stops[i - 1, 1])
        total += costs[row, col] * (sqrt(2) if diagonal else 1)
    return total


def survey(costs) -> tuple:
    """The lowest cost above 0, the highest, and a typical one. Raises BadInput for a bad one."""
    # Positive doubles are in the same order as their bits, which are quicker to compare. Less one,
    # the bits of a wall's 0 wrap round to the largest number, so it is never the lowest.
    low_bits: cython.ulonglong = cython.cast(cython.ulonglong, -1)
    high_bits: cython.ulonglong = 0
    bits = cython.declare(cython.ulonglong)
    lowest: cython.double = INFINITY
    highest: cython.double = 0
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    for row in range(costs.shape[0]):
        for col in range(costs.shape[1]):
            memcpy(cython.address(bits), cython.address(costs[row, col]), 8)
            if bits - 1 < low_bits or bits > high_bits:  # rarely
                cost: cython.double = costs[row, col]
                if not 0 <= cost <= HIGHEST_COST:
                    raise BadInput(f"a cost must be from 0 to {HIGHEST_COST:g}, not {cost:g}")
                if cost:  # and not -0.0
                    lowest, highest = min(lowest, cost), max(highest, cost)
                    low_bits, high_bits = min(low_bits, bits - 1), max(high_bits, bits)
    # Roughly the geometric mean of a sample, which a few extreme costs do not sway.
    exponents: cython.int = 0
    count: cython.int = 0
    exponent = cython.declare(cython.int)
    for row in range(0, costs.shape[0], costs.shape[0] // SAMPLES + 1):
        for col in range(0, costs.shape[1], costs.shape[1] // SAMPLES + 1):
            count += frexp(costs[row, col], cython.address(exponent)) > 0
            exponents += exponent  # 0 for a wall
    return lowest, highest, ldexp(1, exponents // count) if count else highest
