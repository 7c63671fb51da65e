"""Decides which beams without an echo mean "nothing in range", and which mean nothing.

Lidars write +inf, 0, NaN or their longest range for both. Open space is the riskier reading, so a
run of silent beams is open only if nothing else explains it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Floats, wrap
from gridpilot.sensors.scan import Scan

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

SHORT_RUN = math.radians(3.5)  # runs up to this wide are counted to learn how many beams drop
FORGET = 0.98  # weight of that count after each scan
CHANCE = 1e-5  # that a beam begins a run of dropped ones which is taken for open space
MOST_DROPOUT = 0.7
ONE_SURFACE = 0.2  # share of the range by which two echoes of one surface may differ
SHADOW_MARGIN = 0.3  # rad by which a turn must exceed the width of a run, to show it a shadow
RELIABLE = 0.01  # a lidar that drops a smaller share of its beams is taken at its word
FLICKER = 0.7  # s for which a surface that has stopped echoing is taken to be still there
TOO_NEAR = 1.3  # times range_min; a surface this near may go on where the lidar cannot measure


class Runs(NamedTuple):
    """The silent beams, and for each the run of them that it is in."""

    beams: Indices
    lengths: Indices
    depths: Indices  # beams to the nearer end, from 1
    before: Floats  # the echoes on each side of the run, or NaN
    after: Floats


class NoEcho:
    """Learns `dropout`, the share of the beams that are lost although they meet something."""

    def __init__(self, radius: float, scan: Scan) -> None:
        """For scans with the beams of this one."""
        count, self._step = len(scan.ranges), abs(scan.angle_step)
        self.dropout = 0.0
        self._radius, self._is_circle = radius, (count + 1.5) * self._step > math.tau
        self._dropped = self._tried = 0.0  # running counts of beams
        self._says_inf = False
        self._yaw: float | None = None
        self._unshifted = 0.0  # beams by which the robot has turned and `_echoed_at` has not
        self._echoed_at = np.full(count, -math.inf)  # by direction in the world
        self._ever_echoed = np.zeros(count, bool)
        self._turned_silent = np.zeros(count)  # how far each has turned so, in widths of its run

    def open_beams(self, scan: Scan, heard: Mask, echoes: Floats, yaw: float) -> Mask:
        """Which beams of a raw scan show open space.

        The `heard` beams have an echo. `echoes` are the ranges of those that are not the robot's
        own, and NaN for the rest. `yaw` is the robot's heading.
        """
        raw = scan.ranges
        self._ever_echoed |= heard
        turned, self._yaw = 0.0 if self._yaw is None else wrap(yaw - self._yaw), yaw
        self._remember(echoes > 0, turned / scan.angle_step, scan.stamp)
        silent = (raw >= scan.no_echo_from) | (raw == 0) | np.isnan(raw)
        runs = self._runs(silent, echoes)
        is_short = runs.lengths <= max(SHORT_RUN / self._step, 1)
        self._count_drops(runs, is_short, int(heard.sum()))
        # Beams drop one by one, so n in a row have the chance of dropout to the power of n.
        longest_drop = math.log(CHANCE) / math.log(self.dropout + 1e-9)
        is_open = runs.lengths > longest_drop
        if is_open.any():
            is_open &= ~(np.fmin(runs.before, runs.after) < TOO_NEAR * scan.range_min)
            is_open &= ~self._is_shadow(runs, turned)
            if self.dropout > RELIABLE:
                is_open &= runs.depths > longest_drop / 3  # dropped beams may lengthen a run
                is_open &= np.abs(scan.stamp - self._echoed_at[runs.beams]) > FLICKER
                # A narrow run is a dark patch, or no way through. NaN is not narrow.
                is_open &= ~(self._widths(runs) < 2 * self._radius)
            is_open &= self._is_word_for_open(raw[runs.beams], is_open & ~is_short)
        silent[runs.beams] = is_open
        return silent

    def _runs(self, silent: Mask, echoes: Floats) -> Runs:
        """Each run lies between two `others`, which get one more at each end of the scan."""
        count, beams, others = len(silent), silent.nonzero()[0], (~silent).nonzero()[0]
        wraps = self._is_circle and len(others)
        first, last = (others[-1] - count, others[0] + count) if wraps else (-1, count)
        others = np.concatenate((np.array([first]), others, np.array([last])))
        index = others.searchsorted(beams)
        before, after = others[index - 1], others[index]
        if not wraps:
            echoes = np.append(echoes, math.nan)  # for the indices -1 and `count`
        depths = (
            np.minimum(beams - before, after - beams)
            if others.size > 2
            else np.full_like(beams, count)
        )
        return Runs(beams, after - before - 1, depths, echoes[before], echoes[after % len(echoes)])

    def _widths(self, runs: Runs) -> Floats:
        """The distance between the echoes on the two sides of each run, m."""
        angles = np.minimum(runs.lengths * self._step, math.pi)
        return np.abs(runs.before - runs.after * np.exp(1j * angles))

    def _count_drops(self, runs: Runs, is_short: Mask, heard: int) -> None:
        """A short run in the middle of one surface was dropped."""
        is_in_surface = np.abs(runs.before - runs.after) < ONE_SURFACE * runs.before
        dropped = np.count_nonzero(is_short & is_in_surface)
        self._dropped = FORGET * self._dropped + dropped
        self._tried = FORGET * self._tried + dropped + heard
        self.dropout = min(self._dropped / (self._tried + 1), MOST_DROPOUT)

    def _is_shadow(self, runs: Runs, turned: float) -> Mask:
        """A run that turns with the robot, and has never echoed, is hidden by the robot itself.

        A doorway would have passed out of those beams once the robot had turned by its width.
        """
        has_ends = runs.lengths < len(self._turned_silent)
        self._turned_silent[runs.beams] += (
            has_ends * turned / (runs.lengths * self._step + SHADOW_MARGIN)
        )
        return ~self._ever_echoed[runs.beams] & (np.abs(self._turned_silent[runs.beams]) > 1)

    def _is_word_for_open(self, readings: NDArray[np.float32], in_open_run: Mask) -> Mask:
        """0 and NaN are errors in a lidar that also says +inf, or that has never had an echo."""
        self._says_inf = self._says_inf or bool((readings[in_open_run] == math.inf).any())
        return (readings > 0) | (self._ever_echoed.any() and not self._says_inf)

    def _remember(self, heard: Mask, turned: float, stamp: float) -> None:
        """Note where echoes came from, after the robot has `turned` by so many beams."""
        shift = round(self._unshifted + turned)
        self._unshifted += turned - shift
        if shift := shift % len(heard):
            self._echoed_at = np.concatenate((self._echoed_at[shift:], self._echoed_at[:shift]))
        self._echoed_at[heard] = stamp
