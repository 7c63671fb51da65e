"""Follows one path at a time, and repairs its trajectory when the robot or the walls move."""

from __future__ import annotations

import math
from enum import Enum, auto

import numpy as np

from gridpilot.control._tracking_error import TrackingError
from gridpilot.control.base_model import BaseModel
from gridpilot.control.collision_check import (
    clear_until,
    has_room_changed,
    is_far_off,
    is_heading_for_a_wall,
    is_seen,
)
from gridpilot.control.goal_checker import GoalChecker
from gridpilot.control.safety_monitor import Demand
from gridpilot.control.tracker import Tracker
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.planning.fitting import Motion, Reference, fit
from gridpilot.planning.smoother import Smoother
from gridpilot.robot.model import Robot

MOST_REJOINS = 6  # in a row, without a robot's length of progress between them
USUAL_SLIP = 0.08  # share of the travel; any odometry may be so far out
SLIP_CAUTION = 5.0  # s of latency that a slip of the whole travel is worth
MOST_SLIP = 0.5
RETIME = 0.025, 0.15  # s and a share; a smaller change of latency leaves the speeds as they are
WAIT = Demand()


class Phase(Enum):
    """The controller's states. A plain drive goes through FOLLOWING, and SETTLING to ARRIVED."""

    IDLE = auto()
    FOLLOWING = auto()
    REJOINING = auto()  # off its trajectory: brakes, then makes a new one from where it stands
    REFUSING = auto()  # the new path is not clear: brakes, and tries it again as walls change
    STOPPING = auto()  # told to stop: brakes along its trajectory
    SETTLING = auto()  # at the end: comes to rest, then checks its position
    TURNING = auto()  # to the goal's heading
    CHECKING = auto()  # comes to rest again, then checks its heading
    ARRIVED = auto()


AT_THE_END = Phase.SETTLING, Phase.TURNING, Phase.CHECKING, Phase.ARRIVED


class Controller:
    """Turns a path into a trajectory, tracks it, and makes sure of the arrival.

    Attributes:
        tracker: follows the present trajectory, if there is one.
        obstruction: why a new path is needed, if one is.
        seen_to: without a map, how far along the trajectory the lidar has seen free floor, m.
    """

    def __init__(self, base: BaseModel) -> None:
        self._base = base
        self._walls: Clearance
        self._seen: Clearance | None = None
        self._reference: Reference  # what the trajectory was made from
        self._spare_as_fitted = np.empty(0)
        self._goal_checker, self._rejoins = GoalChecker(base), 0
        self._error = TrackingError(base.robot.max_speed)
        self.reset()

    def reset(self) -> None:
        """Forget the path. For a robot that has been sent zero."""
        self.phase = Phase.IDLE
        self.tracker: Tracker | None = None
        self.obstruction: NavigationError | None = None
        self._next: Reference | None = None  # waits to be fitted, while rejoining or refusing
        self._blocked_at = self.seen_to = math.inf  # distances along the trajectory

    def follow(self, reference: Reference, walls: Clearance, pose: Pose) -> None:
        """Switch to a new path, without stopping if that can be done."""
        if self.phase in (Phase.IDLE, Phase.STOPPING):
            self._rejoins = 0
        self._walls, self._goal_checker = walls, GoalChecker(self._base)
        self._begin(reference, pose)

    def stop(self) -> None:
        if self.phase is not Phase.IDLE:
            self.phase, self.obstruction, self._next = Phase.STOPPING, None, None

    def move(self, step: Pose) -> None:
        """The map has moved, and the robot's pose with it. The trajectory stays under the robot."""
        if self.tracker:
            self.tracker.move(step)
            self._reference = self._reference.moved(step)
        self._next = self._next and self._next.moved(step)

    def set_walls(self, walls: Clearance, pose: Pose) -> None:
        """Check what lies ahead against walls and obstacles that have changed."""
        self._walls = walls
        if self.phase is Phase.REFUSING and self._next:
            self._begin(self._next, pose)
        tracker, robot = self.tracker, self._base.robot
        if not tracker or tracker.driven:
            return
        tracker.retime(walls, *self.pace(tracker.is_flat_out))
        self._blocked_at = clear_until(tracker, walls, robot.safe)
        if self.phase is not Phase.FOLLOWING:
            return
        self.obstruction = None
        if self._blocked_at < math.inf:
            self.obstruction = NavigationError(Failure.OBSTACLE, "something is in the way")
        elif self._reference.smooth and has_room_changed(tracker, self._spare_as_fitted):
            # The present line is still clear, so a racer does not stop for a better one.
            self._fit(self._reference._replace(line=tracker.rest()), pose, not tracker.is_flat_out)

    def set_seen(self, seen: Clearance | None) -> None:
        """Without a map: keep the robot able to stop within the space that `seen` has as free."""
        self._seen, tracker, robot = seen, self.tracker, self._base.robot
        if not seen:  # an outside SLAM may have taken over in mid-drive
            self.seen_to = math.inf
        elif tracker and not tracker.driven:
            ahead = robot.braking_distance(robot.max_speed) * 2 + robot.max_speed + robot.radius
            self.seen_to = clear_until(tracker, seen, robot.radius, ahead)

    def step(self, pose: Pose, standoff: float, now: float, speed_cap: float = math.inf) -> Demand:
        """What to drive next, stopping `standoff` short of an obstacle. Raises NavigationError.

        The robot brakes along its line to `speed_cap`, and at 0 stands until that is lifted.
        """
        tracker, base = self.tracker, self._base
        if self.phase is Phase.FOLLOWING and tracker and tracker.is_flat_out and not base.can_race:
            self._leave_racing_line(tracker, pose)
        tracker, phase = self.tracker, self.phase
        if tracker:
            tracker.speed_cap = speed_cap
        if phase is Phase.FOLLOWING and tracker:
            return self._follow(tracker, pose, standoff)
        if phase is Phase.TURNING and tracker:
            demand = self._track(tracker, pose, math.inf, 0.0)
            self.phase = Phase.CHECKING if tracker.finished else phase
            return demand
        if phase is Phase.SETTLING and base.is_at_rest(now):
            self._check_position(pose)
        elif phase is Phase.CHECKING and base.is_at_rest(now):
            self._check_heading(pose)
        elif phase is Phase.REJOINING and not base.last.speed:
            self._rejoin(pose)
        elif phase not in AT_THE_END:
            return self._brake(pose, standoff)
        return WAIT

    def pace(self, may_race: bool) -> tuple[Robot, float]:
        """The limits and the latency from which a trajectory's speeds are worked out.

        The longer the latency, the slower the robot passes walls. So poor tracking and wheel slip
        are counted as extra latency.
        """
        base = self._base
        if may_race and base.can_race:
            return base.racing, base.period + self._error.caution
        for_slip = SLIP_CAUTION * (min(base.smoother.slip, MOST_SLIP) - USUAL_SLIP)
        return base.planned, base.latency + max(self._error.caution, for_slip)

    def _follow(self, tracker: Tracker, pose: Pose, standoff: float) -> Demand:
        stop_at = min(self._blocked_at - standoff, self.seen_to)
        demand = self._track(tracker, pose, stop_at, standoff)
        if tracker.driven:
            self.phase = Phase.SETTLING
            return demand
        base, is_off = self._base, is_far_off(tracker, self._base.robot)
        if is_off or is_heading_for_a_wall(tracker, self._walls, base.robot, base.velocity.speed):
            self.phase = Phase.REJOINING
            return demand._replace(abort=is_off) if base.last.speed else WAIT
        return demand

    def _leave_racing_line(self, tracker: Tracker, pose: Pose) -> None:
        """The base has not obeyed exactly after all, so it needs a line with more room."""
        has_set_off = tracker.line.s > self._base.robot.radius
        reference = self._reference._replace(may_race=False)
        if not self._fit(
            reference._replace(line=tracker.rest()) if has_set_off else reference, pose
        ):
            self.phase = Phase.REJOINING

    def _brake(self, pose: Pose, standoff: float) -> Demand:
        tracker, stopping = self.tracker, self.phase is Phase.STOPPING
        if not (tracker and self._base.last.speed) or tracker.driven:
            return Demand(abort=stopping)
        demand = self._track(tracker, pose, -math.inf, standoff)
        return demand._replace(abort=stopping or is_far_off(tracker, self._base.robot))

    def _track(self, tracker: Tracker, pose: Pose, stop_at: float, standoff: float) -> Demand:
        base, trajectory = self._base, tracker.trajectory
        limits, latency = self.pace(tracker.is_flat_out)
        has_changed = abs(latency - trajectory.latency) > RETIME[0] + RETIME[1] * latency
        if has_changed or trajectory.robot is not limits:
            tracker.retime(self._walls, limits, latency)
        tracker.stop_at, clear_ahead = stop_at, self._blocked_at - tracker.line.s
        velocity = tracker.step(pose)
        self._error.add(tracker.line.offset, base.velocity.speed, base.period)
        return Demand(base.command_for(velocity), clear_ahead, standoff)

    def _begin(self, reference: Reference, pose: Pose) -> None:
        robot = self._base.robot
        self._next, self.obstruction = reference, None
        if self._walls.first_blocked(reference.line, robot.safe) is not None:
            self._refuse(
                f"the path comes too near a wall for a robot {2 * robot.radius:.3g} m across"
            )
        elif self.phase is Phase.REJOINING and self._base.last.speed:
            return  # it is fitted once the robot stands
        elif not self._fit(reference, pose):
            self._refuse("a wall stands between the robot and the path")

    def _refuse(self, reason: str) -> None:
        self.phase, self.obstruction = Phase.REFUSING, NavigationError(Failure.PATH_BLOCKED, reason)

    def _fit(self, reference: Reference, pose: Pose, may_stop: bool = True) -> bool:
        """Make a trajectory from the robot's present motion onto `reference`, if there is one."""
        base, seen = self._base, self._seen
        motion = self.tracker.motion(pose, base.velocity.speed) if self.tracker else Motion(pose)
        limits, latency = self.pace(
            reference.may_race and (not seen or is_seen(reference.line, seen, base.robot.radius))
        )
        trajectory = fit(reference, motion, Smoother(limits, self._walls), latency)
        if trajectory is None or (len(trajectory.ends) > 1 and not may_stop):
            return False
        self.tracker = tracker = Tracker(trajectory, base, moving=motion.lead is not None)
        self._reference, self._spare_as_fitted = reference, trajectory.spare
        self.phase, self._next = Phase.SETTLING if tracker.driven else Phase.FOLLOWING, None
        # A moving robot's new trajectory begins with a piece of its old one. If an obstacle now
        # stands on that piece, the robot must stop, and join the new path from there.
        self._blocked_at = clear_until(tracker, self._walls, base.robot.radius)
        if self._blocked_at < math.inf:
            self.phase, self._next = Phase.REJOINING, reference
        self.set_seen(self._seen)
        return True

    def _rejoin(self, pose: Pose) -> None:
        assert self.tracker
        made_progress = self.tracker.line.s > 2 * self._base.robot.radius
        self._rejoins = 1 if made_progress else self._rejoins + 1
        if self._rejoins > MOST_REJOINS:
            raise NavigationError(Failure.OFF_PATH, "the robot keeps leaving its path")
        reference = self._next or self._reference._replace(line=self.tracker.rest())
        self.tracker = None
        self._begin(reference, pose)

    def _check_position(self, pose: Pose) -> None:
        distance = math.dist(self._reference.line[-1], pose[:2])
        if self._goal_checker.must_approach(distance, self._error.usual):
            self._approach_again(pose)
        else:
            self.phase = Phase.ARRIVED if self._reference.yaw is None else Phase.TURNING
            self._goal_checker.on_turn(pose.yaw)

    def _check_heading(self, pose: Pose) -> None:
        assert self.tracker and self._reference.yaw is not None
        if self._goal_checker.has_slid_away(math.dist(self._reference.line[-1], pose[:2])):
            self._approach_again(pose)
        elif self._goal_checker.must_turn(pose.yaw, self._reference.yaw):
            self.phase, self.tracker.finished = Phase.TURNING, False
        else:
            self.phase = Phase.ARRIVED

    def _approach_again(self, pose: Pose) -> None:
        self.tracker = None
        self._begin(self._reference._replace(line=self._reference.line[-1:]), pose)
