"""Loads and saves a map in whichever format its file has."""

from __future__ import annotations

import os
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats import micromouse, movingai
from gridpilot.formats.costs import costs_text
from gridpilot.formats.files import BLOCK_BYTES, naming, read_text, whole_file
from gridpilot.formats.in_memory import Cells, read_cells, text_of_strings
from gridpilot.formats.legend import Legend, parse_legend
from gridpilot.formats.lines import split_lines
from gridpilot.formats.map_size import MapCheck
from gridpilot.formats.text import maze_text, read_maze
from gridpilot.grid.grid import Cell, Grid
from gridpilot.share import share_dir

YAML = (".yaml", ".yml")
IMAGES: tuple[str, ...] = (".png", ".pgm", ".pbm", ".ppm", ".pnm", ".bmp", ".gif", ".tif", ".tiff")
IMAGES += (".jpg", ".jpeg", ".jfif", ".webp")
LONGEST_PATH = 32_767  # characters, which Windows allows
NO_COSTS = "--costs is for a grid of numbers, and this format has none"


def shipped_maps() -> dict[str, Path]:
    """The maps that come with gridpilot, by name."""
    paths = sorted((share_dir() / "maps").iterdir())
    images = {path.stem for path in paths if path.suffix in YAML}  # these belong to a YAML file
    return {
        path.stem: path
        for path in paths
        if path.suffix in YAML or (path.stem not in images and path.suffix != ".md")
    }


def find_map(name: str | os.PathLike[str]) -> Path:
    """The file of that name or, failing that, the shipped map: `demo` or `demo.txt`."""
    path = Path(os.path.expanduser(name))
    if os.path.exists(path) and not path.is_dir():
        return path
    shipped = shipped_maps()
    for each in shipped.values():
        if str(name) in (each.stem, each.name):
            return each
    problem = "a folder, not a map" if os.path.isdir(path) else "no such file"
    raise BadInput(f"{name}: {problem}. The shipped maps are {', '.join(shipped)}")


def files_read(name: str | os.PathLike[str]) -> list[Path]:
    """The files that `load_map` reads for a map: its own, and the image that a YAML file names."""
    file = find_map(name)
    if file.suffix.lower() not in YAML or not file.is_file():  # a pipe can be read only once
        return [file]
    from gridpilot.formats.map_server import image_path

    with naming(file):
        return [file, image_path(file)]


def files_written(path: Path) -> list[Path]:
    """The files that `save_map` writes for `path`."""
    return [path, _image_beside(path)] if path.suffix.lower() in YAML else [path]


def _image_beside(path: Path) -> Path:
    return path.with_suffix(".pgm")


def load_map(
    path: str | os.PathLike[str] | Cells,
    legend: Legend | None = None,
    *,
    start: Cell | None = None,
    goal: Cell | None = None,
    costs: bool = False,
) -> Grid:
    """Read a map or maze in any supported format. Its `notes` say how it was read.

    Args:
        path: a file, or the name of a shipped map. Or the maze itself, which is read as a file
            would be: a list of strings or of lists, an array, or a string of several lines.
        legend: what a text maze's symbols mean, as "wall=1,floor=0" or as a dict.
        start, goal: cells that will be used as such. They are evidence of which symbol
            is the floor, and do not change the map's own marks.
        costs: read each number as the cost of entering its cell, and 0 as a wall.

    Raises:
        BadInput: naming the file, the line and the cause.
    """
    roles = parse_legend(legend)
    if not isinstance(path, str | os.PathLike):
        if (text := text_of_strings(path)) is None:
            return read_cells(path, roles, start, goal, costs)
        return _read_text(_checked(text), "", roles, start, goal, costs)
    if isinstance(path, str) and _is_maze_text(path):
        return _read_text("\n".join(_checked(path).splitlines()), "", roles, start, goal, costs)
    file = find_map(path)
    suffix = file.suffix.lower()
    with naming(file):
        if costs and suffix in (*YAML, *IMAGES):
            raise BadInput(NO_COSTS)
        # Pillow and PyYAML are imported only for the files that need them.
        if suffix in YAML:
            from gridpilot.formats.map_server import read_map_server

            return read_map_server(file)
        if suffix in IMAGES:
            from gridpilot.formats.image import read_image

            return read_image(file, roles, start, goal)
        return _read_text(read_text(file, kind=MapCheck), suffix, roles, start, goal, costs)


def _is_maze_text(text: str) -> bool:
    """Whether a string is a maze itself, and not the name of a file."""
    return len(text) > LONGEST_PATH or ("\n" in text.strip() and not os.path.exists(text))


def _checked(text: str) -> str:
    """Hold text from a program to the limits of a file."""
    check = MapCheck()
    for first in range(0, len(text), BLOCK_BYTES):
        check.add(text[first : first + BLOCK_BYTES].encode(errors="replace"))
    return text


def _read_text(
    text: str,
    suffix: str,
    roles: dict[str, str],
    start: Cell | None,
    goal: Cell | None,
    costs: bool,
) -> Grid:
    size, lines = movingai.declared_size(text), split_lines(text)
    del text
    is_drawn = not roles and micromouse.is_drawn(lines)
    if costs and (size or is_drawn or suffix == ".num"):
        raise BadInput(NO_COSTS)
    if size:
        return movingai.read_movingai(lines, *size)
    if suffix == ".num" or (not costs and micromouse.is_num(lines)):
        return micromouse.read_num(lines)
    if is_drawn:
        return micromouse.read_drawn(lines, start, goal)
    return read_maze(lines, roles, start, goal, costs)


def save_map(grid: Grid, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Write a map as map_server (.yaml, with a .pgm beside it), .png, .txt or .num (for mms).

    `load_map` gives back the same cells, scale and marks; from .num, only the inner walls.
    A file appears whole or not at all.
    Raises BadInput, also for a file that exists, unless `overwrite` is set.
    """
    file = Path(os.path.expanduser(path))
    suffix = file.suffix.lower()
    check_holds_costs(grid, file)
    if suffix in YAML:
        from gridpilot.formats.map_server import write_map_server

        write_map_server(grid, file, _image_beside(file), overwrite)
    elif suffix == ".png":
        from gridpilot.formats.image import write_png

        with whole_file(file, overwrite) as draft:
            write_png(grid, draft)
    elif suffix == ".txt":
        with whole_file(file, overwrite) as draft:
            draft.write_bytes(text_of(grid))
    elif suffix == ".num":
        with whole_file(file, overwrite) as draft:
            draft.write_bytes(micromouse.num_text(grid).encode())
    else:
        raise BadInput(
            f"{file}: the name sets the format, and must end in .yaml, .png, .txt or .num"
        )


def check_holds_costs(grid: Grid, path: Path) -> None:
    """Raise BadInput if a file of that name would lose the map's costs."""
    if grid.costs is not None and path.suffix.lower() != ".txt":
        raise BadInput(f"{path}: only a .txt file can hold this map's costs")


def text_of(grid: Grid) -> bytes:
    """What a .txt file of the map holds."""
    if grid.costs is not None:
        return costs_text(grid)
    if not grid.thin_walls or grid.start is None or grid.start in grid.goals:
        return maze_text(grid)
    marks = {grid.start: "S", **dict.fromkeys(grid.goals, "G")}
    return micromouse.drawn_text(grid, marks).encode()
