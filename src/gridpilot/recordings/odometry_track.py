"""All of a bag's odometry, to look up the pose at any time."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right

from gridpilot.geometry import FARTHEST, Pose

CLOCK_RESET = 1.0  # s; a stamp that goes back by less is only out of order


class OdometryTrack:
    """Poses in the bag's order. Where the clock was set back, a new run of rising stamps begins."""

    def __init__(self) -> None:
        self.stamps, self._poses = array("d"), array("d")
        self._run_starts = [0]

    def __len__(self) -> int:
        return len(self.stamps)

    def add(self, stamp: float, pose: Pose) -> None:
        """Append a pose, unless it is out of order or not a number."""
        if not sum(map(abs, pose)) < FARTHEST:
            return
        if self.stamps and stamp <= self.stamps[-1]:
            if stamp > self.stamps[-1] - CLOCK_RESET:
                return
            self._run_starts.append(len(self))
        self.stamps.append(stamp)
        self._poses.extend(pose)

    def run_at(self, stamp: float, heard: int) -> range:
        """The indices of the run for a scan that was logged after `heard` poses."""
        starts = self._run_starts
        latest = bisect_right(starts, max(heard - 1, 0)) - 1
        runs = [
            range(starts[n], starts[n + 1] if n + 1 < len(starts) else len(self))
            for n in (latest, latest + 1, latest - 1)  # around a reset, topics overtake each other
            if 0 <= n < len(starts)
        ]
        return min(runs, key=lambda run: abs(self.stamps[_nearest(run, heard)] - stamp))

    def pose_at(self, run: range, stamp: float, after: float = 0.0) -> Pose:
        """The pose `after` seconds from `stamp`. Beyond the ends of the run the robot stands."""
        stamp += after
        index = bisect_left(self.stamps, stamp, run.start, run.stop)
        if index in (run.start, run.stop):
            return self._pose(_nearest(run, index))
        share = (stamp - self.stamps[index - 1]) / (self.stamps[index] - self.stamps[index - 1])
        return self._pose(index - 1).towards(self._pose(index), share)

    def _pose(self, index: int) -> Pose:
        return Pose(*self._poses[3 * index : 3 * index + 3])


def _nearest(run: range, index: int) -> int:
    return min(max(index, run.start), run.stop - 1)
