"""Watches a drive: is it going well, held up, at its end, or in trouble?"""

from __future__ import annotations

import math

from gridpilot.control.controller import Phase
from gridpilot.control.safety_monitor import SafetyMonitor
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.navigation.follower import PathFollower
from gridpilot.navigation.goal import ActiveGoal
from gridpilot.navigation.patience import LONGEST_HOLD, LONGEST_SETTLING, NEW_PATH_WAIT
from gridpilot.navigation.perception import Perception
from gridpilot.navigation.recovery import SURE

SURE_SHARE = 0.005  # of the distance from the start of SLAM's map, if that allows more than SURE


class Supervisor:
    """It only judges. The navigator acts on what it says."""

    def __init__(
        self, follower: PathFollower, monitor: SafetyMonitor, perception: Perception
    ) -> None:
        self._follower, self._monitor, self._perception = follower, monitor, perception
        self._controller, self._base = follower.controller, follower.base
        self._goal: ActiveGoal | None = None
        self._given_at = 0.0  # when that goal was first judged

    def hold_up(self, goal: ActiveGoal) -> NavigationError | None:
        """Why the goal is blocked, if it is."""
        if not goal.path:
            return goal.obstacle
        if self._is_at_end(goal) and not goal.path.final:
            if goal.standoff.is_letting_pass():
                return NavigationError(Failure.GIVING_WAY, "standing aside to let something pass")
            reason = "the rest of the path has not come"
            return goal.obstacle or NavigationError(Failure.PATH_INCOMPLETE, reason)
        is_following = self._controller.phase is Phase.FOLLOWING
        if is_following and self._follower.give_way.is_waiting and not self._controller.obstruction:
            return NavigationError(Failure.GIVING_WAY, "giving way to something that moves")
        return self._controller.obstruction

    def has_arrived(self, goal: ActiveGoal) -> bool:
        """Call it at each step. At the end of the path, it raises NavigationError if the robot
        cannot tell that it is at the goal: to a standard deviation of SURE.

        On a map that is being built, a goal that was given in a part already seen is that place.
        Any other is its coordinates, which are only as true as the whole way from the start.
        """
        localization = self._perception.localization
        if goal is not self._goal:
            self._goal, self._given_at = goal, localization.odometry.time
        if not (self._is_at_end(goal) and goal.path and goal.path.final):
            return False
        if not localization.settle() and goal.progress.stood < LONGEST_SETTLING:
            return False
        if doubt := localization.doubt:
            raise doubt
        drift, distance = localization.blind_drift(self._given_at)
        if drift > max(SURE, SURE_SHARE * distance):
            raise _uncertain("too few walls were in view on the way", drift)
        if localization.uncertainty > SURE:
            raise _uncertain("too few walls are in view", localization.uncertainty)
        return True

    def check_progress(self, goal: ActiveGoal, is_blocked: bool, pose: Pose, now: float) -> None:
        """Raise NavigationError if the robot has run into something, or is getting nowhere."""
        goal.held_since = min(goal.held_since, now) if self._monitor.is_held else math.inf
        if self._perception.view.is_bumped and goal.path:
            raise NavigationError(Failure.BUMPED, "the bumper is pressed")
        if now - goal.held_since > LONGEST_HOLD:
            raise NavigationError(Failure.OBSTACLE, "something is right in front of the robot")
        if (is_blocked or self._is_at_end(goal)) and not self._base.last.speed:
            goal.progress.waiting(pose, now)
        else:
            top_speed = min(self._base.robot.max_speed, self._monitor.zone_limit)
            goal.progress.driving(pose, top_speed, now)

    def check_manoeuvre(
        self, goal: ActiveGoal, wish: Velocity, command: Velocity, now: float
    ) -> None:
        """Raise NavigationError if it is in the way of something, or is getting nowhere."""
        pose, give_way = self._perception.localization.odometry.pose, self._follower.give_way
        is_held = wish != STILL and command == STILL and not give_way.is_waiting
        goal.held_since = min(goal.held_since, now) if is_held else math.inf
        if self._perception.view.is_bumped and wish.forward > 0:
            raise NavigationError(Failure.BUMPED, "the bumper is pressed")
        if now - goal.held_since > LONGEST_HOLD:
            raise NavigationError(Failure.OBSTACLE, "something is in the way")
        if command == STILL:
            goal.progress.waiting(pose, now)
        else:
            top_speed = min(wish.speed or self._base.robot.max_speed, self._monitor.zone_limit)
            goal.progress.driving(pose, top_speed, now)

    def should_make_way(self, goal: ActiveGoal, pose: Pose) -> bool:
        """On a map that is being built, another robot is a wall, and the mission sees to it."""
        is_shut_off = goal.obstacle is not None and not self._perception.live_map
        return is_shut_off and goal.standoff.should_make_way(goal.progress.stood, pose.yaw)

    def hesitation(self, goal: ActiveGoal) -> NavigationError | None:
        """Why to stand for a while before taking the new path, if so."""
        tracker, path = self._controller.tracker, goal.path
        is_whole = goal.id and path and path.final and not self._perception.live_map
        if is_whole and tracker and goal.standoff.should_hesitate(tracker.remaining):
            return NavigationError(Failure.GIVING_WAY, "waiting to see which way the other takes")
        return None

    def is_out_of_patience(self, goal: ActiveGoal, patience: float, now: float) -> bool:
        """Only an obstacle can clear by itself. Anything else needs a new path, and soon."""
        if self._is_at_end(goal) and now - goal.gave_way_at < NEW_PATH_WAIT:
            return False  # it has stood aside, and has only now asked for the way on
        if not goal.path or goal.obstacle or self._perception.has_obstacles:
            return goal.progress.stood > 0 and goal.progress.waited > patience
        return min(goal.progress.stood, now - goal.gave_way_at) > NEW_PATH_WAIT

    def _is_at_end(self, goal: ActiveGoal) -> bool:
        return self._controller.phase is Phase.ARRIVED and not goal.next_path


def _uncertain(cause: str, deviation: float) -> NavigationError:
    reason = f"{cause}: the pose may be {2 * deviation:.2f} m out"
    return NavigationError(Failure.POSE_UNCERTAIN, reason)
