# mypy: disable-error-code="valid-type, index"
"""A lidar that moves while it sweeps: where its beams were, and which timing explains its scans."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.math import cos, exp, floor, log, sin

SECTORS = cython.declare(cython.int, 8)
FEWEST = cython.declare(cython.int, 6)  # echoes that make a sector worth matching
MISFIT = cython.declare(cython.double, 6.0)  # the most that one beam costs, in variances
POOR_FIT = cython.declare(cython.double, 3.0)  # a sector whose beams cost this much has no match
TAIL = cython.declare(cython.double, 4.0)  # degrees of freedom of the errors' t distribution


def motion_since(
    samples: cython.double[:, ::1], since: cython.double, times: np.ndarray
) -> np.ndarray:
    """The x, y and yaw at each time, as seen from the pose at `since`.

    `samples` has rows of rising times, x, y and unwrapped yaw.
    """
    if samples.shape[0] != 4 or not samples.shape[1]:
        raise ValueError("a track has times, x, y and yaw")
    when: cython.double[:] = times
    result = np.empty((len(when), 3))
    out: cython.double[:, ::1] = result
    start = index_of(samples, since)
    x, y, yaw = at(samples, 1, start), at(samples, 2, start), at(samples, 3, start)
    c, s = cos(yaw), sin(yaw)
    i: cython.Py_ssize_t
    for i in range(when.shape[0]):
        index = index_of(samples, when[i])
        dx, dy = at(samples, 1, index) - x, at(samples, 2, index) - y
        out[i, 0], out[i, 1] = c * dx + s * dy, c * dy - s * dx
        out[i, 2] = at(samples, 3, index) - yaw
    return result


def place_beams(
    first: cython.double,
    step: cython.double,
    motion: cython.double[:, :],
    mount: Sequence[float],
    base: Sequence[float],
) -> np.ndarray:
    """Rows of each beam's origin and direction, as x + iy. See Scan.beams.

    The beams point at `first`, `first + step` and so on, on a base that has made their `motion`.
    """
    if motion.shape[1] != 3:
        raise ValueError("a motion has x, y and yaw")
    result = np.empty((2, len(motion)), np.complex128)
    out: cython.double[:, ::1] = result.view(np.float64)
    pose = cython.declare(cython.double[3], [base[0], base[1], base[2]])
    ahead, left = cython.cast(cython.double, mount[0]), cython.cast(cython.double, mount[1])
    c, s = cos(pose[2]), sin(pose[2])
    i: cython.Py_ssize_t
    for i in range(motion.shape[0]):
        x, y, yaw = motion[i, 0], motion[i, 1], motion[i, 2]
        if ahead or left:
            x, y = x + cos(yaw) * ahead - sin(yaw) * left, y + sin(yaw) * ahead + cos(yaw) * left
        heading = first + step * i + yaw + pose[2]
        out[0, 2 * i], out[0, 2 * i + 1] = pose[0] + c * x - s * y, pose[1] + s * x + c * y
        out[1, 2 * i], out[1, 2 * i + 1] = cos(heading), sin(heading)
    return result


def match_sectors(
    ranges: cython.double[::1],
    places: cython.double[::1],
    variances: cython.double[::1],
    later: cython.double[::1],
    lowest: cython.int,
    highest: cython.int,
) -> np.ndarray:
    """Slide each sector of a scan along a later one, by `lowest` to `highest` beams.

    Beam i should read `ranges[i]` at index `places[i]` of `later`, less the shift. NaN is no echo.
    Returns a row for each sector that fits: its middle beam, that beam's index in `later`, the
    shift, the shift's variance, and the sector's mean of 1 / range.
    """
    count: cython.Py_ssize_t = later.shape[0]
    if not ranges.shape[0] == places.shape[0] == variances.shape[0] == count or highest < lowest:
        raise ValueError("the scans must be of one length, and there must be a shift to try")
    result = np.empty((SECTORS, 5))
    out: cython.double[:, ::1] = result
    costs: cython.double[::1] = np.empty(highest - lowest + 1)
    pairs: cython.double[::1] = np.empty(highest - lowest + 1)
    found: cython.int = 0
    sector: cython.int
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for sector in range(SECTORS):
            costs[:] = 0
            pairs[:] = 0
            echoes = middle = place = rounding = nearness = 0.0
            for i in range(sector * count // SECTORS, (sector + 1) * count // SECTORS):
                if not (ranges[i] > 0 and -count < places[i] < 2 * count):
                    continue
                beam: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, floor(places[i] + 0.5))
                echoes, middle, place = echoes + 1, middle + i, place + places[i]
                rounding, nearness = rounding + places[i] - beam, nearness + 1 / ranges[i]
                scale: cython.double = 1 / variances[i]
                for j in range(max(beam - highest, 0), min(beam - lowest + 1, count)):
                    if later[j] > 0:
                        error: cython.double = later[j] - ranges[i]
                        costs[beam - j - lowest] += min(error * error * scale, MISFIT)
                        pairs[beam - j - lowest] += 1
            if echoes < FEWEST:
                continue
            best: cython.double = MISFIT
            for k in range(costs.shape[0]):
                costs[k] = costs[k] / pairs[k] if 2 * pairs[k] > echoes else MISFIT
                best = min(best, costs[k])
            if best > POOR_FIT:
                continue
            # Every shift counts by its likelihood, so a sector that fits in many ways says little.
            total = first = second = 0.0
            for k in range(costs.shape[0]):
                surprise: cython.double = (costs[k] - best) * echoes / (4 * max(best, 0.5))
                weight: cython.double = exp(-surprise) if surprise < 20 else 0
                total, first, second = total + weight, first + weight * k, second + weight * k * k
            shift: cython.double = lowest + first / total + rounding / echoes
            out[found, 0], out[found, 1] = middle / echoes, place / echoes - shift
            out[found, 2], out[found, 3] = shift, second / total - (first / total) ** 2
            out[found, 4] = nearness / echoes
            found += 1
    return result[:found]


def weigh_timings(
    tracks: cython.double[:, ::1],
    before: cython.double[:, :],
    after: cython.double[:, :],
    offsets: cython.double[::1],
    moves: cython.double[:],
    weights: cython.double[:],
    odometry_variance: cython.double,
) -> np.ndarray:
    """How well each timing explains the `moves` that sectors show, with `weights` of 1 / variance.

    `tracks[k]` is what sector k measures, by odometry, and times are indices into it. With sweep s
    and offset o, it was seen at `before[s, k] + offsets[o]` and at `after[s, k] + offsets[o]`.
    Returns two arrays over s and o: the log likelihood, and the error that all sectors share.
    """
    count: cython.Py_ssize_t = moves.shape[0]
    if not count == weights.shape[0] == before.shape[1] == after.shape[1] == tracks.shape[0]:
        raise ValueError("each sector needs a weight, a track and its times")
    if before.shape[0] != after.shape[0] or tracks.shape[1] < 2:
        raise ValueError("each sweep needs its times, and each track a length")
    result = np.empty((2, before.shape[0], offsets.shape[0]))
    out: cython.double[:, :, ::1] = result
    errors: cython.double[::1] = np.empty(count)
    s: cython.Py_ssize_t
    o: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for s in range(before.shape[0]):
            for o in range(offsets.shape[0]):
                total, shared = 1 / odometry_variance, 0.0
                for k in range(count):
                    start: cython.double = at(tracks, k, before[s, k] + offsets[o])
                    errors[k] = moves[k] - (at(tracks, k, after[s, k] + offsets[o]) - start)
                    total, shared = total + weights[k], shared + weights[k] * errors[k]
                shared /= total
                misfit: cython.double = 1 + shared * shared / (odometry_variance * TAIL)
                for k in range(count):
                    misfit *= 1 + (errors[k] - shared) * (errors[k] - shared) * weights[k] / TAIL
                out[0, s, o], out[1, s, o] = -(TAIL + 1) / 2 * log(misfit), shared
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def at(table: cython.double[:, ::1], row: cython.Py_ssize_t, index: cython.double) -> cython.double:
    """Linear interpolation along a row, which holds its first and last value beyond the ends."""
    if not index > 0:
        return table[row, 0]
    if index >= table.shape[1] - 1:
        return table[row, table.shape[1] - 1]
    i: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, index)
    return table[row, i] + (index - i) * (table[row, i + 1] - table[row, i])


@cython.cfunc
@cython.exceptval(check=False)
def index_of(table: cython.double[:, ::1], time: cython.double) -> cython.double:
    """The fractional index of a time in the table's first row, by bisection."""
    low: cython.Py_ssize_t = 0
    high: cython.Py_ssize_t = table.shape[1] - 1
    if not table[0, low] < time < table[0, high]:
        return low if time <= table[0, low] else high
    while high - low > 1:
        middle: cython.Py_ssize_t = (low + high) // 2
        if table[0, middle] <= time:
            low = middle
        else:
            high = middle
    return low + (time - table[0, low]) / (table[0, high] - table[0, low])
