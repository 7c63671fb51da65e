"""Polylines: (n, 2) arrays of positions. A point given twice is a stop."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Points
from gridpilot.grid.clearance import as_points
from gridpilot.planning import _polyline


def lengths(line: Points) -> NDArray[np.float64]:
    steps = line[1:] - line[:-1]
    return np.hypot(steps[:, 0], steps[:, 1])


def distances_along(line: Points) -> NDArray[np.float64]:
    return np.concatenate(([0.0], np.cumsum(lengths(line))))


def turns(line: Points) -> NDArray[np.float64]:
    """The angle turned at each inner point, positive to the left."""
    steps = np.diff(line[:, 0] + 1j * line[:, 1])
    return np.angle(steps[1:] * steps[:-1].conj())


def corners_of(line: Points) -> Points:
    """The same line without repeated points, and without those in the middle of a straight."""
    return _polyline.corners_of(as_points(line))


def points_at(line: Points, along: NDArray[np.float64], wanted: NDArray[np.float64]) -> Points:
    return np.column_stack(
        (np.interp(wanted, along, line[:, 0]), np.interp(wanted, along, line[:, 1]))
    )


def first_part(line: Points, length: float) -> Points:
    """The line as far as `length` along it; the same object if it is no longer."""
    along = distances_along(line)
    if along[-1] <= length:
        return line
    return np.vstack((line[along < length], points_at(line, along, np.array([length]))))


def resample(line: Points, spacing: float) -> Points:
    """At least five evenly spaced points from end to end. Corners may be cut."""
    along = distances_along(line)
    count = max(5, int(np.ceil(along[-1] / spacing)) + 1)
    return points_at(line, along, np.linspace(0, along[-1], count))


def subdivide(line: Points, spacing: float, stops: bool = False) -> Points:
    """The same line with points at most `spacing` apart; with `stops`, a stop at each corner."""
    return _polyline.subdivide(as_points(line), spacing, stops)


def project(line: Points, point: tuple[float, float]) -> tuple[Points, NDArray[np.float64]]:
    """For each segment, its point nearest to `point`, and how far off that is."""
    steps, offsets = line[1:] - line[:-1], point - line[:-1]
    share = (steps * offsets).sum(axis=1) / ((steps * steps).sum(axis=1) + 1e-18)
    feet = line[:-1] + share.clip(0, 1)[:, None] * steps
    return feet, np.hypot(*(feet - point).T)
