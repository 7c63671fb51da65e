"""What the navigator and the planner server say to each other, in one process or over ROS."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.failures import NavigationError, TextEnum
from gridpilot.geometry import Goal
from gridpilot.planning.path import CellPath


class PlanResult(NamedTuple):
    """From the planner: a path for a goal, or why there is none."""

    goal: int
    path: CellPath | None = None
    error: NavigationError | None = None


class Request(TextEnum):
    GOAL = "goal"  # plan for this new goal, which has come to the navigator first
    REPLAN = "replan"  # this path cannot be driven any further
    RESUME = "resume"  # after a recovery or a silence: plan afresh, whatever was said before
    MAKE_WAY = "make_way"  # lead the robot aside first: what blocks it may be waiting for it
    RELEASE = "release"  # this goal has ended
    CANCEL = "cancel"  # every goal has ended, even one that the navigator has yet to hear of


class PlanRequest(NamedTuple):
    """From the navigator, about the goal and the path with these ids."""

    request: Request
    goal: int
    path: int = 0
    target: Goal | None = None  # of a new goal, on the map
