"""Opens a recording in whichever format it has."""

from __future__ import annotations

import os
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming
from gridpilot.geometry import Pose
from gridpilot.recordings.carmen import CarmenLog
from gridpilot.recordings.recording import BagSettings, Recording
from gridpilot.share import share_dir

BAG_SUFFIXES = ".bag", ".active", ".db3", ".mcap", ".zstd"
METADATA = "metadata.yaml"
AT_THE_AXLE = Pose()
EXAMPLE = "flat_tour"


def find_recording(name: str) -> Path:
    """The file or folder of that name or, failing that, the shipped example."""
    path = Path(os.path.expanduser(name))
    if name == EXAMPLE and not path.exists():
        return share_dir() / "examples" / f"{EXAMPLE}.clf.xz"
    return path


def recording_files(path: Path) -> list[Path]:
    """The files of a recording, which no output may replace."""
    folder = path.parent if path.name == METADATA else path
    with naming(path):
        return sorted(folder.iterdir()) if folder.is_dir() else [path]


def open_recording(
    path: Path, settings: BagSettings | None = None, mount: Pose = AT_THE_AXLE
) -> Recording:
    """Raises BadInput. `mount` is the lidar's pose on the base, if the recording has none."""
    settings = settings or BagSettings()
    with naming(path):
        path.stat()
        if not (path.is_file() or path.is_dir()):
            raise BadInput("a recording is read twice, so it must be a file or a folder")
        if path.name == METADATA:
            path = path.parent
        if path.is_file() and path.suffix.lower() not in BAG_SUFFIXES:
            if settings != BagSettings():
                raise BadInput("it is not a ROS bag, so it has no topics to choose from")
            return CarmenLog(path, mount)
        try:
            from gridpilot.recordings.bag import Bag
        except ImportError:
            raise BadInput(
                "reading a ROS bag needs the `bags` extra: pip install --upgrade rosbags"
            ) from None
        return Bag(path, settings, mount)
