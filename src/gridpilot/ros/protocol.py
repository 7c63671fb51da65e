"""How the planner, the driver and clients refer to goals and paths, in standard messages.

A goal is known by its stamp and a path by its header's stamp, both in nanoseconds.
"""

from __future__ import annotations

from typing import NamedTuple

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Header

from gridpilot.errors import BadInput
from gridpilot.navigation.status import BLOCKED, FAILED, Status
from gridpilot.ros.messages import nanoseconds, stamp_at

CANCELLED_ON_REQUEST = "the cancel service was called"
LEVELS = {BLOCKED: DiagnosticStatus.WARN, FAILED: DiagnosticStatus.ERROR}


class Label(NamedTuple):
    """What a Path has no fields for. Another planner's Path reads as a plain, whole path.

    The goal travels as the stamp of the last pose, or of the header if the path is empty, and
    the four flags as the bits of a stamp of under 16 ns on the first pose.

    Attributes:
        revised: not the goal's first path, so only a driver still on that goal may take it.
        partial: more will follow, so its end is not the arrival.
        exact: every point is to be visited.
        loose: it may be straightened.
    """

    goal: int
    revised: bool = False
    partial: bool = False
    exact: bool = False
    loose: bool = False


def with_label(message: Path, label: Label) -> Path:
    frame, poses = message.header.frame_id, message.poses
    if flags := sum(flag << bit for bit, flag in enumerate(label[1:])):
        if len(poses) == 1:
            poses.insert(0, PoseStamped(pose=poses[0].pose))
        poses[0].header = Header(stamp=Time(nanosec=flags), frame_id=frame)
    (poses[-1] if poses else message).header = Header(stamp=stamp_at(label.goal), frame_id=frame)
    return message


def read_label(message: Path) -> Label:
    ends = message.poses or [message]
    first, last = nanoseconds(ends[0].header.stamp), nanoseconds(ends[-1].header.stamp)
    flags = first if 0 < first < 16 and len(ends) > 1 else 0
    return Label(last, *(bool(flags >> bit & 1) for bit in range(4)))


class Bulletin(NamedTuple):
    """A message on `status`: who says what about which goal and path; 0 is none."""

    sender: str
    goal: int
    status: Status
    path: int = 0


def status_message(bulletin: Bulletin) -> DiagnosticStatus:
    status = bulletin.status
    values = {
        "reason": status.reason,
        "remaining_m": f"{status.remaining_m:.3f}",
        "goal": str(bulletin.goal),
        "path": str(bulletin.path),
    }
    return DiagnosticStatus(
        level=LEVELS.get(status.state, DiagnosticStatus.OK),
        name=bulletin.sender,
        message=str(status.state),
        values=[KeyValue(key=key, value=value) for key, value in values.items()],
    )


def read_status(message: DiagnosticStatus) -> Bulletin:
    values = {each.key: each.value for each in message.values}
    try:
        goal, path = int(values.get("goal", 0)), int(values.get("path", 0))
        remaining = float(values.get("remaining_m", 0))
    except ValueError:
        raise BadInput("goal, path and remaining_m must be numbers") from None
    status = Status(message.message, values.get("reason", ""), remaining)
    return Bulletin(message.name, goal, status, path)
