"""Localisation on recordings of real robots, unaided and with no start.

    python benchmarks/recordings.py DATA [NAME ...] [--scans N] [--map map_thick]

Each folder of DATA/recordings holds a log or a bag, its maps, and reference.csv with the pose
at some of the scans.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np

from gridpilot.formats.maps import load_map
from gridpilot.recordings.files import open_recording
from gridpilot.recordings.locator import Locator
from gridpilot.robot.model import Robot

WRONG = 0.5  # m
# olin's reference does not count the three scans that come before any odometry. Shifted by three,
# its poses put 82 % of the echoes within 5 cm of a wall; as numbered, 60 %.
UNCOUNTED = {"olin": 3}
COLUMNS = (
    "Recording | Map | Scans | Sure, % | First sure | Median error, cm | 95 %, cm "
    "| Sure and wrong, s | Median, ms | 99 %, ms"
)


def locate(recording, map_file, scans):
    """Rows of x, y, sure and processor seconds."""
    locator, rows = Locator(load_map(map_file), Robot(), recording.period), []
    for frame in islice(recording, scans):
        began = time.thread_time()
        fix = locator.locate(frame)
        rows.append((*fix.pose[:2], fix.sure, time.thread_time() - began))
    return np.array(rows)


def longest_wrong(indices, wrong, sure):
    """The most scans in a row that are sure, with every reference among them far away."""
    right = np.zeros(len(sure), bool)
    right[indices[~wrong]] = True
    ends = np.r_[-1, np.flatnonzero(right | ~sure), len(sure)]
    after = np.searchsorted(ends, indices[wrong & sure[indices]])
    return int((ends[after] - ends[after - 1] - 1).max(initial=0))


def figures(rows, reference, period):
    reference = reference[reference[:, 0] < len(rows)]
    indices, sure = reference[:, 0].astype(int), rows[:, 2] > 0
    errors = np.hypot(*(rows[indices, :2] - reference[:, 1:3]).T)
    wrong = longest_wrong(indices, errors > WRONG, sure) * period
    found = f"{len(rows)} | {100 * sure.mean():.1f} | {sure.argmax()}"
    if not sure[indices].any():
        return f"{len(rows)} | {100 * sure.mean():.1f}" + " | -" * 6
    median, high = 100 * np.percentile(errors[sure[indices]], [50, 95])
    usual, slow = 1000 * np.percentile(rows[sure, 3], [50, 99])
    return f"{found} | {median:.1f} | {high:.1f} | {wrong:.1f} | {usual:.2f} | {slow:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--scans", type=int, help="use only so many scans of each")
    parser.add_argument("--map", default="map*", help="use only this map of each")
    options = parser.parse_args()
    root = options.data / "recordings"
    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    for folder in [root / name for name in options.names] or sorted(root.glob("*/")):
        recording = open_recording(next(folder.glob("*.clf*"), folder / "bag"))
        reference = np.loadtxt(folder / "reference.csv", delimiter=",", skiprows=1)
        reference[:, 0] += UNCOUNTED.get(folder.name, 0)
        for map_file in sorted(folder.glob(f"{options.map}.yaml")):
            result = figures(
                locate(recording, map_file, options.scans), reference, recording.period
            )
            print(f"| {folder.name} | {map_file.stem} | {result} |", flush=True)


if __name__ == "__main__":
    main()
