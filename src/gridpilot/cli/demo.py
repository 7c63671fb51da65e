"""`gridpilot demo`: the real nodes and the built-in simulator, shown live."""

from __future__ import annotations

from typing import Any

import click

from gridpilot.cli.drive_options import drive_options
from gridpilot.cli.drive_output import Output, output_options
from gridpilot.cli.options import typed_options
from gridpilot.cli.ros_options import require_ros
from gridpilot.missions.settings import with_unknown_implied
from gridpilot.ros.settings import PaceSettings, known_settings


@click.command()
@click.argument("map_file", metavar="[MAP]", default="demo")
@drive_options
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 100),
    help="Simulated seconds a second; by default such that the drive lasts about ten seconds.",
)
@click.option("--gazebo", is_flag=True, help="Use Gazebo, not the built-in simulator; speed 1.")
@output_options
def command(map_file: str, speed: float | None, gazebo: bool, **options: Any) -> None:
    """Watch the ROS 2 nodes drive a simulated robot over MAP, by default a shipped maze."""
    require_ros()
    from rich.console import Console

    from gridpilot.ros.nodes.gazebo import GazeboNode
    from gridpilot.ros.tools.demo import Demo
    from gridpilot.view.live import LiveView

    speed = speed and PaceSettings(speed).speed  # click's range lets NaN through
    typed = with_unknown_implied(typed_options(options))  # a default would undo --realistic
    options |= typed
    parameters = {name: typed[name] for name in typed.keys() & known_settings()}
    parameters |= {"map": map_file, "facing": options["facing"]}
    if gazebo:
        parameters["speed"] = speed = speed or 1.0
    demo = Demo(parameters, speed, GazeboNode) if gazebo else Demo(parameters, speed)
    output = Output(options, demo.scenario, map_file)
    click.echo(f"The nodes' topics are under {demo.namespace}, on this computer only.", err=True)
    with LiveView(Console(stderr=options["as_json"])) as view:
        report = demo.run(view.update, output.add_frame)
    output.finish(report, demo.built_map)
