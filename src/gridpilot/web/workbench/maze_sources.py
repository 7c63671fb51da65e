"""The mazes that the server can offer: the command line's, and shipped, generated or blank ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.maps import find_map, load_map, shipped_maps
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.grid import MAX_SIDE, Cell, Grid
from gridpilot.grid.maze_cells import grid_cell, parse_cell
from gridpilot.web.request import Request
from gridpilot.web.workbench.maze_messages import check_fits, maze_message
from gridpilot.web.workbench.maze_wording import GRAPH, plain_notes

# What the shipped mazes leave to their reader, as the manual gives it on the command line.
SHIPPED_OPTIONS: dict[str, dict[str, Any]] = {
    "lot": {"start": "0,0", "legend": "wall=0,floor=1,goal=9"},
    "numbers_12x12": {"start": "1,1"},
    "star_goal": {"start": "0,0"},
    "terrain": {"start": "0,0", "goal": ["0,4"], "costs": True},
}


def shipped_mazes() -> dict[str, Path]:
    """The shipped maps, less the graphs."""
    return {name: path for name, path in shipped_maps().items() if path.suffix != ".edges"}


def first_maze(options: Mapping[str, Any]) -> tuple[Grid, str]:
    """The maze that the command line names, and its name. Raises BadInput."""
    default = "contest" if options.get("program") else "demo"  # a mouse needs thin walls
    path = find_map(options.get("map_file") or shipped_mazes()[default])
    if path.suffix.lower() == ".edges":
        raise BadInput(f"{path.name}: {GRAPH}")
    given = {key: options[key] for key in ("start", "goal", "legend", "costs") if options.get(key)}
    if path == shipped_mazes().get(path.stem) and not given.keys() & {"legend", "costs"}:
        given = SHIPPED_OPTIONS.get(path.stem, {}) | given
    return _load(path, given), path.name


def shipped(request: Request) -> dict[str, Any]:
    mazes = shipped_mazes()
    name = request.choice("name", list(mazes))
    grid = _load(mazes[name], SHIPPED_OPTIONS.get(name, {}))
    return {"maze": maze_message(grid, mazes[name].name)}


def generated(request: Request) -> dict[str, Any]:
    rows, cols = _size(request)
    seed, loops = request.integer("seed", 0, 2**32 - 1), request.number("loops", 0, 1)
    note = f"generated with seed {seed}" + f" and loops {loops:g}" * bool(loops)
    grid = replace(generate_maze(rows, cols, seed, loops), notes=(note,))
    return {"maze": maze_message(grid, f"maze-{rows}x{cols}-{seed}")}


def blank(request: Request) -> dict[str, Any]:
    """An open floor, with the start on the left and the goal on the right."""
    rows, cols = _size(request)
    if cols < 2:
        raise BadInput("a maze needs at least 2 columns, for its start and its goal")
    start, goal = (rows // 2, cols // 8), (rows // 2, cols - 1 - cols // 8)
    grid = Grid(np.zeros((rows, cols), np.int8), start=start, goals=(goal,), scaled=False)
    return {"maze": maze_message(grid, f"blank-{rows}x{cols}")}


def with_marks(grid: Grid, start: Cell | None, goals: list[Cell]) -> Grid:
    """The maze with the user's marks in place of its own. A contest maze counts its rooms."""
    return replace(
        grid,
        start=grid_cell(grid, start, "start") if start else grid.start,
        goals=tuple(grid_cell(grid, goal, "goal") for goal in goals) or grid.goals,
    )


def _load(path: Path, given: Mapping[str, Any]) -> Grid:
    start = parse_cell(given["start"], "start") if "start" in given else None
    goals = [parse_cell(goal, "goal") for goal in given.get("goal", ())]
    first_goal, costs = next(iter(goals), None), bool(given.get("costs"))
    grid = load_map(path, given.get("legend"), start=start, goal=first_goal, costs=costs)
    return replace(with_marks(grid, start, goals), notes=plain_notes(grid.notes))


def _size(request: Request) -> tuple[int, int]:
    size = request.integer("rows", 1, MAX_SIDE), request.integer("cols", 1, MAX_SIDE)
    check_fits(*size)
    return size
