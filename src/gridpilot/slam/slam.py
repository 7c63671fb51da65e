"""SLAM as a localizer: follows the robot on a map that is made as it goes."""

from __future__ import annotations

from bisect import bisect_right
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, wrap
from gridpilot.localization.localizers import BridgingLocalizer
from gridpilot.localization.searcher import Submit, submitted
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.scan import Scan
from gridpilot.slam._covariance import turned
from gridpilot.slam.back_end import BackEnd, Solution
from gridpilot.slam.blind_drift import combined
from gridpilot.slam.front_end import FrontEnd
from gridpilot.slam.pose_graph import PoseGraph
from gridpilot.slam.submap import Submap

FIRST_LOOK = 1.0  # s
LOST = "the scans no longer match the map that the robot is making; it is working out where it is"


class Anchor(NamedTuple):
    """A real place, which moves on the map with its submap."""

    submap_poses: list[Pose]
    submap: int
    local: Pose

    @property
    def pose(self) -> Pose:
        return self.submap_poses[self.submap].compose(self.local)


class Slam(BridgingLocalizer):
    """Unless the robot is placed before the first scan, the map's frame is odometry's then.

    Attributes:
        revision: rises when a loop closure has moved earlier poses.
        loops: how often the robot has come back to a place that it knew.
        complaint: why the map so far is not to be trusted, if it is not.
    """

    def __init__(self, tolerance: float) -> None:
        """`tolerance` is the unit of length, as in View."""
        super().__init__(Pose())
        self.revision = self.loops = 0
        self.complaint: str | None = None
        self._tolerance, self._reach = tolerance, 0.0
        self._front: FrontEnd | None = None
        self._back = BackEnd(tolerance)
        self._submaps: list[Submap] = []  # the last is being filled
        self._poses: list[Pose] = []  # theirs, on the map
        self._times: list[float] = []  # at which each was begun
        self._graph = PoseGraph()  # of those that the back end has dealt with
        self._unplaced: set[int] = set()  # those that nothing ties to the first
        self._handed_over, self._doubt = 0, 0.0
        self._is_placed = self._must_settle = False
        self._began_at: float | None = None
        self._running: Future[Solution] | None = None

    @property
    def is_searching(self) -> bool:
        """Whether the robot has lost its way, and must see a place that it knows."""
        return self._is_unplaced or bool(self._front and self._front.is_in_doubt)

    @property
    def _is_unplaced(self) -> bool:
        return len(self._submaps) - 1 in self._unplaced

    @property
    def covariance(self) -> Matrix:
        """Of the pose among the walls that are near it, and not from the start of the map."""
        doubt = np.diag((1, 1, 0)) * (self._doubt / 2) ** 2
        return doubt + turned(self._front.covariance, self._poses[-1].yaw) if self._front else doubt

    @property
    def is_settled(self) -> bool:
        """Whether what `settle` asked for is done."""
        is_waiting = self._must_settle or self._handed_over < len(self._submaps) - 1
        return not (is_waiting or self._running)

    @property
    def here(self) -> Anchor:
        """Where the robot was at the latest scan. There must have been one."""
        assert self._front
        return Anchor(self._poses, len(self._poses) - 1, self._front.pose)

    def check(self, now: float) -> None:
        if self.is_searching:
            raise NavigationError(Failure.LOST, LOST)

    def place(self, map_to_odom: Pose) -> None:
        """The user says where on the map the robot is, having carried it there or found it lost."""
        self.map_to_odom, self._is_placed = map_to_odom, True

    def settle(self) -> None:
        """Look for a loop at the next scan, and not only when the submap is full."""
        self._must_settle = bool(self._submaps) and len(self._submaps[-1].keyframes) > 1

    def on_scan(self, scan: Scan, odometry: Pose, submit: Submit) -> None:
        """`odometry` is the pose at the scan's stamp. Slow work is given to `submit`."""
        view = View(scan, self.steadied(odometry), self._tolerance)
        front, self._reach = self._front, view.reach
        if front is None or self._is_placed:
            front = self._begin_at(self.map_to_odom.compose(odometry), view.odometry)
        elif (
            front.is_lost or front.is_full or self._must_settle or self._has_had_a_look(view.stamp)
        ):
            front.begin_submap(front.is_lost)
            self._append(front.submap)
        self._times += [view.stamp] * (len(self._submaps) - len(self._times))
        self._must_settle = False
        front.update(scan, view)
        self._hand_over(self._submaps[self._handed_over : -1], submit)
        self._collect()
        self.map_to_odom = self.here.pose.compose(odometry.inverse())

    def finish(self) -> None:
        """After a recording's last scan: make the poses as good as they can be."""
        self._take(self._back.add(self._submaps[self._handed_over :]))
        self._take(self._back.refine())

    def posed_scans(self) -> list[tuple[Scan, Pose]]:
        """The keyframes at their present poses, oldest first."""
        return [
            (scan, self._poses[number].compose(local))
            for number, submap in enumerate(self._submaps)
            if number not in self._unplaced
            for scan, local in submap.keyframes
        ]

    def beside_robot(self, place: Pose) -> Anchor:
        """Tie a place to the robot's submap."""
        return self._tied(place, len(self._poses) - 1)

    def anchor(self, place: Pose) -> Anchor:
        """Tie a place to the submap that is nearest, if the lidar reaches it from there."""
        return self._tied(place, self._in_reach_of(place, len(self._submaps)))

    def blind_drift(self, since: float) -> tuple[Matrix, float]:
        """The covariance that unchecked odometry gives the robot's pose, and the distance over
        which. Both are from the submap to which `anchor` would have tied this place at an earlier
        time, or else from the first."""
        if self._front is None:
            return np.zeros((3, 3)), 0.0
        graph, steps = self._graph.copy(), [submap.step for submap in self._submaps]
        for step in (*steps[len(graph) :], self._front.pose):
            graph.extend(step, np.eye(3))  # they are in no loop, so their weight does not matter
        here = self.here.pose
        known = max(self._in_reach_of(here, bisect_right(self._times, since)), 0)
        drifts, gains = [each.blind for each in self._submaps], graph.gains(known, len(graph) - 1)
        return combined(drifts, gains), here.distance(self._poses[known])

    def _in_reach_of(self, place: Pose, among: int) -> int:
        """The nearest `among` the first submaps, or -1 if it is beyond the lidar's reach."""
        gaps = [
            (pose.distance(place), number)
            for number, pose in enumerate(self._poses[:among])
            if self._submaps[number].keyframes and number not in self._unplaced
        ]
        gap, number = min(gaps, default=(0, -1))
        return number if gap <= self._reach else -1

    def _tied(self, place: Pose, number: int) -> Anchor:
        if number < 0:
            return Anchor([Pose()], 0, place)
        return Anchor(self._poses, number, self._poses[number].inverse().compose(place))

    def _begin_at(self, pose: Pose, odometry: Pose) -> FrontEnd:
        if self._front is None:
            self._front = FrontEnd(odometry, self._tolerance)
            self._front.submap.step = pose
        else:
            self._front.restart(odometry)
            self._front.submap.placed = pose
        self._is_placed, self._began_at = False, None
        self._append(self._front.submap)
        return self._front

    def _has_had_a_look(self, now: float) -> bool:
        """A pose from the user is rough, so its submap is finished soon, to be matched."""
        self._began_at = self._began_at or now
        return self._submaps[-1].placed is not None and now - self._began_at > FIRST_LOOK

    def _append(self, submap: Submap) -> None:
        if (submap.is_adrift or self._is_unplaced) and not submap.placed:
            self._unplaced.add(len(self._submaps))
        self._submaps.append(submap)
        last = self._poses[-1] if self._poses else Pose()
        self._poses.append(submap.placed or last.compose(submap.step))

    def _hand_over(self, submaps: list[Submap], submit: Submit) -> None:
        if submaps and not self._running:
            self._handed_over += len(submaps)
            self._running = submitted(submit, lambda: self._back.add(submaps))

    def _collect(self) -> None:
        if self._running and self._running.done():
            finished, self._running = self._running, None
            self._take(finished.result())

    def _take(self, solution: Solution) -> None:
        """The submaps that were begun meanwhile follow the last one that was solved."""
        self.loops, self.complaint, self._doubt = solution.loops, solution.complaint, solution.doubt
        self._graph = graph = solution.graph
        if solution.has_moved and len(graph):
            later = self._submaps[len(graph) :]
            del self._submaps[len(graph) :]
            self._poses[:] = (Pose(x, y, wrap(yaw)) for x, y, yaw in graph.poses.tolist())
            self._unplaced = solution.unplaced
            for submap in later:
                self._append(submap)
            self.revision += 1
