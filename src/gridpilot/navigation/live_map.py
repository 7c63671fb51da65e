"""The map of a robot that was given none."""

from __future__ import annotations

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Box
from gridpilot.localization.localization import Localization
from gridpilot.localization.localizers import Anchor, FixedAnchor
from gridpilot.navigation.live_slam import LiveSlam
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.slam.mapper import Mapper
from gridpilot.slam.redrawing import Redrawing


class LiveMap:
    """Draws each scan at the pose that the localizer gives, which is SLAM unless it is outranked.

    Attributes:
        mapper: None before the first scan. It is replaced when a loop closure has moved the map,
            and when another localizer takes over, since that has a frame of its own.
    """

    def __init__(self, robot: Robot, localization: Localization) -> None:
        self.mapper: Mapper | None = None
        self._step: Pose | None = None
        self._robot, self._localization = robot, localization
        self._slam = LiveSlam(localization.tolerance)
        self._source: object = None  # of the poses on the present map
        self._redrawing: Redrawing | None = None
        localization.use_slam(self._slam)

    @property
    def moves(self) -> int:
        """How often a loop closure has moved the anchors."""
        return self._slam.moves

    def take_step(self) -> Pose | None:
        """Once after each redrawing: how the ground under the robot has moved on the map."""
        step, self._step = self._step, None
        return step

    def anchor(self, place: Pose) -> Anchor:
        return self._slam.anchor(place) if self._source is self._slam.core else FixedAnchor(place)

    def update(self, scan: Scan, pose: Pose, now: float) -> Box | None:
        """Returns the box in which the walls changed, if any. Raises NavigationError."""
        slam, localizer, old = self._slam, self._localization.active(now), self.mapper
        source = slam.core if localizer is slam else localizer
        if self.mapper is None or source is not self._source:
            if self._source is slam.core:
                slam.restart(slam.map_to_odom)
            self.mapper, self._source, self._redrawing = Mapper(self._robot, pose), source, None
        box = self.mapper.update(scan, pose)
        self._follow_loop_closures(self.mapper, scan, pose)
        rows, cols = self.mapper.grid.shape
        return box if self.mapper is old else (slice(0, rows), slice(0, cols))

    def _follow_loop_closures(self, mapper: Mapper, scan: Scan, pose: Pose) -> None:
        slam, job = self._slam, self._redrawing
        if job:
            job.add(scan, pose)
        elif slam.is_behind:
            job = self._redrawing = Redrawing(mapper, *slam.begin_move())
            self._localization.submit(job.run)
        if job and (result := job.result()):
            self.mapper, self._redrawing, self._step = result, None, job.step
            slam.finish_move()
