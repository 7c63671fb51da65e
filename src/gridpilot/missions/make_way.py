"""Making way for another robot: back out of a narrow passage, and stand aside."""

from __future__ import annotations

import cmath

import numpy as np

from gridpilot.geometry import Goal, Pose, as_xy
from gridpilot.missions.mission import Context, Mission, go_to, stop_by
from gridpilot.planning.global_planner import GlobalPlanner

FARTHEST = 40  # robot radii within which a lay-by is looked for
NEAR = 8  # robot radii between the lay-by and the place where the passage widens


def make_way(context: Context, goal: Goal) -> Mission:
    """Drive to a lay-by, if there is one, and then to the goal."""
    if lay_by := _lay_by(context.planner, context.pose):
        yield from stop_by(context, lay_by)
    yield from go_to(context, goal)


def _lay_by(planner: GlobalPlanner, pose: Pose) -> Goal | None:
    """Near the first place that is wide enough for two, and off the line that leads to it."""
    robot, here = planner.robot, complex(pose.x, pose.y)
    steps = np.arange(-FARTHEST, FARTHEST, 0.5) * robot.radius
    places = (here + steps + 1j * steps[:, None]).ravel()
    for_two = robot.radius + robot.roomy
    room = planner.costmap.clearance.along(as_xy(places), for_two)
    if not (wide := planner.nearest(pose, as_xy(places[room >= for_two]))):
        return None
    middle = complex(wide.x, wide.y)
    line = cmath.phase(middle - here) if pose.distance(wide) > for_two else pose.yaw
    off_line = np.abs(((places - middle) / cmath.rect(1, line)).imag)
    is_near = np.abs(places - middle) < NEAR * robot.radius
    for need, aside in ((robot.roomy, 2 * robot.roomy), (robot.comfortable, robot.roomy)):
        lay_bys = places[is_near & (room >= need) & (off_line > aside)]
        if found := planner.nearest(Pose(wide.x, wide.y), as_xy(lay_bys)):
            return found
    return wide
