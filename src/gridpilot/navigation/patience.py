"""How long a goal waits for each thing that it needs."""

from __future__ import annotations

from gridpilot.failures import Failure, NavigationError

DISCOVERY_WAIT = 3.5  # s of wall time for an input; DDS may take 3 s to find its sender
FRAME_WAIT = 1.0  # s of wall time for a frame, which is more often misspelt than late
PLANNER_WAIT = 20.0  # s of wall time for the first path; a huge map takes a while
REMINDER_PERIOD = 4.0  # s; an answer that was sent while DDS was still connecting may be lost
OLD_PATH_TIME = 0.5  # s for which the last goal's path is still driven, until the new one comes
NEW_PATH_WAIT = 3.0  # s for another path, when there is no obstacle that could clear by itself
LONGEST_HOLD = 1.0  # s for an echo right in front of the robot to go away
LONGEST_SETTLING = 30.0  # s at the goal, for SLAM to look for a loop and draw its map afresh
BUMP_MEMORY = 600.0  # s for which new goals avoid a place where the robot ran into something
REPLAN_PERIOD = 0.1  # s between two requests for a path


def wait_for_input(error: NavigationError) -> float:
    """For how many seconds to try again, in case what is missing is still on its way."""
    return FRAME_WAIT if error.code is Failure.UNKNOWN_FRAME else DISCOVERY_WAIT


def no_map(unknown: bool) -> NavigationError:
    reason = "no scan has arrived, and there is no map without one"
    return NavigationError(Failure.NO_MAP, reason if unknown else "no map has arrived")
