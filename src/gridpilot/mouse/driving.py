"""The simulated robot drives the moves of a run, through the navigator, as any other path."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose, wrap
from gridpilot.grid.grid import Grid
from gridpilot.grid.scale import CORRIDOR, at_scale
from gridpilot.mouse.maze import START
from gridpilot.mouse.record import Ending, Run, Step
from gridpilot.navigation.snapshot import State
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.robot.model import Robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

ENDLESS_MOVES = 1000  # are driven of a program that had to be stopped, or up to its best run
# How near a diagonal passes to the corner of a post, as a share of the cell's side.
DIAGONAL_CLEARANCE = (0.5 - 1 / (CORRIDOR + 1)) / math.sqrt(2)


class Drive(NamedTuple):
    """`report` is that of `gridpilot drive`, and `grid` the maze in metres.

    `carried_at` holds the row of the report's log that follows each reset.
    """

    report: Report
    grid: Grid
    robot: Robot
    carried_at: list[int]


def drive_run(
    run: Run, robot: Robot, sim: SimSettings | None = None, cell_size: float | None = None
) -> Drive:
    """Drive each straight in one go, and turn on the spot. A reset carries the robot back.

    `arrived` says that the robot has driven all that it was given. The report also has
    `cell_size_m`, `moves` for how many were driven, and `best_run_time_s` if there was a run.
    Raises BadInput for cells that are too small for the robot.
    """
    steps = run.steps
    if run.ending in (Ending.MOVE_LIMIT, Ending.TIME_LIMIT):
        steps = steps[: max(ENDLESS_MOVES, run.best_run[1] if run.best_run else 0) + 1]
    grid = _scaled(run, steps, robot, cell_size)

    def pose_of(step: Step) -> Pose:
        x, y = np.subtract(step.point, START) * grid.pitch / 2
        return Pose(float(x), float(y), wrap((2 - step.heading) * math.pi / 4))

    loop = Loop(Scenario(grid, robot, pose_of(steps[0]), None), sim)
    loop.tick()
    times, done, reason, carried_at = {0: 0.0}, 0, "", []
    for stop in _stops(steps, run.best_run or ()):
        here, there = pose_of(steps[done]), pose_of(steps[stop])
        if steps[stop].action == "reset":
            loop.place(there)
            carried_at.append(len(loop.log))
            loop.tick()
        elif here != there:
            points = np.array([here[:2], there[:2]] if here[:2] != there[:2] else [there[:2]])
            loop.navigator.follow(CellPath(points, there.yaw, Shaping.EXACT))
            if loop.run().state is not State.ARRIVED:
                reason = f"at move {done + 1}: {loop.status.reason}"
                break
        times[done := stop] = loop.simulator.time
    extra: dict[str, Any] = {"cell_size_m": grid.pitch, "moves": done}
    extra["distance_m"] = round(loop.simulator.distance, 4)  # without being carried
    if run.best_run and run.best_run[1] <= done:
        extra["best_run_time_s"] = round(times[run.best_run[1]] - times[run.best_run[0]], 3)
    world = loop.simulator
    report = Report(not reason, reason, None, world.contacts, world.min_clearance, loop.log, extra)
    return Drive(report, grid, robot, carried_at)


def _scaled(run: Run, steps: list[Step], robot: Robot, cell_size: float | None) -> Grid:
    """The maze at its contest's size or, for a robot that needs it, a larger one."""
    maze = run.maze.as_grid()
    grid = at_scale(maze, robot.radius, cell_size)
    if grid.pitch * CORRIDOR / (CORRIDOR + 1) < 2 * robot.tight:
        across = 2 * robot.radius
        raise BadInput(f"a robot {across:.3g} m across does not fit cells of {grid.pitch:g} m")
    has_diagonals = any(step.heading % 2 and step.action == "move" for step in steps)
    if not cell_size and has_diagonals and grid.pitch * DIAGONAL_CLEARANCE < robot.tight:
        size = math.ceil(100 * robot.comfortable / DIAGONAL_CLEARANCE) / 100
        grid = at_scale(maze, robot.radius, size)
    return grid


def _stops(steps: list[Step], timed: tuple[int, ...]) -> Iterator[int]:
    """The indexes of the steps at which the robot comes to rest.

    Between two of them lies a reset, or a straight and then a turn one way of up to 180 degrees.
    """
    turned = 0
    for index, (step, following) in enumerate(pairwise(steps)):
        turn = (following.heading - step.heading + 4) % 8 - 4
        moves_on = following.point != step.point
        ends_turn = turned and (moves_on or turn * turned < 0 or abs(turn + turned) > 4)
        if index and (ends_turn or index in timed or "reset" in (step.action, following.action)):
            yield index
            turned = 0
        if following.action == "turn":
            turned += turn
    yield len(steps) - 1
