"""`gridpilot locate`: the robot's localiser, run on a recording."""

from __future__ import annotations

import sys
from typing import Any

import click
import numpy as np

from gridpilot.cli.printing import print_json, print_notes
from gridpilot.cli.replaying import Replaying, replay_options, with_progress
from gridpilot.errors import BadInput
from gridpilot.formats.maps import files_read, load_map
from gridpilot.recordings.locator import Fix, Locator
from gridpilot.sim.ends import parse_pose
from gridpilot.view.run_picture import save_track_picture


@click.command()
@click.argument("recording_file", metavar="RECORDING")
@click.option("--map", "map_file", metavar="MAP", required=True, help="The map to be found on.")
@click.option("--start", metavar="X,Y,YAW", help="A guess of the first pose; by default, search.")
@replay_options
def command(recording_file: str, map_file: str, start: str | None, **options: Any) -> None:
    """Find a robot on a map at each scan of RECORDING, a CARMEN log or a ROS 1 or 2 bag."""
    replaying = Replaying(recording_file, options, inputs=files_read(map_file))
    grid = load_map(map_file)
    if not grid.scaled:
        raise BadInput(f"{map_file} has no scale in metres; give a map_server .yaml file")
    first_pose = parse_pose(start) if start else None
    if first_pose and not grid.contains(*grid.world_to_cell(first_pose.x, first_pose.y)):
        raise BadInput(f"the start ({first_pose.x:g}, {first_pose.y:g}) is off the map")
    print_notes(map_file, grid)
    fixes: list[Fix] = []
    with replaying.opened() as recording:
        locator = Locator(grid, replaying.robot, recording.period, first_pose)
        for frame in with_progress(recording, lambda: f", sure at {sum(f.sure for f in fixes):,}"):
            fixes.append(locator.locate(frame))

    replaying.save_poses(((time, pose, f",{sure:d}") for time, pose, sure in fixes), ",sure")
    if replaying.picture:
        positions, sure = [fix.pose[:2] for fix in fixes], np.array([fix.sure for fix in fixes])
        save_track_picture(replaying.picture, grid, positions, sure)
    _print_result(fixes, recording.notes, options["as_json"])
    sys.exit(0 if any(fix.sure for fix in fixes) else 1)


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
