"""A scan that is kept, to measure how each sector of the view has moved in a later one."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Floats, Pose
from gridpilot.sensors._sweep import match_sectors
from gridpilot.sensors.scan import Scan

MOST_BEAMS = 400  # a denser scan is thinned
LARGEST_SHIFT = 200  # beams
SECTORS, FEWEST = 8, 8  # for sliding: how many there are, and the least echoes in one
SIDE = 4  # beams on each side that give an echo's normal
FARTHEST_SLIP = 0.2  # m; an echo further from where odometry puts it is of something else
WAY_ERROR = 0.1  # share by which the lidar's travel between the scans may be wrong


class Sectors(NamedTuple):
    """For each sector: its middle in both scans, the lidar's move in between, and 1 / variance."""

    earlier_beams: Floats
    later_beams: Floats
    moves: Floats
    weights: Floats


class Keyframe:
    def __init__(self, scan: Scan) -> None:
        self.stamp = scan.stamp
        self._stride = math.ceil(len(scan.ranges) / MOST_BEAMS)
        self._ranges = self._echoes(scan)
        echoes = np.sort(self._ranges[self._ranges > 0])
        self.usual_range = float(echoes[len(echoes) // 2]) if len(echoes) else 0.0

    def turned_in(self, scan: Scan, moved: Pose, least: float, most: float) -> Sectors | None:
        """Match a later scan of the same beams; None if too little of it fits.

        By odometry the lidar has `moved`, along the robot's axes, and turned by `least` to `most`.
        """
        stride, way = self._stride, math.hypot(moved.x, moved.y)
        step = scan.angle_step * stride
        # Our echoes as they look from the later place, had the lidar not turned.
        points = self._ranges - complex(moved.x, moved.y) * np.exp(-1j * scan.angles[::stride])
        ranges, places = np.abs(points), np.arange(len(points)) + np.angle(points) / step
        variances = 2 * scan.noise(ranges) ** 2 + (0.01 * ranges + WAY_ERROR * way) ** 2
        margin = 0.05 + 2 * abs(step) + 0.3 * abs(moved.yaw)
        shifts = sorted(((least - margin) / step, (most + margin) / step))
        low, high = (round(min(max(shift, -LARGEST_SHIFT), LARGEST_SHIFT)) for shift in shifts)
        found = match_sectors(ranges, places, variances, self._echoes(scan), low, high)
        if len(found) < 2:
            return None
        earlier, later, shift, variance, nearness = found.T
        weights = 1 / ((variance + 0.1) * step**2 + (WAY_ERROR * way * nearness) ** 2)
        return Sectors(earlier * stride, later * stride, shift * step, weights)

    def slid_in(self, scan: Scan, moved: Pose) -> tuple[Sectors, NDArray[np.complex128]] | None:
        """How far the lidar has come along each sector's normal, and those normals.

        For a later scan after little turning. None if too little of it fits.
        """
        stride, count = self._stride, len(self._ranges)
        way, directions = complex(moved.x, moved.y), np.exp(1j * scan.angles[::stride])
        points = self._ranges * directions
        beams = np.arange(SIDE, count - SIDE)
        tangents, points = points[2 * SIDE :] - points[: -2 * SIDE], points[SIDE:-SIDE]
        turned = np.angle((points - way) * directions[beams].conj()) - moved.yaw
        nearest = (beams + turned / (scan.angle_step * stride)).round()
        usable = (nearest >= 0) & (nearest < count) & (np.abs(tangents) < np.abs(points))
        beams, later = beams[usable], nearest[usable].astype(int)
        normals = 1j * np.exp(1j * np.angle(tangents[usable]))
        again = self._echoes(scan)[later] * directions[later] * cmath.rect(1, moved.yaw)
        moves = ((points[usable] - again) * normals.conj()).real
        fits = np.abs(moves - (way * normals.conj()).real) < FARTHEST_SLIP
        sector, moves, normals = beams[fits] * SECTORS // count, moves[fits], normals[fits]
        columns = beams[fits], later[fits], moves, moves**2, normals.real, normals.imag
        sizes = np.bincount(sector, minlength=SECTORS)
        found = sizes >= FEWEST
        if found.sum() < 2:
            return None
        sums = np.array([np.bincount(sector, column, SECTORS) for column in columns])
        first, second, move, square, x, y = sums[:, found] / sizes[found]
        weights = 1 / (
            2 * (square - move**2) / sizes[found] + (0.001 + WAY_ERROR / 2 * abs(way)) ** 2
        )
        return Sectors(first * stride, second * stride, move, weights), x + 1j * y

    def _echoes(self, scan: Scan) -> Floats:
        ranges = scan.ranges[:: self._stride].astype(np.float64)
        ranges[ranges == math.inf] = math.nan
        return ranges
