"""SLAM as the localizer of a robot that is driving."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakSet

from gridpilot.geometry import Pose
from gridpilot.localization.localizers import Anchor, is_same_place
from gridpilot.localization.searcher import Submit
from gridpilot.localization.view import Matrix
from gridpilot.sensors.odometry import Jump
from gridpilot.sensors.scan import Scan
from gridpilot.slam.slam import Slam


@dataclass(eq=False)
class ShownAnchor:
    """`pose` is on the map that is shown, and `source` is SLAM's own anchor."""

    pose: Pose
    source: Anchor


class LiveSlam:
    """Holds a loop closure back until the map has been drawn afresh.

    A closure moves SLAM's poses at once, but the grid takes a while to follow. A robot with the
    new pose on the old grid might find itself in a wall. So `map_to_odom` and the anchors stay in
    the frame of the grid that is shown, from `begin_move` until `finish_move`.

    Attributes:
        core: is replaced when the map begins again.
    """

    has_guess = True

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self.restart(Pose())

    def restart(self, map_to_odom: Pose) -> None:
        """Forget the map."""
        self.core, self.map_to_odom = Slam(self._tolerance), Pose()
        self._first_seen_from: Pose | None = None
        self.has_moved = self.is_behind = False
        # From the core's frame to that of the grid that is shown, and of the one being drawn.
        self._to_shown = self._to_drawn = Pose()
        self._anchors: WeakSet[ShownAnchor] = WeakSet()
        self._shift_to(map_to_odom)

    @property
    def is_searching(self) -> bool:
        return self.core.is_searching

    @property
    def covariance(self) -> Matrix:
        return self.core.covariance

    def check(self, now: float) -> None:
        self.core.check(now)

    def bridge(self, jump: Jump) -> bool:
        is_bridged = self.core.bridge(jump)
        self._update_link()
        return is_bridged

    def place(self, map_to_odom: Pose) -> None:
        """Before the robot has moved, this sets the map's frame. Later it is a hint to SLAM."""
        if self.has_moved:
            self._shift_to(map_to_odom)
        else:
            self.restart(map_to_odom)

    def on_scan(self, scan: Scan, odometry: Pose, submit: Submit) -> None:
        core = self.core
        self._first_seen_from = self._first_seen_from or odometry
        self.has_moved |= not is_same_place(self._first_seen_from, odometry)
        before, revision = core.map_to_odom, core.revision
        core.on_scan(scan, odometry, submit)
        if core.revision != revision:
            back = before.compose(core.map_to_odom.inverse())
            self._to_shown = self._to_shown.compose(back)
            self._to_drawn = self._to_drawn.compose(back)
            self.is_behind = True
        self._update_link()

    def anchor(self, place: Pose) -> Anchor:
        anchor = ShownAnchor(place, self.core.anchor(self._to_shown.inverse().compose(place)))
        self._anchors.add(anchor)
        return anchor

    def begin_move(self) -> tuple[list[tuple[Scan, Pose]], Pose]:
        """The scans to draw, and the step from the shown frame to theirs, near the robot."""
        self._to_drawn, self.is_behind = Pose(), False
        return self.core.posed_scans(), self._to_shown.inverse()

    def finish_move(self) -> None:
        """The new grid is shown from now on."""
        self._to_shown = self._to_drawn
        self._update_link()
        for anchor in self._anchors:
            anchor.pose = self._to_shown.compose(anchor.source.pose)

    def _shift_to(self, map_to_odom: Pose) -> None:
        """To SLAM, that is as if odometry had jumped the other way."""
        self.bridge(Jump(0.0, self.map_to_odom.inverse().compose(map_to_odom), Pose(), 0.0))

    def _update_link(self) -> None:
        self.map_to_odom = self._to_shown.compose(self.core.map_to_odom)
