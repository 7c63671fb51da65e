"""From a route's corners to a smooth line that keeps clear of walls."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from gridpilot.geometry import Points
from gridpilot.grid.clearance import Clearance
from gridpilot.planning import _band, _polyline
from gridpilot.planning.polyline import corners_of, lengths, resample, subdivide, turns
from gridpilot.robot.limits import FlatOut
from gridpilot.robot.model import Robot

CUSP = 2.2  # rad; a sharper corner is a reversal, where the robot stops
KINK = 0.7  # rad; the most that a smooth line may turn at one of its points
ROUNDS = 16
RACING_ROUNDS = 60  # its bends spread over a longer stretch, and settle later
RACING_ROOM = 0.25  # radii; little enough to leave a maze's diagonals straight


def point_spacing(robot: Robot) -> float:
    """The most that two neighbouring points of a smoothed line are apart, m."""
    return robot.radius / 2


def wanted_room(robot: Robot) -> float:
    """The gap between the body and a wall that a smoothed line seeks, m."""
    if isinstance(robot, FlatOut):
        return RACING_ROOM * robot.radius
    return min(1.7 * robot.radius, 0.21)


class Smoother:
    """Reshapes lines for one robot on one map. What it returns has passed the exact check."""

    def __init__(self, robot: Robot, clearance: Clearance) -> None:
        self.robot, self.clearance = robot, clearance
        self.spacing, self.room = point_spacing(robot), wanted_room(robot)
        # The radius that bends tend to: the tightest that can be driven at top speed.
        turning = max(robot.max_speed**2 / robot.max_accel, robot.max_speed / robot.max_turn_rate)
        self.bend = min(max(turning, 1.2 * robot.radius), 4 * robot.radius)

    def is_clear(self, line: Points) -> bool:
        return self.clearance.first_blocked(line, self.robot.safe) is None

    def stop_and_go(self, line: Points) -> Points:
        """The line as it is, with a stop at every corner."""
        return subdivide(corners_of(line), self.spacing, stops=True)

    def smooth(self, line: Points, keep_shape: bool) -> Points:
        """Straighten a clear line unless it must keep its shape, and round its corners."""
        corners = corners_of(line) if keep_shape else self._straighten(line)
        cusps = [0, *(np.flatnonzero(np.abs(turns(corners)) > CUSP) + 1), len(corners) - 1]
        pieces = [corners[first : last + 1] for first, last in pairwise(cusps)][::-1]  # a stack
        legs = []
        while pieces:
            piece = pieces.pop()
            curve = self._relax(resample(piece, self.spacing), 1, 1, keep_shape)
            fault = self._first_fault(curve, self.robot.safe)
            if fault is None:
                legs.append(curve)
            elif len(piece) == 2:
                legs.append(self.stop_and_go(piece))
            else:  # stop at the corner nearest to the fault, and try each side by itself
                split = 1 + int(np.hypot(*(piece[1:-1] - curve[fault]).T).argmin())
                pieces += [piece[split:], piece[: split + 1]]
        return np.vstack(legs)

    def blend(self, lead: Points, curve: Points, keep_shape: bool) -> Points | None:
        """Join two lines smoothly: `lead`, a bend onto `curve`, and the rest of `curve`.

        Returns None if there is no such bend that is safe.
        """
        stops = (lengths(curve) == 0).nonzero()[0]
        # These count points of `curve`: its first leg, what the lead overlaps, and a bend's length.
        leg = int(stops[0]) + 1 if stops.size else len(curve)
        behind = int(math.dist(lead[-1], curve[0]) / self.spacing)
        reach = behind + int((1 if keep_shape else 3) * self.bend / self.spacing) + 1
        for join in (min(reach, leg - 1) * fifths // 5 for fifths in range(5, -1, -1)):
            if self.is_clear(np.array([lead[-1], curve[join]])):
                break
        else:
            return None
        end = min(join + reach, leg - 1)
        tail = 2 if join < end < leg - 1 else 1
        middle = np.vstack((lead[-1], curve[join : end + 1]))
        if (np.abs(turns(corners_of(np.vstack((lead[-2], middle))))) > CUSP).any():
            return None
        start = np.vstack((lead[:-1], resample(middle, self.spacing), curve[end + 1 : end + tail]))
        start = self._relax(start, len(lead), tail, keep_shape=False)
        # The new stretch may not be much tighter than the two lines that it joins.
        radius = self.robot.radius
        spare = self.clearance.along(middle, radius + self.room / 2).min() - radius
        need = max(self.robot.safe, radius + 0.7 * spare)
        if self._first_fault(start[len(lead) - 2 :], need) is not None:
            return None
        return np.vstack((start, curve[end + tail :]))

    def _straighten(self, line: Points) -> Points:
        """Shortcuts from each end in turn, until they stop paying."""
        robot, line = self.robot, corners_of(line)
        length = lengths(line).sum()
        while True:
            for _ in range(2):
                dense = subdivide(line, self.spacing)
                kept = _polyline.straighten(self.clearance.walls, dense, robot.tight, robot.roomy)
                line = corners_of(dense[kept])[::-1]
            before, length = length, lengths(line).sum()
            if len(line) < 3 or length > 0.99 * before:
                return line

    def _relax(self, points: Points, head: int, tail: int, keep_shape: bool) -> Points:
        """Round a line's bends and push it from walls. The first `head` and last `tail` stay."""
        band = _band.Band(self.clearance.walls, points, head, tail)
        bend = 0.6 * self.robot.radius if keep_shape else self.bend
        rounds = RACING_ROUNDS if isinstance(self.robot, FlatOut) else ROUNDS
        rounds = ROUNDS // 3 if keep_shape else rounds
        push = max(2, 0.35 * (bend / self.robot.radius) ** 2)  # a stiffer rod needs a harder push
        return band.relax(self.robot.radius, self.room, bend, not keep_shape, push, rounds)

    def _first_fault(self, curve: Points, need: float) -> int | None:
        """A point where a curve is too sharp to drive or too near a wall."""
        kinks = np.flatnonzero(~(np.abs(turns(curve)) < KINK))
        if kinks.size:
            return int(kinks[0]) + 1
        return self.clearance.first_blocked(curve, need)
