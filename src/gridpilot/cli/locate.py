"""`gridpilot locate`: the robot's localiser, run on a recording."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import Any

import click
import numpy as np

from gridpilot.cli.options import options_of
from gridpilot.cli.printing import print_json, print_notes
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs, whole_file
from gridpilot.formats.maps import files_read, load_map
from gridpilot.recordings.files import open_recording, recording_files
from gridpilot.recordings.locator import Fix, Locator
from gridpilot.recordings.recording import BagSettings, Recording
from gridpilot.robot.model import Robot, load_robot, robot_file
from gridpilot.sim.scenario import parse_pose
from gridpilot.view.pictures import check_picture
from gridpilot.view.run_picture import save_track_picture

PROGRESS_PERIODS = 0.2, 5.0  # s between reports in a terminal, and elsewhere


@click.command()
@click.argument("recording_file", metavar="RECORDING")
@click.option("--map", "map_file", metavar="MAP", required=True, help="The map to be found on.")
@click.option("--start", metavar="X,Y,YAW", help="A guess of the first pose; by default, search.")
@click.option("--poses", metavar="FILE", help="Write t,x,y,yaw,sure for every scan as CSV.")
@click.option("--picture", metavar="FILE", help="Draw the track on the map as a PNG.")
@click.option("--robot", help="A preset or robot file, for a recording with no lidar mounting.")
@options_of(BagSettings)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    recording_file: str,
    map_file: str,
    start: str | None,
    poses: str | None,
    picture: str | None,
    robot: str | None,
    as_json: bool,
    **topics: Any,
) -> None:
    """Find a robot on a map at each scan of RECORDING, a CARMEN log or a ROS 1 or 2 bag."""
    path = Path(os.path.expanduser(recording_file))
    poses_file = Path(os.path.expanduser(poses)) if poses else None
    picture_file = check_picture(picture, (".png",)) if picture else None
    inputs = [*recording_files(path), *files_read(map_file)]
    inputs += [robot_file(robot)] if robot else []
    check_outputs(filter(None, (poses_file, picture_file)), inputs, overwrite=True)
    model, grid = load_robot(robot) if robot else Robot(), load_map(map_file)
    if not grid.scaled:
        raise BadInput(f"{map_file} has no scale in metres; give a map_server .yaml file")
    first_pose = parse_pose(start) if start else None
    if first_pose and not grid.contains(*grid.world_to_cell(first_pose.x, first_pose.y)):
        raise BadInput(f"the start ({first_pose.x:g}, {first_pose.y:g}) is off the map")
    print_notes(map_file, grid)
    recording = open_recording(path, BagSettings.from_values(topics), model.lidar_mount)
    for note in recording.notes:
        click.echo(f"{click.format_filename(path)}: {note}", err=True)

    fixes = _locate(recording, Locator(grid, model, recording.period, first_pose))
    if poses_file:
        _save_poses(poses_file, fixes)
    if picture_file:
        positions = np.array([fix.pose[:2] for fix in fixes])
        save_track_picture(picture_file, grid, positions, np.array([fix.sure for fix in fixes]))
    _print_result(fixes, recording.notes, as_json)
    sys.exit(0 if any(fix.sure for fix in fixes) else 1)


def _locate(recording: Recording, locator: Locator) -> list[Fix]:
    """The fix at every scan, with progress on stderr."""
    in_terminal = sys.stderr.isatty()
    period = PROGRESS_PERIODS[not in_terminal]
    fixes: list[Fix] = []
    sure, reported = 0, time.monotonic()
    for frame in recording:
        fixes.append(locator.locate(frame))
        sure += fixes[-1].sure
        is_last = len(fixes) == len(recording)
        if is_last or time.monotonic() - reported > period:
            reported = time.monotonic()
            text = f"scan {len(fixes):,} of {len(recording):,}, sure at {sure:,}"
            click.echo(
                f"\r{text}" if in_terminal else text, nl=is_last or not in_terminal, err=True
            )
    return fixes


def _save_poses(path: Path, fixes: list[Fix]) -> None:
    with whole_file(path, overwrite=True) as draft, draft.open("w") as file:
        file.write("t,x,y,yaw,sure\n")
        for stamp, (x, y, yaw), sure in fixes:
            file.write(f"{stamp:.6f},{x:.4f},{y:.4f},{yaw:.5f},{sure:d}\n")


def _print_result(fixes: list[Fix], notes: list[str], as_json: bool) -> None:
    sure = [index for index, fix in enumerate(fixes) if fix.sure]
    last = fixes[sure[-1]].pose if sure else None
    if as_json:
        print_json(
            {
                "found": bool(sure),
                "scans": len(fixes),
                "sure": len(sure),
                "first_sure": sure[0] if sure else None,
                "pose": last and [round(value, 4) for value in last],
                "notes": notes,
            }
        )
    elif last:
        click.echo(
            f"sure at {len(sure):,} of {len(fixes):,} scans ({len(sure) / len(fixes):.1%}), "
            f"first at scan {sure[0]:,} and last at {last.x:.2f},{last.y:.2f},{last.yaw:.2f}"
        )
    else:
        click.echo(f"not found: sure at none of {len(fixes):,} scans. Is it this map? Try --start")
