"""The planner node's logic: keeps the navigator supplied with paths for its goal."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, cast

from gridpilot.costmap.zones import Keepout
from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localizers import Anchor
from gridpilot.missions.make_way import make_way
from gridpilot.missions.mission import Context, Mission, go_to
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.patience import no_map, wait_for_input
from gridpilot.planning.global_planner import GlobalPlanner, nudge
from gridpilot.planning.path import CellPath
from gridpilot.planning.settings import PlannerSettings
from gridpilot.robot.model import Robot
from gridpilot.search.settings import SearchSettings

if TYPE_CHECKING:  # only a robot without a map loads the missions that it needs
    from gridpilot.missions.explorer import Explorer, Pace, Place


class Frames(Protocol):
    """Where things are on the map. The first two methods raise NavigationError."""

    def robot_pose(self) -> Pose: ...

    def frame_pose(self, name: str) -> Pose: ...

    def anchor(self, place: Pose) -> Anchor: ...


@dataclass
class Job:
    """The goal that paths are wanted for."""

    goal_id: int
    goal: Goal
    frame: str
    since: float
    explores: bool = False  # see everything first, whatever the settings say
    mission: Mission | None = None
    path_id: int = 0  # of the latest path that was sent
    ends: tuple[Place, Place] | None = None  # with no map: the start and the goal, as real places


class PlannerServer:
    """Tell it what has changed, and call `update` while it `is_due`. For one thread at a time.

    It only answers: with a path, or with why there is none. What follows from that for the goal
    is for the navigator to decide. Unless `may_leave_map` is unset, unknown space that is allowed
    goes on past the map's edge. A race's routes are timed at `pace`, which a caller that has the
    navigator at hand may replace before the first map.
    """

    def __init__(
        self,
        robot: Robot,
        search: SearchSettings,
        settings: PlannerSettings,
        mission: MissionSettings,
        frames: Frames,
        next_path_id: Callable[[], int] | None = None,
    ) -> None:
        self.search, self.settings, self.mission = search, settings, mission
        self.is_due, self.may_leave_map = False, True
        self.pace: Pace | None = None
        self._robot, self._frames = robot, frames
        self._next_path_id = next_path_id or itertools.count(1).__next__
        self._context: Context | None = None  # made with the first map
        self._obstacles: Points | None = None
        self._keepout: Keepout | None = None
        self._job: Job | None = None
        self._given_up: Job | None = None  # the navigator may yet resume it

    @property
    def has_goal(self) -> bool:
        return self._job is not None

    def configure(self, search: SearchSettings, settings: PlannerSettings) -> None:
        """Use other settings from the next search on."""
        if self._context and search != self.search and not self.mission.unknown:
            self._context.planner.configure(search)
        self.search, self.settings = search, settings

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        if self._context:
            self._context.set_map(grid, box)
        else:
            self._context = self._first_context(grid)
            self._context.planner.set_keepout(self._keepout)
            if self._obstacles is not None:
                self._context.planner.set_obstacles(self._obstacles)
        self.is_due = self._job is not None

    def set_keepout(self, keepout: Keepout | None) -> None:
        self._keepout = keepout
        if self._context:
            self._context.planner.set_keepout(keepout)
        self.is_due = self._job is not None

    def set_obstacles(self, points: Points) -> None:
        """Take the centres of the cells that the lidar found occupied, in place of the last."""
        self._obstacles = points
        if self._context:
            self._context.planner.set_obstacles(points)
        self.is_due = self._job is not None

    def on_motion(self) -> None:
        """Call as the robot moves on. Only a mission without a map depends on that."""
        self.is_due |= self.mission.unknown and self._job is not None

    def submit(
        self, goal_id: int, goal: Goal, frame: str, wall_time: float, explores: bool = False
    ) -> None:
        """Work on this goal, in place of the last. No name for the frame means the map's."""
        self._job, self.is_due = Job(goal_id, goal, frame, wall_time, explores), True

    def on_request(self, message: PlanRequest, wall_time: float) -> PlanResult | None:
        """Take the navigator's request. A result is for a goal that a cancel has overtaken."""
        request, goal_id, path_id, target = message
        if request is Request.GOAL and target:
            self.submit(goal_id, target, "", wall_time)
            return None
        if request is Request.RESUME and self._given_up and self._given_up.goal_id == goal_id:
            self._job = self._job or replace(self._given_up, mission=None)
        job = self._job
        if job and request is Request.CANCEL and goal_id != job.goal_id:
            reason = "cancelled before the drive began"
            return self.give_up(NavigationError(Failure.CANCEL_REQUESTED, reason))
        if not job or goal_id != job.goal_id:
            return None
        if request is Request.MAKE_WAY and self._context:
            job.mission = make_way(self._context, job.goal)
            self._context.path_wanted, self.is_due = False, True
        elif request not in (Request.REPLAN, Request.RESUME):
            self._job, self.is_due = None, False
        elif self._context and (request is Request.RESUME or path_id == job.path_id):
            self._context.path_wanted = self.is_due = True
        return None

    def resend(self) -> None:
        """Start the job again, for a navigator that has missed its results."""
        if self._job:
            self._job.mission, self._job.ends, self.is_due = None, None, True

    def give_up(self, error: NavigationError) -> PlanResult | None:
        """Drop the job, and give the result that says why."""
        job, self._job, self.is_due = self._job, None, False
        self._given_up = job or self._given_up
        return PlanResult(job.goal_id, error=error) if job else None

    def plan(self, start: Pose, goal: Goal, tolerance: float) -> CellPath:
        """A path, with no effect on the present goal. Raises NavigationError."""
        return self._require_map().planner.plan(start, goal, tolerance)

    def smoothed(self, path: CellPath, start: Pose) -> CellPath:
        """For someone else to drive. Raises NavigationError."""
        from gridpilot.planning.dense import dense_path  # only Nav2's clients ask for this

        return dense_path(path, start, self._robot, self._require_map().planner.costmap)

    def update(self, wall_time: float, trace: bool = False) -> PlanResult | None:
        """A result if the goal is new, or if the last path no longer serves."""
        job = self._job
        if not (job and self.is_due):
            return None
        if not job.goal.is_finite:
            return self.give_up(
                NavigationError(Failure.INVALID_GOAL, "the goal holds NaN or infinity")
            )
        try:
            context = self._require_map()
            context.pose = self._frames.robot_pose()
            job.goal, job.frame = job.goal.out_of(self._frames.frame_pose(job.frame)), ""
        except NavigationError as error:
            # With a path on its way, the navigator sees a bad input for itself.
            may_wait = job.path_id or wall_time - job.since < wait_for_input(error)
            return None if may_wait else self.give_up(error)
        self.is_due = False
        least = nudge(self._robot) if self.mission.unknown else 0.0  # every wall is a seen one
        context.tolerance, context.trace = max(self.settings.goal_tolerance, least), trace
        return self._resume(job, context)

    def _resume(self, job: Job, context: Context) -> PlanResult | None:
        if job.mission is None:
            context.path_wanted = False
            job.mission = self._mission_for(job, context)
        try:
            path = next(job.mission)
        except NavigationError as error:
            if error.code is not Failure.OBSTACLE:
                return self.give_up(error)
            job.mission = None  # it starts again with the next change
            return PlanResult(job.goal_id, error=error)
        except GridpilotError as error:
            return self.give_up(NavigationError(Failure.NO_PATH, str(error)))
        if path is None:
            return None
        if isinstance(path, NavigationError):
            return PlanResult(job.goal_id, error=path)
        job.path_id, context.path_wanted = self._next_path_id(), False
        return PlanResult(job.goal_id, replace(path, id=job.path_id))

    def _first_context(self, grid: Grid) -> Context:
        robot = self._robot
        if self.mission.unknown:
            from gridpilot.missions.explorer import Explorer, optimistic_planner, with_open_rim

            planner = optimistic_planner(with_open_rim(grid, robot), robot)
            return Explorer(planner, anchor=self._frames.anchor, pace=self.pace)
        return Context(GlobalPlanner(grid, robot, self.search, robot.comfortable))

    def _mission_for(self, job: Job, context: Context) -> Mission:
        if self.mission.unknown:
            return self._mission_without_map(job, cast("Explorer", context))
        if self.may_leave_map:
            context.planner.cover(context.pose, job.goal)
        return go_to(context, job.goal)

    def _mission_without_map(self, job: Job, explorer: Explorer) -> Mission:
        from gridpilot.missions.mapless import explore, find_goal

        job.ends = job.ends or explorer.begin(job.goal)
        if job.explores:
            return explore(explorer, job.ends[1])
        return find_goal(explorer, *job.ends, self.search, self.mission)

    def _require_map(self) -> Context:
        if self._context is None:
            raise no_map(self.mission.unknown)
        return self._context
