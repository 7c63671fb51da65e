"""`gridpilot save`: a running robot's map, as map_server files."""

from __future__ import annotations

import click

from gridpilot.cli.map_output import MapOutput, force_option
from gridpilot.cli.printing import print_json
from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.cli.targets import json_option, reporting_failure
from gridpilot.errors import BadInput
from gridpilot.grid.resample import USUAL_SIZE, for_saving


@click.command(cls=RosCommand)
@click.argument("map_file", metavar="OUT.yaml")
@click.option(
    "--resolution",
    type=float,
    help=f"A cell's side, m. By default {USUAL_SIZE:g}, or less for a tiny robot's maze.",
)
@click.option("--timeout", default=10.0, show_default=True, help="Seconds to wait for a map.")
@force_option
@namespace_option
@json_option
def command(
    map_file: str,
    resolution: float | None,
    timeout: float,
    force: bool,
    namespace: str,
    as_json: bool,
    ros_args: list[str],
) -> None:
    """Save the map of a running robot, or of whatever publishes `map`, cropped.

    If our SLAM distrusts that map, it says so and exits with 1.
    """
    from gridpilot.ros.tools.map_listener import MapListener

    output = MapOutput(map_file, resolution, force)
    output.check()
    if not timeout > 0:
        raise BadInput(f"the timeout must be a positive number of seconds, not {timeout:g}")
    with MapListener(namespace, ros_args) as listener, reporting_failure(as_json, "saved"):
        grid = listener.receive(timeout)
    facts, summary = output.save(for_saving(grid, resolution))
    if as_json:
        print_json({"saved": True, **facts, "complaint": listener.complaint})
    elif not listener.complaint:
        click.echo(summary)
    output.exit_if_doubted(listener.complaint)
