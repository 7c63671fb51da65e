"""Polylines: (n, 2) arrays of positions. A point given twice is a stop."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import ComplexPoints, Floats, Points, as_xy
from gridpilot.grid.clearance import as_points
from gridpilot.planning import _polyline


def lengths(line: Points) -> Floats:
    return np.abs(_steps(line))


def distances_along(line: Points) -> Floats:
    along = np.zeros(len(line))
    lengths(line).cumsum(out=along[1:])
    return along


def turns(line: Points) -> Floats:
    """The angle turned at each inner point, positive to the left."""
    steps = _steps(line)
    turned = steps[1:] * steps[:-1].conj()
    return np.arctan2(turned.imag, turned.real)


def corners_of(line: Points) -> Points:
    """The same line without repeated points, and without those in the middle of a straight."""
    return _polyline.corners_of(as_points(line))


def first_part(line: Points, length: float) -> Points:
    """The line as far as `length` along it; the same object if it is no longer."""
    along = distances_along(line)
    if along[-1] <= length:
        return line
    return np.vstack((line[along < length], _points_at(line, along, np.array([length]))))


def resample(line: Points, spacing: float) -> Points:
    """At least five evenly spaced points from end to end. Corners may be cut."""
    along = distances_along(line)
    count = max(5, math.ceil(along[-1] / spacing) + 1)
    return _points_at(line, along, np.arange(count) / (count - 1) * along[-1])


def subdivide(line: Points, spacing: float, stops: bool = False) -> Points:
    """The same line with points at most `spacing` apart; with `stops`, a stop at each corner."""
    return _polyline.subdivide(as_points(line), spacing, stops)


def project(line: Points, point: tuple[float, float]) -> tuple[Points, Floats]:
    """For each segment, its point nearest to `point`, and how far off that is."""
    steps, offsets = _steps(line), complex(*point) - _places(line)[:-1]
    share = (offsets * steps.conj()).real / ((steps * steps.conj()).real + 1e-18)
    to_feet = np.minimum(np.maximum(share, 0), 1) * steps
    return line[:-1] + as_xy(to_feet), np.abs(to_feet - offsets)


def _places(line: Points) -> ComplexPoints:
    return np.ascontiguousarray(line, np.float64).view(np.complex128)[:, 0]


def _steps(line: Points) -> ComplexPoints:
    places = _places(line)
    return places[1:] - places[:-1]


def _points_at(line: Points, along: Floats, wanted: Floats) -> Points:
    return as_xy(np.interp(wanted, along, _places(line)))
