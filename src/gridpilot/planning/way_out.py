"""The shortest ways by which a robot that stands in a keep-out zone can leave it."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap.costmap import Costmap
from gridpilot.errors import GridpilotError
from gridpilot.geometry import Points, Pose, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.inflation import inflate
from gridpilot.planning.polyline import lengths, subdivide
from gridpilot.robot.model import Robot
from gridpilot.search.planner import Planner

REACHES = 8, 32, 128, 256  # robot radii within which a way is looked for, in turn
RAYS = np.exp(1j * np.linspace(0, math.tau, 72, endpoint=False))
STEPS = 8  # samples along a ray, to each robot radius
CHOICE = 2.0  # times the length of the shortest way that another may have
APART = 0.7  # rad between two straight ways


def ways_out(costmap: Costmap, robot: Robot, pose: Pose) -> list[Points]:
    """Lines from the robot to floor on which it fits, the shortest first.

    There are none unless its body overlaps a zone. A robot whose centre is outside every zone
    keeps it so: touching a virtual wall gives no right to cross it.
    """
    if not costmap.overlaps_zone(pose):
        return []
    is_inside = _are_inside(costmap, robot, np.array([pose[:2]])).item()
    for radii in REACHES:
        straight = _straight_ways(costmap, robot, pose, radii * robot.radius)
        bent = _bent_way(costmap, robot, pose, radii * robot.radius) if is_inside else None
        if bent is not None and not (straight and _length(straight[0]) < CHOICE * _length(bent)):
            return [bent]
        if straight:
            return straight
    return []


def beyond_zone(costmap: Costmap, robot: Robot, line: Points) -> Points:
    """A line that starts in a zone, from where the robot first fits; if nowhere, the whole line."""
    points = subdivide(line, robot.radius / 2)
    return points[(costmap.clearance.along(points, robot.tight) >= robot.tight).argmax() :]


def _straight_ways(costmap: Costmap, robot: Robot, pose: Pose, reach: float) -> list[Points]:
    """Along each ray, to the first place where the robot fits. Of like rays, the shortest."""
    here, step = complex(pose.x, pose.y), robot.radius / STEPS
    samples = here + np.outer(RAYS, np.arange(0, CHOICE * reach, step))
    solid = Clearance(costmap.near(pose, CHOICE * reach + robot.roomy, zones=False))
    to_solid = solid.along(as_xy(samples), robot.tight).reshape(samples.shape)
    room = costmap.clearance.along(as_xy(samples), robot.roomy).reshape(samples.shape)
    is_cut = to_solid < np.maximum.accumulate(to_solid, axis=1) - 1e-9  # nearing a real wall
    inside = _are_inside(costmap, robot, as_xy(samples)).reshape(samples.shape)
    is_cut |= inside & np.logical_or.accumulate(~inside, axis=1)  # into a zone again
    room[np.logical_or.accumulate(is_cut, axis=1)] = 0
    fits = room >= robot.tight
    firsts = np.where(fits.any(axis=1), fits.argmax(axis=1), np.inf)
    if firsts.min() * step > reach:
        return []
    ends: list[complex] = []
    for ray in firsts.argsort(kind="stable")[: (firsts <= CHOICE * firsts.min()).sum()]:
        if all(abs(cmath.phase((end - here) / RAYS[ray])) > APART for end in ends):
            further = slice(int(firsts[ray]), int(firsts[ray]) + STEPS)  # for room to spare
            ends.append(samples[ray, further][room[ray, further].argmax()])
    return [as_xy(np.array([here, end])) for end in ends]


def _bent_way(costmap: Costmap, robot: Robot, pose: Pose, reach: float) -> Points | None:
    """Round walls, as from the back of a room that is one zone."""
    solid, zoned = (costmap.near(pose, reach, zones) for zones in (False, True))
    exits = np.argwhere(~inflate(zoned.blocked(), robot.comfortable / zoned.resolution))
    if not len(exits):
        return None
    try:
        search = Planner(solid, "bfs", 4, robot.tight)
        route = search.plan(solid.world_to_cell(pose.x, pose.y), exits)
    except GridpilotError:
        return None
    return np.vstack((pose[:2], solid.cells_to_world(route.corners)))


def _are_inside(costmap: Costmap, robot: Robot, points: Points) -> NDArray[np.bool_]:
    """Which points are in a zone, or so near that a thin one may lie between two samples."""
    assert costmap.keepout
    step = robot.radius / STEPS
    return costmap.keepout.distances(points, step) <= step / 2


def _length(line: Points) -> float:
    return float(lengths(line).sum())
