"""Where the robot is on the map."""

from __future__ import annotations

import math
from collections import deque

from gridpilot.errors import NotLocated
from gridpilot.geometry import STILL, Pose, Velocity, wrap

ODOMETRY_TIMEOUT = 0.5  # s
TRANSFORM_TIMEOUT = 2.0  # s; localisers publish at the pace of a lidar, or more slowly


class Locator:
    """Odometry, and the link from its frame to the map's. It never guesses that link.

    Attributes:
        stamp, odometry, velocity: the time, pose and velocity of the latest odometry.
        period: the usual time between two odometry messages.
        placements: how often the robot has been placed on the map.
    """

    def __init__(self) -> None:
        self.map_frame = "map"
        self.odom_frame = ""
        self.stamp: float | None = None
        self.odometry = Pose()
        self.velocity = STILL
        self.period = 0.02
        self.placements = 0
        self._finite = True
        self._history: deque[tuple[float, Pose]] = deque(maxlen=200)
        self._outside: tuple[float, Pose] | None = None
        self._own: Pose | None = None
        self._to_place: Pose | None = None
        self._placed_by_hand = False

    def set_map_frame(self, name: str) -> None:
        self.map_frame = name

    def on_odometry(self, t: float, frame: str, pose: Pose, velocity: Velocity) -> None:
        self._finite = math.isfinite(sum(pose) + sum(velocity))
        if not self._finite:
            return
        if self.stamp is not None and t > self.stamp:
            self.period += 0.2 * (min(t - self.stamp, ODOMETRY_TIMEOUT) - self.period)
        self.stamp, self.odom_frame, self.odometry, self.velocity = t, frame, pose, velocity
        self._history.append((t, pose))
        if self._to_place:
            self.place(self._to_place)

    def place(self, pose: Pose) -> None:
        """The user says that the robot stands here."""
        self._to_place = pose if self.stamp is None else None
        self._own = pose.compose(self.odometry.inverse())
        self._placed_by_hand = True
        self.placements += 1

    def mark_start(self, pose: Pose) -> None:
        """Odometry's zero lies here, unless the user has placed the robot."""
        if not self._placed_by_hand and self._own is None:
            self._own = pose
            self.placements += 1

    def on_transform(self, t: float, map_to_odom: Pose) -> None:
        """An outside localiser has spoken; from now on only it is believed."""
        if math.isfinite(sum(map_to_odom)):
            self._outside = t, map_to_odom

    def correct(self, map_to_odom: Pose) -> None:
        """Take the result of our own scan matching."""
        self._own = map_to_odom

    @property
    def source(self) -> str:
        """What links odometry to the map: "odometry" itself, "tf", "placed", or nothing."""
        if self.stamp is not None and self.odom_frame in (self.map_frame, ""):
            return "odometry"
        return "tf" if self._outside else "placed" if self._own else ""

    @property
    def map_to_odom(self) -> Pose | None:
        if self.source == "odometry":
            return Pose()
        return self._outside[1] if self._outside else self._own

    def pose(self, now: float) -> Pose:
        """The pose on the map at the time of the latest odometry. Raises NotLocated."""
        if not self._finite:
            raise NotLocated("the odometry is not a number")
        if self.stamp is None:
            raise NotLocated("no odometry has arrived")
        if now - self.stamp > ODOMETRY_TIMEOUT:
            raise NotLocated(f"the odometry is stale: none for over {ODOMETRY_TIMEOUT} s")
        if self.source == "odometry":
            return self.odometry
        frames = f"{self.map_frame} to {self.odom_frame}"
        if self._outside and now - self._outside[0] > TRANSFORM_TIMEOUT:
            raise NotLocated(f"the transform from {frames} is stale")
        if (link := self.map_to_odom) is None:
            raise NotLocated(f"nothing links {frames}: set the initial pose, or start a localiser")
        return link.compose(self.odometry)

    def odometry_at(self, t: float) -> Pose:
        """The odometry pose at a recent time, such as a scan's."""
        later, after = self._history[-1]
        if t >= later:
            dt = min(t - later, ODOMETRY_TIMEOUT)
            return after.compose(Pose(*(value * dt for value in self.velocity)))
        for earlier, before in reversed(self._history):
            if earlier <= t:
                share = (t - earlier) / (later - earlier)
                return Pose(
                    before.x + share * (after.x - before.x),
                    before.y + share * (after.y - before.y),
                    before.yaw + share * wrap(after.yaw - before.yaw),
                )
            later, after = earlier, before
        return after
