"""Says why a recording has nothing to make a map from."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.recordings.recording import Recording
from gridpilot.sensors.scan import Scan

FEWEST_ECHOES = 10
DENSE = 0.04  # rad; where beams are closer than this, most that follow each other meet one surface
LEAST_SMOOTH = 0.3  # share of them


def check_usable(recording: Recording, radius: float, path: Path) -> None:
    """Raise BadInput, with the commonest fault, unless some scan shows the robot's surroundings."""
    faults: Counter[str] = Counter()
    for frame in recording:
        if not (fault := _fault(frame.scan, radius)):
            return
        faults[fault] += 1
    fault, count = max(faults.items(), key=lambda item: item[1], default=("are there", 0))
    raise BadInput(f"{path}: no usable scans: {count:,} of {len(recording):,} {fault}")


def _fault(scan: Scan | None, radius: float) -> str:
    """What is wrong with a scan, as said of many; empty if nothing is."""
    if not (scan and scan.is_well_formed):
        return "are damaged"
    ranges = scan.ranges
    if len(ranges) < FEWEST_ECHOES:
        return f"have under {FEWEST_ECHOES} beams"
    is_near = ranges < scan.no_echo_from
    is_echo = is_near & (ranges > 0) & (ranges >= scan.range_min)
    is_outside = is_echo & (np.abs(_places(scan, is_echo)) > radius)
    if np.count_nonzero(is_outside) >= FEWEST_ECHOES:
        is_noise = abs(scan.angle_step) < DENSE and _smooth_share(ranges[is_outside]) < LEAST_SMOOTH
        return "have ranges that jump at random, and show no surface" if is_noise else ""
    if np.count_nonzero(is_echo) >= FEWEST_ECHOES:
        return f"have echoes only from within the robot's radius of {radius:g} m"
    faults = {
        "have ranges that are NaN": np.isnan(ranges),
        "have no echoes: their ranges are infinite, or the lidar's longest": ranges > 0,
        "have no echoes: their ranges are 0, or under the lidar's shortest": is_near,
    }
    return max(faults, key=lambda fault: np.count_nonzero(faults[fault] & ~is_echo))


def _smooth_share(echoes: np.ndarray) -> float:
    """The share of the echoes whose range is within a tenth of the one before."""
    return float(np.mean(np.abs(np.diff(echoes)) < 0.1 * echoes[1:]))


def _places(scan: Scan, is_echo: np.ndarray) -> np.ndarray:
    """Where the echoes are on the robot, as x + iy."""
    ranges = np.where(is_echo, scan.ranges, 0)
    return complex(*scan.mount[:2]) + ranges * np.exp(1j * scan.angles)
