# mypy: disable-error-code="valid-type, index"
"""Learns how late a base obeys, and predicts where the commands under way will take it."""

import cython
from cython.cimports.libc.math import cos, exp, fabs, sin

HISTORY = cython.declare(cython.int, 512)  # commands remembered
DELAYS = cython.declare(cython.int, 50)  # delays tried
STEP = cython.declare(cython.double, 0.01)  # s between them


@cython.final
@cython.cclass
class Latency:
    """`delay` is the shift in time that best lays the commands over the measured velocities."""

    delay = cython.declare(cython.double, visibility="readonly")
    arm: cython.double
    sent: cython.double[2048]  # a ring of HISTORY rows: time, forward, left and turn
    count: cython.Py_ssize_t
    agreement: cython.double[50]
    energy: cython.double[50]
    measured_energy: cython.double

    def __init__(self, arm: float) -> None:
        """`arm` is the length, in metres, that makes a turn rate comparable to a speed."""
        self.arm, self.delay = arm, 0.02

    @cython.cfunc
    @cython.exceptval(check=False)
    def row(self, number: cython.Py_ssize_t) -> cython.p_double:
        return self.sent + 4 * (number % HISTORY)

    def command(
        self, t: cython.double, forward: cython.double, left: cython.double, turn: cython.double
    ) -> None:
        if self.count and t < self.row(self.count - 1)[0]:
            self.count = 0  # the clock was set back
        row: cython.p_double = self.row(self.count)
        row[0], row[1], row[2], row[3] = t, forward, left, turn
        self.count += 1

    def measure(
        self, t: cython.double, forward: cython.double, left: cython.double, turn: cython.double
    ) -> None:
        """Weigh every delay against one measured velocity."""
        agree = cython.declare(cython.double[50])
        energy = cython.declare(cython.double[50])
        oldest: cython.Py_ssize_t = max(self.count - HISTORY, 0)
        at: cython.Py_ssize_t = self.count - 1
        arm2: cython.double = self.arm * self.arm
        k: cython.int
        for k in range(DELAYS):
            while at >= oldest and self.row(at)[0] > t - (k + 0.5) * STEP:
                at -= 1
            agree[k] = energy[k] = 0
            if at >= oldest:
                row: cython.p_double = self.row(at)
                agree[k] = row[1] * forward + row[2] * left + row[3] * turn * arm2
                energy[k] = row[1] * row[1] + row[2] * row[2] + row[3] * row[3] * arm2
        change: cython.double = 0
        for k in range(1, DELAYS):
            change += fabs(energy[k] - energy[k - 1])
        if change <= 0.2 * energy[0]:
            return  # steady commands say nothing of the delay

        # The misfit of each delay, granting that a base may be up to 15 % slow or fast.
        misfit = cython.declare(cython.double[50])
        self.measured_energy *= 0.995
        self.measured_energy += forward * forward + left * left + turn * turn * arm2
        if self.measured_energy == 0:
            return
        least: cython.double = 1e300
        for k in range(DELAYS):
            self.agreement[k] = 0.995 * self.agreement[k] + agree[k]
            self.energy[k] = 0.995 * self.energy[k] + energy[k]
            gain: cython.double = min(max(self.agreement[k] / (self.energy[k] + 1e-12), 0.85), 1.15)
            misfit[k] = self.measured_energy - gain * (
                2 * self.agreement[k] - gain * self.energy[k]
            )
            least = min(least, misfit[k])
        total: cython.double = 0
        moment: cython.double = 0
        for k in range(DELAYS):
            weight: cython.double = exp((least - misfit[k]) / (0.05 * fabs(least) + 1e-12))
            total += weight
            moment += weight * (k + 0.5) * STEP
        self.delay = moment / total

    def predict(
        self,
        t: cython.double,
        x: cython.double,
        y: cython.double,
        yaw: cython.double,
        now: cython.double,
    ) -> tuple:
        """Where a robot that had this pose at `t` will be when a command sent `now` takes hold."""
        since: cython.double = t - self.delay
        oldest: cython.Py_ssize_t = max(self.count - HISTORY, 0)
        first: cython.Py_ssize_t = max(self.count - 1, 0)
        while first > oldest and self.row(first)[0] > since:
            first -= 1
        at: cython.Py_ssize_t
        for at in range(first, self.count):
            row: cython.p_double = self.row(at)
            until: cython.double = self.row(at + 1)[0] if at + 1 < self.count else now
            dt: cython.double = max(until - max(row[0], since), 0)
            middle: cython.double = yaw + row[3] * dt / 2
            x += (row[1] * cos(middle) - row[2] * sin(middle)) * dt
            y += (row[1] * sin(middle) + row[2] * cos(middle)) * dt
            yaw += row[3] * dt
        return x, y, yaw
