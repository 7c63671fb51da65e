"""Where a race starts, on a map that has drifted since the robot first stood there."""

from __future__ import annotations

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.localizers import Anchor
from gridpilot.missions.explorer import Explorer

STEPS = np.arange(-10, 11) / 8  # radii; how far the start may move each way
MOVES = np.stack(np.meshgrid(STEPS, STEPS), axis=-1).reshape(-1, 2)
MOVES = MOVES[np.hypot(*MOVES.T).argsort(kind="stable")]


class StartCell:
    """An anchor that keeps clear of the walls, as the middle of a maze's cell does.

    A robot that comes back from far away may draw the cell a few centimetres from where it first
    did. The old start is then in or beside a wall, and the nearest place with room is taken.
    """

    def __init__(self, anchor: Anchor, explorer: Explorer) -> None:
        self._anchor, self._explorer = anchor, explorer
        self._move = np.zeros(2)

    @property
    def pose(self) -> Pose:
        robot, walls = self._explorer.robot, self._explorer.planner.costmap.clearance
        start, slack = self._anchor.pose, robot.radius / 4
        x, y = start[:2] + self._move
        if walls.at(x, y, robot.roomy) < robot.comfortable:
            moves = np.vstack((self._move, MOVES * robot.radius))
            room = walls.along(start[:2] + moves, robot.comfortable + slack)
            if room[0] < room.max() - slack:  # else the cell has no more room anywhere
                self._move = moves[(room > room.max() - 1e-6).argmax()]
        x, y = (start[:2] + self._move).tolist()
        return Pose(x, y, start.yaw)
