# mypy: disable-error-code="valid-type, index"
"""Ridge regression for a whole table of models: measurement = gain x that model's prediction."""

import cython
import numpy as np
from cython.cimports.libc.math import log

MEMORY = cython.declare(cython.double, 60)  # measurements over which old ones fade


@cython.final
@cython.cclass
class ModelFit:
    """Keeps fading sums of squares, so that no measurement has to be stored.

    Attributes:
        gains: each model's best gain.
        scores: the logarithm of how likely each model, with that gain, makes the measurements.
        count: how many measurements there are, less what has faded.
    """

    gains = cython.declare(object, visibility="readonly")
    scores = cython.declare(object, visibility="readonly")
    count = cython.declare(cython.double, visibility="readonly")
    least_gain: cython.double
    most_gain: cython.double
    measured_squares: cython.double
    model_squares: cython.double[:, ::1]
    products: cython.double[:, ::1]

    def __init__(self, shape: tuple, least_gain: float, most_gain: float) -> None:
        self.least_gain, self.most_gain = least_gain, most_gain
        self.gains, self.scores = np.ones(shape), np.zeros(shape)
        self.model_squares, self.products = np.zeros(shape), np.zeros(shape)

    def add(
        self, predicted: cython.double[:, :, ::1], measured: tuple, ridge: cython.double
    ) -> None:
        """Take in a vector that was measured, and a table of predictions for each of its parts.

        `ridge`, over 0, draws each gain towards 1, like one more measurement of that squared size.
        """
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
                gain: cython.double = (product + ridge) / (square + ridge)
                gain = gains[i, j] = min(max(gain, self.least_gain), self.most_gain)
                # The sum of squared errors. No model is exact, so each gets 1 % of the measured
                # motion on top, or rounding would decide between the good ones.
                misfit: cython.double = 1.0001 * self.measured_squares
                misfit -= gain * (2 * product - gain * square)
                misfit += ridge * ((gain - 1) * (gain - 1) + 1e-3)
                # An error lasts for about two measurements, so the usual count / 2 is halved.
                scores[i, j] = -(1 + self.count / 4) * log(misfit)
