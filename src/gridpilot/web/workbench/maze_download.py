"""Writes a page's maze as `gridpilot convert` would, and says what each format would lose."""

from __future__ import annotations

import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.any_text import text_of
from gridpilot.formats.maps import save_map
from gridpilot.formats.micromouse import contest_maze
from gridpilot.grid.grid import BLOCKED_FROM, FREE, OCCUPIED, UNKNOWN, Grid
from gridpilot.grid.scale import CORRIDOR, at_scale
from gridpilot.web.request import Request
from gridpilot.web.workbench.desk import Desk
from gridpilot.web.workbench.maze_messages import check_fits

FORMATS = {
    "txt": "Text",
    "png": "PNG image",
    "yaml": "ROS map with its image",
    "num": "Maze for mms",
    "sdf": "Gazebo world",
}


def attach(desk: Desk) -> None:
    def radius() -> float:
        from gridpilot.robot.model import RobotChoice, load_robot

        return load_robot(desk.options.get("robot") or RobotChoice.robot).radius

    def list_formats(request: Request) -> dict[str, Any]:
        return {"formats": [_describe(desk.grid, suffix, radius()) for suffix in FORMATS]}

    def download(request: Request) -> dict[str, Any]:
        suffix = request.choice("format", list(FORMATS))
        return write(fitted(desk.grid, suffix, radius())[0], suffix)

    desk.viewer.on("maze.formats", list_formats)
    desk.viewer.on("maze.download", download)


def fitted(grid: Grid, suffix: str, radius: float) -> tuple[Grid, list[str]]:
    """As much of the maze as a format can hold, and a sentence for each change.

    A maze that needs a scale gets one for a robot of `radius`. Raises BadInput if it cannot fit.
    """
    changes = []
    if grid.costs is not None and suffix != "txt":
        grid = replace(grid, costs=None)
        changes.append("Loses the terrain's costs.")
    has_unknown = bool((grid.occupancy == UNKNOWN).any())
    if has_unknown and (grid.costs is not None or suffix in ("num", "sdf")):
        costs = None if grid.costs is None else np.where(grid.blocked(), 0.0, grid.costs)
        occupancy = np.where(grid.occupancy == UNKNOWN, np.int8(OCCUPIED), grid.occupancy)
        grid = replace(grid, occupancy=occupancy, costs=costs)
        changes.append("Unknown cells become walls.")
    is_shaded = (grid.occupancy > FREE) & (grid.occupancy < OCCUPIED)
    if suffix not in ("png", "yaml") and is_shaded.any():
        plain = np.where(grid.occupancy >= BLOCKED_FROM, np.int8(OCCUPIED), np.int8(FREE))
        grid = replace(grid, occupancy=np.where(is_shaded, plain, grid.occupancy))
        changes.append("Shades of occupancy become wall or floor.")
    if suffix == "num":
        return _for_mms(grid, changes)
    if suffix in ("yaml", "sdf") and not grid.scaled:
        grid = _in_metres(grid, radius, changes)
    elif grid.picture:
        changes.append("Holds the walls as they were read, and not the picture.")
    if suffix == "sdf":
        changes.append("Holds only the walls, and cannot be opened here again.")
    return grid, changes


def write(grid: Grid, suffix: str) -> dict[str, Any]:
    """The file's `data`; for YAML, also an `image` and the `imageName` that it must have."""
    if suffix == "txt":
        return {"data": text_of(grid)}
    if suffix == "sdf":
        from gridpilot.sim.gazebo.world import world_sdf

        return {"data": world_sdf(grid).encode()}
    with tempfile.TemporaryDirectory(prefix="gridpilot-") as folder:
        path = Path(folder, f"map.{suffix}")
        if suffix != "yaml":
            save_map(grid, path)
            return {"data": path.read_bytes()}
        from gridpilot.formats.map_server import write_map_server

        # A browser saves a second map.pgm as "map (1).pgm", and its YAML file would then name the
        # first one. Named after its cells, an image can be mistaken only for its equal.
        checksum = zlib.crc32(grid.occupancy.tobytes(), grid.shape[1])
        image = path.with_name(f"map-{checksum:08x}.pgm")
        write_map_server(grid, path, image, overwrite=False)
        return {"data": path.read_bytes(), "image": image.read_bytes(), "imageName": image.name}


def _describe(grid: Grid, suffix: str, radius: float) -> dict[str, Any]:
    entry = {"format": suffix, "title": FORMATS[suffix]}
    try:
        return entry | {"changes": fitted(grid, suffix, radius)[1]}
    except BadInput as error:
        return entry | {"refusal": str(error)}


def _for_mms(grid: Grid, changes: list[str]) -> tuple[Grid, list[str]]:
    maze = contest_maze(grid)
    if grid.scaled:
        changes.append("Loses the resolution and the origin.")
    if (maze.start, set(maze.goals)) != (grid.start, set(grid.goals)):
        changes.append("The start becomes the bottom-left cell, and the goal the centre.")
    if not (grid.blocked()[[0, -1]].all() and grid.blocked()[:, [0, -1]].all()):
        changes.append("The outer wall is closed.")
    if not grid.thin_walls:
        changes.append("The walls become thin, between the cells.")
    return maze, changes


def _in_metres(grid: Grid, radius: float, changes: list[str]) -> Grid:
    if grid.thin_walls:
        rows, cols = (side // 2 * (CORRIDOR + 1) + 1 for side in grid.shape)
        check_fits(rows, cols)
    scaled = at_scale(grid, radius)
    changes.append(f"Gets a scale that fits the robot: a cell is {scaled.pitch:g} m.")
    if grid.thin_walls:
        changes.append(f"Each cell and its wall become {CORRIDOR + 1} x {CORRIDOR + 1} pixels.")
    elif (scaled.start, scaled.goals) != (grid.start, grid.goals):
        changes.append("The start and the goal move to where the robot has room.")
    return scaled
