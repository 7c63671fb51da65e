"""The tree of frames in a bag's TF topics."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.sensors.messages import frame_of

Matrix = NDArray[np.float64]  # 4 x 4

MOST_TILT = 20  # degrees; a lidar that leans further sees the floor and the ceiling


class Link(NamedTuple):
    parent: str
    matrix: Matrix
    is_static: bool


class FrameTree:
    """Keeps the first transform to each frame, which for a fixed sensor is the only one.

    The links are chained in three dimensions, since a lidar may hang under a tilted bracket.
    """

    def __init__(self) -> None:
        self.links: dict[str, Link] = {}

    def add(self, transform: Any, is_static: bool) -> None:
        child = child_of(transform)
        if child not in self.links and (matrix := _matrix(transform.transform)) is not None:
            self.links[child] = Link(frame_of(transform), matrix, is_static)

    def ancestors(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        chain = [frame]
        while (link := self.links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def base_of(self, lidar: str) -> str | None:
        """The frame above the lidar that odometry moves: as in REP 105, the child of `odom`.

        Failing that name, it is the highest frame that moves and is not placed by `map`.
        """
        chain = self.ancestors(lidar)[:-1]
        named = [frame for frame in chain if "odom" in self.links[frame].parent.lower()]
        moving = [frame for frame in chain if not self.links[frame].is_static]
        unmapped = [frame for frame in moving if not self.links[frame].parent.endswith("map")]
        candidates = named or unmapped[::-1] or moving  # `chain` runs upwards from the lidar
        return candidates[0] if candidates else None

    def mounting(self, base: str, lidar: str) -> tuple[Pose, bool] | None:
        """The lidar's pose on the base, and whether it is upside down; None if they are apart.

        Raises BadInput for a lidar that is far from level.
        """
        above_base = self.ancestors(base)
        common = next((frame for frame in self.ancestors(lidar) if frame in above_base), None)
        if common is None:
            return None
        matrix = np.linalg.inv(self._chained(common, base)) @ self._chained(common, lidar)
        if (tilt := math.degrees(math.acos(min(abs(matrix[2, 2]), 1)))) > MOST_TILT:
            raise BadInput(f"the lidar must be level, but is tilted by {tilt:.0f} degrees")
        yaw = math.atan2(matrix[1, 0], matrix[0, 0])
        return Pose(float(matrix[0, 3]), float(matrix[1, 3]), yaw), bool(matrix[2, 2] < 0)

    def _chained(self, ancestor: str, frame: str) -> Matrix:
        matrix = np.eye(4)
        while frame != ancestor:
            frame, step, _ = self.links[frame]
            matrix = step @ matrix
        return matrix


def child_of(message: Any) -> str:
    return message.child_frame_id.lstrip("/")


def _matrix(transform: Any) -> Matrix | None:
    shift, q = transform.translation, transform.rotation
    size = math.hypot(q.x, q.y, q.z, q.w)
    if not (size and math.isfinite(size + shift.x + shift.y + shift.z)):
        return None
    # The quaternion as a rotation, by Rodrigues' formula.
    cross = np.array([(0, -q.z, q.y), (q.z, 0, -q.x), (-q.y, q.x, 0)]) / size
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * q.w / size * cross + 2 * cross @ cross
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix
