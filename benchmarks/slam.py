"""SLAM on recordings of real robots: `gridpilot map` with no options, and yag-slam on intel.

    python benchmarks/slam.py DATA [NAME ...] [--pictures FOLDER] [--peer-steps [STEP ...]]

Each folder of DATA/recordings holds a log or a bag, and reference.csv with the pose at some of the
scans. It may have a .relations file (Kuemmerle et al., 2009): true moves between pairs of scans.
Each run is a process of its own with one thread, timed from its start to its written map.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from recordings import UNCOUNTED
from scipy.spatial import KDTree

from gridpilot.formats.maps import load_map
from gridpilot.geometry import Pose, as_xy
from gridpilot.recordings.files import open_recording

PEER_RECORDING = "intel"
PEER_STEPS = 0.5, 0.2  # m or rad between matched scans: its default, and a finer one
PUBLISHED = ("olin",)  # the others' maps were drawn from their references
SAME_TIME = 0.002  # s
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
COLUMNS = (
    "Recording | Program | Scans | Loops | Relations, cm | Relations, degrees "
    "| Reference: median, cm | Worst, cm | Processor, s | Times real time | Peak, MB"
)


class Run(NamedTuple):
    facts: dict
    rows: np.ndarray  # t, x, y and yaw at each scan
    seconds: float
    megabytes: float


def recording_in(folder):
    return next(folder.glob("*.clf*"), folder / "bag")


def run(words, poses_file):
    """Run a program that prints one JSON object last, and writes poses."""
    command = [sys.executable, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as child:
        printed = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    if not poses_file.exists():
        sys.exit(f"this failed: {' '.join(command)}")
    rows = np.loadtxt(poses_file, delimiter=",", skiprows=1)
    facts = json.loads(printed.splitlines()[-1])
    return Run(facts, rows, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def relation_errors(rows, relations, mount):
    """For each relation whose scans are found, the error of the laser's move: m and rad."""
    index = KDTree(rows[:, :1])
    gaps, scans = index.query(relations[:, :2].reshape(-1, 1))
    found = (gaps.reshape(-1, 2) < SAME_TIME).all(axis=1)
    errors = []
    for pair, relation in zip(scans.reshape(-1, 2)[found], relations[found], strict=True):
        first, second = (Pose(*rows[scan, 1:]).compose(mount) for scan in pair)
        error = Pose(*relation[[2, 3, 7]]).inverse().compose(first.inverse().compose(second))
        errors.append((error.distance(Pose()), abs(error.yaw)))
    if not found.all():
        print(f"{(~found).sum()} of {len(found)} relations name no scan", file=sys.stderr)
    return np.array(errors)


def alignment(ours, theirs):
    """The rigid move that takes our places, x + iy, nearest to theirs."""
    turn = float(np.angle(np.vdot(ours - ours.mean(), theirs - theirs.mean())))
    shift = theirs.mean() - ours.mean() * np.exp(1j * turn)
    return Pose(shift.real, shift.imag, turn)


def places(xy):
    return xy[:, 0] + 1j * xy[:, 1]


def walls_of(file):
    grid = load_map(file)
    return places(grid.cells_to_world(np.argwhere(grid.blocked(allow_unknown=True))))


def wall_gaps(ours, theirs, move):
    """From each of our wall cells to the nearest of theirs, after refining `move` by ICP."""
    index = KDTree(as_xy(theirs))
    for _ in range(50):
        gaps, nearest = index.query(as_xy(move.place(ours)))
        is_near = gaps < 0.15
        move = alignment(ours[is_near], theirs[nearest[is_near]])
    return index.query(as_xy(move.place(ours)))[0]


def print_row(folder, program, result):
    """Returns the move that takes the result onto the reference."""
    recording, rows = open_recording(recording_in(folder)), result.rows
    mount = next(frame.scan.mount for frame in recording if frame.scan)
    relations = "- | -"
    for file in folder.glob("*.relations"):
        metres, radians = relation_errors(rows, np.loadtxt(file), mount).mean(axis=0)
        relations = f"{100 * metres:.2f} | {np.degrees(radians):.2f}"
    reference = np.loadtxt(folder / "reference.csv", delimiter=",", skiprows=1)
    reference[:, 0] += UNCOUNTED.get(folder.name, 0)
    reference = reference[reference[:, 0] < len(rows)]
    ours, theirs = places(rows[reference[:, 0].astype(int), 1:]), places(reference[:, 1:])
    move = alignment(ours, theirs)
    gaps = 100 * np.abs(move.place(ours) - theirs)
    speed = np.ptp(rows[:, 0]) / result.seconds
    print(
        f"| {folder.name} | {program} | {len(rows)} | {result.facts['loops']} | {relations} "
        f"| {np.median(gaps):.1f} | {gaps.max():.0f} "
        f"| {result.seconds:.1f} | {speed:.0f} | {result.megabytes:.0f} |",
        flush=True,
    )
    return move


def measure(folder, scratch, pictures, peer_steps):
    """Print a recording's rows. Returns remarks."""
    name, remarks = folder.name, []
    map_file, poses = scratch / f"{name}.yaml", scratch / f"{name}.csv"
    words = ["-m", "gridpilot", "map", recording_in(folder), map_file, "--poses", poses, "--json"]
    ours = run([*words, *(["--picture", pictures / f"{name}.png"] if pictures else [])], poses)
    move = print_row(folder, "gridpilot", ours)
    if complaint := ours.facts["complaint"]:
        remarks.append(f"{name}: {complaint}")
    for file in folder.glob("*.relations"):
        metres = relation_errors(ours.rows, np.loadtxt(file), Pose())[:, 0].mean()
        remarks.append(
            f"{name}: taken as the base's moves, the relations are {100 * metres:.2f} cm out"
        )
    if name in PUBLISHED:
        gaps = 100 * wall_gaps(walls_of(map_file), walls_of(folder / "map.yaml"), move)
        remarks.append(
            f"{name}: from our {len(gaps)} wall cells to the published map's, the median is "
            f"{np.median(gaps):.1f} cm, and {np.mean(gaps <= 5):.0%} are within 5 cm"
        )
    for step in peer_steps if name == PEER_RECORDING else ():
        poses, script = scratch / f"peer_{step}.csv", Path(__file__).with_name("slam_peer.py")
        peer = run([script, recording_in(folder), poses, step], poses)
        print_row(folder, f"yag-slam, step {step:g}", peer)
        remarks.append(
            f"{name}: gridpilot is {peer.seconds / ours.seconds:.1f} times as fast as yag-slam "
            f"with step {step:g}, which matches {peer.facts['matched']} of the scans"
        )
    return remarks


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--pictures", type=Path, help="a folder for each map's picture")
    parser.add_argument(
        "--peer-steps",
        type=float,
        nargs="*",
        default=PEER_STEPS,
        help="run yag-slam with each of these; 0 matches every scan, as we do",
    )
    options = parser.parse_args()
    root, remarks = options.data / "recordings", []
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    with TemporaryDirectory() as scratch:
        for folder in [root / name for name in options.names] or sorted(root.glob("*/")):
            remarks += measure(folder, Path(scratch), options.pictures, options.peer_steps)
    print("", *remarks, sep="\n")


if __name__ == "__main__":
    main()
