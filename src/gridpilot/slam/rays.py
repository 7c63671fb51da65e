"""A cleaned scan as rays on the map: how far each is surely empty, and where it hits something."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose, as_xy
from gridpilot.sensors.scan import Scan
from gridpilot.slam._rays import Caster

REACH_CELLS = 400  # how far a beam is followed
INSIDE = 2e-5  # m by which an echo is taken to lie inside what it hit
EXACT = 0.1  # cells of noise, at the farthest, in a scan that has none to speak of
NOISIEST = 2.5  # cells of noise in an echo that is marked; a far wall waits until it is nearer
MOST_BLUR = 3.0  # cells by which an error in timing may throw a ray's end aside
WIDEST_GAP = 8, 0.3  # cells and m between two rays, up to which nothing is taken to hide there
SURE_RANGE = 0.85  # share of its range beyond which a noisy lidar loses some echoes
OPEN_FLOOR = 2.5, 6.0  # m of floor that its beams with no echo show: at least, and in a wide gap


def is_exact(scan: Scan, size: float) -> bool:
    """Whether the ranges have no noise that cells of this `size` would show."""
    reach = min(REACH_CELLS * size, scan.range_max)
    return scan.noise.absolute + scan.noise.proportional * reach < EXACT * size


def rays_of(scan: Scan, pose: Pose, size: float, reach: float) -> NDArray[np.void]:
    """The beams of a robot at `pose`, followed as far as `reach`, in cells of `size`."""
    reach = min(reach, scan.range_max)
    if blur := scan.timing_error * scan.turn_rate:
        reach = min(reach, MOST_BLUR * size / blur)
    is_trusted = is_exact(scan, size)
    least_floor, most_floor = (math.inf, math.inf) if is_trusted else OPEN_FLOOR
    metres = {
        "reach": reach,
        "open_reach": reach if is_trusted else min(reach, SURE_RANGE * scan.range_max),
        "least_floor": least_floor,
        "most_floor": most_floor,
        "inside": INSIDE,
        "noisiest": max(NOISIEST * size, 2 * scan.noise.absolute),
        "gap": min(WIDEST_GAP[0] * size, WIDEST_GAP[1]),
    }
    rules = {"step": scan.angle_step} | {name: value / size for name, value in metres.items()}
    ranges, (starts, directions) = scan.ranges.astype(np.float64), scan.beams(pose)
    caster = Caster(ranges / size, scan.noise(ranges) / size, rules)
    return caster.cast(as_xy(starts / size), as_xy(directions))
