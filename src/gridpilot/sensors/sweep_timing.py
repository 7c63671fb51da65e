"""Learns when each beam of a scan was measured. Drivers disagree on that, and misreport it.

Between two scans, each sector of the view turns by as much as the robot did between the two
moments at which that sector was measured. While the turn rate changes, only the right moments
make odometry agree. A histogram filter over the possible timings collects this evidence.
"""

from __future__ import annotations

import math
import statistics
from collections import deque

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.sensors._sweep import weigh_timings
from gridpilot.sensors.keyframe import Keyframe, Sectors
from gridpilot.sensors.scan import Scan
from gridpilot.sensors.track import Floats, Track

# A timing is a sweep and an offset. A sweep's duration is in periods for a whole turn, and is
# negative if the last beam comes first. Its seam, where it begins, is at the end of the ranges
# (0) or in their middle (0.5). The half durations are for lidars that skip sweeps.
DURATIONS = np.array([0, 1, -1, 0.5, -0.5, 1, -1])
SEAMS = np.array([0, 0, 0, 0, 0, 0.5, 0.5])
SWEEP_ODDS = np.array([1, 1, 1, 0.2, 0.2, 0.2, 0.2])
# An offset is the time from the stamp to the middle of the sweep, in periods.
_FAR = np.geomspace(1.6, 24, 36)
OFFSETS = np.concatenate((-_FAR[::-1], np.arange(-30, 31) / 20, _FAR))
LARGEST_OFFSET = 0.6  # s, or two periods if that is more, up to twice this
USUAL_OFFSET = 0.15  # s, of a lidar that follows no convention

TEMPER = 0.6  # sectors share some errors, and so do consecutive pairs of scans
MOST_EVIDENCE = 40.0  # in log odds; no timing is ruled out for ever
CLEAR_CHANGE, LEAST_CHANGE = 0.02, 0.004  # rad a period, by which the turn rate has changed
LONGEST_PAIR = 0.4  # s between two scans that are compared
FARTHEST_PAIR = 0.15, 0.5  # share of the usual range, and rad, between them
TICK = 0.005  # s between the headings in the kernel's table


class OdometryTurns:
    """How the turns that odometry reports compare with those that the lidar sees.

    Attributes:
        gain: the true turn for each reported one. Wheels that skid make it less than 1.
    """

    def __init__(self) -> None:
        self.gain = 1.0
        self._turned = 0.01  # the sum of squared turns on which the gain rests
        self._scatter, self._turn_rate = 0.0, 0.2  # running means

    @property
    def jitter(self) -> float:
        """The error in time, s, that would cause what is left unexplained."""
        return self._scatter / self._turn_rate

    def error(self, turn: float) -> float:
        """The standard deviation of a reported turn."""
        return 0.003 + (0.03 + 0.01 / math.sqrt(self._turned)) * abs(turn) + 2 * self._scatter

    def add(self, reported: float, seen: float, turn_rate: float) -> None:
        error = min(max(seen - self.gain * reported, -0.1), 0.1)
        self._turned = min(self._turned + reported**2, 1.0)
        if turn_rate:
            self.gain = min(max(self.gain + error * reported / self._turned, 0.5), 1.5)
        excess = max(abs(error) - 0.003 - 0.03 * abs(reported), 0)
        self._scatter += 0.1 * (excess - self._scatter)
        self._turn_rate += 0.1 * (max(turn_rate, 0.2) - self._turn_rate)


class SweepTiming:
    """The likeliest timing of one lidar. Until the robot has turned, that is a guess.

    Attributes:
        period: the usual time between two scans, s.
        offset: the time from a scan's stamp to the middle of its sweep, s.
        beam_times: each beam's time after that middle, s; None if all are measured at once.
        error: how far a beam's time may be wrong, s.
    """

    def __init__(self, scan: Scan, period: float) -> None:
        """For scans with the beams and the mount of this one, which come about every `period`."""
        self.period, self.offset, self.error = period, 0.0, period
        self.beam_times: Floats | None = None
        self._count, self._angle_step = len(scan.ranges), scan.angle_step
        self._mount = Pose(scan.mount.x, scan.mount.y)
        self._phases = self._phases_of(np.arange(float(self._count)))
        self._sweeps_apart = np.abs(self._phases - self._phases[:, None]).max(axis=2)
        self._evidence = np.zeros((len(DURATIONS), len(OFFSETS)))
        self._prior = self._evidence
        self._prior_for = math.inf, math.inf  # the period and the age that it was made for
        self._intervals: deque[float] = deque(maxlen=25)
        self._ages: deque[float] = deque(maxlen=25)
        self._last_stamp = math.inf
        self._earlier: Keyframe | None = None
        self._odometry = OdometryTurns()

    @property
    def turn_gain(self) -> float:
        return self._odometry.gain

    @property
    def _largest_offset(self) -> float:
        return min(max(LARGEST_OFFSET, 2 * self.period), 2 * LARGEST_OFFSET)

    def on_stamp(self, stamp: float, now: float) -> None:
        """Note when a scan was stamped and when it came. That alone rules some timings out."""
        if 1e-3 < stamp - self._last_stamp < 1:
            self._intervals.append(stamp - self._last_stamp)
            self.period = statistics.median_low(self._intervals)
        self._last_stamp = stamp
        self._ages.append(now - stamp)
        age = min(self._ages)
        if abs(self.period - self._prior_for[0]) + abs(age - self._prior_for[1]) > self.period / 20:
            self._prior_for, self._prior = (self.period, age), self._log_prior(age)
            self._decide()

    def learn(self, scan: Scan, track: Track, unbroken_since: float) -> None:
        """Compare a cleaned scan with an earlier one, if the turn rate has changed in between."""
        earlier, period = self._earlier, self.period
        if earlier and unbroken_since < earlier.stamp - period and earlier.stamp < scan.stamp:
            start, end = earlier.stamp + self.offset, scan.stamp + self.offset
            around = np.array((-period, 0, period)) / 2
            turns = (track.yaws(end + around) - track.yaws(start + around)).tolist()
            change = max(turns) - min(turns)
            moved = self._mount.inverse().compose(track.step(start, end)).compose(self._mount)
            is_near = math.hypot(moved.x, moved.y) < FARTHEST_PAIR[0] * earlier.usual_range
            is_near = is_near and abs(moved.yaw) < FARTHEST_PAIR[1]
            if change < CLEAR_CHANGE and is_near and end - start < LONGEST_PAIR:
                return
            if change > LEAST_CHANGE and end - start < 2 * max(LONGEST_PAIR, period):
                offsets = self._largest_offset / 12 * np.arange(-12, 13)
                limits = track.yaws(scan.stamp + offsets) - track.yaws(earlier.stamp + offsets)
                if sectors := earlier.turned_in(scan, moved, limits.min(), limits.max()):
                    self._weigh(sectors, earlier.stamp, scan.stamp, moved.yaw, track)
        self._earlier = Keyframe(scan)

    def _weigh(self, sectors: Sectors, start: float, end: float, turn: float, track: Track) -> None:
        """Add the evidence of the scans of two stamps, between which odometry made a `turn`."""
        period, odometry = self.period, self._odometry
        if abs(sectors.mean_turn) < LEAST_CHANGE:
            odometry.add(turn, sectors.mean_turn, 0.0)  # any turn was only its noise
            return
        possible = np.abs(OFFSETS) * period <= self._largest_offset
        first = start - self._largest_offset - period
        yaws = odometry.gain * track.yaws(
            np.arange(first, end + self._largest_offset + period, TICK)
        )
        likelihood, errors = weigh_timings(
            yaws,
            (start - first + period * self._phases_of(sectors.earlier_beams)) / TICK,
            (end - first + period * self._phases_of(sectors.later_beams)) / TICK,
            OFFSETS[possible] * (period / TICK),
            sectors.turns,
            sectors.weights,
            odometry.error(turn) ** 2,
        )
        evidence = self._evidence[:, possible] + TEMPER * likelihood
        self._evidence[:] = -MOST_EVIDENCE
        self._evidence[:, possible] = np.maximum(evidence - evidence.max(), -MOST_EVIDENCE)
        sweep, offset = self._decide()
        error = float(errors[sweep, offset - possible.argmax()])
        turn = (sectors.mean_turn - error) / odometry.gain
        odometry.add(turn, sectors.mean_turn, abs(turn) / (end - start))

    def _decide(self) -> tuple[int, int]:
        """Adopt the likeliest timing. Returns the indices of its sweep and its offset."""
        belief = self._prior + self._evidence
        sweep, offset = divmod(int(belief.argmax()), len(OFFSETS))
        self.offset = float(OFFSETS[offset]) * self.period
        self.beam_times = self._phases[sweep] * self.period if DURATIONS[sweep] else None
        apart = self._sweeps_apart[sweep][:, None] + np.abs(OFFSETS - OFFSETS[offset])
        odds = np.exp(belief - belief[sweep, offset])
        doubt = self.period * math.sqrt((odds * apart**2).sum() / odds.sum())
        self.error = 1.5 * doubt + 2 * self._odometry.jitter
        return sweep, offset

    def _log_prior(self, age: float) -> Floats:
        """Most lidars stamp the start or the end of their sweep, and none reports the future."""
        seconds = OFFSETS * self.period
        density = np.gradient(seconds) / USUAL_OFFSET * np.exp(-np.abs(seconds) / USUAL_OFFSET)
        odds = np.tile(0.2 * density, (len(DURATIONS), 1))
        halves = self._phases.max(axis=1)
        for sweep, half in enumerate(halves):
            odds[sweep, np.abs(OFFSETS - half).argmin()] += 1.0  # stamped at its start
            odds[sweep, np.abs(OFFSETS + half).argmin()] += 0.8
        odds *= SWEEP_ODDS[:, None]
        if age > 1.8 * halves[1] * self.period:  # late enough to be as LaserScan defines it
            odds[1] *= 2
        odds[seconds + halves[:, None] * self.period > age + 0.02] *= 0.02
        odds[:, np.abs(seconds) > self._largest_offset] = 0
        return np.log(odds + 1e-100)

    def _phases_of(self, beams: Floats) -> Floats:
        """For each sweep, the times of these beams after its middle, in periods."""
        turns = (beams - (self._count - 1) / 2) * min(
            abs(self._angle_step) / math.tau, 1 / self._count
        )
        return DURATIONS[:, None] * ((turns + 0.5 + SEAMS[:, None]) % 1 - 0.5)
