"""ROS map_server maps: a YAML file that names an image."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path, PureWindowsPath

import yaml

from gridpilot.errors import BadInput
from gridpilot.formats.files import MAX_YAML_BYTES, naming, read_text, whole_files
from gridpilot.formats.keys import Keys
from gridpilot.formats.metadata import KEY, metadata_of, with_metadata
from gridpilot.formats.shades import Greys, Shading, occupancy_of, shades_of
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid, check_size

MODES = ("trinary", "scale", "raw")
REQUIRED = ("image", "resolution", "origin")
PGM_HEADER = re.compile(rb"P5\s+(?:#[^\r\n]*[\r\n]\s*)*(\d{1,9})\s+(\d{1,9})\s+255\s")
PGM_HEADER_BYTES = 300


def read_map_server(path: Path, is_mask: bool = False, picture: Path | None = None) -> Grid:
    """A mask is read by map_server's rules alone, with no regard for how maps are saved.

    With `picture`, that image is read, and the one that the file names is never looked for.
    """
    text = read_text(path, MAX_YAML_BYTES)
    keys = Keys(text, REQUIRED)
    notes: list[str] = []
    resolution = keys.number("resolution")
    if not 0 < resolution < math.inf:
        raise keys.fault("resolution", "a positive number of metres")
    origin, shading = _origin(keys, notes), _shading(keys, notes)
    picture = picture or _find_image(path, keys, notes)
    with naming(picture):
        cells, remarks = occupancy_of(_read_greys(picture), shading, keeps_unknown=not is_mask)
    grid = Grid(cells, resolution, origin, notes=(*notes, *remarks))
    return with_metadata(grid, keys.text(KEY)) if KEY in keys.nodes else grid


def _read_greys(picture: Path) -> Greys:
    """A map saver's PGM file needs no decoding, which spares a robot's process 5 MB of Pillow."""
    with picture.open("rb") as file:
        if header := PGM_HEADER.match(file.read(PGM_HEADER_BYTES)):
            cols, rows = map(int, header.groups())
            check_size(rows, cols)
            if picture.stat().st_size - file.seek(header.end()) >= rows * cols:
                file.readinto(shades := bytearray(rows * cols))
                return Greys(shades, (rows, cols))
    from gridpilot.formats.image import greys_of, opened

    with opened(picture) as image:
        return greys_of(image)


def _origin(keys: Keys, notes: list[str]) -> Pose:
    try:
        x, y, yaw = (
            float(node.value.lower().replace(".nan", "nan")) for node in keys.nodes["origin"].value
        )
    except (ValueError, AttributeError):
        raise keys.fault("origin", "three numbers, [x, y, yaw]") from None
    if math.isnan(yaw):
        yaw = 0.0
        notes.append("the origin's yaw is not a number, and is read as 0")
    if not all(map(math.isfinite, (x, y, yaw))):
        raise keys.fault("origin", "finite")
    return Pose(x, y, yaw)


def _shading(keys: Keys, notes: list[str]) -> Shading:
    mode = keys.text("mode", "trinary").lower()
    if mode not in MODES:
        raise keys.fault("mode", f"one of {', '.join(MODES)}")
    negate = keys.switch("negate")
    limits = {}
    for key in ("free_thresh", "occupied_thresh"):
        limits[key] = keys.number(key, getattr(Shading, key))
        if not 0 <= limits[key] <= 1:
            raise keys.fault(key, "from 0 to 1")
        if key not in keys.nodes:
            notes.append(f"{key} is not given, and is taken as {limits[key]}")
    if mode != "raw" and limits["free_thresh"] > limits["occupied_thresh"]:
        raise BadInput("free_thresh must not be above occupied_thresh")
    return Shading(mode, negate, **limits)


def _find_image(path: Path, keys: Keys, notes: list[str]) -> Path:
    for name in (keys.verbatim("image"), keys.text("image")):
        named = path.parent / name
        if named.is_file():
            return named
        beside = path.parent / PureWindowsPath(name).name  # splits at either kind of slash
        if beside.is_file():
            notes.append(f"there is no {name}, so {beside.name} beside the YAML file is used")
            return beside
    raise keys.fault("image", "a file that exists")


def image_path(path: Path) -> Path:
    """The image that a map's YAML file names."""
    return _find_image(path, Keys(read_text(path, MAX_YAML_BYTES), REQUIRED), [])


def image_name(path: Path) -> str:
    """The name of that image without its folders. The image need not exist."""
    return PureWindowsPath(Keys(read_text(path, MAX_YAML_BYTES), REQUIRED).verbatim("image")).name


def write_map_server(grid: Grid, path: Path, picture: Path, overwrite: bool) -> None:
    """Write the YAML file at `path`, and its PGM image at `picture`, in the same folder."""
    shades, mode = shades_of(grid)
    values = {
        "mode": mode,
        "resolution": float(grid.resolution),
        "origin": list(grid.origin),
        "negate": 0,
        "occupied_thresh": Shading.occupied_thresh,
        "free_thresh": Shading.free_thresh,
    }
    metadata = {name: value for name, value in metadata_of(grid).items() if name not in values}
    if not grid.scaled:
        metadata["scaled"] = False
    if metadata:
        values[KEY] = json.dumps(metadata)
    text = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=math.inf)
    # The image comes first, so that the YAML file never names one that is not there.
    with whole_files([picture, path], overwrite) as (image_draft, yaml_draft):
        yaml_draft.write_text(_image_line(path, picture) + text, encoding="utf-8")
        image_draft.write_bytes(b"P5\n%d %d\n255\n" % grid.shape[::-1] + shades)


def _image_line(path: Path, picture: Path) -> str:
    name = picture.name
    # If `path` is a symlink into another folder, the image must be found from there too.
    if path.resolve().with_name(name).resolve() != picture.resolve():
        name = str(picture.resolve())
    if re.fullmatch(r"\w[\w.-]*", name):
        return f"image: {name}\n"
    return "image: " + yaml.safe_dump(name, default_style='"', allow_unicode=True, width=math.inf)
