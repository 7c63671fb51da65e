"""A maze as the page and the server send it to each other, and how large it may be.

In a message, a cell is its index in reading order: `row * cols + col`.
"""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import FARTHEST, Pose
from gridpilot.grid.grid import BLOCKED_FROM, MAX_SIDE, OCCUPIED, UNKNOWN, Cell, Grid
from gridpilot.grid.picture import Picture
from gridpilot.web.request import Request

MAX_CELLS = 5000**2  # a phone's photo fits
MAX_TERRAIN_CELLS = 2500**2  # a cost takes 8 bytes, and the whole maze must fit in one message
MAX_GOALS = 10_000
MAX_COST = 1e290  # the most that a search takes
PHOTO_SIDE = 1600  # pixels


def check_fits(rows: int, cols: int, has_costs: bool = False) -> None:
    """Raise BadInput for a maze that is too large for a page."""
    most = MAX_TERRAIN_CELLS if has_costs else MAX_CELLS
    if rows * cols > most or max(rows, cols) > MAX_SIDE:
        raise BadInput(
            f"{rows} x {cols} cells is too large: the workbench takes {most:,} cells"
            f"{' with terrain' * has_costs}, and {MAX_SIDE:,} along a side"
        )


def maze_message(grid: Grid, name: str) -> dict[str, Any]:
    """What the page needs to draw a maze, and to send it back whole. Raises BadInput."""
    rows, cols = grid.shape
    check_fits(rows, cols, grid.costs is not None)
    if len(grid.goals) > MAX_GOALS:
        raise BadInput(f"it has {len(grid.goals):,} goals, and the workbench takes {MAX_GOALS:,}")
    if max(grid.resolution, grid.pitch, *map(abs, grid.origin)) > FARTHEST or not grid.pitch >= 0:
        raise BadInput(f"its resolution and its origin must be within {FARTHEST:g} m")
    _check_cells(grid.occupancy, grid.costs)
    message = {
        "name": name,
        "notes": list(grid.notes),
        "rows": rows,
        "cols": cols,
        "occupancy": grid.occupancy,
        "starts": _indices([grid.start] if grid.start else [], cols),
        "goals": _indices(list(grid.goals), cols),
        "resolution": grid.resolution,
        "origin": grid.origin._asdict(),
        "scaled": grid.scaled,
        "pitch": grid.pitch,
        "thinWalls": grid.thin_walls,
    }
    if grid.costs is not None:
        message["costs"] = grid.costs
    if grid.picture:
        message["corridor"] = float(grid.picture.corridor)
        message["photo"] = _jpeg(grid.picture)
    return message


def read_maze(request: Request) -> Grid:
    """The inverse of `maze_message`, but that a picture's pixels are blank. Raises BadInput."""
    shape = request.integer("rows", 1, MAX_SIDE), request.integer("cols", 1, MAX_SIDE)
    check_fits(*shape, request.has("costs"))
    occupancy, costs = read_cells(request, shape[0] * shape[1])
    start, goals = read_marks(request, shape)
    origin = request.part("origin")
    picture = None
    if request.has("corridor"):  # a robot's scale follows from the corridors' width
        blank = np.broadcast_to(np.uint8(255), (*shape, 1))
        picture = Picture(blank, request.number("corridor", 0, MAX_SIDE))
    return Grid(
        occupancy.reshape(shape).copy(),
        request.number("resolution", 0, FARTHEST),
        Pose(*(origin.number(axis) for axis in Pose._fields)),
        start,
        goals,
        scaled=request.flag("scaled"),
        pitch=request.number("pitch", 0, FARTHEST),
        thin_walls=request.flag("thinWalls"),
        costs=None if costs is None else costs.reshape(shape).copy(),
        picture=picture,
    )


def read_cells(request: Request, count: int) -> tuple[NDArray[np.int8], NDArray[np.float64] | None]:
    """The occupancy of `count` cells, and their costs if the maze has terrain."""
    occupancy = request.array("occupancy", np.int8, count)
    costs = request.array("costs", np.float64, count) if request.has("costs") else None
    if len(occupancy) != count or (costs is not None and len(costs) != count):
        raise BadInput(f"the message must have a value for each of its {count:,} cells")
    _check_cells(occupancy, costs)
    return occupancy, costs


def read_marks(request: Request, shape: tuple[int, int]) -> tuple[Cell | None, tuple[Cell, ...]]:
    """The start, if there is one, and the goals."""
    starts, goals = (
        tuple(divmod(index, shape[1]) for index in read_indices(request, *each, shape).tolist())
        for each in (("starts", 1), ("goals", MAX_GOALS))
    )
    return next(iter(starts), None), goals


def read_indices(request: Request, name: str, most: int, shape: tuple[int, int]) -> np.ndarray:
    indices = request.array(name, np.int32, most)
    if len(indices) and not 0 <= indices.min() <= indices.max() < shape[0] * shape[1]:
        raise BadInput(f"one of the {name} is off the maze")
    return indices


def _check_cells(occupancy: np.ndarray, costs: np.ndarray | None) -> None:
    if occupancy.min(initial=0) < UNKNOWN or occupancy.max(initial=0) > OCCUPIED:
        raise BadInput(f"a cell's occupancy must be from {UNKNOWN} to {OCCUPIED}")
    if costs is None:
        return
    if not (costs.min(initial=0) >= 0 and costs.max(initial=0) <= MAX_COST):  # NaN fails both
        raise BadInput(f"a cost must be from 0 to {MAX_COST:g}")
    if ((costs == 0) != (occupancy >= BLOCKED_FROM)).any():
        raise BadInput("a wall costs 0, and no other cell does")


def _jpeg(picture: Picture) -> bytes:
    """The picture as its file stores it, so that it lies on the cells."""
    from PIL import Image

    pixels = picture.pixels
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _indices(cells: list[Cell], cols: int) -> NDArray[np.int32]:
    return np.array([row * cols + col for row, col in cells], np.int32)
