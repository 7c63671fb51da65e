"""Decides whether a robot that has stopped at the end of its path is at the goal."""

from __future__ import annotations

from gridpilot.control.base_model import BaseModel
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import wrap

AT_GOAL = 0.016, 0.04  # m and rad from the goal, within which no correction is made
NEAR_ENOUGH = 0.05, 0.2  # m and rad, which count as arrived when corrections do not help
MOST_SLIDE = 0.11  # m from the goal that the last turn may leave a slipping base
MOST_APPROACHES, MOST_TURNS = 2, 5  # to correct the position, and the heading
IGNORED = 0.3  # share of a turn under which the base is taken to have ignored it


class GoalChecker:
    """Counts the corrections made for one path. It raises NavigationError when they run out."""

    def __init__(self, base: BaseModel) -> None:
        self._base = base
        self._approaches = self._turns = 0
        self._yaw_before_turn = 0.0

    def must_approach(self, distance: float, tracking_error: float) -> bool:
        """Before the last turn: whether to drive at a goal that is this far off once more.

        An error that the pose's jitter or the usual `tracking_error` would bring back is left.
        """
        scatter = self._base.smoother.jitter[0] + tracking_error
        if self._approaches < MOST_APPROACHES:
            return self._is_too_far(distance, min(AT_GOAL[0] + scatter, 0.8 * NEAR_ENOUGH[0]))
        return self._is_too_far(distance, min(NEAR_ENOUGH[0] + scatter, MOST_SLIDE))

    def has_slid_away(self, distance: float) -> bool:
        """The same after the turn. It is lenient, since going back would need another turn."""
        return self._is_too_far(distance, MOST_SLIDE)

    def on_turn(self, yaw: float) -> None:
        """The robot is about to turn from this heading to the goal's."""
        self._yaw_before_turn = yaw

    def must_turn(self, yaw: float, goal_yaw: float) -> bool:
        """Whether to turn once more. After a turn that moved nothing, the next is brisker."""
        askew = abs(wrap(goal_yaw - yaw))
        if askew > AT_GOAL[1] + self._base.smoother.jitter[1] and self._turns < MOST_TURNS:
            if abs(wrap(yaw - self._yaw_before_turn)) < IGNORED * askew:
                self._base.note_ignored_turn()
            self._turns, self._yaw_before_turn = self._turns + 1, yaw
            return True
        if askew > NEAR_ENOUGH[1]:
            reason = f"the robot cannot turn nearer to the goal's heading than {askew:.2f} rad"
            raise NavigationError(Failure.GOAL_MISSED, reason)
        return False

    def _is_too_far(self, distance: float, tolerance: float) -> bool:
        if distance <= tolerance:
            return False
        if self._approaches >= MOST_APPROACHES:
            reason = f"the robot cannot get nearer to the goal than {distance:.2f} m"
            raise NavigationError(Failure.GOAL_MISSED, reason)
        self._approaches += 1
        return True
