"""The quickest route, in seconds of driving.

A search that charges for turns proposes a few routes, each with other charges. Unseen space is
taken as open, so seeing more can only make a route longer. Once the robot has seen the whole of
every proposal, no unseen route can beat them. Each is then timed as it would be driven.
"""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Goal, Points, Pose
from gridpilot.grid.grid import UNKNOWN
from gridpilot.missions._turns import cheapest
from gridpilot.missions.explorer import Explorer, Place
from gridpilot.missions.lattice import Lattice
from gridpilot.missions.mission import Mission
from gridpilot.planning.fitting import Motion, Reference, fit
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import corners_of, subdivide
from gridpilot.planning.smoother import Smoother

# Pairs of costs, where a room crossed straight costs 1: of a room with a turn in it, and of each
# 45 degrees by which the robot must turn there.
CHARGES = ((0.8, 0.1), (1.0, 0.3), (1.4, 0.1), (1.7, 0.4))
LATENCY = 0.03  # s; the same for every route, so it hardly matters which is assumed


def proposals(explorer: Explorer, start: Pose, goal: Goal, pitch: float) -> list[Points]:
    """The shortest route, and in a maze those with fewer turns. Raises NavigationError."""
    lines = [explorer.planner.plan(start, goal, explorer.tolerance).points]
    if pitch:
        lattice = Lattice(explorer.planner.costmap, explorer.robot, start, pitch)
        ends = lattice.cell((0, 0)), lattice.cell(lattice.room_at(goal))
        shut = lattice.maze.blocked().view(np.uint8)
        for cells in dict.fromkeys(tuple(cheapest(shut, *ends, *each)) for each in CHARGES):
            if cells:
                line = corners_of(np.vstack((lattice.centres(lattice.rooms(cells)), lines[0][-1])))
                lines += [line] if explorer.planner.is_clear(line) else []
    return lines


def quickest(explorer: Explorer, start: Pose, goal: Goal, pitch: float) -> CellPath:
    """The proposal that takes the least time to drive. Raises NavigationError."""
    smoother = Smoother(explorer.robot, explorer.planner.costmap.clearance)

    def seconds(line: Points) -> float:
        driven = fit(
            Reference(line, goal.yaw, smooth=True, keep_shape=False),
            Motion(start),
            smoother,
            LATENCY,
        )
        return driven.duration(start.yaw) if driven else math.inf

    return CellPath(
        min(proposals(explorer, start, goal, pitch), key=seconds), goal.yaw, Shaping.STRAIGHTEN
    )


def race(explorer: Explorer, start: Place, finish: Place, pitch: float) -> Mission:
    """Find the finish and the quickest route, go back, and run it.

    It ends only if the route turns out to be shut after all, or the finish moves on the map.
    """
    radius = explorer.robot.radius
    yield from explorer.go(finish, until=lambda: explorer.pose.distance(finish.goal) < radius / 2)
    yield from see_proposals(explorer, start, finish, pitch)
    yield from explorer.go(start, until=lambda: False)
    goal = finish.goal
    yield quickest(explorer, start.anchor.pose, goal, pitch)
    while not explorer.path_wanted and finish.anchor.pose.distance(goal) < radius / 4:
        yield None


def see_proposals(explorer: Explorer, start: Place, finish: Place, pitch: float) -> Mission:
    """Go to the nearest unseen place on any proposal, until there is none."""
    lines: list[Points] = []
    while True:
        if not (lines and all(map(explorer.planner.is_clear, lines))):
            lines = proposals(explorer, start.anchor.pose, finish.goal, pitch)
            yield None  # enough work for one scan
        grid = explorer.grid
        points = np.vstack([subdivide(line, explorer.robot.radius / 4) for line in lines])
        cells = grid.world_to_cells(points)
        place = explorer.nearest(cells[grid.occupancy[tuple(cells.T)] == UNKNOWN])
        if place is None:
            return
        yield from explorer.look_at(place)
