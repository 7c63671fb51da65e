"""Loads and saves a map in whichever format its file has."""

from __future__ import annotations

import os
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats import micromouse, movingai
from gridpilot.formats.files import naming, read_text, whole_file
from gridpilot.formats.legend import Legend, parse_legend
from gridpilot.formats.lines import check_size_line, split_lines
from gridpilot.formats.text import maze_text, read_maze
from gridpilot.grid.grid import Cell, Grid
from gridpilot.share import share_dir

YAML = (".yaml", ".yml")
IMAGES = (".png", ".pgm", ".pbm", ".ppm", ".pnm", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff")
HEADER_CHARS = 1000  # characters in which a header must state the size


def shipped_maps() -> dict[str, Path]:
    """The maps that come with gridpilot, by name."""
    paths = sorted((share_dir() / "maps").iterdir())
    return {path.stem: path for path in paths if path.suffix not in (".pgm", ".md")}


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
    path: str | os.PathLike[str],
    legend: Legend | None = None,
    *,
    start: Cell | None = None,
    goal: Cell | None = None,
) -> Grid:
    """Read a map or maze in any supported format. Its `notes` say how it was read.

    Args:
        path: a file, or the name of a shipped map.
        legend: what a text maze's symbols mean, as "wall=1,floor=0" or as a dict.
        start, goal: cells that will be used as such. They are evidence of which symbol
            is the floor, and do not change the map's own marks.

    Raises:
        BadInput: naming the file, the line and the cause.
    """
    file, roles = find_map(path), parse_legend(legend)
    suffix = file.suffix.lower()
    with naming(file):
        # Pillow and PyYAML are imported only for the files that need them.
        if suffix in YAML:
            from gridpilot.formats.map_server import read_map_server

            return read_map_server(file)
        if suffix in IMAGES:
            from gridpilot.formats.image import read_image

            return read_image(file)
        if file.is_file():  # a pipe can be read only once
            with file.open(encoding="utf-8-sig") as stream:
                head = stream.read(HEADER_CHARS)
            movingai.declared_size(head)
            check_size_line(head)
        text = read_text(file)
        size, lines = movingai.declared_size(text[:HEADER_CHARS]), split_lines(text)
        del text
        if size:
            return movingai.read_movingai(lines, *size)
        if suffix == ".num" or micromouse.is_num(lines):
            return micromouse.read_num(lines)
        if not roles and micromouse.is_drawn(lines):
            return micromouse.read_drawn(lines)
        return read_maze(lines, roles, start, goal)


def save_map(grid: Grid, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Write a map as map_server (.yaml, with a .pgm beside it), .png or .txt.

    `load_map` gives back the same cells, scale and marks. A file appears whole or not at all.
    Raises BadInput, also for a file that exists, unless `overwrite` is set.
    """
    file = Path(os.path.expanduser(path))
    suffix = file.suffix.lower()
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
    else:
        raise BadInput(f"{file}: the name must end in .yaml, .png or .txt, which sets the format")


def text_of(grid: Grid) -> bytes:
    """What a .txt file of the map holds."""
    if not grid.thin_walls or grid.start is None or grid.start in grid.goals:
        return maze_text(grid)
    marks = {grid.start: "S", **dict.fromkeys(grid.goals, "G")}
    return micromouse.drawn_text(grid, marks).encode()
