"""The steps that missions without a map are built from."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import UNKNOWN, Box, Grid
from gridpilot.localization.localizers import Anchor, FixedAnchor
from gridpilot.missions.mission import Context, Mission, MissionStep, stop_by
from gridpilot.missions.trail import Trail
from gridpilot.planning.global_planner import GlobalPlanner
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import first_part, subdivide
from gridpilot.robot.model import Robot
from gridpilot.search.settings import SearchSettings

HORIZON = 40  # robot radii of a path that are driven before it is planned again
DETOUR = 20  # robot radii by which a path grows when the robot has to turn back
LOOK = 50  # updates for which the robot watches one thing that blocks its trail
RETRY_EVERY = 5  # updates between two searches meanwhile
SHUT = "something now stands where the robot drove before"
EXPLORING = "exploring"
WEDGED = "the robot stands too close to a wall"
RIM = 3  # robot radii of unknown ground round the map, so that there is a way round every wall
LEAST_UPDATES = 8  # for which a place stays the target after it is seen, or paths would flicker

Pace = Callable[[], tuple[Robot, float]]  # the limits and the latency that a race would be run with


def optimistic_planner(grid: Grid, robot: Robot) -> GlobalPlanner:
    """One that takes unseen space as open. Seen walls look thicker, so its margin is smaller."""
    search = SearchSettings(algorithm="jps", allow_unknown=True)
    return GlobalPlanner(grid, robot, search, (robot.tight + robot.comfortable) / 2)


def with_open_rim(grid: Grid, robot: Robot) -> Grid:
    """The map with unknown ground all round. An outside SLAM's ends at the last cell seen."""
    cells, rim = grid.occupancy, math.ceil(RIM * robot.radius / grid.resolution)
    strips = cells[:rim], cells[-rim:], cells[:, :rim], cells[:, -rim:]
    if all(strip.max() == UNKNOWN for strip in strips):
        return grid
    origin = grid.origin.compose(Pose(-rim * grid.resolution, -rim * grid.resolution))
    return Grid(np.pad(cells, rim, constant_values=UNKNOWN), grid.resolution, origin)


class RaceStage(Enum):
    FINDING = auto()  # the finish
    SURVEYING = auto()  # the routes to it, and then going back to the start
    RUNNING = auto()


class Place(NamedTuple):
    """A goal that stays at the same real place when a loop closure moves the map."""

    anchor: Anchor
    has_heading: bool = True

    @property
    def goal(self) -> Goal:
        x, y, yaw = self.anchor.pose
        return Goal(x, y, yaw if self.has_heading else None)


@dataclass
class Explorer(Context):
    """The context of a mission on a map that the robot is still building."""

    anchor: Callable[[Pose], Anchor] = FixedAnchor
    pace: Pace | None = None
    race_stage: RaceStage = RaceStage.FINDING  # kept for a mission that starts again
    _given_up: list[Anchor] = field(default_factory=list)
    trail: Trail = field(init=False)

    def __post_init__(self) -> None:
        self.trail = Trail(self.planner)

    @property
    def robot(self) -> Robot:
        return self.planner.robot

    @property
    def grid(self) -> Grid:
        return self.planner.costmap.map

    def set_map(self, grid: Grid, box: Box | None) -> None:
        """Our own map is changed in place, and has its rim already."""
        with_rim = grid if grid is self.grid else with_open_rim(grid, self.robot)
        super().set_map(with_rim, box if with_rim is grid else None)

    def begin(self, goal: Goal) -> tuple[Place, Place]:
        """Forget the last goal's trail and race. Returns the new start and goal as places."""
        self.trail, self.race_stage = Trail(self.planner), RaceStage.FINDING
        return self.remember(Goal(*self.pose)), self.remember(goal)

    def remember(self, goal: Goal) -> Place:
        return Place(self.anchor(Pose(goal.x, goal.y, goal.yaw or 0.0)), goal.yaw is not None)

    def go(self, place: Place, until: Callable[[], bool] | None = None, why: str = "") -> Mission:
        """Drive to a place and end there; or, with `until`, only until that holds or it is there.

        The navigator gets only the start of a long path, since the rest will soon change. For a
        place that is still off the map, the `target` is the nearest point of the map's rim.
        `why` is the note that the user sees on the way.
        """
        robot = self.robot
        horizon = HORIZON * robot.radius + 4 * robot.braking_distance(robot.max_speed)
        target: Goal | None = None
        path: CellPath | None = None
        last_pose, until_replan, is_covered = self.pose, math.inf, False
        last_length = math.inf
        turned_back_at: list[Pose] = []
        while True:
            goal = place.goal
            self._refuse_keepout(goal)
            self.trail.extend(self.pose)
            until_replan -= self.pose.distance(last_pose)
            last_pose, last_target, target = self.pose, target, self._on_map(goal)
            if not is_covered and target != goal and self.stands_at(target):
                self.planner.cover(self.pose, goal)  # an outside SLAM's map may not grow ahead
                is_covered = True
            target = goal if is_covered else target
            if path and target == last_target and until_replan >= 0 and self.still_serves(path):
                yield None
            else:
                whole = yield from self._plan_patiently(target)
                must_turn_back = whole.length > last_length + DETOUR * robot.radius
                if path and must_turn_back and self._is_here_again(turned_back_at):
                    yield from self._look_at_cut(path)
                    whole = yield from self._plan_patiently(target)
                last_length, points = whole.length, first_part(whole.points, horizon)
                is_whole = points is whole.points
                until_replan = math.inf if is_whole else horizon / 3
                final = is_whole and until is None and target == goal
                yaw, note = whole.yaw if is_whole else None, whole.note if final else why
                path = CellPath(points, yaw, Shaping.STRAIGHTEN, final, note)
                yield path
            if until and (until() or self.stands_at(goal)):
                return

    def wait_while(self, is_blocked: Callable[[], bool]) -> Mission:
        """For a way that was open before: go to see each thing that now cuts the trail, and wait.

        The navigator ends the goal when its patience runs out.
        """
        while is_blocked():
            if self.planner.costmap.clearance.at(*self.pose[:2], 1.0) < self.robot.radius:
                # It is not shut in, but wedged: a recovery leads it out by its lidar.
                yield NavigationError(Failure.INVALID_START, WEDGED)
            if lookout := self.trail.lookout(self.pose):
                yield from stop_by(self, lookout)
            for update in range(LOOK):
                if update % RETRY_EVERY == 0 and not is_blocked():
                    return
                yield None if update else NavigationError(Failure.OBSTACLE, SHUT)
            self.trail.forget_cut_near(self.pose)

    def is_shut_in(self) -> bool:
        return self.trail.is_shut_in(self.pose)

    def stands_at(self, goal: Goal) -> bool:
        """Whether the robot has driven its path to this place, and waits for more."""
        return self.path_wanted and self.pose.distance(goal) < max(0.05, self.robot.radius / 2)

    def look_at(self, place: Goal) -> Mission:
        """Head for an unknown cell until it is seen. One that cannot be seen is not tried again."""
        updates, pose = count(), Pose(place.x, place.y)
        target = Place(FixedAnchor(pose), has_heading=False)  # it is too near to move by much

        def is_seen() -> bool:
            grid = self.grid  # one that was drawn afresh may have other edges
            cell = grid.world_to_cell(place.x, place.y)
            return not grid.contains(*cell) or bool(grid.occupancy[cell] != UNKNOWN)

        yield None  # choosing the place was enough work for one scan
        with suppress(NavigationError):
            yield from self.go(
                target, lambda: next(updates) >= LEAST_UPDATES and is_seen(), EXPLORING
            )
        if not is_seen():
            self._given_up.append(self.anchor(pose))

    def nearest(self, cells: NDArray[np.integer]) -> Goal | None:
        """Whichever of (n, 2) cells the robot can get to soonest and has not given up, if any."""
        grid = self.grid
        is_given_up, reach = np.zeros(grid.shape, bool), int(self.robot.radius / grid.resolution)
        given_up = grid.world_to_cells(np.reshape([at.pose[:2] for at in self._given_up], (-1, 2)))
        for top, left, bottom, right in np.hstack((given_up - reach, given_up + reach + 1)).clip(0):
            is_given_up[top:bottom, left:right] = True
        points = grid.cells_to_world(cells[~is_given_up[tuple(cells.T)]])
        return self.planner.nearest(self.pose, points)

    def _is_here_again(self, earlier: list[Pose]) -> bool:
        """Whether the robot is near one of these poses, to which its own is then added."""
        gap = min(map(self.pose.distance, earlier), default=math.inf)
        earlier.append(self.pose)
        return gap < DETOUR * self.robot.radius / 4

    def _look_at_cut(self, path: CellPath) -> Mission:
        """Drive up to what cuts a path. A wall that was only glimpsed fades from the map, and
        would turn the robot back at the same place for ever."""
        robot = self.robot
        points = subdivide(path.points, robot.radius / 2)
        ahead = points[np.hypot(*(points - self.pose[:2]).T).argmin() :]
        is_cut = self.planner.costmap.clearance.along(ahead, robot.roomy) < robot.tight
        lookout = self.planner.nearest(self.pose, ahead[: is_cut.argmax()][-3:])
        if lookout and self.pose.distance(lookout) < DETOUR * robot.radius:
            yield from stop_by(self, lookout)

    def _plan_patiently(self, goal: Goal) -> Generator[MissionStep, None, CellPath]:
        """A path. If a way that the robot has driven is now shut, it waits for that to open."""

        def is_blocked() -> bool:
            try:
                self.plan(goal)
            except NavigationError as error:
                is_shut = error.code in (Failure.NO_PATH, Failure.INVALID_GOAL)
                return is_shut and (self.trail.passes(goal) or self.is_shut_in())
            return False

        with suppress(NavigationError):
            return self.plan(goal)
        yield from self.wait_while(is_blocked)
        return self.plan(goal)

    def _refuse_keepout(self, goal: Goal) -> None:
        """Refuse a goal in a zone now. The planner would, once the map had grown that far."""
        keepout, least = self.planner.costmap.keepout, self.robot.radius - self.tolerance
        if keepout and least > 0 and keepout.distances(np.array([goal[:2]]), least) < 0.99 * least:
            reason = f"the goal ({goal.x:.2f}, {goal.y:.2f}) is in or too near a keep-out zone"
            raise NavigationError(Failure.INVALID_GOAL, reason)

    def _on_map(self, goal: Goal) -> Goal:
        """The goal, or the nearest place to it in the open ground at the map's rim."""
        grid = self.grid
        rim, (rows, cols) = 1.5 * self.robot.comfortable, grid.shape
        x = min(max(goal.x, grid.origin.x + rim), grid.origin.x + cols * grid.resolution - rim)
        y = min(max(goal.y, grid.origin.y + rim), grid.origin.y + rows * grid.resolution - rim)
        return Goal(x, y, goal.yaw)
