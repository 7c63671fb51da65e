"""Measures how well the robot has been keeping to its line, to slow it down when that is poor."""

import cython
from cython.cimports.libc.math import sqrt

from gridpilot.robot.limits import GAPS, STEERING_TIME

NOISE_TIME = cython.declare(cython.double, 0.25)  # s; a briefer error is noise in the pose
MEMORY = cython.declare(cython.double, 10)  # s of driving
MOST_CAUTION = cython.declare(cython.double, 1.5)  # s


@cython.final
@cython.cclass
class TrackingError:
    """Errors grow with speed, so the ratio of the two says how fast a gap can be passed.

    Attributes:
        usual: the root mean square of the recent distance from the line, m.
        caution: seconds to add to the base's latency when finding the speed for a gap.
    """

    caution = cython.declare(cython.double, visibility="readonly")
    usual = cython.declare(cython.double, visibility="readonly")
    slowest: cython.double
    offset: cython.double
    offset_squared: cython.double
    speed_squared: cython.double

    def __init__(self, max_speed: float) -> None:
        self.slowest = max_speed / 4  # under this, slowing down no longer lessens the error

    def add(self, offset: cython.double, speed: cython.double, dt: cython.double) -> None:
        if speed <= 0 or dt <= 0:
            return
        self.offset += min(dt / NOISE_TIME, 1) * (offset - self.offset)
        share: cython.double = min(dt / MEMORY, 1)
        speed = max(speed, self.slowest)
        self.offset_squared += share * (self.offset * self.offset - self.offset_squared)
        self.speed_squared += share * (speed * speed - self.speed_squared)
        self.usual = sqrt(self.offset_squared)
        # With this latency, `speed_near_walls` lets the usual error fill an eighth of the gap.
        caution: cython.double = 8 * GAPS * self.usual / sqrt(self.speed_squared) - STEERING_TIME
        self.caution = min(max(caution, 0), MOST_CAUTION)
