"""ROS 1 and ROS 2 bags: finds the scans, the odometry and the lidar's mounting among the topics."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.recordings.bag_storage import ODOMETRY, SCAN, TF, BagStorage
from gridpilot.recordings.odometry_track import OdometryTrack
from gridpilot.recordings.recording import (
    MAX_BEAMS,
    BagSettings,
    Frame,
    check_length,
    usual_period,
)
from gridpilot.recordings.transforms import FrameTree, child_of
from gridpilot.sensors.messages import frame_of, read_scan, seconds, yaw_of
from gridpilot.sensors.scan import Scan

SAME_CLOCK = 1.0  # s within which the stamps of messages that were logged together agree


class Bag:
    """A `Recording` from a bag. `mount` is used if TF does not say where the lidar is."""

    def __init__(self, path: Path, settings: BagSettings, mount: Pose) -> None:
        self._storage = storage = BagStorage(path)
        self.notes = storage.notes
        self._tf_topics = [name for name, kind in storage.topics.items() if kind in TF]
        self._scan_topic = self._choose(SCAN, settings.scan_topic, "--scan-topic")
        self._lidar_frame = frame_of(self._first(self._scan_topic))
        self._tree = FrameTree()
        for topic, _, message in storage.messages(self._tf_topics):
            for transform in message.transforms:
                self._tree.add(transform, topic.endswith("_static"))
        odom_topic, self._base_frame = self._find_odometry(settings.odom_topic)
        self._mount, self._is_upside_down = self._find_mounting(mount)
        self._track = OdometryTrack()
        self._heard = array("q")  # for each scan, how many poses were logged before it
        stamps = self._read_odometry(odom_topic)
        self.period = usual_period(stamps)
        self._clock_shift = self._find_clock_shift(stamps)

    def __len__(self) -> int:
        return len(self._heard)

    def __iter__(self) -> Iterator[Frame]:
        messages = self._storage.messages([self._scan_topic])
        for heard, (_, logged, message) in zip(self._heard, messages, strict=False):
            time = _stamp(message, logged)
            stamp = time + self._clock_shift
            odometry = partial(self._track.pose_at, self._track.run_at(stamp, heard), stamp)
            yield Frame(time, self._scan(message), odometry(0.0), odometry)

    def _scan(self, message: Any) -> Scan | None:
        try:
            scan = read_scan(message, self._mount, self._is_upside_down)
        except BadInput:
            return None
        return scan if len(scan.ranges) <= MAX_BEAMS else None

    def _choose(self, kind: str, wanted: str, option: str) -> str:
        """The topic that is wanted, or else the only one of its kind."""
        names = sorted(name for name, each in self._storage.topics.items() if each == kind)
        label = kind.rpartition("/")[2]
        chosen = [name for name in names if not wanted or name.strip("/") == wanted.strip("/")]
        if len(chosen) > 1:
            raise BadInput(f"several {label} topics: {', '.join(chosen)}; choose one with {option}")
        if not chosen:
            raise self._missing(f"no {label} topic {wanted}".strip())
        return chosen[0]

    def _missing(self, what: str) -> BadInput:
        topics = sorted(self._storage.topics.items())
        present = ", ".join(f"{name} ({kind.rpartition('/')[2]})" for name, kind in topics)
        return BadInput("; ".join((what, f"the bag has {present or 'no messages'}", *self.notes)))

    def _first(self, topic: str) -> Any:
        for _, _, message in self._storage.messages([topic]):
            return message
        raise self._missing(f"no message on {topic} can be read")

    def _find_odometry(self, wanted: str) -> tuple[str | None, str]:
        """The Odometry topic, or None for TF, and the frame whose pose it gives."""
        base = self._tree.base_of(self._lidar_frame)
        asks_for_tf = wanted.strip("/") == "tf"
        if not asks_for_tf and (wanted or ODOMETRY in self._storage.topics.values()):
            topic = self._choose(ODOMETRY, wanted, "--odom-topic")
            return topic, child_of(self._first(topic)) or base or "base_link"
        if base is None:
            no_tf = f"no TF from odom to '{self._lidar_frame}'"
            raise self._missing(no_tf if asks_for_tf else f"no Odometry topic, and {no_tf}")
        return None, base

    def _find_mounting(self, assumed: Pose) -> tuple[Pose, bool]:
        base, lidar, tree = self._base_frame, self._lidar_frame, self._tree
        if mounting := tree.mounting(base, lidar):
            return mounting
        # Odometry often moves base_footprint, whose link to base_link was not recorded.
        carrier = tree.base_of(lidar) or tree.ancestors(lidar)[-1]
        if carrier != lidar and (mounting := tree.mounting(carrier, lidar)):
            self.notes.append(f"no TF links '{base}' to '{carrier}', which are taken as one")
            return mounting
        self.notes.append(
            f"no TF links '{self._base_frame}' to '{self._lidar_frame}', so the lidar is taken to "
            f"be at {assumed.x:g},{assumed.y:g},{assumed.yaw:g}; a --robot file can say otherwise"
        )
        return assumed, False

    def _read_odometry(self, odom_topic: str | None) -> array[float]:
        """Fill the track. Returns the stamps of the scans."""
        stamps, damaged = array("d"), 0
        topics = [self._scan_topic, *([odom_topic] if odom_topic else self._tf_topics)]
        for topic, logged, message in self._storage.messages(topics):
            if topic == self._scan_topic:
                stamps.append(_stamp(message, logged))
                self._heard.append(len(self._track))
                damaged += self._scan(message) is None
                check_length(len(stamps))
            elif odom_topic:
                pose = message.pose.pose
                self._track.add(_stamp(message, logged), _flat(pose.position, pose.orientation))
            else:
                for each in filter(self._is_odometry, message.transforms):
                    move = each.transform
                    self._track.add(_stamp(each, logged), _flat(move.translation, move.rotation))
        if not self._track:
            raise BadInput(f"no pose on {odom_topic or 'TF'} is a number")
        if damaged == len(stamps):
            raise BadInput(
                f"no scan on {self._scan_topic} has angles and 1 to {MAX_BEAMS:,} ranges"
            )
        if damaged:
            self.notes.append(f"damaged scans are not used: {damaged:,}")
        return stamps

    def _is_odometry(self, transform: Any) -> bool:
        parent = self._tree.links[self._base_frame].parent
        return (frame_of(transform), child_of(transform)) == (parent, self._base_frame)

    def _find_clock_shift(self, stamps: array[float]) -> float:
        """What to add to a scan's stamp to get odometry's: 0 unless their computers disagree."""
        heard = np.asarray(self._heard)
        overlap = (heard > 0) & (heard < len(self._track))
        shifts = np.asarray(self._track.stamps)[heard[overlap] - 1] - np.asarray(stamps)[overlap]
        shift = float(np.median(shifts)) if len(shifts) else 0.0
        if abs(shift) < SAME_CLOCK:
            return 0.0
        self.notes.append(
            f"the lidar's and the odometry's clocks differ by {abs(shift):.1f} s, "
            "so they are matched by when their messages were logged"
        )
        return shift


def _stamp(message: Any, logged: float) -> float:
    return seconds(message.header.stamp) or logged


def _flat(position: Any, orientation: Any) -> Pose:
    yaw = yaw_of(orientation)
    return Pose(position.x, position.y, math.nan if yaw is None else yaw)
