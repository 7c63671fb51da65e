"""Reads the fields of ROS messages, whether rclpy or a bag made them. It imports no ROS."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.sensors.scan import Scan


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def frame_of(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def yaw_of(q: Any) -> float | None:
    """The heading of a quaternion of any length, or None if it is all zeros."""
    if q.x == q.y == q.z == q.w == 0:
        return None
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


def read_scan(message: Any, mount: Pose, upside_down: bool) -> Scan:
    start, step = message.angle_min, message.angle_increment
    if not (math.isfinite(start) and math.isfinite(step) and step and len(message.ranges)):
        raise BadInput("the scan has no ranges, or no angles for them")
    if not message.range_min < message.range_max:
        raise BadInput("the scan's range_max is not above its range_min")
    ranges = np.asarray(message.ranges, np.float32)
    if upside_down:
        start, step = -start, -step
    if step < 0:
        start, step, ranges = start + step * (len(ranges) - 1), -step, ranges[::-1].copy()
    stamp = seconds(message.header.stamp)
    return Scan(stamp, start, step, message.range_min, message.range_max, ranges, mount)
