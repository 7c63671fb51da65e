"""Judges a robot's true motion by the masks. It shares no geometry with the robot's own code."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gridpilot.formats.masks import Masks
from gridpilot.geometry import Pose
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, Grid
from gridpilot.robot.model import Robot
from gridpilot.sim.report import Report


class ZoneJudge:
    """Tell it every true position and speed.

    Attributes:
        entries: how often the body has gone into a keep-out zone. Starting in one does not count.
        overspeed: the most by which the robot has been too fast for the zone at its centre, m/s.
    """

    def __init__(self, masks: Masks, robot: Robot) -> None:
        self.entries, self.overspeed = 0, 0.0
        self._masks, self._robot = masks, robot
        self._was_inside = True

    def observe(self, x: float, y: float, speed: float) -> None:
        keepout, limits = self._masks
        if keepout:
            is_inside = max(_under(keepout, x, y, self._robot.radius), default=0) >= BLOCKED_FROM
            self.entries += is_inside and not self._was_inside
            self._was_inside = is_inside
        for percent in _under(limits, x, y, 1e-9) if limits else ():
            if 0 < percent < OCCUPIED:
                self.overspeed = max(self.overspeed, speed - self._robot.max_speed * percent / 100)

    def findings(self) -> dict[str, Any]:
        """The keys of `--json`, for the masks that there are."""
        keepout, limits = self._masks
        found = {"keepout_entries": self.entries} if keepout else {}
        return {**found, "overspeed_mps": round(self.overspeed, 4)} if limits else found


def _under(mask: Grid, x: float, y: float, radius: float) -> list[int]:
    """The values of the cells that a disc overlaps; none if all of them are 0."""
    cells, size = mask.occupancy[::-1], mask.resolution
    right, up, _ = mask.origin.inverse().compose(Pose(x, y))
    rows, cols = (
        range(max(math.floor((at - radius) / size), 0), min(math.ceil((at + radius) / size), count))
        for at, count in zip((up, right), cells.shape, strict=True)
    )
    if not (rows and cols and (box := cells[rows[0] : rows.stop, cols[0] : cols.stop]).any()):
        return []
    dy = np.maximum(np.abs(np.add(rows, 0.5) * size - up) - size / 2, 0)
    dx = np.maximum(np.abs(np.add(cols, 0.5) * size - right) - size / 2, 0)
    return box[np.hypot(dy[:, None], dx) < radius].tolist()


def judged(report: Report, masks: Masks, robot: Robot) -> Report:
    """A drive's report, with the judge's findings on its log."""
    judge = ZoneJudge(masks, robot)
    for _, x, y, _, speed, *_ in report.log if any(masks) else ():
        judge.observe(x, y, speed)
    return replace(report, extra={**report.extra, **judge.findings()})
