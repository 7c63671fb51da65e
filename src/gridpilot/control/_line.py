# mypy: disable-error-code="valid-type, index"
"""The robot's place on a trajectory, and what the trajectory allows there."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, M_PI, cos, fabs, hypot, remainder, sin, sqrt

ASKEW = cython.declare(cython.double, 0.6)  # rad of heading error at which the robot stops to turn
DRIFT_ROOM = cython.declare(cython.double, 0.6)  # share of the gap to a wall that errors may use


@cython.final
@cython.cclass
class Line:
    """Walks through the legs in order, so a line may cross or retrace itself.

    Attributes:
        index, end: the point at which the robot's segment begins, and at which its leg ends.
        s: how far along the robot is, in metres.
        offset, askew: how far it is to the left of the line, and turned to the left of it.
        capped_at, is_slowing: the point whose speed `allows` last gave, and whether it lay ahead.
    """

    index = cython.declare(cython.Py_ssize_t, visibility="readonly")
    end = cython.declare(cython.Py_ssize_t, visibility="readonly")
    s = cython.declare(cython.double, visibility="readonly")
    offset = cython.declare(cython.double, visibility="readonly")
    askew = cython.declare(cython.double, visibility="readonly")
    capped_at = cython.declare(cython.Py_ssize_t, visibility="readonly")
    is_slowing = cython.declare(cython.bint, visibility="readonly")
    steers: cython.bint

    # The trajectory's arrays.
    points: cython.double[:, :]
    along: cython.double[:]
    heading: cython.double[:]
    curvature: cython.double[:]
    spare: cython.double[:]
    limit: cython.double[:]
    cap: cython.double[:]
    accel: cython.double[:]

    def __init__(self, trajectory: Any) -> None:
        self.steers = not trajectory.robot.holonomic
        self.read(trajectory)
        self.begin_leg(0)

    def read(self, trajectory: Any) -> None:
        """Take the arrays again, after the trajectory has been timed anew."""
        points = trajectory.points
        rows = [trajectory.s, trajectory.heading, trajectory.curvature, trajectory.spare]
        rows += [trajectory.limit, trajectory.cap, trajectory.accel]
        count = len(points)
        if points.shape[1] != 2 or count <= max(self.end, 1) or set(map(len, rows)) != {count}:
            raise ValueError("the arrays must describe one line")
        self.points = points
        self.along, self.heading, self.curvature, self.spare = rows[:4]
        self.limit, self.cap, self.accel = rows[4:]

    def next_leg(self) -> bool:
        """Move on to the next leg, if there is one."""
        self.offset = self.askew = 0
        if self.end + 2 >= self.along.shape[0]:
            return False
        self.begin_leg(self.end + 1)
        return True

    def locate(self, x: cython.double, y: cython.double, yaw: cython.double) -> float:
        """Project the robot onto the line, never behind its segment. Returns the leg's rest, m."""
        i: cython.Py_ssize_t = self.index
        while i + 1 < self.end and self.is_past(i + 1, x, y):
            i += 1
        length: cython.double = self.along[i + 1] - self.along[i]
        cosine: cython.double = (self.points[i + 1, 0] - self.points[i, 0]) / length
        sine: cython.double = (self.points[i + 1, 1] - self.points[i, 1]) / length
        x, y = x - self.points[i, 0], y - self.points[i, 1]
        self.index, self.s = i, self.along[i] + x * cosine + y * sine
        share: cython.double = self.share_of(i, self.s)
        turn: cython.double = self.heading[i + 1] - self.heading[i]
        bulge: cython.double = turn * length * share * (1 - share) / 2  # an arc is off its chord
        self.offset = y * cosine - x * sine + bulge
        if self.steers:
            self.askew = remainder(yaw - self.heading[i] - share * turn, 2 * M_PI)
        return self.along[self.end] - self.s

    def is_askew(self) -> bool:
        return fabs(self.askew) > ASKEW

    def distance(self) -> float:
        """How far the robot is from its segment."""
        return hypot(
            self.offset, max(self.along[self.index] - self.s, self.s - self.along[self.end], 0)
        )

    def shape_ahead(self, distance: cython.double) -> tuple:
        """The line's heading and curvature at this distance from the robot."""
        i: cython.Py_ssize_t = self.segment_at(self.s + distance)
        share: cython.double = self.share_of(i, self.s + distance)
        return (
            self.heading[i] + share * (self.heading[i + 1] - self.heading[i]),
            self.curvature[i] + share * (self.curvature[i + 1] - self.curvature[i]),
        )

    def heading_for(self, distance: cython.double) -> tuple:
        """Where the robot's present errors put it `distance` ahead, and the spare room there."""
        i: cython.Py_ssize_t = self.segment_at(self.s + distance)
        offset: cython.double = self.offset + 0.5 * distance * sin(self.askew)
        x: cython.double = self.points[i, 0] - offset * sin(self.heading[i])
        return x, self.points[i, 1] + offset * cos(self.heading[i]), self.spare[i]

    def allows(self, speed: cython.double, dt: cython.double, drift_time: cython.double) -> tuple:
        """The top speed and acceleration at the place that the robot reaches in `dt`, and the
        deceleration at the end of the leg. A heading error is taken to last for `drift_time`."""
        s: cython.double = self.s + speed * dt
        i: cython.Py_ssize_t = self.segment_at(s)
        here: cython.double = min(self.cap_for_place(i), self.cap_for_drift(i, speed * drift_time))
        ahead: cython.double = self.cap_for_next_point(i, s)
        self.is_slowing = ahead < here
        self.capped_at = i + self.is_slowing
        return min(here, ahead), self.accel[i], self.accel[self.end - 1]

    @cython.cfunc
    def cap_for_place(self, i: cython.Py_ssize_t) -> cython.double:
        """What the bend and the walls allow here, and less the more the robot is askew."""
        return self.cap[i] * max(1 - self.askew * self.askew / (ASKEW * ASKEW), 0)

    @cython.cfunc
    def cap_for_drift(self, i: cython.Py_ssize_t, distance: cython.double) -> cython.double:
        """Less, the more of the gap to the wall the robot's errors are about to use up."""
        drift: cython.double = self.offset + self.askew * distance
        used: cython.double = drift / (DRIFT_ROOM * max(self.spare[i], 0.01))
        return self.cap[i] * max(1 - used * used, 0.25)

    @cython.cfunc
    def cap_for_next_point(self, i: cython.Py_ssize_t, s: cython.double) -> cython.double:
        """The speed from which it can slow to the next point's, and so for all that follows."""
        if i + 1 == self.end:
            return INFINITY
        distance: cython.double = max(self.along[i + 1] - s, 0)
        return sqrt(self.limit[i + 1] * self.limit[i + 1] + 2 * self.accel[i] * distance)

    @cython.cfunc
    def begin_leg(self, first: cython.Py_ssize_t) -> cython.void:
        """A leg ends where a point is repeated."""
        self.index, self.end = first, first + 1
        while (
            self.end + 1 < self.along.shape[0] and self.along[self.end + 1] > self.along[self.end]
        ):
            self.end += 1

    @cython.cfunc
    def is_past(self, i: cython.Py_ssize_t, x: cython.double, y: cython.double) -> cython.bint:
        x, y = x - self.points[i, 0], y - self.points[i, 1]
        return x * cos(self.heading[i]) + y * sin(self.heading[i]) >= 0

    @cython.cfunc
    def segment_at(self, s: cython.double) -> cython.Py_ssize_t:
        i: cython.Py_ssize_t = self.index
        while i + 1 < self.end and self.along[i + 1] < s:
            i += 1
        return i

    @cython.cfunc
    def share_of(self, i: cython.Py_ssize_t, s: cython.double) -> cython.double:
        """How much of segment `i` lies before `s`."""
        return min(max((s - self.along[i]) / (self.along[i + 1] - self.along[i]), 0), 1)
