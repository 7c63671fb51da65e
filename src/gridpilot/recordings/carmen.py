"""CARMEN logs: text with one message a line, plain or compressed."""

from __future__ import annotations

import bz2
import gzip
import lzma
import math
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine, naming
from gridpilot.geometry import FARTHEST, Pose
from gridpilot.recordings.recording import MAX_BEAMS, Frame, check_length, usual_period
from gridpilot.sensors.scan import Scan

OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
MAX_LINE = 1_000_000  # characters
MAX_GAP_LINES, MAX_GAP_CHARS = 200_000, 16_000_000  # with no scan, after which the log has ended
MOST_KEPT = 32_000_000  # bytes; the lines of a longer log are read again when they are wanted
LINE_BYTES = 700  # that a kept line takes, besides its ranges
SHORTEST_RANGE = 0.02  # m
OFFSET, RESOLUTION = "robot_frontlaser_offset", "laser_front_laser_resolution"


class LaserLine(NamedTuple):
    """Only ROBOTLASER1 states `angles` (the first, and the step) and `range_max`."""

    time: float
    ranges: NDArray[np.float32]
    laser: Pose
    odometry: Pose
    angles: tuple[float, float] | None = None
    range_max: float = math.inf


def read_flaser(words: list[str]) -> LaserLine:
    """FLASER count ranges... laser_pose odometry_pose time [host logger_time]"""
    ranges, rest = _counted(words[1:])
    if len(rest) not in (7, 9):
        raise ValueError
    numbers = _finite(rest[:7])
    return LaserLine(numbers[6], ranges, Pose(*numbers[:3]), Pose(*numbers[3:6]))


def read_robotlaser(words: list[str]) -> LaserLine:
    """ROBOTLASER1 type start fov step range_max accuracy mode count ranges... count remissions...
    laser_pose odometry_pose (4 or 5 numbers on speed and safety) time host logger_time
    """
    start, _, step, range_max = _finite(words[2:6])
    ranges, rest = _counted(words[8:])
    _, rest = _counted(rest)
    if len(rest) not in (13, 14) or not step or range_max <= 0:
        raise ValueError
    *poses, time = _finite([*rest[:6], rest[-3]])
    return LaserLine(time, ranges, Pose(*poses[:3]), Pose(*poses[3:]), (start, step), range_max)


READERS = {"ROBOTLASER1": read_robotlaser, "FLASER": read_flaser}


class Survey:
    """What a first reading learns about the lines of one kind."""

    def __init__(self) -> None:
        self.count = 0
        self.first: LaserLine | None = None
        self.damaged: list[int] = []  # line numbers
        self.times, self.longest, self.mounts = array("d"), array("d"), array("d")
        self.lines: list[LaserLine | None] | None = []  # all of them, while they fit in MOST_KEPT
        self._bytes = 0

    def add(self, number: int, line: LaserLine | None) -> None:
        self.count += 1
        check_length(self.count)
        self._bytes += LINE_BYTES + (line.ranges.nbytes if line else 0)
        if self.lines is not None and self._bytes < MOST_KEPT:
            self.lines.append(line)
        else:
            self.lines = None
        if line is None:
            self.damaged.append(number)
            return
        self.first = self.first or line
        self.times.append(line.time)
        self.longest.append(float(line.ranges.max(initial=0, where=np.isfinite(line.ranges))))
        self.mounts.extend(line.odometry.inverse().compose(line.laser))

    def range_max(self) -> float:
        """A beam with no echo reads the sensor's largest value, or an error code just under it."""
        return 0.995 * float(np.percentile(self.longest, 99)) or math.inf

    def mount(self) -> Pose | None:
        """The laser's pose on the base, if the two poses of each line differ by just that.

        In a corrected log the first is a SLAM result, and says nothing about the mounting.
        """
        mounts = np.reshape(self.mounts, (-1, 3))
        usual = np.median(mounts, axis=0)
        is_steady = np.percentile(np.abs(mounts - usual).max(axis=1), 90) < 0.005
        return Pose(*usual.tolist()) if is_steady and 0.002 < np.abs(usual).max() < 3.2 else None


class CarmenLog:
    """A `Recording` of the front laser. Each laser line has its odometry, so ODOM is not needed.

    `mount` is used if the log does not say where the laser is.
    """

    def __init__(self, path: Path, mount: Pose) -> None:
        self.notes: list[str] = []
        self._path = path
        self._parameters: dict[str, float] = {}
        self._is_cut_off = False
        surveys = self._survey()
        # Newer logs have each scan in both forms. The first of READERS wins a tie.
        self._kind = max(READERS, key=lambda kind: len(surveys[kind].times))
        survey = surveys[self._kind]
        if survey.first is None:
            raise _no_scans(surveys, self._is_cut_off)
        self._count, self._first, self._kept = survey.count, survey.first, survey.lines
        self.period, self._range_max = usual_period(survey.times), survey.range_max()
        if OFFSET in self._parameters:
            mount = Pose(self._parameters[OFFSET])
        self._mount = survey.mount() or mount
        if self._is_cut_off:
            self.notes.append(f"the log is cut off; its first {self._count:,} scans are used")
        if survey.damaged:
            count, first = len(survey.damaged), survey.damaged[0]
            self.notes.append(f"damaged scans are not used: {count:,}, the first on line {first}")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Frame]:
        last = self._first  # a damaged scan takes the time and the odometry of the one before
        for line in self._kept or self._read_again():
            last = line or last
            yield Frame(last.time, line and self._scan(line), last.odometry)

    def _read_again(self) -> Iterator[LaserLine | None]:
        with naming(self._path):
            lines = (words for _, words, _ in self._lines() if words[0] == self._kind)
            yield from map(_read_laser, islice(lines, self._count))

    def _survey(self) -> dict[str, Survey]:
        surveys: dict[str, Survey] = defaultdict(Survey)
        usual_length: dict[str, int] = {}
        for number, words, is_ended in self._lines():
            kind = words[0]
            if kind in READERS:
                line = _read_laser(words)
                if is_ended or (line and len(words) >= usual_length.get(kind, 0)):
                    surveys[kind].add(number, line)
                    usual_length[kind] = len(words)
                else:
                    self._is_cut_off = True
            elif kind == "PARAM" and len(words) > 2 and words[1] in (OFFSET, RESOLUTION):
                with suppress(ValueError):
                    (self._parameters[words[1]],) = _finite(words[2:3])
        return surveys

    def _lines(self) -> Iterator[tuple[int, list[str], bool]]:
        """Each line that is not empty: its number, its words, and whether it has its line end."""
        with self._path.open("rb") as raw:
            head = raw.read(8)
        opener = next((each for magic, each in OPENERS.items() if head.startswith(magic)), open)
        with opener(self._path, "rt", encoding="utf-8-sig", errors="replace") as text:
            gap_lines = gap_chars = 0
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                    if len(line) == MAX_LINE and line.strip("\0"):  # a crash leaves zeros
                        raise BadLine(number, f"over the limit of {MAX_LINE:,} characters")
                    if words := line.split():
                        yield number, words, line.endswith("\n")
                    if len(words) > 9 and words[0] in READERS:  # even one beam takes ten words
                        gap_lines = gap_chars = 0
                    gap_lines, gap_chars = gap_lines + 1, gap_chars + len(line)
                    if gap_lines > MAX_GAP_LINES or gap_chars > MAX_GAP_CHARS:
                        self._is_cut_off = True
                        return
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                if opener is open:
                    raise
                self._is_cut_off = True

    def _scan(self, line: LaserLine) -> Scan:
        start, step = line.angles or self._flaser_angles(len(line.ranges))
        range_max = min(self._range_max, 0.995 * line.range_max)
        ranges = np.where(line.ranges >= range_max, np.float32(np.inf), line.ranges)
        if step < 0:
            start, step, ranges = start + step * (len(ranges) - 1), -step, ranges[::-1].copy()
        return Scan(line.time, start, step, SHORTEST_RANGE, range_max, ranges, self._mount)

    def _flaser_angles(self, beams: int) -> tuple[float, float]:
        """The beams span half a turn, unless the log's parameters give another likely span.

        An even count lacks the last beam: 180 and 181 beams are both a degree apart.
        """
        steps = max(beams - beams % 2, 1)
        span = steps * self._parameters.get(RESOLUTION, 0.0)
        span = math.radians(span if 100 <= span <= 270 else 180)
        return -span / 2, span / steps


def _read_laser(words: list[str]) -> LaserLine | None:
    try:
        line = READERS[words[0]](words)
    except (ValueError, IndexError):
        return None
    return line if len(line.ranges) and max(map(abs, line.odometry)) < FARTHEST else None


def _counted(words: list[str]) -> tuple[NDArray[np.float32], list[str]]:
    """The numbers that follow a count, and the words after them."""
    count = int(words[0])
    if not 0 <= count <= min(MAX_BEAMS, len(words) - 1):
        raise ValueError
    with np.errstate(over="ignore"):
        return np.array(words[1 : count + 1], np.float32), words[count + 1 :]


def _finite(words: list[str]) -> list[float]:
    numbers = [float(word) for word in words]
    if not math.isfinite(sum(numbers)):
        raise ValueError
    return numbers


def _no_scans(surveys: dict[str, Survey], is_cut_off: bool) -> BadInput:
    for kind, survey in surveys.items():
        if survey.damaged:
            cause = f"not a {kind} line of up to {MAX_BEAMS:,} ranges, two poses and a time"
            return BadLine(survey.damaged[0], cause)
    if is_cut_off:
        return BadInput("the log is cut off or damaged before its first scan")
    return BadInput("neither a ROS bag nor a CARMEN log with FLASER or ROBOTLASER1 lines")
