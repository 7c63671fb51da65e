"""`gridpilot map`: the robot's SLAM, run on a recording."""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from gridpilot.cli.map_output import MapOutput, force_option
from gridpilot.cli.printing import print_json
from gridpilot.cli.replaying import Replaying, replay_options, with_progress
from gridpilot.errors import BadInput
from gridpilot.formats.files import naming
from gridpilot.grid.grid import OCCUPIED
from gridpilot.grid.resample import USUAL_SIZE
from gridpilot.recordings.usable import check_usable
from gridpilot.slam.occupancy import draw_map
from gridpilot.view.run_picture import save_track_picture


@click.command()
@click.argument("recording_file", metavar="RECORDING")
@click.argument("map_file", metavar="OUT.yaml")
@click.option("--resolution", default=USUAL_SIZE, show_default=True, help="A cell's side, m.")
@force_option
@replay_options
def command(
    recording_file: str, map_file: str, resolution: float, force: bool, **options: Any
) -> None:
    """Make a map_server map from RECORDING, a CARMEN log or a ROS 1 or 2 bag.

    `flat_tour` is a shipped recording. If the scans do not fit together, it says so and exits
    with 1.
    """
    output = MapOutput(map_file, resolution, force)
    replaying = Replaying(recording_file, options, outputs=output.files)
    output.check()
    robot, times = replaying.robot, []
    with replaying.opened() as recording:
        check_usable(recording, robot.radius, replaying.path)
        from gridpilot.recordings.mapping import Mapping  # SciPy would delay a refusal

        mapping = Mapping(robot, recording.period)
        for frame in with_progress(recording):
            mapping.add(frame)
            times.append(frame.time)
        result = mapping.finish()
        with naming(replaying.path):
            grid = draw_map(result.scans, resolution, robot.radius)
            if not (grid and grid.occupancy.max() == OCCUPIED):
                raise BadInput("no usable scans: none shows a wall that can be put on a map")

    facts, summary = output.save(grid)
    replaying.save_poses((time, pose, "") for time, pose in zip(times, result.poses, strict=True))
    if replaying.picture:
        save_track_picture(replaying.picture, grid, np.array(result.poses)[:, :2])
    if options["as_json"]:
        counts = {"scans": len(times), "loops": result.loops}
        remarks = {"complaint": result.complaint, "notes": recording.notes}
        print_json({"mapped": not result.complaint, **facts, **counts, **remarks})
    elif not result.complaint:
        click.echo(f"{summary}; scans: {len(times):,}, loops closed: {result.loops:,}")
    output.exit_if_doubted(result.complaint)
