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
from gridpilot.missions.explorer import Explorer, Place, RaceStage
from gridpilot.missions.lattice import Lattice
from gridpilot.missions.mission import Mission
from gridpilot.missions.start_cell import StartCell
from gridpilot.planning.fitting import Motion, Reference, fit
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import corners_of, subdivide
from gridpilot.planning.smoother import Smoother

# Pairs of costs, where a room crossed straight costs 1: of a room with a turn in it, and of each
# 45 degrees by which the robot must turn there.
CHARGES = ((0.8, 0.1), (1.0, 0.3), (1.4, 0.1), (1.7, 0.4))
LATENCY = 0.03  # s; assumed where the driver cannot be asked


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


def quickest_first(explorer: Explorer, start: Pose, goal: Goal, pitch: float) -> list[CellPath]:
    """The proposals, in the order of the time that they take to drive. Raises NavigationError."""
    limits, latency = explorer.pace() if explorer.pace else (explorer.robot, LATENCY)
    smoother = Smoother(limits, explorer.planner.costmap.clearance)

    def seconds(line: Points) -> float:
        driven = fit(
            Reference(line, goal.yaw, smooth=True, keep_shape=False),
            Motion(start),
            smoother,
            latency,
        )
        return driven.duration(start.yaw) if driven else math.inf

    lines = sorted(proposals(explorer, start, goal, pitch), key=seconds)
    return [CellPath(line, goal.yaw, Shaping.STRAIGHTEN) for line in lines]


def race(explorer: Explorer, start: Place, finish: Place, pitch: float) -> Mission:
    """Find the finish and the quickest route, go back, and run it.

    It ends only if the route turns out to be shut after all, or the finish moves on the map.
    After a recovery it goes on from the part that it was in.
    """
    radius = explorer.robot.radius
    start = start._replace(anchor=StartCell(start.anchor, explorer)) if pitch else start
    if explorer.race_stage is RaceStage.FINDING:
        yield from explorer.go(finish, lambda: explorer.pose.distance(finish.goal) < radius / 2)
        explorer.race_stage = RaceStage.SURVEYING
    if explorer.race_stage is RaceStage.RUNNING:
        return
    yield from see_proposals(explorer, start, finish, pitch)
    yield from explorer.go(start, until=lambda: False)
    explorer.race_stage = RaceStage.RUNNING
    goal = finish.goal
    yield quickest_first(explorer, start.anchor.pose, goal, pitch)[0]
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
