"""The quickest route, in seconds of driving.

A search that charges for turns proposes a few routes, each with other charges. Each is then
shaped and timed exactly as the driver will do it.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from gridpilot.exploring.lattice import Lattice
from gridpilot.exploring.scout import Scout
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Cell, Grid
from gridpilot.motion.fitting import Motion, Task, fit
from gridpilot.motion.lines import Line, corners_of
from gridpilot.motion.shaping import Shaper
from gridpilot.navigation.path import CellPath

# In times of a straight room: a room with a turn in it, and each eighth of a turn on top.
CHARGES = ((0.8, 0.1), (0.9, 0.3), (1.1, 0.15), (1.3, 0.4))
LATENCY = 0.03  # s; the same for every route, so it hardly matters which is assumed


class Timed(NamedTuple):
    seconds: float
    path: CellPath
    line: Line  # as it will be driven


def timed_routes(scout: Scout, start: Pose, goal: Goal, pitch: float) -> list[Timed]:
    """The routes worth considering on the scout's map, quickest first. Raises GridpilotError."""
    shortest = scout.plan(start, goal)
    lines = {shortest.points.tobytes(): shortest.points}
    if pitch:
        lattice = Lattice(scout.chart, scout.robot, start, pitch)
        ends = lattice.cell((0, 0)), lattice.cell(lattice.room_at(goal))
        for charges in CHARGES:
            if cells := fewest_seconds(lattice.maze, *ends, *charges):
                centres = lattice.centres(lattice.rooms(cells))
                line = corners_of(np.vstack((centres, shortest.points[-1])))
                lines[line.tobytes()] = line
    shaper, routes = Shaper(scout.robot, scout.chart.clearance), []
    for line in lines.values():
        if driven := fit(Task(line, goal.yaw, True, False), Motion(start), shaper, LATENCY):
            routes.append(
                Timed(driven.duration(start.yaw), CellPath(line, goal.yaw), driven.points)
            )
    return sorted(routes, key=lambda route: route.seconds)


def fewest_seconds(maze: Grid, start: Cell, goal: Cell, bend: float, eighth: float) -> list[Cell]:
    """A* over a thin-walled maze, whose states are a room, the way in and the turn before.

    The robot is taken to go from doorway to doorway. A left turn after a right one is then a
    straight diagonal, and two of a kind are a right angle.
    """
    width = maze.shape[1]
    shut = maze.blocked().ravel().tolist()
    steps = -width, 1, width, -1
    first, last = (row * width + col for row, col in (start, goal))
    queue = [(0.0, 0.0, (first, way, 0), (first, -1, 0)) for way in range(4)]
    came_from: dict[tuple[int, int, int], tuple[int, int, int]] = {}
    while queue:
        _, cost, state, parent = heapq.heappop(queue)
        if state in came_from:
            continue
        came_from[state] = parent
        room, way, turned = state
        if room == last:
            cells = []
            while state[1] >= 0:
                cells.append(divmod(state[0], width))
                state = came_from[state]
            return cells[::-1]
        for turn in (0, 1, -1):
            step = steps[(way + turn) % 4]
            after = room + 2 * step, (way + turn) % 4, turn
            if not shut[room + step] and after not in came_from:
                total = cost + (bend if turn else 1) + eighth * abs(turn + turned)
                row, col = divmod(after[0], width)
                left = min(bend, 1) * (abs(row - goal[0]) + abs(col - goal[1])) / 2
                heapq.heappush(queue, (total + left, total, after, state))
    return []
