"""Turns a map into a Gazebo world."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Box, Grid
from gridpilot.grid.scale import at_scale
from gridpilot.robot.model import load_robot
from gridpilot.sim.gazebo.template import fill

MAX_BOXES = 100_000
WALL_HEIGHT = 0.5
PAINT = "<material><ambient>.2 .35 .55 1</ambient><diffuse>.2 .35 .55 1</diffuse></material>"


def world_sdf(grid: Grid, robot: str = "", speed: float = 1.0) -> str:
    """A world whose frame is the map's, running at up to `speed` times real time.

    Walls, unknown cells and a rim round the map are solid. A maze with no scale gets the default
    robot's. `robot` is a `<model>` to put in it, as from `robot_sdf`.

    Raises:
        BadInput: if the walls need more than MAX_BOXES boxes.
    """
    grid = at_scale(grid, load_robot().radius)
    (rows, cols), cell = grid.shape, grid.resolution
    height = min(WALL_HEIGHT, 0.5 * grid.pitch) if grid.pitch else WALL_HEIGHT
    walls = []
    for number, (band, span) in enumerate(boxes(np.pad(grid.blocked(), 1, constant_values=True))):
        if number == MAX_BOXES:
            raise BadInput(f"this map's walls need over {MAX_BOXES} boxes, too many for Gazebo")
        x = ((span.start + span.stop) / 2 - 1) * cell
        y = (rows + 1 - (band.start + band.stop) / 2) * cell
        width, depth = (span.stop - span.start) * cell, (band.stop - band.start) * cell
        shape = (
            f"<pose>{x:.9g} {y:.9g} {height / 2:g} 0 0 0</pose>"
            f"<geometry><box><size>{width:.9g} {depth:.9g} {height:g}</size></box></geometry>"
        )
        walls.append(f'        <collision name="wall{number}">{shape}</collision>')
        walls.append(f'        <visual name="wall{number}">{shape}{PAINT}</visual>')
    return fill(
        "world",
        **grid.origin._asdict(),
        middle=f"{cols * cell / 2:g} {rows * cell / 2:g}",
        size=f"{cols * cell:g} {rows * cell:g}",
        walls="\n".join(walls),
        robot=robot,
        speed=speed,
    )


def boxes(solid: NDArray[np.bool_]) -> Iterator[Box]:
    """Few rectangles that together cover exactly the solid cells. They may overlap.

    Each grows from the first cell still bare, sideways first or downwards first, whichever
    covers more bare cells.
    """
    bare = solid.copy()
    for row, line in enumerate(bare):
        while line[col := int(line.argmax())]:
            band, span = _run(solid[:, col], row), _run(solid[row], col)
            cross = solid[band, span]
            wide = _run(cross.min(axis=1), row - band.start, band.start), span
            tall = band, _run(cross.min(axis=0), col - span.start, span.start)
            box = max(wide, tall, key=lambda each: np.count_nonzero(bare[each]))
            bare[box] = False
            yield box


def _run(line: NDArray[np.bool_], index: int, offset: int = 0) -> slice:
    """The unbroken stretch of True round `line[index]`, moved along by `offset`."""
    cells = line.tobytes() + b"\0"
    return slice(offset + cells.rfind(0, 0, index) + 1, offset + cells.find(0, index))
