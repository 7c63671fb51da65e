# mypy: disable-error-code="index, operator, valid-type, attr-defined"
"""Decides which beams without an echo mean "nothing in range", and which mean nothing.

Lidars write +inf, 0, NaN or their longest range for both. Open space is the riskier reading, so a
run of silent beams is open only if nothing else explains it.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN, cos, fabs, floor, log, pi, sqrt

from gridpilot.geometry import wrap
from gridpilot.sensors.scan import Scan

# Runs up to this wide, 3.5 degrees, are counted to learn how many beams drop.
SHORT_RUN = cython.declare(cython.double, 3.5 * pi / 180)
FORGET = cython.declare(cython.double, 0.98)  # weight of that count after each scan
MOST_DROPOUT = cython.declare(cython.double, 0.7)
# The chance that a beam begins a run of dropped ones which is taken for open space.
CHANCE = cython.declare(cython.double, 1e-5)
# The share of the range by which two echoes of one surface may differ.
ONE_SURFACE = cython.declare(cython.double, 0.2)
# Radians by which a turn must exceed the width of a run, to show that it is a shadow.
SHADOW_MARGIN = cython.declare(cython.double, 0.3)
# A lidar that drops a smaller share of its beams is taken at its word.
RELIABLE = cython.declare(cython.double, 0.01)
# Seconds for which a surface that has stopped echoing is taken to be still there.
FLICKER = cython.declare(cython.double, 0.7)
# Times range_min; a surface this near may go on where the lidar cannot measure.
TOO_NEAR = cython.declare(cython.double, 1.3)

Run = cython.struct(  # of silent beams; on a full circle it may go on past the last beam
    first=cython.int,
    length=cython.int,
    before=cython.double,  # the echoes on each side of it, or NaN
    after=cython.double,
)
RUN = np.dtype([("first", np.intc), ("length", np.intc), ("before", float), ("after", float)])


@cython.final
@cython.cclass
class NoEcho:
    """Learns `dropout`, the share of the beams that are lost although they meet something."""

    dropout = cython.declare(cython.double, visibility="readonly")
    count: cython.int
    step: cython.double
    radius: cython.double
    dropped: cython.double  # running counts of beams
    tried: cython.double
    says_inf: cython.bint
    has_echoed: cython.bint
    yaw: object
    turned: cython.double  # beams by which the robot has turned since the first scan, within a lap
    stamp: cython.double
    runs: Run[::1]  # of the latest scan
    run_count: cython.int
    echoed_at: cython.double[::1]  # by direction in the world
    ever_echoed: cython.uchar[::1]
    turned_silent: cython.double[::1]  # how far each beam has turned so, in widths of its run

    def __init__(self, radius: float, scan: Scan) -> None:
        """For scans with the beams of this one."""
        self.count, self.step, self.radius = len(scan.ranges), abs(scan.angle_step), radius
        self.runs = np.empty(self.count // 2 + 1, RUN)
        self.echoed_at = np.full(self.count, -np.inf)
        self.ever_echoed, self.turned_silent = np.zeros(self.count, np.uint8), np.zeros(self.count)

    def open_beams(
        self, scan: Scan, heard: np.ndarray, echoes: cython.double[::1], yaw: float
    ) -> np.ndarray:
        """Which beams of a raw scan show open space.

        The `heard` beams have an echo. `echoes` are the ranges of those that are not the robot's
        own, and NaN for the rest. `yaw` is the robot's heading.
        """
        if not self.count == len(scan.ranges) == len(heard) == len(echoes):
            raise ValueError("the scan must have the beams of the first")
        raw: cython.float[::1] = scan.ranges.astype(np.float32)
        turn: cython.double = 0.0 if self.yaw is None else wrap(yaw - self.yaw)
        self.yaw, self.stamp = yaw, scan.stamp
        self.remember(heard.view(np.uint8), echoes, turn / scan.angle_step)
        self.find_runs(raw, echoes, scan.no_echo_from)
        self.count_drops()
        result = np.zeros(self.count, bool)
        is_open: cython.uchar[::1] = result.view(np.uint8)
        self.judge_runs(raw, turn, TOO_NEAR * scan.range_min, is_open)
        if self.says_inf or not self.has_echoed:  # then 0 and NaN are errors
            result &= scan.ranges > 0
        return result

    @cython.cfunc
    def remember(
        self, heard: cython.uchar[::1], echoes: cython.double[::1], turn: cython.double
    ) -> cython.void:
        """Note where echoes came from, after the robot has made a `turn` of so many beams."""
        self.turned += turn
        self.turned -= self.count * floor(self.turned / self.count)
        if not 0 <= self.turned <= self.count:  # the heading was not a number
            self.turned = 0
        self.tried *= FORGET
        beam: cython.int
        for beam in range(self.count):
            if heard[beam]:
                self.ever_echoed[beam] = self.has_echoed = True
                self.tried += 1
            if echoes[beam] > 0:
                self.echoed_at[self.direction(beam)] = self.stamp

    @cython.cfunc
    @cython.exceptval(check=False)
    def direction(self, beam: cython.int) -> cython.int:
        return (beam + cython.cast(cython.int, self.turned + 0.5)) % self.count

    @cython.cfunc
    def find_runs(
        self, raw: cython.float[::1], echoes: cython.double[::1], no_echo_from: cython.float
    ) -> cython.void:
        count: cython.int = self.count
        start: cython.int = 0  # of the lap, so that no run is cut in two
        while start < count and is_silent(raw[start], no_echo_from):
            start += 1
        wraps: cython.bint = start < count and (count + 1.5) * self.step > 2 * pi
        beam: cython.int = start if wraps else 0
        end: cython.int = beam + count
        self.run_count = 0
        while beam < end:
            first: cython.int = beam
            while beam < end and is_silent(raw[beam % count], no_echo_from):
                beam += 1
            if beam > first:
                before = echoes[(first - 1) % count] if first else NAN
                after = echoes[beam % count] if wraps or beam < count else NAN
                self.runs[self.run_count] = Run(first, beam - first, before, after)
                self.run_count += 1
            beam += 1

    @cython.cfunc
    def count_drops(self) -> cython.void:
        """A short run in the middle of one surface was dropped."""
        dropped: cython.int = 0
        number: cython.int
        for number in range(self.run_count):
            run: Run = self.runs[number]
            if self.is_short(run) and fabs(run.before - run.after) < ONE_SURFACE * run.before:
                dropped += run.length
        self.dropped, self.tried = FORGET * self.dropped + dropped, self.tried + dropped
        self.dropout = min(self.dropped / (self.tried + 1), MOST_DROPOUT)

    @cython.cfunc
    def judge_runs(
        self,
        raw: cython.float[::1],
        turn: cython.double,
        too_near: cython.double,
        is_open: cython.uchar[::1],
    ) -> cython.void:
        # Beams drop one by one, so n in a row have the chance of dropout to the power of n.
        longest_drop = log(CHANCE) / log(self.dropout + 1e-9)
        is_unreliable: cython.bint = self.dropout > RELIABLE
        number: cython.int
        k: cython.int
        for number in range(self.run_count):
            run: Run = self.runs[number]
            if run.length <= longest_drop:
                continue
            is_shut: cython.bint = run.before < too_near or run.after < too_near
            is_shut |= is_unreliable and self.is_narrow(run)
            for k in range(run.length):
                beam: cython.int = (run.first + k) % self.count
                if self.is_shadow(beam, run, turn) or is_shut:
                    continue
                # Dropped beams may have lengthened the run at its ends.
                depth: cython.int = min(k + 1, run.length - k)
                is_at_end: cython.bint = run.length < self.count and depth <= longest_drop / 3
                since_echo = fabs(self.stamp - self.echoed_at[self.direction(beam)])
                if not (is_unreliable and (is_at_end or since_echo <= FLICKER)):
                    is_open[beam] = True
                    self.says_inf |= raw[beam] == INFINITY and not self.is_short(run)

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_short(self, run: Run) -> cython.bint:
        return run.length <= max(SHORT_RUN / self.step, 1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_narrow(self, run: Run) -> cython.bint:
        """Whether the robot would not fit between its echoes. It may then be a dark patch."""
        cosine = cos(min(run.length * self.step, pi))
        width = sqrt(run.before**2 + run.after**2 - 2 * run.before * run.after * cosine)
        return width < 2 * self.radius

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_shadow(self, beam: cython.int, run: Run, turn: cython.double) -> cython.bint:
        """A run that turns with the robot, and has never echoed, is hidden by the robot itself.

        A doorway would have passed out of those beams once the robot had turned by its width.
        """
        if run.length < self.count:
            self.turned_silent[beam] += turn / (run.length * self.step + SHADOW_MARGIN)
        return not self.ever_echoed[beam] and fabs(self.turned_silent[beam]) > 1


@cython.cfunc
@cython.exceptval(check=False)
def is_silent(reading: cython.float, no_echo_from: cython.float) -> cython.bint:
    return reading == 0 or not reading < no_echo_from
