"""Hands a cell path to the controller, and keeps it informed of walls, zones and people."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control.base_model import BaseModel
from gridpilot.control.controller import AT_THE_END, Controller, Phase
from gridpilot.control.give_way import GiveWay
from gridpilot.control.safety_monitor import Demand
from gridpilot.control.zone_guard import Course, ZoneGuard
from gridpilot.costmap.costmap import Costmap
from gridpilot.costmap.zones import Keepout
from gridpilot.failures import NavigationError
from gridpilot.geometry import Points, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Grid
from gridpilot.navigation.perception import Perception
from gridpilot.planning.fitting import Reference
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import lengths, subdivide
from gridpilot.planning.way_out import beyond_zone, ways_out

STANDOFF = 1.5, 0.2  # robot radii, and m at most, that it stops short of an obstacle


class PathFollower:
    """`walls` are those that the path is checked against.

    A robot that stands in a keep-out zone first drives a way out, on which zones are no walls.
    """

    def __init__(self, base: BaseModel, perception: Perception) -> None:
        self.controller = Controller(base)
        self.give_way = GiveWay(base.robot, perception.view, perception.localization.odometry)
        self.base, self._perception = base, perception
        self._guard = ZoneGuard(base, perception.zones)
        self._stand_in = self._open_ground(np.empty((0, 2)), Pose())
        self.walls = self._stand_in.clearance
        self._way_out: Points | None = None  # while it is being driven
        self._onward: Reference  # what follows the way out
        self.is_slowed_by_people = False  # more than by a speed zone
        self._left: Keepout | None = None  # the mask for which the way out was chosen
        self._walls_version = self._stand_in, -1
        self._last_start: tuple[CellPath, Pose] | None = None  # of another planner's path

    @property
    def may_race(self) -> bool:
        """Whether the pose and the walls are certain enough to pass them closely at speed."""
        return self._perception.localization.is_exact and not self._perception.has_obstacles

    def take_up(self, path: CellPath, is_ours: bool, smooth: bool, pose: Pose) -> None:
        """Begin on a path that is in the map's frame."""
        if not is_ours:
            path = self._without_passed_part(path, pose)
        costmap = self._perception.costmap
        if costmap and is_ours:
            costmap.cover(path.points)
        elif not costmap:
            self._stand_in = self._open_ground(path.points, pose)
        smooth = smooth and path.shaping is not Shaping.EXACT
        keep_shape = not (costmap and path.shaping is Shaping.STRAIGHTEN)
        may_race = path.final and smooth and not keep_shape and self.may_race
        self._follow(Reference(path.points, path.yaw, smooth, keep_shape, may_race), pose)

    def step(self, pose: Pose, now: float) -> Demand:
        """Raises NavigationError."""
        costmap = self._costmap()
        if self._way_out is not None and self._is_way_out_over(costmap):
            self._follow(self._onward, pose)
        if (costmap, costmap.version) != self._walls_version:
            self.walls, self._walls_version = self._walls_of(costmap), (costmap, costmap.version)
            self.controller.set_walls(self.walls, pose)
            self._blame_zone()
        # Keep well back from a thing that may be moving; a wall on the map is only a wall.
        has_obstacles = self._perception.has_obstacles
        standoff = min(STANDOFF[0] * self.base.robot.radius, STANDOFF[1]) if has_obstacles else 0.0
        for_people, for_zones = self.give_way.speed_cap(self.base.last, now), self._cap_for_zones()
        self.is_slowed_by_people = for_people < for_zones
        demand = self.controller.step(pose, standoff, now, min(for_people, for_zones))
        return demand._replace(course=Course.PATH if self._way_out is None else Course.WAY_OUT)

    def brake(self, pose: Pose, now: float) -> Demand:
        self.controller.stop()
        return self.step(pose, now)

    def move_with_map(self, step: Pose) -> bool:
        """After a loop closure, shift the trajectory as the robot was shifted. Says if it did.

        In mid-drive a small shift is left to the tracker, like any correction of the pose.
        """
        smoother = self.base.smoother
        if smoother.can_blend(step) and self.controller.phase not in AT_THE_END:
            return False
        smoother.move(step)
        self.controller.move(step)
        return True

    def must_give_way(self, velocity: Velocity, now: float) -> bool:
        """Whether a manoeuvre off the path has to wait for something that moves."""
        return self.give_way.speed_cap(velocity, now) < velocity.speed / 2

    def _costmap(self) -> Costmap:
        if not self._perception.costmap:
            self._stand_in.set_keepout(self._perception.zones.keepout)
        return self._perception.costmap or self._stand_in

    def _follow(self, reference: Reference, pose: Pose) -> None:
        costmap, robot = self._costmap(), self.base.robot
        self._way_out, self._onward, self._left = None, reference, costmap.keepout
        if ways := ways_out(costmap, robot, pose):
            onward = beyond_zone(costmap, robot, reference.line)
            way = min(ways, key=lambda each: math.dist(each[-1], onward[0]))
            self._way_out, self._onward = way, reference._replace(line=onward)
            reference = Reference(way, None, smooth=len(way) > 2, keep_shape=False)
        self.walls = self._walls_of(costmap)
        if self.controller.phase is Phase.IDLE:  # no piece of an older trajectory needs a check
            self._walls_version = costmap, costmap.version
        self.controller.follow(reference, self.walls, pose)
        self._blame_zone()

    def _is_way_out_over(self, costmap: Costmap) -> bool:
        """A new mask may have a zone where the way ends."""
        phase = self.controller.phase
        is_outdated = phase is Phase.FOLLOWING and costmap.keepout is not self._left
        return is_outdated or phase in AT_THE_END

    def _walls_of(self, costmap: Costmap) -> Clearance:
        if self._way_out is None:
            return costmap.clearance
        reach = lengths(self._way_out).sum() + self._guard.horizon + 4 * self.base.robot.radius
        return Clearance(costmap.near(Pose(*self._way_out[0]), reach, zones=False))

    def _blame_zone(self) -> None:
        """If a keep-out zone blocks the path, say so. The controller takes it for a wall."""
        controller, costmap, robot = self.controller, self._costmap(), self.base.robot
        if not (controller.obstruction and costmap.keepout and self._way_out is None):
            return
        tracker = controller.tracker if controller.phase is Phase.FOLLOWING else None
        line = tracker.rest() if tracker else self._onward.line
        points = subdivide(line, robot.radius / 2)
        cut = points[costmap.clearance.along(points, robot.safe).argmin()]
        if costmap.overlaps_zone(Pose(*cut), robot.safe):
            reason = "the path leads into a keep-out zone"
            controller.obstruction = NavigationError(controller.obstruction.code, reason)

    def _cap_for_zones(self) -> float:
        """Slow along the line, in time for the speed zones that lie on it."""
        tracker = self.controller.tracker
        if not (tracker and self._perception.zones.speed):
            return math.inf
        s, here = tracker.trajectory.s, tracker.line.s
        ahead = slice(tracker.line.index + 1, s.searchsorted(here + self._guard.horizon) + 1)
        return self._guard.speed_limit_along(tracker.trajectory.points[ahead], s[ahead] - here)

    def _without_passed_part(self, path: CellPath, pose: Pose) -> CellPath:
        """Planners send a path again as the robot drives it. It must not go back to the start."""
        reach = max(2 * self.base.robot.radius, 0.25)
        last = self._last_start
        if last and path.ends_like(last[0]):
            return path if pose.distance(last[1]) < reach / 2 else path.ahead_of(pose, reach)
        self._last_start = path, pose
        return path.ahead_of(pose, reach) if self.base.last.speed else path

    def _open_ground(self, points: Points, pose: Pose) -> Costmap:
        """Stands in for a map that has not come: one free cell, larger than the path."""
        points, border = np.vstack((points, pose[:2])), 100 * self.base.robot.radius
        corner = points.min(axis=0) - border
        ground = Grid.from_array([[0]], float((points - corner).max()) + border, Pose(*corner))
        return Costmap(ground, self.base.robot, allow_unknown=False)
