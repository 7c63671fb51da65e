"""What every kind of recording gives: its scans in order, each with its odometry."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.sensors.scan import Scan
from gridpilot.settings import Settings, setting

MAX_SCANS = 2_000_000
MAX_BEAMS = 20_000


@dataclass(frozen=True)
class BagSettings(Settings):
    scan_topic: str = setting("", "A bag's LaserScan topic, if it has several")
    odom_topic: str = setting("", "A bag's Odometry topic, if it has several; `tf` reads TF")


class Frame(NamedTuple):
    """One scan of a recording.

    Attributes:
        time: the scan's time as recorded, s. It may run backwards.
        scan: None if it is damaged.
        odometry: the base's pose by odometry at that time.
        odometry_after: the same, any number of seconds later or earlier. None if the recording
            has odometry only once a scan.
    """

    time: float
    scan: Scan | None
    odometry: Pose
    odometry_after: Callable[[float], Pose] | None = None


class Recording(Protocol):
    """Opening one checks all of it. The scans of a long one are then read again, one by one.

    Attributes:
        notes: for the user: what was damaged, and what had to be assumed.
        period: the usual time from one scan to the next, s; 0 if the times do not tell.
    """

    notes: list[str]
    period: float

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Frame]: ...


def usual_period(times: ArrayLike) -> float:
    """The time between scans. Loggers stamp in bursts, so it is taken over runs of several."""
    times = np.asarray(times, np.float64)
    run = min(20, len(times) - 1)
    return max(float(np.median(times[run:] - times[:-run])) / run, 0.0) if run > 0 else 0.0


def check_length(scans: int) -> None:
    if scans > MAX_SCANS:
        raise BadInput(f"the recording is over the limit of {MAX_SCANS:,} scans")
