# mypy: disable-error-code="valid-type, index"
"""Least squares over a table of models, each of which may be out by a gain of its own."""

import cython
import numpy as np
from cython.cimports.libc.math import log

MEMORY = cython.declare(cython.double, 60)  # measurements over which old ones fade


@cython.final
@cython.cclass
class ModelFit:
    """Holds each model's best gain, and the logarithm of how likely it makes the measurements.

    `doubt` is the square of a measurement so small that a gain of 1 is as likely as what it says.
    """

    gains = cython.declare(object, visibility="readonly")
    scores = cython.declare(object, visibility="readonly")
    count = cython.declare(cython.double, visibility="readonly")
    least_gain: cython.double
    most_gain: cython.double
    doubt: cython.double
    measured_squares: cython.double
    model_squares: cython.double[:, ::1]
    products: cython.double[:, ::1]

    def __init__(self, shape: tuple, least_gain: float, most_gain: float, doubt: float) -> None:
        self.least_gain, self.most_gain = least_gain, most_gain
        self.doubt, self.gains, self.scores = doubt, np.ones(shape), np.zeros(shape)
        self.model_squares, self.products = np.zeros(shape), np.zeros(shape)

    def add(self, predicted: cython.double[:, :, ::1], measured: tuple) -> None:
        """Take in a vector that was measured, and a table of predictions for each of its parts."""
        gains: cython.double[:, ::1] = self.gains
        scores: cython.double[:, ::1] = self.scores
        seen = cython.declare(cython.double[3])
        parts: cython.Py_ssize_t = len(measured)
        shape = predicted.shape[0], predicted.shape[1], predicted.shape[2]
        if parts > 3 or shape != (parts, *self.gains.shape):
            raise ValueError("there must be one table for each part")
        keep: cython.double = 1 - 1 / MEMORY
        part: cython.Py_ssize_t
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        self.count = keep * self.count + 1
        self.measured_squares *= keep
        for part in range(parts):
            seen[part] = measured[part]
            self.measured_squares += seen[part] * seen[part]
        for i in range(gains.shape[0]):
            for j in range(gains.shape[1]):
                square: cython.double = keep * self.model_squares[i, j]
                product: cython.double = keep * self.products[i, j]
                for part in range(parts):
                    square += predicted[part, i, j] * predicted[part, i, j]
                    product += predicted[part, i, j] * seen[part]
                self.model_squares[i, j], self.products[i, j] = square, product
                gain: cython.double = (product + self.doubt) / (square + self.doubt)
                gain = gains[i, j] = min(max(gain, self.least_gain), self.most_gain)
                # No model is exact, so a misfit under 1 % is no merit.
                misfit: cython.double = 1.0001 * self.measured_squares
                misfit -= gain * (2 * product - gain * square)
                misfit += self.doubt * ((gain - 1) * (gain - 1) + 1e-3)
                # One error lasts for several measurements, so each counts for less.
                scores[i, j] = -(1 + self.count / 4) * log(misfit)
