"""SLAM as the localizer of a robot that is driving."""

from __future__ import annotations

import math
from dataclasses import dataclass
from weakref import WeakSet

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, wrap
from gridpilot.localization.localizers import Anchor, is_same_place
from gridpilot.localization.searcher import Submit
from gridpilot.localization.view import Matrix
from gridpilot.sensors.odometry import Jump
from gridpilot.sensors.scan import Scan
from gridpilot.slam.slam import Slam

# In tolerances:
WORTH_DRAWING = 0.25  # by which a wall must have moved for the grid to be drawn afresh
WAYPOINTS, TO_WALLS = 5.0, 5.0  # between the places at which that is measured; from them to walls


@dataclass(eq=False)
class ShownAnchor:
    """`pose` is on the map that is shown, and `source` is SLAM's own anchor."""

    pose: Pose
    source: Anchor


class LiveSlam:
    """Holds a loop closure back until the map has been drawn afresh.

    A closure moves SLAM's poses at once, but the grid takes a while to follow. A robot with the
    new pose on the old grid might find itself in a wall. So `map_to_odom` and the anchors stay in
    the frame of the grid that is shown, until `finish_move`. A closure that moves nothing by much
    is taken at once, like any correction of the pose.

    Attributes:
        core: is replaced when the map begins again.
        is_behind: whether the grid must be drawn afresh.
        moves: how often the anchors have moved.
    """

    has_guess = True

    def __init__(self, tolerance: float) -> None:
        self._tolerance, self.moves = tolerance, 0
        self.restart(Pose())

    def restart(self, map_to_odom: Pose) -> None:
        """Forget the map."""
        self.core, self.map_to_odom = Slam(self._tolerance), map_to_odom
        self.core.place(map_to_odom)
        self._first_seen_from: Pose | None = None
        self.has_moved = self.is_behind = False
        # From the core's frame to that of the grid that is shown, and of the one being drawn.
        self._to_shown = self._to_drawn = Pose()
        self._anchors: WeakSet[ShownAnchor] = WeakSet()
        self._waypoints: list[ShownAnchor] = []  # each with the pose at which it was drawn
        self._is_moving = False

    @property
    def is_searching(self) -> bool:
        return self.core.is_searching

    @property
    def covariance(self) -> Matrix:
        return self.core.covariance

    @property
    def complaint(self) -> NavigationError | None:
        """Why the map is not to be trusted, though the robot can drive on it."""
        if text := self.core.complaint:
            return NavigationError(Failure.MAP_UNRELIABLE, f"the map is unreliable: {text}")
        return None

    def settle(self) -> bool:
        """Look for a loop now. Says whether that is done, and the grid shows what came of it."""
        self.core.settle()
        return self.core.is_settled and not self._is_moving

    def blind_drift(self, since: float) -> tuple[Matrix, float]:
        return self.core.blind_drift(since)

    def check(self, now: float) -> None:
        self.core.check(now)

    def bridge(self, jump: Jump) -> bool:
        is_bridged = self.core.bridge(jump)
        self._update_link()
        return is_bridged

    def place(self, map_to_odom: Pose) -> None:
        """Before the robot has moved, this sets the map's frame. Later it was carried."""
        if self.has_moved:
            self.core.place(self._to_shown.inverse().compose(map_to_odom))
            self._update_link()
        else:
            self.restart(map_to_odom)

    def on_scan(self, scan: Scan, odometry: Pose, submit: Submit) -> None:
        core = self.core
        self._first_seen_from = self._first_seen_from or odometry
        self.has_moved |= not is_same_place(self._first_seen_from, odometry)
        before, revision, was_lost = core.map_to_odom, core.revision, core.is_searching
        core.on_scan(scan, odometry, submit)
        if core.revision != revision:
            # The pose of a lost robot was no place on the grid, so there is none to hold on to.
            back = Pose() if was_lost else before.compose(core.map_to_odom.inverse())
            robot = ShownAnchor(before.compose(odometry), core.here)
            if was_lost or self._is_moving or any(map(self._is_off, (robot, *self._waypoints))):
                self._to_shown = self._to_shown.compose(back)
                self._to_drawn = self._to_drawn.compose(back)
                self.is_behind = self._is_moving = True
            else:
                self._move_anchors()
        self._lay_waypoint()
        self._update_link()

    def anchor(self, place: Pose) -> Anchor:
        anchor = ShownAnchor(place, self.core.anchor(self._to_shown.inverse().compose(place)))
        self._anchors.add(anchor)
        return anchor

    def begin_move(self) -> tuple[list[tuple[Scan, Pose]], Pose]:
        """The scans to draw, and the step from the shown frame to theirs, near the robot."""
        self._to_drawn, self.is_behind = Pose(), False
        for waypoint in self._waypoints:
            waypoint.pose = waypoint.source.pose
        return self.core.posed_scans(), self._to_shown.inverse()

    def finish_move(self) -> None:
        """The new grid is shown from now on."""
        self._to_shown, self._is_moving = self._to_drawn, self.is_behind
        self._update_link()
        self._move_anchors()

    def _lay_waypoint(self) -> None:
        here, waypoints = self.core.here, self._waypoints
        gap = waypoints[-1].pose.distance(here.pose) if waypoints else math.inf
        if gap > WAYPOINTS * self._tolerance and not self.is_searching:
            waypoints.append(ShownAnchor(here.pose, here))

    def _is_off(self, place: ShownAnchor) -> bool:
        """Whether the walls round a place have moved enough to be worth drawing afresh."""
        drawn, now = place.pose, place.source.pose
        turn = abs(wrap(drawn.yaw - now.yaw))
        return drawn.distance(now) / self._tolerance + TO_WALLS * turn > WORTH_DRAWING

    def _move_anchors(self) -> None:
        self.moves += 1
        for anchor in self._anchors:
            anchor.pose = self._to_shown.compose(anchor.source.pose)

    def _update_link(self) -> None:
        self.map_to_odom = self._to_shown.compose(self.core.map_to_odom)
