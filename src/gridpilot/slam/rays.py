"""A cleaned scan as rays on the map: how far each is surely empty, and where it hits something."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import ComplexPoints, Pose
from gridpilot.sensors.scan import Scan
from gridpilot.slam._occupancy import ECHO, NO_ECHO, PASSES, RAY, VAGUE_ECHO
from gridpilot.slam._rays import clear_lengths, smoothed

Floats = NDArray[np.float64]

REACH_CELLS = 400  # how far a beam is followed
INSIDE = 2e-5  # m by which an echo is taken to lie inside what it hit
EXACT = 0.1  # cells of noise, at the farthest, in a scan that has none to speak of
NOISIEST = 2.5  # cells of noise in an echo that is marked; a far wall waits until it is nearer
MOST_BLUR = 3.0  # cells by which an error in timing may throw a ray's end aside
WIDEST_GAP = 8, 0.3  # cells and m between two rays, up to which nothing is taken to hide there
WIDEST_WEDGE = math.radians(45)
OPEN_FLOOR = 2.5, 6.0  # m that beams with no echo show at least, and across a wide angle


def is_exact(scan: Scan, size: float) -> bool:
    """Whether the ranges have no noise that cells of this `size` would show."""
    reach = min(REACH_CELLS * size, scan.range_max)
    return scan.noise.absolute + scan.noise.proportional * reach < EXACT * size


def rays_of(scan: Scan, pose: Pose, size: float, reach: float) -> NDArray[np.void]:
    """The beams that say something, from a robot at `pose`, as RAY records in cells of `size`."""
    noise, ranges = scan.noise, scan.ranges.astype(np.float64)
    reach = min(reach, scan.range_max)
    if blur := scan.timing_error * scan.turn_rate:
        reach = min(reach, MOST_BLUR * size / blur)
    is_open = ranges == math.inf
    ranges[is_open] = math.nan
    raw_sigmas = noise(ranges)
    ranges, sigmas, across = smoothed(ranges, raw_sigmas, scan.angle_step)
    # A cell is marked by the shortest of many echoes, so noise would thicken every wall.
    depths = ranges + INSIDE + 0.5 * sigmas
    is_near = depths < reach
    is_echo = is_near & (across <= max(NOISIEST * size, 2 * noise.absolute))
    # With no wall marked to stop it, noise would carry a ray into the wall.
    free = np.minimum(ranges + INSIDE - np.where(is_echo, 0.5, 3) * sigmas, reach)
    free[is_open] = reach
    says = free > 0
    free[~says] = 0
    floor = free
    if is_open.any() and not is_exact(scan, size):
        free[is_open] = min(reach, 0.85 * scan.range_max)  # near its limit, some echoes are lost
        floor = np.where(is_open, np.minimum(free, _open_floor(ranges, scan.angle_step)), free)
    kinds = np.where(is_near, np.where(is_echo, ECHO, VAGUE_ECHO), PASSES)
    kinds[is_open] = NO_ECHO

    starts, directions = scan.beams(pose)
    rays = np.empty(len(free), RAY)
    rays["x"], rays["y"] = starts.real / size, starts.imag / size
    rays["dx"], rays["dy"] = directions.real, directions.imag
    rays["free"], rays["depth"], rays["noise"] = free / size, depths / size, raw_sigmas / size
    rays["clear"] = clear_lengths(free / size, scan.angle_step, 0.75) - 1
    rays["floor"], rays["kind"] = floor / size, kinds
    rays = rays[says]
    gap = min(WIDEST_GAP[0], WIDEST_GAP[1] / size)
    rays["wedge"] = _wedges(directions[says], scan.angle_step, gap)
    echoes = np.where(is_echo, starts + directions * depths, math.nan)[says] / size
    rays["is_joined"] = _joined(echoes, sigmas[says] / size, gap)
    return rays


def _open_floor(ranges: Floats, step: float) -> Floats:
    """For each beam, how far it would show floor if it had no echo.

    A narrow gap among echoes may be a window or a dark patch, so it shows none beyond its sides.
    """
    heard, beams = np.flatnonzero(ranges > 0), np.arange(len(ranges))
    if not len(heard):
        return np.full(len(ranges), OPEN_FLOOR[1])
    index = heard.searchsorted(beams)
    before, after = heard[index - 1], heard[index % len(heard)]
    is_narrow = ((after - before - 1) % len(ranges) + 1) * abs(step) < WIDEST_WEDGE
    sides = np.maximum(np.minimum(ranges[before], ranges[after]), OPEN_FLOOR[0])
    return np.where(is_narrow, sides, OPEN_FLOOR[1])


def _wedges(directions: ComplexPoints, step: float, gap: float) -> Floats:
    """How far out each ray and the next are within `gap`; across lost beams, within half of it."""
    angles = np.angle(_next(directions) / directions) * math.copysign(1, step)
    widths = np.where(angles < 1.5 * abs(step), gap, gap / 2)
    return np.where((angles > 0) & (angles < WIDEST_WEDGE), widths / (np.abs(angles) + 1e-9), 0)


def _joined(echoes: ComplexPoints, sigmas: Floats, gap: float) -> NDArray[np.bool_]:
    """Whether each echo and the next are on one straight wall, with the echoes on either side."""
    steps = _next(echoes) - echoes
    lengths, chords = np.abs(steps), steps + _next(steps)
    next_is_in_line = np.abs((steps * chords.conj()).imag) < (2 * sigmas + 0.02) * np.abs(chords)
    is_in_line = np.concatenate((next_is_in_line[-1:], next_is_in_line[:-1]))
    # A step that noise could have made says nothing about which way the wall runs.
    return is_in_line & next_is_in_line & (lengths > 3 * sigmas) & (lengths < gap)


def _next(values: NDArray) -> NDArray:
    return np.concatenate((values[1:], values[:1]))
