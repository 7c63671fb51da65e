"""Why a goal is held up or did not arrive: a code for programs, and a sentence for people."""

from __future__ import annotations

from enum import Enum

from gridpilot.errors import GridpilotError


class TextEnum(str, Enum):
    """An enum whose members print as their values, like Python 3.11's StrEnum."""

    __str__ = str.__str__
    __repr__ = str.__repr__


class Failure(TextEnum):
    """The `code` of a status. Decisions are made on these, never on the wording of a reason."""

    # Someone ended the goal.
    CANCEL_REQUESTED = "cancel_requested"
    REPLACED = "replaced"
    EMPTY_PATH = "empty_path"
    SHUT_DOWN = "shut_down"

    # A person outranks the goal, which is kept.
    PAUSED = "paused"
    TELEOP = "teleop"

    # There is no path to drive.
    INVALID_GOAL = "invalid_goal"
    INVALID_START = "invalid_start"
    INVALID_PATH = "invalid_path"
    UNKNOWN_FRAME = "unknown_frame"
    NO_MAP = "no_map"
    MAP_TOO_LARGE = "map_too_large"
    NO_PATH = "no_path"
    PLANNER_SILENT = "planner_silent"

    # The path cannot be driven to its end.
    OBSTACLE = "obstacle"
    GIVING_WAY = "giving_way"
    BUMPED = "bumped"
    PATH_BLOCKED = "path_blocked"
    PATH_INCOMPLETE = "path_incomplete"
    OFF_PATH = "off_path"
    GOAL_MISSED = "goal_missed"
    NOT_MOVING = "not_moving"
    TIMED_OUT = "timed_out"

    # An input cannot be trusted.
    NO_BASE = "no_base"
    NO_CLOCK = "no_clock"
    CLOCK_STOPPED = "clock_stopped"
    NO_ODOMETRY = "no_odometry"
    ODOMETRY_INVALID = "odometry_invalid"
    ODOMETRY_STALE = "odometry_stale"
    ODOMETRY_LATE = "odometry_late"
    ODOMETRY_JUMPED = "odometry_jumped"
    LIDAR_SILENT = "lidar_silent"
    LIDAR_BLIND = "lidar_blind"
    NOT_LOCALIZED = "not_localized"
    TRANSFORM_STALE = "transform_stale"
    LOST = "lost"
    POSE_UNCERTAIN = "pose_uncertain"
    MAP_UNRELIABLE = "map_unreliable"

    INTERNAL_ERROR = "internal_error"


class NavigationError(GridpilotError):
    """A failure with its reason. One that a search caused has that error as its `__cause__`."""

    def __init__(self, code: Failure, reason: str) -> None:
        super().__init__(code, reason)
        self.code, self.reason = code, reason

    def __str__(self) -> str:
        return self.reason
