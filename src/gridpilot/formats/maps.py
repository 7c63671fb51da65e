"""Loads and saves a map in whichever format its file has.

Each format's module is imported only for a file that needs it, to keep a process small.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming, whole_file
from gridpilot.grid.grid import Cell, Grid
from gridpilot.share import share_dir

if TYPE_CHECKING:
    from gridpilot.formats.in_memory import Cells
    from gridpilot.formats.legend import Legend

YAML = (".yaml", ".yml")
IMAGES: tuple[str, ...] = (".png", ".pgm", ".pbm", ".ppm", ".pnm", ".bmp", ".gif", ".tif", ".tiff")
IMAGES += (".jpg", ".jpeg", ".jfif", ".webp")
LONGEST_PATH = 32_767  # characters, which Windows allows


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
    roles = {}
    if legend:
        from gridpilot.formats.legend import parse_legend

        roles = parse_legend(legend)
    if not isinstance(path, str | os.PathLike) or (isinstance(path, str) and _is_maze_text(path)):
        from gridpilot.formats.any_text import read_any_text

        return read_any_text(path, roles, start, goal, costs)
    file = find_map(path)
    suffix = file.suffix.lower()
    with naming(file):
        if costs and suffix in (*YAML, *IMAGES):
            from gridpilot.formats.costs import NO_COSTS

            raise BadInput(NO_COSTS)
        if suffix in YAML:
            from gridpilot.formats.map_server import read_map_server

            return read_map_server(file)
        if suffix in IMAGES:
            from gridpilot.formats.image import read_image

            return read_image(file, roles, start, goal)
        from gridpilot.formats.any_text import read_any_text

        return read_any_text(file, roles, start, goal, costs)


def _is_maze_text(text: str) -> bool:
    """Whether a string is a maze itself, and not the name of a file."""
    return len(text) > LONGEST_PATH or ("\n" in text.strip() and not os.path.exists(text))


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
        from gridpilot.formats.any_text import text_of

        with whole_file(file, overwrite) as draft:
            draft.write_bytes(text_of(grid))
    elif suffix == ".num":
        from gridpilot.formats.micromouse import num_text

        with whole_file(file, overwrite) as draft:
            draft.write_bytes(num_text(grid).encode())
    else:
        raise BadInput(
            f"{file}: the name sets the format, and must end in .yaml, .png, .txt or .num"
        )


def check_holds_costs(grid: Grid, path: Path) -> None:
    """Raise BadInput if a file of that name would lose the map's costs."""
    if grid.costs is not None and path.suffix.lower() != ".txt":
        raise BadInput(f"{path}: only a .txt file can hold this map's costs")
