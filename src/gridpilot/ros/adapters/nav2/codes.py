"""Nav2's error code for each of our failures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from nav2_msgs.action import (
    ComputePathToPose,
    FollowPath,
    FollowWaypoints,
    NavigateThroughPoses,
    NavigateToPose,
)

from gridpilot.failures import Failure

# Each action has constants of its own, and those differ between distributions. So a failure lists
# the names that would suit it, the best first.
NAMES = (
    ("INVALID_INPUT GOAL_OCCUPIED", "invalid_goal"),
    ("START_OCCUPIED", "invalid_start"),
    ("INVALID_PATH", "invalid_path path_blocked path_incomplete"),
    ("NO_VALID_PATH", "no_path"),
    ("COLLISION_AHEAD PATIENCE_EXCEEDED NO_VALID_PATH", "obstacle giving_way bumped"),
    ("FAILED_TO_MAKE_PROGRESS", "not_moving off_path goal_missed"),
    ("TIMEOUT", "timed_out planner_silent"),
    ("TF_ERROR", "unknown_frame not_localized transform_stale lost pose_uncertain map_unreliable"),
    ("TF_ERROR", "no_odometry odometry_invalid odometry_stale odometry_late odometry_jumped"),
)
NAMES_OF = {Failure(code): names.split() for names, codes in NAMES for code in codes.split()}
# As in Nav2, these pass on the codes of the planner and the controller.
NAVIGATORS = NavigateToPose, NavigateThroughPoses, FollowWaypoints


def error_code(action: Any, names: Sequence[str] = (), failure: Failure | None = None) -> int:
    """The first constant that the action has; else UNKNOWN, or 0 on Humble, which has none."""
    owners = [action, ComputePathToPose, FollowPath] if action in NAVIGATORS else [action]
    names = NAMES_OF.get(failure, ()) if failure else names
    for name in (*names, "UNKNOWN"):
        for owner in owners:
            if code := getattr(owner.Result, name, 0):
                return int(code)
    return 0
