"""Reads the poses of Nav2's requests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.nav2.servers import Refusal

MOST_POSES = 2000  # in one call
OFF_THE_MAP = {Failure.INVALID_GOAL: "GOAL_OUTSIDE_MAP", Failure.INVALID_START: "START_OUTSIDE_MAP"}


def read_goals(poses: Any, inputs: Inputs) -> Sequence[Goal]:
    """A list of PoseStamped, which Kilted wraps in Goals, on the map as it is now."""
    poses = getattr(poses, "goals", poses)
    if not 0 < len(poses) <= MOST_POSES:
        reason = f"there must be from 1 to {MOST_POSES} poses, not {len(poses)}"
        raise Refusal(reason, "NO_VIAPOINTS_GIVEN", "NO_VALID_WAYPOINTS")
    return [inputs.on_the_map(each) for each in poses]


def explained(error: NavigationError, place: Goal | None, inputs: Inputs) -> GridpilotError:
    """Nav2 tells a place that is off the map from one that is in a wall."""
    grid, code = inputs.grid, OFF_THE_MAP.get(error.code)
    if code and grid and place and place.is_finite:
        is_on = grid.contains(*grid.world_to_cell(place.x, place.y))
        return error if is_on else Refusal(error.reason, code)
    return error
