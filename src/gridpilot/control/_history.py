# mypy: disable-error-code="valid-type, index"
"""The recent commands, and the motion that they give on a base with a delay, a lag and a gain."""

import cython
import numpy as np
from cython.cimports.libc.math import cos, exp, fabs, floor, hypot, sin

STEP = cython.declare(cython.double, 0.01)  # s between two rows
ROWS = cython.declare(cython.int, 256)  # a power of two


@cython.final
@cython.cclass
class CommandHistory:
    """A motion is three numbers: how far forwards, how far to the left, and the turn.

    The owner says what the base is like, through `assume`.
    """

    # A ring with a row for every STEP: the sum of all the commanded motion so far, as motors with
    # each of the lags would have made it. The first lag is zero.
    travel: cython.double[:, :, ::1]
    newest: cython.longlong  # the time of the latest row, in steps
    held: cython.double[3]  # the command in force
    closing: cython.double[::1]  # the share of its backlog that each lag makes up in a step
    delay: cython.double
    lag: cython.Py_ssize_t
    drive_gain: cython.double
    turn_gain: cython.double

    def __init__(self, lags: np.ndarray) -> None:
        self.closing = np.array([1.0] + [1 - exp(-STEP / lag) for lag in lags[1:]])
        self.travel = np.zeros((ROWS, self.closing.shape[0], 3))
        self.drive_gain = self.turn_gain = 1

    def assume(self, delay: float, lag_index: int, drive_gain: float, turn_gain: float) -> None:
        self.delay, self.lag = delay, min(max(lag_index, 0), self.closing.shape[0] - 1)
        self.drive_gain, self.turn_gain = drive_gain, turn_gain

    def command(
        self, t: cython.double, forward: cython.double, left: cython.double, turn: cython.double
    ) -> None:
        self.advance(t)
        self.held[0], self.held[1], self.held[2] = forward, left, turn

    def predict(
        self,
        t: cython.double,
        x: cython.double,
        y: cython.double,
        yaw: cython.double,
        now: cython.double,
    ) -> tuple:
        """Where all the commands sent until `now` take a robot that had this pose at `t`."""
        pose = cython.declare(cython.double[3], [x, y, yaw])
        step = cython.declare(cython.double[3])
        self.advance(now)
        span: cython.double = min(max(0, now - t + self.delay), ROWS * STEP)
        pieces: cython.int = 1 + cython.cast(cython.int, span / 0.03)
        piece: cython.int
        for piece in range(pieces):
            start: cython.double = now - span + piece * span / pieces
            self.motion(self.lag, start, start + span / pieces, step)
            self.move(pose, step)
        self.owed(now, step)  # lagging motors make this up in the end
        self.move(pose, step)
        return pose[0], pose[1], pose[2]

    def backlog(self, now: cython.double) -> tuple:
        """The distance and the turn that lagging motors still owe to the commands so far."""
        step = cython.declare(cython.double[3])
        self.owed(now, step)
        return hypot(step[0], step[1]), fabs(step[2])

    def expected(self, start: cython.double, end: cython.double) -> tuple:
        """The commanded motion that should have shown between two times, before any gain."""
        step = cython.declare(cython.double[3])
        self.motion(self.lag, start - self.delay, end - self.delay, step)
        return step[0], step[1], step[2]

    def replay(
        self, start: cython.double, end: cython.double, delays: cython.double[::1]
    ) -> np.ndarray:
        """The same for every lag and every one of `delays`, indexed by axis, lag and delay."""
        result = np.empty((3, self.closing.shape[0], delays.shape[0]))
        out: cython.double[:, :, ::1] = result
        step = cython.declare(cython.double[3])
        lag: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for lag in range(out.shape[1]):
            for k in range(out.shape[2]):
                self.motion(lag, start - delays[k], end - delays[k], step)
                out[0, lag, k], out[1, lag, k], out[2, lag, k] = step[0], step[1], step[2]
        return result

    def has_changed(self, now: cython.double) -> tuple:
        """Whether the commands to drive, and to turn, changed by a quarter in the last second."""
        latest = cython.declare(cython.double[3])
        earlier = cython.declare(cython.double[3])
        drive: cython.bint = False
        turn: cython.bint = False
        k: cython.int
        self.motion(0, now - 0.1, now, latest)
        for k in range(1, 10):
            self.motion(0, now - 0.1 * (k + 1), now - 0.1 * k, earlier)
            change: cython.double = hypot(earlier[0] - latest[0], earlier[1] - latest[1])
            drive |= change > 0.25 * hypot(earlier[0], earlier[1]) + 1e-6
            turn |= fabs(earlier[2] - latest[2]) > 0.25 * fabs(earlier[2]) + 1e-6
        return drive, turn

    @cython.ccall
    def advance(self, t: cython.double) -> cython.void:
        """Write the rows up to time `t`, with the command that is in force."""
        due: cython.longlong = cython.cast(cython.longlong, floor(t / STEP + 0.5))
        lag: cython.Py_ssize_t
        axis: cython.int
        if not -10 <= due - self.newest <= ROWS:  # the clock was set, or we were long silent
            self.newest = due - ROWS
        while self.newest < due:
            before: cython.int = self.newest & (ROWS - 1)
            self.newest += 1
            row: cython.int = self.newest & (ROWS - 1)
            for axis in range(3):
                half: cython.double = self.held[axis] * STEP / 2
                middle: cython.double = self.travel[before, 0, axis] + half
                self.travel[row, 0, axis] = middle + half
                for lag in range(1, self.closing.shape[0]):
                    made: cython.double = self.travel[before, lag, axis]
                    self.travel[row, lag, axis] = made + self.closing[lag] * (middle - made)

    @cython.cfunc
    @cython.exceptval(check=False)
    def add_travel(
        self, lag: cython.Py_ssize_t, t: cython.double, sign: cython.double, step: cython.p_double
    ) -> cython.void:
        """Add or subtract the travel at time `t`, between two rows or just after the newest."""
        age: cython.double = min(max(-1, self.newest - t / STEP), ROWS - 2)
        rows: cython.int = cython.cast(cython.int, age) if age > 0 else 0
        later: cython.int = (self.newest - rows) & (ROWS - 1)
        earlier: cython.int = (later - 1) & (ROWS - 1)
        axis: cython.int
        for axis in range(3):
            last: cython.double = self.travel[later, lag, axis]
            step[axis] += sign * (last + (age - rows) * (self.travel[earlier, lag, axis] - last))

    @cython.cfunc
    @cython.exceptval(check=False)
    def motion(
        self,
        lag: cython.Py_ssize_t,
        start: cython.double,
        end: cython.double,
        step: cython.p_double,
    ) -> cython.void:
        """Set `step` to the motion that motors with this lag made between two times."""
        step[0] = step[1] = step[2] = 0
        self.add_travel(lag, end, 1, step)
        self.add_travel(lag, start, -1, step)

    @cython.cfunc
    @cython.exceptval(check=False)
    def owed(self, now: cython.double, step: cython.p_double) -> cython.void:
        """Set `step` to how far the lagging motors are behind prompt ones."""
        step[0] = step[1] = step[2] = 0
        self.add_travel(0, now, 1, step)
        self.add_travel(self.lag, now, -1, step)

    @cython.cfunc
    @cython.exceptval(check=False)
    def move(self, pose: cython.p_double, step: cython.p_double) -> cython.void:
        """Move `pose` by a commanded motion, scaled by the gains."""
        turn: cython.double = step[2] * self.turn_gain
        middle: cython.double = pose[2] + turn / 2
        pose[0] += (step[0] * cos(middle) - step[1] * sin(middle)) * self.drive_gain
        pose[1] += (step[0] * sin(middle) + step[1] * cos(middle)) * self.drive_gain
        pose[2] += turn
