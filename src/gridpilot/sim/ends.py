"""Where a drive starts and ends: from a map's marks, from cells or from metres, and in words."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import FARTHEST, Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Cell, Grid, grow_box
from gridpilot.grid.inflation import inflate
from gridpilot.grid.maze_cells import MazeCells, parse_cell
from gridpilot.robot.model import Robot
from gridpilot.sim.settings import ScenarioSettings

HEADINGS = {"north": math.pi / 2, "east": 0.0, "south": -math.pi / 2, "west": math.pi}


def parse_goal(text: str) -> Goal:
    """A position, perhaps with a heading, from X,Y[,YAW]. Raises BadInput."""
    try:
        values = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        values = []
    if len(values) not in (2, 3) or not all(abs(value) < FARTHEST for value in values):
        raise BadInput(f"{text!r} is not X,Y or X,Y,YAW in metres and radians, such as 1.5,-2,0")
    return Goal(*values)


def parse_pose(text: str) -> Pose:
    """Like `parse_goal`, with a heading of 0 if none is given."""
    x, y, yaw = parse_goal(text)
    return Pose(x, y, yaw or 0.0)


def start_of(grid: Grid, robot: Robot, settings: ScenarioSettings) -> Pose:
    """The start that is given, or else marked, or else the room nearest to 0,0."""
    if settings.start:
        x, y, yaw = parse_goal(settings.start)
        if is_in_wall(grid, x, y):
            unit = metres_hint(grid, "start", settings.start)
            raise BadInput(f"the start ({x:g}, {y:g}) is in a wall or off the map; {unit}")
        # With `auto`, X,Y is the same as X,Y,0.
        return Pose(x, y, HEADINGS.get(settings.facing, 0.0) if yaw is None else yaw)
    if settings.start_cell:
        x, y = _given_cell(grid, settings.start_cell, "start")
    else:
        x, y = _mark(grid, grid.start) if grid.start else _room_near_zero(grid, robot)
        if is_in_wall(grid, x, y):
            raise BadInput(f"the start mark {MazeCells(grid).at(x, y)} is in a wall")
    return Pose(x, y, HEADINGS.get(settings.facing, _way_out(grid, x, y)))


def goal_of(grid: Grid, start: Pose, settings: ScenarioSettings) -> Goal | None:
    """The goal that is given, or else the nearest mark."""
    if settings.goal:
        return parse_goal(settings.goal)
    if settings.goal_cell:
        return Goal(*_given_cell(grid, settings.goal_cell, "goal"))
    marks = (Goal(*_mark(grid, cell)) for cell in grid.goals)
    return min(marks, key=start.distance, default=None)


def describe_ends(
    grid: Grid, start: Pose, goal: Goal | None, settings: ScenarioSettings
) -> list[str]:
    """Notes that give the scale, and both ends as cells and in metres."""
    cells = MazeCells(grid)

    def place(x: float, y: float) -> str:
        return f"x {round(x, 3) + 0:g} m, y {round(y, 3) + 0:g} m"

    def may_be_cell(text: str) -> bool:
        return bool(grid.pitch and _floor_cell(grid, text))  # only a maze has a pitch

    facing = next((name for name, yaw in HEADINGS.items() if yaw == start.yaw), None)
    first = f"start: cell {cells.at(start.x, start.y)}, at {place(start.x, start.y)}, "
    first += f"facing {facing or f'{start.yaw:g} rad'}"
    if not (grid.start or settings.start or settings.start_cell):
        first += "; the map marks none, so choose with --start-cell ROW,COL or --start X,Y"
    elif may_be_cell(settings.start):
        first += f"; {metres_hint(grid, 'start', settings.start)}"
    notes = [f"scale: {cells.describe()}", first]
    if goal:
        cell = cells.at(goal.x, goal.y)
        where = f"cell {cell}" if cells.contains(cell) else "off the map"
        notes.append(f"goal: {where}, at {place(goal.x, goal.y)}")
        if settings.goal and (is_in_wall(grid, goal.x, goal.y) or may_be_cell(settings.goal)):
            notes[-1] += f"; {metres_hint(grid, 'goal', settings.goal)}"
    return notes


def room_near(grid: Grid, cell: Cell, clearance: float) -> Cell:
    """The nearest cell with this clearance, if one is about that near; otherwise the same cell."""
    reach, (row, col) = min(clearance / grid.resolution, 100), cell
    box = grow_box(np.s_[row : row + 1, col : col + 1], math.ceil(2.5 * reach), grid.shape)
    roomy = np.argwhere(~inflate(grid.blocked(box=box), reach))
    roomy += (box[0].start, box[1].start)
    row, col = roomy[np.hypot(*(roomy - cell).T).argmin()].tolist() if len(roomy) else cell
    return row, col


def metres_hint(grid: Grid, name: str, text: str) -> str:
    """For someone who may have given --start or --goal a cell, as `solve` takes it."""
    side, cell = MazeCells(grid).side, _floor_cell(grid, text)
    hint = f"--{name} is X,Y in metres, with cells of {side:g} m; --{name}-cell takes ROW,COL"
    return f"{hint}, so for that cell type --{name}-cell {cell[0]},{cell[1]}" if cell else hint


def _floor_cell(grid: Grid, text: str) -> Cell | None:
    """The cell that a position's two numbers would name as ROW,COL, if a robot could be there."""
    try:
        return MazeCells(grid).at(*_given_cell(grid, text, ""))
    except BadInput:
        return None


def is_in_wall(grid: Grid, x: float, y: float) -> bool:
    """Or off the map."""
    return Clearance(grid, allow_unknown=True).at(x, y, grid.resolution) == 0


def _given_cell(grid: Grid, text: str, name: str) -> tuple[float, float]:
    try:
        cells, cell = MazeCells(grid), parse_cell(text, f"{name}-cell")
    except BadInput as error:
        raise BadInput(f"{error}; for X,Y in metres, use --{name}") from None
    if not cells.contains(cell):
        rows, cols = cells.shape
        size = f"rows 0 to {rows - 1} and columns 0 to {cols - 1}"
        raise BadInput(f"the {name} cell {cell} is off the map, which has {size}")
    x, y = cells.centre(cell)
    if is_in_wall(grid, x, y):
        raise BadInput(f"the {name} cell {cell} is in a wall")
    return x, y


def _mark(grid: Grid, cell: Cell) -> tuple[float, float]:
    """The centre of a marked maze cell, which a finer raster holds only roughly."""
    cells = MazeCells(grid)
    return cells.centre(cells.at(*grid.cell_to_world(*cell)))


def _way_out(grid: Grid, x: float, y: float) -> float:
    """The heading through a contest cell's first open side, clockwise from north; otherwise 0."""
    for yaw in HEADINGS.values() if MazeCells(grid).has_thin_walls else ():
        side = grid.world_to_cell(*Pose(x, y, yaw).compose(Pose(grid.pitch / 2, 0))[:2])
        if grid.contains(*side) and not grid.occupancy[side]:
            return yaw
    return 0.0


def _room_near_zero(grid: Grid, robot: Robot) -> tuple[float, float]:
    """(0, 0), where odometry starts, or the nearest place to it where the robot fits."""
    if Clearance(grid).at(0, 0, 2 * robot.comfortable) >= robot.comfortable:
        return 0.0, 0.0
    cells = np.argwhere(~inflate(grid.blocked(), robot.comfortable / grid.resolution))
    if not len(cells):
        raise BadInput(f"the map has no room for a robot {2 * robot.radius:.3g} m across")
    offsets = (cells - grid.world_to_cell(0, 0)).astype(np.float64)
    return grid.cell_to_world(*cells[(offsets * offsets).sum(axis=1).argmin()])
