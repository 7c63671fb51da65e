"""Conversions between ROS messages and the core's types. Readers raise BadInput."""

from __future__ import annotations

import array
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped, Twist
from nav_msgs.msg import GridCells, OccupancyGrid, Odometry, Path
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from gridpilot.errors import BadInput
from gridpilot.geometry import Goal, Points, Pose, Velocity
from gridpilot.grid.grid import Grid, check_size
from gridpilot.planning.path import CellPath
from gridpilot.sensors.messages import frame_of as frame_of
from gridpilot.sensors.messages import read_scan as read_scan
from gridpilot.sensors.messages import seconds as seconds
from gridpilot.sensors.messages import yaw_of as yaw_of
from gridpilot.sensors.scan import Scan


def nanoseconds(stamp: Time) -> int:
    return stamp.sec * 10**9 + stamp.nanosec


def stamp_at(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def read_goal(pose: Any) -> Goal:
    """It may hold NaN."""
    return Goal(pose.position.x, pose.position.y, yaw_of(pose.orientation))


def frames_of(message: Odometry) -> tuple[str, str]:
    """The frame of the odometry, and that of the base."""
    return frame_of(message), message.child_frame_id.lstrip("/")


def read_pose(pose: Any) -> Pose:
    goal = read_goal(pose)
    if not goal.is_finite:
        raise BadInput("the pose holds NaN or infinity")
    return Pose(goal.x, goal.y, goal.yaw or 0.0)


def fill_pose(message: Any, x: float, y: float, yaw: float | None) -> None:
    message.position.x, message.position.y = float(x), float(y)
    fill_quaternion(message.orientation, yaw)


def fill_quaternion(q: Any, yaw: float | None) -> None:
    q.z, q.w = (0.0, 0.0) if yaw is None else (math.sin(yaw / 2), math.cos(yaw / 2))


def pose_message(header: Header, x: float, y: float, yaw: float | None) -> PoseStamped:
    message = PoseStamped(header=header)
    fill_pose(message.pose, x, y, yaw)
    return message


def read_twist(twist: Twist) -> Velocity:
    return Velocity(twist.linear.x, twist.linear.y, twist.angular.z)


def fill_twist(twist: Twist, velocity: Velocity) -> None:
    twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)


def read_map(message: OccupancyGrid) -> Grid:
    """The map, as a view of the message's memory."""
    info = message.info
    check_size(info.height, info.width)
    if len(message.data) != info.height * info.width:
        raise BadInput(f"the data has {len(message.data)} cells, not {info.width} x {info.height}")
    try:
        origin = read_pose(info.origin)
    except BadInput:
        raise BadInput("the origin holds NaN or infinity") from None
    cells = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    # The resolution travels as a float32; its shortest decimal is what the sender meant.
    return Grid(cells[::-1], float(str(np.float32(info.resolution))), origin)


def map_message(header: Header, grid: Grid) -> OccupancyGrid:
    message = OccupancyGrid(header=header)
    message.info.height, message.info.width = grid.shape
    message.info.resolution = float(grid.resolution)
    message.info.map_load_time = header.stamp
    fill_pose(message.info.origin, *grid.origin)
    message.data.frombytes(grid.occupancy[::-1].tobytes())  # assigning would copy it once more
    return message


def path_message(header: Header, poses: Iterable[tuple[float, float, float | None]]) -> Path:
    unstamped = Header(frame_id=header.frame_id)
    return Path(header=header, poses=[pose_message(unstamped, *pose) for pose in poses])


def cell_path_message(header: Header, path: CellPath) -> Path:
    """The path with each pose facing the next, and the last as the goal asks."""
    dx, dy = np.diff(path.points, axis=0).T
    yaws = [*np.arctan2(dy, dx).tolist(), path.yaw]
    return path_message(header, zip(*path.points.T.tolist(), yaws, strict=True))


def read_cell_path(message: Path) -> CellPath:
    """It may be empty, or hold NaN."""
    poses = [each.pose for each in message.poses]
    points = np.array([(each.position.x, each.position.y) for each in poses]).reshape(-1, 2)
    yaw = yaw_of(poses[-1].orientation) if poses else None
    return CellPath(points, yaw, frame=frame_of(message), id=nanoseconds(message.header.stamp))


def scan_message(header: Header, scan: Scan) -> LaserScan:
    return LaserScan(
        header=header,
        angle_min=float(scan.angle_min),
        angle_max=float(scan.angle_min + scan.angle_step * (len(scan.ranges) - 1)),
        angle_increment=float(scan.angle_step),
        range_min=float(scan.range_min),
        range_max=float(scan.range_max),
        ranges=array.array("f", scan.ranges.tobytes()),
    )


def obstacles_message(header: Header, points: Points, size: float) -> GridCells:
    cells = [Point(x=x, y=y) for x, y in points.tolist()]
    return GridCells(header=header, cell_width=float(size), cell_height=float(size), cells=cells)


def read_obstacles(message: GridCells) -> Points:
    points = np.array([(cell.x, cell.y) for cell in message.cells]).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise BadInput("the cells hold NaN or infinity")
    return points


def diagnostic_message(name: str, text: str, level: bytes, **values: object) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(level=level, name=name, message=str(text), values=pairs)


def values_of(message: DiagnosticStatus) -> dict[str, str]:
    return {each.key: each.value for each in message.values}
