"""Making sure of the quickest route: look along every unseen route that could beat the rest."""

from __future__ import annotations

import numpy as np

from gridpilot.exploring.quickest import timed_routes
from gridpilot.exploring.scout import Mission, Scout
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.motion.lines import Line

RIVAL = 1.05  # a route within this much of the quickest might really be quicker


def see_quickest(scout: Scout, start: Pose, goal: Goal, pitch: float) -> Mission:
    """With unseen space taken as open, a route can only turn out slower than it looks."""
    tried: Line = np.empty((0, 2))
    radius = scout.robot.radius
    while True:
        routes = timed_routes(scout, start, goal, pitch)
        rivals = [route.line for route in routes if route.seconds <= RIVAL * routes[0].seconds]
        looked = False
        while all(scout.chart.clearance.first_blocked(line, radius) is None for line in rivals):
            points = np.vstack(rivals)
            points = points[Clearance(scout.chart.grid).along(points, 2 * radius) < radius]
            for place in tried:
                points = points[np.hypot(*(points - place).T) > radius]
            target = scout.nearest(scout.chart.grid.world_to_cells(points))
            if target is None:
                if not looked:
                    return
                break
            looked = True
            yield from scout.look_at(target, lambda at=target: _is_seen(scout, at))  # type: ignore[misc]
            if not _is_seen(scout, target):
                tried = np.vstack((tried, target[:2]))


def _is_seen(scout: Scout, place: Goal) -> bool:
    """Whether it is known if the robot fits at a place."""
    grid, robot = scout.chart.grid, scout.robot
    if scout.chart.clearance.at(place.x, place.y, 2 * robot.tight) < robot.tight:
        return True
    reach = int(robot.radius / grid.resolution)
    row, col = grid.world_to_cell(place.x, place.y)
    under = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= reach
    cells = grid.occupancy[row - reach : row + reach + 1, col - reach : col + reach + 1]
    return bool((cells[under] >= 0).all())
