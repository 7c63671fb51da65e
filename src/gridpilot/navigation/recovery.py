"""What the robot tries, for one goal, before it gives up."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control.behaviors import Behavior, Behaviors
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.navigation.perception import Perception
from gridpilot.navigation.standoff import hesitation
from gridpilot.planning.polyline import subdivide

FIRST_LOOK = 5.0  # s of waiting before obstacles that are out of sight are doubted; then it doubles
BACK_OFF = 0.25  # m, or one and a half radii if that is less
SEARCH_TIME = 1.0  # s of standing, in which a lost robot often finds itself
SETTLING_TIME = 0.2  # s, in which a planner on another host hears of the new pose and obstacles
SURE, SURE_AGAIN = 0.06, 0.045  # m of deviation in the pose: to arrive, and to end a look round
FRESH_START = 60.0  # s without trouble that give an explorer all its tries again
PEOPLE_ABOUT, LET_PASS = 30.0, 3.0  # s since anything moved; s of waiting for it to move again
# How often each trouble is answered within one goal.
TRIES = {
    Failure.BUMPED: 8,
    Failure.NOT_MOVING: 3,
    Failure.OBSTACLE: 6,
    Failure.GIVING_WAY: 10,
    Failure.OFF_PATH: 2,
    Failure.INVALID_START: 2,
    Failure.NO_PATH: 4,
    Failure.INVALID_GOAL: 4,
    Failure.POSE_UNCERTAIN: 3,
    Failure.LOST: 10,
    Failure.NOT_LOCALIZED: 10,
}


class Recovery:
    """While `cause` is set, a behavior has the wheels in place of the controller."""

    def __init__(self, behaviors: Behaviors, perception: Perception) -> None:
        self.cause: NavigationError | None = None
        self._behaviors, self._perception = behaviors, perception
        self._localization = perception.localization
        self._back_off = min(BACK_OFF, 1.5 * perception.robot.radius)
        self._behavior: Behavior = iter(())
        self._tries = dict(TRIES)
        self._next_look = FIRST_LOOK
        self._began_at = 0.0
        self._looked_from: list[complex] = []  # so that each look for walls goes another way

    def begin(self, cause: NavigationError) -> bool:
        """Start whatever may cure this trouble. Says if there is any."""
        code, perception, now = cause.code, self._perception, self._localization.odometry.time
        if perception.live_map and now - self._began_at > FRESH_START:
            self._tries = dict(TRIES)
        if not self._tries.get(code) or not (perception.view.has_scan or code is Failure.BUMPED):
            return False
        is_shut = code in (Failure.NO_PATH, Failure.INVALID_GOAL)
        # On a map that is being built, someone who stands still is a wall; and so is the second
        # copy of a wall that a loop has drawn twice, until SLAM has closed that loop.
        has_people = perception.live_map and now - perception.view.moved_at < PEOPLE_ABOUT
        if is_shut and self._localization.settle() and not has_people:
            return False
        self._tries[code] -= 1
        pose = estimate.pose if (estimate := self._localization.estimate(now)) else None
        if code in (Failure.LOST, Failure.NOT_LOCALIZED, Failure.POSE_UNCERTAIN):
            behavior = self._look_around()
        elif is_shut:
            behavior = self._let_pass(LET_PASS)
        elif code is Failure.GIVING_WAY:
            behavior = self._let_pass(hesitation(pose.yaw if pose else 0.0))
        elif code is Failure.INVALID_START:
            behavior = self._leave_wall()
        else:
            if pose and code in (Failure.BUMPED, Failure.NOT_MOVING):
                perception.on_bump(pose, now)
            elif pose and code is Failure.OBSTACLE:
                perception.on_near_miss(pose, now)
            behavior = self._behaviors.back_up(self._back_off)
        self.cause, self._behavior, self._began_at = cause, self._then_settle(behavior), now
        return True

    def step(self, pose: Pose, patience: float, now: float) -> Velocity | None:
        """The velocity at this odometry pose; None when it is over. Raises NavigationError."""
        assert self.cause
        self._behaviors.pose, self._behaviors.now = pose, now
        is_late = now - self._began_at > max(patience, FIRST_LOOK)
        if is_late and self.cause.code is not Failure.GIVING_WAY:
            if self.cause.code is not Failure.POSE_UNCERTAIN or self._localization.is_searching:
                raise self.cause
            # The pose may be good enough by now. That is judged at the goal, so it goes back.
            self._behavior, self._began_at = self._then_settle(iter(())), now
        velocity = next(self._behavior, None)
        if velocity is None:
            self.cause = None
        return velocity

    def look_again(self, waited: float, now: float) -> None:
        """After a long wait, forget obstacles that are out of sight: a door may have opened."""
        if waited > self._next_look:
            self._next_look = 2 * waited
            self._perception.forget_unseen(now)

    def _then_settle(self, behavior: Behavior) -> Behavior:
        yield from behavior
        yield from self._behaviors.stand(SETTLING_TIME)
        if self._perception.view.is_bumped:
            raise NavigationError(Failure.BUMPED, "the bumper stays pressed")

    def _let_pass(self, seconds: float) -> Behavior:
        while self._behaviors.now - self._began_at < seconds:
            yield STILL

    def _look_around(self) -> Behavior:
        """Stand, and then wander, until the localizer is sure and exact enough."""
        localization, behaviors = self._localization, self._behaviors
        most = math.inf if localization.is_searching else SURE_AGAIN
        visited = [] if localization.is_searching else self._looked_from
        for behavior in (
            behaviors.stand(SEARCH_TIME),
            behaviors.wander(self._is_open_on_map, visited),
        ):
            for velocity in behavior:
                if not localization.is_searching and localization.uncertainty < most:
                    return
                yield velocity

    def _leave_wall(self) -> Behavior:
        """The robot stands where the map has furniture that has since been moved."""
        behaviors, walls = self._behaviors, self._perception.costmap
        for velocity in behaviors.wander(self._stays_out, []):
            x, y, _ = self._localization.pose(behaviors.now)
            if not walls or walls.clearance.at(x, y, self._back_off) >= self._back_off:
                return
            yield velocity

    def _is_open_on_map(self, start: Pose, end: Pose) -> bool:
        """A map may forbid what no lidar sees, such as stairs. That counts if the pose is known."""
        localization, costmap = self._localization, self._perception.costmap
        if localization.is_searching or not costmap:
            return self._stays_out(start, end)
        to_map = localization.frame_pose(localization.odom_frame, self._behaviors.now)
        line = to_map.compose(start)[:2], to_map.compose(end)[:2]
        return costmap.clearance.first_blocked(line, self._back_off) is None

    def _stays_out(self, start: Pose, end: Pose) -> bool:
        """Whether a move enters no keep-out zone, going by the best guess at the pose."""
        keepout, need = self._perception.zones.keepout, self._perception.robot.comfortable
        estimate = self._localization.estimate(self._behaviors.now)
        if not (keepout and estimate):
            return True
        to_map = estimate.pose.compose(self._localization.odometry.pose.inverse())
        line = to_map.place_xy(np.array([start[:2], end[:2]]))
        gaps = keepout.distances(subdivide(line, need / 2), need)
        return bool((np.diff(gaps) > -1e-6).all())
