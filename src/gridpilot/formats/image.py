"""Pictures of maps: a pixel is a cell, and its shade gives the occupancy."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from gridpilot.errors import BadInput
from gridpilot.formats.legend import FLOOR, UNKNOWN_ROLE, WALL
from gridpilot.formats.metadata import KEY, metadata_of, with_metadata
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Cell, Grid, check_size

SAVED_SHADES = {OCCUPIED: 0, UNKNOWN: 205, FREE: 254}  # what ROS map savers write
MAX_YAML_BYTES = 2**20
HEADER_BYTES, HEADER_READS = 2**26, 100_000  # the most that may come before an image's pixels
BYTES_A_PIXEL, READS_A_PIXEL = 32, 4  # more than any format takes, be it text or run-length coded
MODE_KEY = f"{KEY}-mode"
# How a legend overrules the reading of an image: as a maze with dark or light walls, or as a map.
PICTURE_LEGENDS = {
    **dict.fromkeys(product(("DARK", "BLACK"), [WALL]), "dark"),
    **dict.fromkeys(product(("LIGHT", "WHITE"), [FLOOR]), "dark"),
    **dict.fromkeys(product(("LIGHT", "WHITE"), [WALL]), "light"),
    **dict.fromkeys(product(("DARK", "BLACK"), [FLOOR]), "light"),
    **dict.fromkeys(product(("GREY", "GRAY"), [UNKNOWN_ROLE]), "map"),
}


@dataclass(frozen=True)
class Shading:
    """How shades become occupancy. The names and rules are map_server's."""

    mode: str = "trinary"
    negate: bool = False
    free_thresh: float = 0.196
    occupied_thresh: float = 0.65

    def table(self) -> NDArray[np.int8]:
        """The occupancy of each of the 256 shades."""
        shades = np.arange(256)
        if self.mode == "raw":
            return np.where(shades <= OCCUPIED, shades, UNKNOWN).astype(np.int8)
        darkness = (shades if self.negate else 255 - shades) / 255
        table = np.full(256, UNKNOWN, np.int8)
        low, high = self.free_thresh, self.occupied_thresh
        if self.mode == "scale" and low < high:
            table[:] = np.rint(((darkness - low) / (high - low)).clip(0, 1) * OCCUPIED)
        table[darkness <= low] = FREE
        table[darkness >= high] = OCCUPIED
        return table


class _MeteredFile(io.BufferedReader):
    """A file that raises BadInput once Pillow has read more than an image could need.

    Pillow skips junk in a header a byte at a time, and reads all of a pipe or a WebP file at once.
    """

    bytes_left: int = HEADER_BYTES
    reads_left: int = HEADER_READS

    def allow(self, pixels: int) -> None:
        self.bytes_left = HEADER_BYTES + BYTES_A_PIXEL * pixels
        self.reads_left += READS_A_PIXEL * pixels

    def read(self, size: int | None = -1) -> bytes:
        most = self.bytes_left + 1
        data = super().read(most if size is None or size < 0 else min(size, most))
        self.bytes_left -= len(data)
        self.reads_left -= 1
        if min(self.bytes_left, self.reads_left) < 0:
            raise BadInput("the file is over the limit of what an image may hold besides pixels")
        return data


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Decode an image, after checking the size that its header states."""
    # Our size limit takes the place of Pillow's, which is lower.
    pillow_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with _MeteredFile(io.FileIO(path)) as file, Image.open(file) as image:
            check_size(image.height, image.width)
            file.allow(image.height * image.width)
            image.load()
            yield image
    except UnidentifiedImageError:
        raise BadInput("not an image that can be read") from None
    except BadInput:
        raise
    except (ValueError, SyntaxError, EOFError) as error:
        raise BadInput(f"the image is damaged: {error}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = pillow_limit


def occupancy_of(
    image: Image.Image, shading: Shading, keeps_unknown: bool = True
) -> tuple[NDArray[np.int8], list[str]]:
    """The cells of an image, and notes for the user.

    With `keeps_unknown`, the grey of a saved map is unknown whatever the thresholds say.
    """
    alpha = None
    if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode.endswith("A") or "transparency" in image.info:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    grey = image if image.mode == "L" else image.convert("L")
    table, notes = shading.table(), []
    unknown_shade = SAVED_SHADES[UNKNOWN]
    may_be_saved = shading.mode == "trinary" and not shading.negate
    if keeps_unknown and may_be_saved and table[unknown_shade] != UNKNOWN:
        used = set(np.flatnonzero(grey.histogram()).tolist())
        if unknown_shade in used and used <= set(SAVED_SHADES.values()):
            table[unknown_shade] = UNKNOWN
            notes.append(f"grey {unknown_shade} is read as unknown, as the map saver meant it")
    cells = np.array(grey.point(table.view(np.uint8).tolist())).view(np.int8)
    if alpha is not None and shading.mode != "raw":
        cells[np.asarray(alpha) < 255] = UNKNOWN
    return cells, notes


def image_of(grid: Grid) -> tuple[Image.Image, str]:
    """A lossless picture of the map, and its map_server mode: trinary or raw."""
    raw = Image.fromarray(np.ascontiguousarray(grid.occupancy).view(np.uint8))
    shades = {value % 256: shade for value, shade in SAVED_SHADES.items()}
    if set(np.flatnonzero(raw.histogram()).tolist()) <= set(shades):
        return raw.point([shades.get(value, 0) for value in range(256)]), "trinary"
    return raw, "raw"


def read_image(
    path: Path, legend: dict[str, str], start: Cell | None = None, goal: Cell | None = None
) -> Grid:
    """An image with no YAML file: a map that was saved as one, or else a picture of a maze."""
    if not legend.items() <= PICTURE_LEGENDS.keys():
        legend = {}  # it is meant for a text maze, such as the other of a map and a world
    choice = next((PICTURE_LEGENDS[entry] for entry in legend.items()), None)
    with opened(path) as image:
        if KEY not in image.info and choice != "map" and (choice or not _is_map(path, image)):
            from gridpilot.formats.picture.reading import read_picture  # it imports SciPy

            return read_picture(image, choice == "light" if choice else None, start, goal)
        raw = image.info.get(MODE_KEY) == "raw"
        cells, _ = occupancy_of(image, Shading("raw" if raw else "trinary"))
        if KEY in image.info:
            return with_metadata(Grid(cells, scaled=False), image.info[KEY])
    notes = ["read as a picture: a pixel is a cell, dark is wall, white is floor, grey is unknown"]
    if path.with_suffix(".yaml").is_file():
        notes.append(f"it has no scale; {path.with_suffix('.yaml').name} beside it may give one")
    return Grid(cells, notes=tuple(notes), scaled=False)


def _is_map(path: Path, image: Image.Image) -> bool:
    """Whether a YAML file beside it names it, or it has a map saver's shades, or is tiny."""
    for beside in (path.with_suffix(".yaml"), path.with_suffix(".yml")):
        is_small = beside.is_file() and beside.stat().st_size <= MAX_YAML_BYTES
        if is_small and os.fsencode(path.name) in beside.read_bytes():
            return True
    if min(image.size) < 3:
        return True
    if image.format in ("JPEG", "MPO") or image.mode.startswith("I"):
        return False
    counts = (image if image.mode == "L" else image.convert("L")).histogram()
    wall, unknown, floor = (counts[SAVED_SHADES[value]] for value in (OCCUPIED, UNKNOWN, FREE))
    white, total = counts[255], sum(counts)
    saved = wall + unknown + floor + white  # an editor may have made some floor white
    if floor > white and saved == total:
        return True
    # A retouched map still has much unknown space. Grey lines on white have no black beside them.
    return saved > 0.85 * total and unknown > (0.02 if wall else 0.5) * total


def write_png(grid: Grid, path: Path) -> None:
    image, mode = image_of(grid)
    text = PngImagePlugin.PngInfo()
    text.add_text(KEY, json.dumps(metadata_of(grid)))
    text.add_text(MODE_KEY, mode)
    image.save(path, "PNG", pnginfo=text)
