"""The parts of a scene: how each is written for the page, and how much of the line it may use."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridpilot.geometry import FARTHEST, Goal, Points, Pose, as_xy
from gridpilot.navigation.snapshot import Snapshot
from gridpilot.web.scene_grids import keepout_layer, map_layer, speed_layer

LONGEST_REASON = 600  # characters


class Part(NamedTuple):
    """`encode` gives a value that can be compared with ==, and that nobody will change."""

    encode: Callable[[Any], Any]
    bytes_a_second: float = 4000


def encode_points(points: ArrayLike, most: int) -> dict[str, Any] | None:
    """Positions as 16-bit numbers: a point is at (x, y) + step * its pair in `xy`."""
    xy = _finite_points(points)
    if not len(xy):
        return None
    if len(xy) > most:
        xy = xy[np.linspace(0, len(xy) - 1, most).round().astype(int)]
    corner = xy.min(axis=0)
    step = max(float((xy - corner).max()) / 65_535, 1e-4)
    pairs = ((xy - corner) / step).round().astype("<u2")
    return {"x": float(corner[0]), "y": float(corner[1]), "step": step, "xy": pairs.tobytes()}


def _finite_points(points: ArrayLike) -> Points:
    array = np.asarray(points)
    xy = as_xy(array.astype(complex)) if np.iscomplexobj(array) else array.reshape(-1, 2)
    return xy[(np.abs(xy) < FARTHEST).all(axis=1)].astype(np.float64)


def _path(points: ArrayLike) -> dict[str, Any] | None:
    """Only its corners, so that a long path through a maze needs no thinning."""
    xy = _finite_points(points)
    steps = np.diff(xy[:, 0] + 1j * xy[:, 1])
    is_corner = np.ones(len(xy), bool)
    turns = steps[1:] * steps[:-1].conj()
    is_corner[1:-1] = (np.abs(np.angle(turns)) > 1e-6) | (turns == 0)
    return encode_points(xy[is_corner], 20_000)


def _pose(pose: Pose | Goal) -> dict[str, float | None] | None:
    x, y, yaw = pose
    if not (abs(x) < FARTHEST and abs(y) < FARTHEST and math.isfinite(yaw or 0)):
        return None
    return {"x": round(x, 4), "y": round(y, 4), "yaw": yaw and round(yaw, 3)}


def _ellipse(covariance: ArrayLike) -> dict[str, float] | None:
    """The standard deviations along the ellipse's axes, and the direction of the longer."""
    (xx, xy), (_, yy) = np.asarray(covariance, np.float64)[:2, :2].tolist()
    mean, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    if not 0 < mean + spread < math.inf:
        return None
    return {
        "major": round(math.sqrt(mean + spread), 3),
        "minor": round(math.sqrt(max(mean - spread, 0)), 3),
        "yaw": round(math.atan2(2 * xy, xx - yy) / 2, 2),
    }


def _status(snapshot: Snapshot) -> dict[str, Any]:
    remaining = snapshot.remaining_m
    return {
        "state": snapshot.state.value,
        "reason": snapshot.reason[:LONGEST_REASON],
        "remaining": round(remaining, 1) if math.isfinite(remaining) else 0.0,
        "code": snapshot.code.value if snapshot.code else "",
    }


PARTS = {
    "map": Part(map_layer, 14_000),
    "world": Part(map_layer, 14_000),
    "keepout": Part(keepout_layer, 14_000),
    "speed": Part(speed_layer, 14_000),
    "scan": Part(partial(encode_points, most=400), 10_000),
    "obstacles": Part(partial(encode_points, most=2000), 5000),
    "path": Part(_path, 4000),
    "robot": Part(_pose),
    "belief": Part(_pose),
    "goal": Part(_pose),
    "covariance": Part(_ellipse),
    "radius": Part(float),
    "sure": Part(bool),
    "status": Part(_status),
}
