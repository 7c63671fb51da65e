"""Pictures of maps: a pixel is a cell, and its shade gives the occupancy."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from gridpilot.errors import BadInput
from gridpilot.formats.files import MAX_YAML_BYTES
from gridpilot.formats.legend import FLOOR, UNKNOWN_ROLE, WALL
from gridpilot.formats.metadata import KEY, metadata_of, with_metadata
from gridpilot.formats.shades import SAVED_SHADES, Greys, Shading, occupancy_of, shades_of
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Cell, Grid, check_size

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


def greys_of(image: Image.Image) -> Greys:
    is_transparent = None
    if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode.endswith("A") or "transparency" in image.info:
        image = image.convert("RGBA")
        is_transparent = np.asarray(image.getchannel("A")) < 255
    grey = image if image.mode == "L" else image.convert("L")
    return Greys(bytearray(grey.tobytes()), (grey.height, grey.width), is_transparent)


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
        cells, _ = occupancy_of(greys_of(image), Shading("raw" if raw else "trinary"))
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
    shades, mode = shades_of(grid)
    text = PngImagePlugin.PngInfo()
    text.add_text(KEY, json.dumps(metadata_of(grid)))
    text.add_text(MODE_KEY, mode)
    Image.frombuffer("L", grid.shape[::-1], shades).save(path, "PNG", pnginfo=text)
