"""Reads nav_msgs/Odometry from its bytes, which are in CDR, the wire format of all ROS 2.

rclpy takes as long to build this message's nested objects as the driver takes for a control step.
"""

from __future__ import annotations

import math
import struct
from types import SimpleNamespace
from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose, Velocity
from gridpilot.sensors.messages import yaw_of

BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}  # by the first two bytes of a message
PREAMBLE = 4  # bytes; after these, each number starts at a multiple of its own size
STAMP = "iI"  # seconds and nanoseconds
POSE_AND_TWIST = "7d288x6d"  # position and quaternion, 36 variances left out, and six speeds


class OdometryReading(NamedTuple):
    """The stamp is in seconds. With no valid orientation, the pose's yaw is NaN."""

    stamp: float
    frame: str
    base_frame: str
    pose: Pose
    velocity: Velocity


def read_odometry(data: bytes) -> OdometryReading:
    """Raises BadInput."""
    try:
        order, body = BYTE_ORDERS[data[:2]], data[PREAMBLE:]
        sec, nanosec = struct.unpack_from(order + STAMP, body)
        frame, end = _frame_after(8, body, order)
        base_frame, end = _frame_after(end, body, order)
        numbers = struct.unpack_from(order + POSE_AND_TWIST, body, _aligned(end, 8))
    except (KeyError, struct.error):
        raise BadInput("it is not an Odometry message") from None
    x, y, _, qx, qy, qz, qw, forward, left, _, _, _, turn = numbers
    yaw = yaw_of(SimpleNamespace(x=qx, y=qy, z=qz, w=qw))
    pose = Pose(x, y, math.nan if yaw is None else yaw)
    stamp = sec + nanosec / 1e9
    return OdometryReading(stamp, frame, base_frame, pose, Velocity(forward, left, turn))


def _frame_after(offset: int, body: bytes, order: str) -> tuple[str, int]:
    """A frame's name, and where it ends. A string is its length, then its bytes with a last 0."""
    start = _aligned(offset, 4) + 4
    (length,) = struct.unpack_from(order + "I", body, start - 4)
    name = body[start : start + length].rstrip(b"\0").decode(errors="replace")
    return name.lstrip("/"), start + length


def _aligned(offset: int, size: int) -> int:
    return offset + -offset % size
