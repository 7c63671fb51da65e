"""SLAM as a localizer: follows the robot on a map that is made as it goes."""

from __future__ import annotations

from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.localization.searcher import Submit
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.odometry import Jump
from gridpilot.sensors.scan import Scan
from gridpilot.slam.back_end import BackEnd
from gridpilot.slam.front_end import FrontEnd, turned
from gridpilot.slam.submap import Submap

LOST = "the scans no longer match the map that the robot is making; it is working out where it is"


class Anchor(NamedTuple):
    """A real place, which moves on the map with its submap."""

    submap_poses: list[Pose]
    submap: int
    local: Pose

    @property
    def pose(self) -> Pose:
        return self.submap_poses[self.submap].compose(self.local)


class Solution(NamedTuple):
    poses: list[Pose]  # of the submaps that the back end has had; empty if it has not moved them
    unplaced: set[int]


class Slam:
    """The map's frame is odometry's at the first scan.

    Attributes:
        revision: rises when a loop closure has moved earlier poses.
    """

    def __init__(self, tolerance: float) -> None:
        """`tolerance` is the unit of length, as in View."""
        self.map_to_odom, self.revision = Pose(), 0
        self._tolerance = tolerance
        self._front: FrontEnd | None = None
        self._back = BackEnd(tolerance)
        self._submaps: list[Submap] = []  # the last is being filled
        self._poses: list[Pose] = []  # theirs, on the map
        self._unplaced: set[int] = set()  # those that nothing ties to the first
        self._handed_over = 0
        self._running: Future[Solution] | None = None
        self._steady = Pose()  # from odometry's frame to one in which it has never jumped

    @property
    def is_searching(self) -> bool:
        """Whether the robot has lost its way, and must see a place that it knows."""
        return len(self._submaps) - 1 in self._unplaced

    @property
    def covariance(self) -> Matrix:
        """Of the pose among the walls that are near it."""
        front = self._front
        return turned(front.covariance, self._poses[-1].yaw) if front else np.zeros((3, 3))

    @property
    def here(self) -> Anchor:
        """Where the robot was at the latest scan. There must have been one."""
        assert self._front
        return Anchor(self._poses, len(self._poses) - 1, self._front.pose)

    def check(self, now: float) -> None:
        if self.is_searching:
            raise NavigationError(Failure.LOST, LOST)

    def bridge(self, jump: Jump) -> bool:
        """Keep the robot where it was on the map. The next scan mends what is left of the jump."""
        step = jump.before.compose(jump.after.inverse())
        self.map_to_odom, self._steady = self.map_to_odom.compose(step), self._steady.compose(step)
        return True

    def on_scan(self, scan: Scan, odometry: Pose, submit: Submit) -> None:
        """`odometry` is the pose at the scan's stamp. Slow work is given to `submit`."""
        view = View(scan, self._steady.compose(odometry), self._tolerance)
        if self._front is None:
            self._front = FrontEnd(view.odometry, self._tolerance)
            self._append(self._front.submap)
        front = self._front
        fits = front.track(view)
        if front.is_full or front.is_lost:
            front.begin_submap()
            self._append(front.submap)
        if fits:
            front.enter(scan, view)
        self._collect()
        self._hand_over(self._submaps[self._handed_over : -1], submit)
        self.map_to_odom = self.here.pose.compose(odometry.inverse())

    def finish(self) -> BackEnd:
        """After a recording's last scan: make the poses as good as they can be."""
        self._collect()
        self._hand_over(self._submaps[self._handed_over :], lambda job: job())
        self._collect()
        self._back.refine()
        self._take(self._solution(True))
        return self._back

    def posed_scans(self) -> list[tuple[Scan, Pose]]:
        """The keyframes at their present poses, oldest first."""
        return [
            (scan, self._poses[number].compose(local))
            for number, submap in enumerate(self._submaps)
            if number not in self._unplaced
            for scan, local in submap.keyframes
        ]

    def anchor(self, place: Pose) -> Anchor:
        """Tie a place to the submap that is nearest, if that one can have seen it."""
        gaps = [(pose.distance(place), number) for number, pose in enumerate(self._poses)]
        gap, number = min(gaps, default=(0, 0))
        points = self._submaps[number].points() if gaps else np.empty((0, 6))
        if not len(points) or gap > np.hypot(points[:, 0], points[:, 1]).max():
            return Anchor([Pose()], 0, place)
        return Anchor(self._poses, number, self._poses[number].inverse().compose(place))

    def _append(self, submap: Submap) -> None:
        if submap.is_adrift or self.is_searching:
            self._unplaced.add(len(self._submaps))
        self._submaps.append(submap)
        self._poses.append(self._poses[-1].compose(submap.step) if self._poses else submap.step)

    def _hand_over(self, submaps: list[Submap], submit: Submit) -> None:
        if self._running or not submaps:
            return
        future: Future[Solution] = Future()
        self._running, self._handed_over = future, self._handed_over + len(submaps)

        def job() -> None:
            try:
                moves = [self._back.add(submap) for submap in submaps]
                future.set_result(self._solution(any(moves)))
            except Exception as error:  # raised again by `_collect`
                future.set_exception(error)

        submit(job)

    def _solution(self, has_moved: bool) -> Solution:
        return Solution(self._back.poses() if has_moved else [], self._back.unplaced())

    def _collect(self) -> None:
        if self._running and self._running.done():
            finished, self._running = self._running, None
            self._take(finished.result())

    def _take(self, solution: Solution) -> None:
        """The submaps that were begun meanwhile follow the last one that was solved."""
        if solution.poses:
            later = self._submaps[len(solution.poses) :]
            del self._submaps[len(solution.poses) :]
            self._poses[:], self._unplaced = solution.poses, solution.unplaced
            for submap in later:
                self._append(submap)
            self.revision += 1
