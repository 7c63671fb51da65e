"""What `locate` and `map` have in common: a recording goes in, and poses and a picture come out."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.formats.files import check_outputs, whole_file
from gridpilot.formats.signal_guard import SignalGuard
from gridpilot.geometry import Pose
from gridpilot.recordings.files import find_recording, open_recording, recording_files
from gridpilot.recordings.recording import BagSettings, Frame, Recording
from gridpilot.robot.model import Robot, load_robot, robot_file
from gridpilot.view.picture_files import check_picture

PROGRESS_PERIODS = 0.2, 5.0  # s between reports in a terminal, and elsewhere


def replay_options(command: Any) -> Any:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        options_of(BagSettings),
        click.option("--robot", help="A preset or robot file: its radius and lidar mounting."),
        click.option("--picture", metavar="FILE", help="Draw the track on the map as a PNG."),
        click.option("--poses", metavar="FILE", help="Write the pose at every scan as CSV."),
    ):
        command = option(command)
    return command


class Replaying:
    """Takes the options of `replay_options`, and refuses a bad output before the run.

    `inputs` and `outputs` are the command's other files.
    """

    def __init__(
        self,
        recording_file: str,
        options: Mapping[str, Any],
        inputs: Iterable[Path] = (),
        outputs: Iterable[Path] = (),
    ) -> None:
        poses, picture, robot = options["poses"], options["picture"], options["robot"]
        self.path = find_recording(recording_file)
        self.picture = check_picture(picture, (".png",)) if picture else None
        self._poses = Path(os.path.expanduser(poses)) if poses else None
        self._topics = BagSettings.from_values(options)
        inputs = [*recording_files(self.path), *inputs, *([robot_file(robot)] if robot else [])]
        check_outputs(filter(None, (*outputs, self._poses, self.picture)), inputs, overwrite=True)
        self.robot = load_robot(robot) if robot else Robot()

    @contextmanager
    def opened(self) -> Iterator[Recording]:
        """The recording. A signal ends the block by an exception, so no unpacked bag is left."""
        name = click.format_filename(self.path)
        with SignalGuard(name) as guard, guard.interruptible():
            recording = open_recording(self.path, self._topics, self.robot.lidar_mount)
            for note in recording.notes:
                click.echo(f"{name}: {note}", err=True)
            yield recording

    def save_poses(self, rows: Iterable[tuple[float, Pose, str]], more_columns: str = "") -> None:
        """If they are wanted. A row is the time, the pose, and the text of any more columns."""
        if self._poses:
            with (
                whole_file(self._poses, overwrite=True) as draft,
                draft.open("w", encoding="utf-8", newline="\n") as file,
            ):
                file.write(f"t,x,y,yaw{more_columns}\n")
                for stamp, (x, y, yaw), more in rows:
                    file.write(f"{stamp:.6f},{x:.4f},{y:.4f},{yaw:.5f}{more}\n")


def with_progress(recording: Recording, remark: Callable[[], str] = str) -> Iterator[Frame]:
    """The frames, with a count of those that are done on stderr."""
    in_terminal, reported = sys.stderr.isatty(), time.monotonic()
    for count, frame in enumerate(recording, 1):
        yield frame
        is_last = count == len(recording)
        if is_last or time.monotonic() - reported > PROGRESS_PERIODS[not in_terminal]:
            reported = time.monotonic()
            text = f"scan {count:,} of {len(recording):,}{remark()}"
            ends_line = is_last or not in_terminal
            click.echo(f"\r{text}" if in_terminal else text, nl=ends_line, err=True)
