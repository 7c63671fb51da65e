"""The quickest route, in seconds of driving.

A search that charges for turns proposes a few routes, each with other charges. Unseen space is
taken as open, so a route can only turn out dearer than it looks: once every proposal has been
seen, no unseen route could have been proposed in its place. Each is then timed as driven.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from gridpilot.exploring._turns import cheapest
from gridpilot.exploring.lattice import Lattice
from gridpilot.exploring.scout import Mission, Scout
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import UNKNOWN
from gridpilot.motion.fitting import Motion, Task, fit
from gridpilot.motion.lines import Line, corners_of, subdivide
from gridpilot.motion.shaping import Shaper
from gridpilot.navigation.path import CellPath

# In times of a straight room: a room with a turn in it, and each eighth of a turn on top.
CHARGES = ((0.8, 0.1), (1.0, 0.3), (1.4, 0.1), (1.7, 0.4))
LATENCY = 0.03  # s; the same for every route, so it hardly matters which is assumed


def proposals(scout: Scout, start: Pose, goal: Goal, pitch: float) -> list[Line]:
    """The shortest route, and in a maze those with fewer turns. Raises GridpilotError."""
    lines = [scout.plan(start, goal).points]
    if pitch:
        lattice = Lattice(scout.chart, scout.robot, start, pitch)
        ends = lattice.cell((0, 0)), lattice.cell(lattice.room_at(goal))
        shut = lattice.maze.blocked().view(np.uint8)
        for cells in dict.fromkeys(tuple(cheapest(shut, *ends, *each)) for each in CHARGES):
            if cells:
                line = corners_of(np.vstack((lattice.centres(lattice.rooms(cells)), lines[0][-1])))
                lines += [line] if _is_open(scout, line) else []
    return lines


def quickest(scout: Scout, start: Pose, goal: Goal, pitch: float) -> CellPath:
    """The proposal that takes the least time to drive. Raises GridpilotError."""
    shaper = Shaper(scout.robot, scout.chart.clearance)

    def seconds(line: Line) -> float:
        driven = fit(Task(line, goal.yaw, True, False), Motion(start), shaper, LATENCY)
        return driven.duration(start.yaw) if driven else math.inf

    return CellPath(min(proposals(scout, start, goal, pitch), key=seconds), goal.yaw, loose=True)


def see_proposals(scout: Scout, start: Pose, goal: Goal, pitch: float) -> Mission:
    """Go to the nearest unseen place on any proposal, until there is none."""
    lines = proposals(scout, start, goal, pitch)
    while True:
        if not all(map(partial(_is_open, scout), lines)):
            lines = proposals(scout, start, goal, pitch)
            yield None  # enough work for one scan
        grid = scout.chart.grid
        points = np.vstack([subdivide(line, scout.robot.radius / 4) for line in lines])
        cells = grid.world_to_cells(points)
        place = scout.nearest(cells[grid.occupancy[tuple(cells.T)] == UNKNOWN])
        if place is None:
            return
        yield from scout.look_at(place)


def _is_open(scout: Scout, line: Line) -> bool:
    return scout.chart.clearance.first_blocked(line, scout.robot.safe) is None
