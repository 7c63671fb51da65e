"""Reads an Upload with the usual readers. It runs as a program, in a folder of its own.

Files are stored under names of ours, so nothing that was uploaded is ever taken as a path.
"""

from __future__ import annotations

import io
import pickle
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming
from gridpilot.formats.maps import IMAGES, YAML, load_map
from gridpilot.grid.grid import Cell, Grid
from gridpilot.grid.maze_cells import parse_cell
from gridpilot.view.printable import printable
from gridpilot.web.workbench.maze_messages import MAX_CELLS, check_fits, maze_message
from gridpilot.web.workbench.maze_sources import with_marks
from gridpilot.web.workbench.maze_upload import ANSWER, QUESTION, Upload
from gridpilot.web.workbench.maze_wording import GRAPH, plain_notes, problem_message

# Pillow goes by a file's content, and would hand PostScript to another program.
IMAGE_FORMATS = ("PNG", "PPM", "BMP", "GIF", "TIFF", "JPEG", "WEBP")


class ImageMissing(BadInput):
    """A map_server YAML file came without its image."""


class Reader:
    """Reads one upload, in `folder`."""

    def __init__(self, upload: Upload, folder: Path) -> None:
        self._upload, self._folder = upload, folder
        self._labels: dict[Path, str] = {}  # the user's name for each stored file

    def reply(self) -> dict[str, Any]:
        name = next((n for n in self._upload.files if _suffix(n) in YAML), None)
        name = next(iter(self._upload.files)) if name is None else name
        kind = "map" if _suffix(name) in YAML else "picture" if _suffix(name) in IMAGES else "text"
        try:
            grid = self._read(name, kind)
            with naming(name):
                return {"maze": maze_message(grid, name), "kind": kind}
        except BadInput as error:
            words = str(error)
            for path, label in self._labels.items():
                words = words.replace(str(path), label)
            needs_image = isinstance(error, ImageMissing)
            return problem_message(words) | {"kind": kind, "needsImage": needs_image}

    def _read(self, name: str, kind: str) -> Grid:
        if _suffix(name) == ".edges":
            raise BadInput(f"{name}: {GRAPH}")
        upload, path = self._upload, self._store(name)
        start, goal = _cell(upload.start, "start"), _cell(upload.goal, "goal")
        if kind == "map":
            grid = self._read_map(path)
        else:
            grid = load_map(path, upload.legend, start=start, goal=goal, costs=upload.costs)
        notes = plain_notes(grid.notes)
        if unused := [each for each in upload.files if each not in self._labels.values()]:
            notes += (f"one maze is opened at a time, so not {' or '.join(unused)}",)
        return replace(with_marks(grid, start, [goal] if goal else []), notes=notes)

    def _read_map(self, path: Path) -> Grid:
        from gridpilot.formats.map_server import image_name, read_map_server

        with naming(path):
            wanted = printable(image_name(path))
        images = [name for name in self._upload.files if _suffix(name) in IMAGES]
        named = [name for name in self._upload.files if name.lower() == wanted.lower()]
        named = [name for name in named if _suffix(name) not in YAML]
        if not named and len(images) != 1:
            raise ImageMissing(f"{path} needs its image, {wanted}")
        chosen = (named or images)[0]
        picture = self._store(chosen, is_image=True)
        with naming(path):
            grid = read_map_server(path, picture=picture)
        note = f"it names {wanted}, and {chosen} is used in its place"
        return grid if named else replace(grid, notes=(*grid.notes, note))

    def _store(self, name: str, is_image: bool = False) -> Path:
        """Write a file under a name of ours, with its suffix if that decides how it is read."""
        data, suffix = self._upload.files[name], _suffix(name)
        known = suffix if suffix in (*YAML, *IMAGES, ".num") else ".txt"
        path = self._folder / f"upload{len(self._labels)}{known}"
        self._labels[path] = name
        with naming(path):
            (_check_image if is_image or suffix in IMAGES else _check_text)(data)
            path.write_bytes(data)
        return path


def _suffix(name: str) -> str:
    return PureWindowsPath(name).suffix.lower()


def _cell(text: str, name: str) -> Cell | None:
    try:
        return parse_cell(text, name) if text else None
    except BadInput:
        raise BadInput(f"the {name} must be a row and a column, such as 0,4") from None


def _check_image(data: bytes) -> None:
    """Refuse, by its header, an image that is too large or of another format."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            cols, rows = image.size
    except (OSError, ValueError, SyntaxError, EOFError):
        raise BadInput("not an image that can be read") from None
    check_fits(rows, cols)


def _check_text(data: bytes) -> None:
    """Short rows are filled to the longest, so a small file could make a huge maze."""
    lines = [line for line in data.splitlines() if line.strip()]
    if len(lines) * max(map(len, lines), default=0) > 4 * MAX_CELLS:
        raise BadInput(f"it is too large: the workbench takes {MAX_CELLS:,} cells")


if __name__ == "__main__":
    reader = Reader(pickle.loads(Path(QUESTION).read_bytes()), Path.cwd())
    Path(ANSWER).write_bytes(pickle.dumps(reader.reply()))
