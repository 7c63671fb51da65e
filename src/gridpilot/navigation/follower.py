"""Carries out one path: fits it, tracks it, and refits it when the robot or the walls move."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.errors import GridpilotError
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.grid.clearance import Clearance
from gridpilot.motion.fitting import Motion, Task, fit
from gridpilot.motion.shaping import Shaper
from gridpilot.motion.tracker import Tracker
from gridpilot.motion.wheels import Wheels

ARRIVED = 0.016, 0.04  # m and rad from the goal, within which no correction is made
NEAR_ENOUGH = 0.05  # m from the goal, which counts as arrived when corrections do not help
CORRECTIONS = 2
MOST_STRAYS = 6  # in a row, without a robot's length of progress between them


class Follower:
    """Lives for one drive, through any number of paths.

    Attributes:
        tracker: follows the present trajectory, if there is one.
        trouble: why a new path is needed; empty while all is well.
        arrived: whether the robot stands at the end.
    """

    def __init__(self, wheels: Wheels, clearance: Clearance) -> None:
        self.wheels, self.robot = wheels, wheels.robot
        self.tracker: Tracker | None = None
        self.trouble = ""
        self.arrived = False
        self._shaper = Shaper(self.robot, clearance)
        self._seen: Clearance | None = None
        self._task: Task | None = None  # the latest that was accepted
        self._fitted: Task | None = None  # the one that the tracker's line was made from
        self._spare_as_fitted = np.empty(0)
        self._refused: Task | None = None  # tried again whenever the walls change
        self._stopping = self._strayed = self._position_checked = False
        self._cut_at = self._seen_to = math.inf
        self._corrections = self._strays = 0

    def take(self, task: Task, pose: Pose, clearance: Clearance | None = None) -> None:
        """Switch to a new line, without stopping if that can be done."""
        self._shaper.clearance = clearance or self._shaper.clearance
        self._refused = task
        if not self._shaper.is_clear(task.line):
            size = 2 * self.robot.radius
            self.trouble = f"the path comes too near a wall for a robot {size:.3g} m across"
        elif not self._fit(task, pose):
            self.trouble = "a wall stands between the robot and the path"
        else:
            self.trouble, self._refused, self._corrections = "", None, 0
            self.arrived = False
        self._stopping = self._refused is not None

    def stop(self) -> None:
        """Brake along the line."""
        self._stopping, self._refused, self._strayed = True, None, False

    def on_walls(self, clearance: Clearance, pose: Pose) -> None:
        """Check what lies ahead against walls that have changed."""
        self._shaper.clearance = clearance
        if self._refused:
            self.take(self._refused, pose)
        tracker = self.tracker
        if not tracker or tracker.driven or not self._task:
            return
        path, before = tracker.trajectory, self._spare_as_fitted[tracker.index :]
        path.retime(clearance, self.wheels.latency)
        self._cut_at = self._first_blocked(clearance, self.robot.safe, len(path.s))
        if self._stopping:
            return
        self.trouble = "" if self._cut_at == math.inf else "something is in the way"
        tighter = path.spare[tracker.index :] < np.minimum(0.7 * before, 0.5 * self._shaper.room)
        if tighter.any() and not self.trouble and self._task.smooth:
            self._fit(self._task._replace(line=tracker.rest()), pose)

    def on_sight(self, seen: Clearance | None) -> None:
        """Keep the robot able to stop within the space that `seen` has as free."""
        self._seen = seen
        if seen and self.tracker and not self.tracker.driven:
            robot = self.robot
            ahead = robot.braking_distance(robot.max_speed) * 2 + robot.max_speed + robot.radius
            count = int(ahead / self._shaper.spacing) + 4
            self._seen_to = self._first_blocked(seen, robot.radius, count)

    @property
    def is_far_off(self) -> bool:
        """Whether the robot is so far from its line that the line is no guide."""
        tracker = self.tracker
        return bool(
            tracker and not tracker.driven and tracker.off_line > max(self.robot.radius, 0.1)
        )

    def room_to_brake(self) -> float:
        """How much more way there is, up to whatever cuts the line, than braking needs."""
        if not self.tracker:
            return math.inf
        return self._cut_at - self.tracker.s - self.robot.braking_distance(self.wheels.last.speed)

    def command(self, pose: Pose, now: float, standoff: float) -> Velocity:
        """The velocity wanted, stopping `standoff` short of a cut. Raises GridpilotError."""
        tracker, wheels = self.tracker, self.wheels
        if not tracker:
            return STILL
        if wheels.last.speed == 0 and self._strayed:
            self._rejoin(pose)
            return STILL
        if self._stopping and (wheels.last.speed == 0 or tracker.driven):
            return STILL
        if tracker.driven and (tracker.finished or not self._position_checked):
            if wheels.last == STILL and now >= wheels.still_from:
                self._check_arrival(tracker, pose)
            return STILL
        if abs(wheels.latency - tracker.trajectory.latency) > 0.03:
            tracker.trajectory.retime(self._shaper.clearance, wheels.latency)
        stopping = self._stopping or self._strayed
        tracker.stop_at = -math.inf if stopping else min(self._cut_at - standoff, self._seen_to)
        wanted = tracker.step(pose, wheels.last, wheels.hold, wheels.latency)
        if not stopping and not tracker.driven and self._is_astray(tracker):
            self._strayed = True
            return STILL if wheels.last.speed == 0 else wanted
        return wanted

    def _fit(self, task: Task, pose: Pose) -> bool:
        speed = self.wheels.last.speed
        if self._strayed and speed:  # the old line is no guide; take this one once at rest
            self._task = task
            return True
        motion = self.tracker.motion(pose, speed) if self.tracker else Motion(pose)
        trajectory = fit(task, motion, self._shaper, self.wheels.latency)
        if trajectory is None:
            return False
        self.tracker, self._task = Tracker(trajectory, moving=motion.lead is not None), task
        self._fitted, self._spare_as_fitted = task, trajectory.spare
        self._strayed = self._position_checked = False
        # The lead that a moving robot starts with is not new, and may have been cut.
        self._cut_at = self._first_blocked(
            self._shaper.clearance, self.robot.radius, len(trajectory.s)
        )
        if self._cut_at < math.inf:
            self._strayed, self._fitted = True, None
        self.on_sight(self._seen)
        return True

    def _first_blocked(self, clearance: Clearance, need: float, count: int) -> float:
        """How far along the line is clear, looking at `count` points; infinity if to its end."""
        assert self.tracker
        path, first = self.tracker.trajectory, self.tracker.index
        points = path.points[first : first + count]
        blocked = clearance.first_blocked(points, need)
        if blocked is None and first + count >= len(path.s):
            return math.inf
        return float(path.s[first + (len(points) - 1 if blocked is None else blocked)])

    def _is_astray(self, tracker: Tracker) -> bool:
        """Whether the robot is far off its line, or its errors are taking it into a wall."""
        robot = self.robot
        if self.is_far_off:
            return True
        x, y, spare = tracker.heading_for(robot.braking_distance(self.wheels.last.speed))
        if abs(tracker.offset) + abs(tracker.askew) * robot.radius < 0.2 * spare:
            return False
        gap = self._shaper.clearance.at(x, y, 2 * robot.radius) - robot.radius
        return gap < min(0.2 * spare, spare - 0.004)

    def _rejoin(self, pose: Pose) -> None:
        assert self.tracker and self._task
        self._strays = 1 if self.tracker.s > 2 * self.robot.radius else self._strays + 1
        if self._strays > MOST_STRAYS:
            raise GridpilotError("the robot keeps leaving its path")
        task = self._task
        if task is self._fitted:
            task = task._replace(line=self.tracker.rest())
        self.tracker, self._strayed = None, False
        self.take(task, pose)

    def _check_arrival(self, tracker: Tracker, pose: Pose) -> None:
        """At rest, before the last turn and after it. Drift during that turn is let be."""
        assert self._task
        end, yaw = self._task.line[-1:], self._task.yaw
        error = math.dist(end[0], pose[:2])
        may_correct = self._corrections < CORRECTIONS
        if self._position_checked:
            askew = yaw is not None and abs(wrap(yaw - pose.yaw)) > ARRIVED[1]
            misplaced = error > max(self.robot.radius, 2 * NEAR_ENOUGH)
        else:
            askew, misplaced = False, error > (ARRIVED[0] if may_correct else NEAR_ENOUGH)
        if misplaced and not may_correct:
            raise GridpilotError(f"the robot cannot get nearer to the goal than {error:.2f} m")
        if misplaced:
            corrections = self._corrections
            self.tracker = None
            self.take(self._task._replace(line=end), pose)
            self._corrections = corrections + 1
        elif askew and may_correct:
            self._corrections += 1
            tracker.finished = False
        else:
            self.arrived = self._position_checked or yaw is None
            self._position_checked = True
