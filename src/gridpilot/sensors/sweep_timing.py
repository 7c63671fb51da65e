"""Learns when each beam of a scan was measured. Drivers disagree on that, and misreport it.

Between two scans, each sector of the view turns by as much as the robot did between the two
moments at which that sector was measured. While the turn rate changes, only the right moments
make odometry agree. The same goes for how much nearer a wall has come while the speed changes.
A histogram filter over the possible timings collects this evidence.
"""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from gridpilot.geometry import Floats, Pose
from gridpilot.sensors._sweep import weigh_timings
from gridpilot.sensors.keyframe import Keyframe, Sectors
from gridpilot.sensors.odometry_turns import OdometryTurns
from gridpilot.sensors.scan import Scan
from gridpilot.sensors.track import Track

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
CLEAR_CHANGE, LEAST_CHANGE = 0.02, 0.004  # rad or m a period, by which the velocity has changed
SETTLED = 0.05  # periods of error, under which it is enough to check a turn now and then
REST = 1.0  # s between such checks
LONGEST_PAIR = 0.4  # s between two scans that are compared
FARTHEST_PAIR = 0.15, 0.5  # share of the usual range, and rad, between them
TICK = 0.005  # s between the poses in the kernel's table


class SweepTiming:
    """The likeliest timing of one lidar. Until the robot has moved, that is a guess.

    Attributes:
        period: the usual time between two scans, s.
        offset: the time from a scan's stamp to the middle of its sweep, s.
        beam_times: each beam's time after that middle, s; None if all are measured at once.
    """

    def __init__(self, scan: Scan, period: float) -> None:
        """For scans with the beams and the mount of this one, which come about every `period`."""
        self.period, self.offset, self._doubt = period, 0.0, period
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
        self._last_stamp = self._learnt_at = math.inf
        self._earlier: Keyframe | None = None
        self._odometry = OdometryTurns()

    @property
    def error(self) -> float:
        """How far a beam's time may be wrong, s."""
        return 1.5 * self._doubt + 2 * self._odometry.jitter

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
            self.period = sorted(self._intervals)[(len(self._intervals) - 1) // 2]
        self._last_stamp = stamp
        self._ages.append(now - stamp)
        age = min(self._ages)
        if abs(self.period - self._prior_for[0]) + abs(age - self._prior_for[1]) > self.period / 20:
            self._prior_for, self._prior = (self.period, age), self._log_prior(age)
            self._decide()

    def learn(self, scan: Scan, track: Track, unbroken_since: float) -> None:
        """Compare a cleaned scan with an earlier one, if the velocity has changed in between."""
        earlier, period = self._earlier, self.period
        if self.error < SETTLED * period and 0 < scan.stamp - self._learnt_at < REST:
            self._earlier = None
            return
        longest = 2 * max(LONGEST_PAIR, period)
        if (
            earlier
            and max(unbroken_since + period, scan.stamp - longest) < earlier.stamp < scan.stamp
        ):
            start, end = earlier.stamp + self.offset, scan.stamp + self.offset
            step, slide_change, turn_change = track.step(start, end, period / 2)
            moved = self._mount.inverse().compose(step).compose(self._mount)
            is_near = math.hypot(moved.x, moved.y) < FARTHEST_PAIR[0] * earlier.usual_range
            is_near = is_near and abs(moved.yaw) < FARTHEST_PAIR[1] and end - start < LONGEST_PAIR
            if is_near and turn_change < CLEAR_CHANGE and slide_change < CLEAR_CHANGE:
                return
            if turn_change > LEAST_CHANGE:
                self._learn_from_turn(earlier, scan, moved, track)
                self._learnt_at = scan.stamp
            elif slide_change > LEAST_CHANGE and self._doubt > SETTLED * period:
                self._learn_from_slide(earlier, scan, moved, track)
        self._earlier = Keyframe(scan)

    def _learn_from_turn(self, earlier: Keyframe, scan: Scan, moved: Pose, track: Track) -> None:
        odometry, offsets = self._odometry, self._largest_offset / 12 * np.arange(-12, 13)
        turns = track.yaws(scan.stamp + offsets) - track.yaws(earlier.stamp + offsets)
        sectors = earlier.turned_in(scan, moved, turns.min(), turns.max())
        if not sectors:
            return
        seen = float(sectors.moves @ sectors.weights / sectors.weights.sum())
        if abs(seen) < LEAST_CHANGE + 3 / math.sqrt(sectors.weights.sum()):
            odometry.add(moved.yaw, seen, 0.0)
            return
        times = self._times_round(earlier, scan)
        yaws = np.repeat([odometry.gain * track.yaws(times)], len(sectors.moves), axis=0)
        error = self._weigh(sectors, yaws, scan.stamp - earlier.stamp, odometry.error(moved.yaw))
        reported = (seen - error) / odometry.gain
        odometry.add(reported, seen, abs(reported) / (scan.stamp - earlier.stamp))

    def _learn_from_slide(self, earlier: Keyframe, scan: Scan, moved: Pose, track: Track) -> None:
        """Turns say more, but a robot that can move sideways may never make one."""
        if abs(moved.yaw) < CLEAR_CHANGE and (found := earlier.slid_in(scan, moved)):
            sectors, normals = found
            x, y, _ = track.motion(earlier.stamp + self.offset, self._times_round(earlier, scan)).T
            along = np.outer(normals.real, x) + np.outer(normals.imag, y)
            self._weigh(sectors, along, scan.stamp - earlier.stamp, 1e-3)

    def _times_round(self, earlier: Keyframe, scan: Scan) -> Floats:
        """Every TICK at which a beam of the two scans may have been measured."""
        margin = self._largest_offset + self.period
        return np.arange(earlier.stamp - margin, scan.stamp + margin, TICK)

    def _weigh(self, sectors: Sectors, tracks: Floats, apart: float, shared_error: float) -> float:
        """Add the evidence of two scans, `apart` in time. `tracks` are at their `_times_round`.

        Returns the error that all sectors share, by the timing that is now likeliest.
        """
        period, margin = self.period, self._largest_offset + self.period
        possible = np.abs(OFFSETS) * period <= self._largest_offset
        likelihood, errors = weigh_timings(
            tracks,
            (margin + period * self._phases_of(sectors.earlier_beams)) / TICK,
            (margin + apart + period * self._phases_of(sectors.later_beams)) / TICK,
            OFFSETS[possible] * (period / TICK),
            sectors.moves,
            sectors.weights,
            shared_error**2,
        )
        evidence = self._evidence[:, possible] + TEMPER * likelihood
        self._evidence[:] = -MOST_EVIDENCE
        self._evidence[:, possible] = np.maximum(evidence - evidence.max(), -MOST_EVIDENCE)
        sweep, offset = self._decide()
        return float(errors[sweep].take(offset - possible.argmax(), mode="clip"))

    def _decide(self) -> tuple[int, int]:
        """Adopt the likeliest timing. Returns the indices of its sweep and its offset."""
        belief = self._prior + self._evidence
        sweep, offset = divmod(int(belief.argmax()), len(OFFSETS))
        self.offset = float(OFFSETS[offset]) * self.period
        self.beam_times = self._phases[sweep] * self.period if DURATIONS[sweep] else None
        apart = self._sweeps_apart[sweep][:, None] + np.abs(OFFSETS - OFFSETS[offset])
        odds = np.exp(belief - belief[sweep, offset])
        self._doubt = self.period * math.sqrt((odds * apart**2).sum() / odds.sum())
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
