"""`gridpilot demo`: the real nodes and the built-in simulator, shown live."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.cli.ros_options import require_ros
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_target
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.ros.settings import NodeSearchSettings
from gridpilot.sim.settings import ScenarioSettings, SimSettings

FILE = click.Path(path_type=Path)


@click.command()
@click.argument("map_file", metavar="[MAP]", default="demo")
@options_of(ScenarioSettings)
@options_of(NodeSearchSettings, "algorithm", "moves", "order")
@options_of(RouterSettings)
@options_of(DriverSettings)
@options_of(SimSettings)
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 100),
    help="Simulated seconds a second; by default such that the drive lasts about ten seconds.",
)
@click.option("--gazebo", is_flag=True, help="Use Gazebo, not the built-in simulator; speed 1.")
@click.option("--log", type=FILE, help="Write the true pose at every step as CSV.")
@click.option("--picture", type=FILE, help="Draw the run, coloured by speed.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as one JSON object.")
def command(
    map_file: str,
    speed: float | None,
    gazebo: bool,
    log: Path | None,
    picture: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Watch the ROS 2 nodes drive a simulated robot over MAP, by default a shipped maze."""
    require_ros()
    from rich.console import Console

    from gridpilot.ros.demo import Demo
    from gridpilot.ros.gazebo_node import GazeboNode
    from gridpilot.view.live import LiveView

    for file in filter(None, (log, picture)):
        check_target(file, overwrite=True)
    options["map"] = map_file
    if gazebo:
        options["speed"] = speed or 1.0
    demo = Demo(options, options["speed"], GazeboNode) if gazebo else Demo(options, speed)
    scenario = demo.scenario
    for note in scenario.grid.notes:
        click.echo(note, err=True)
    if scenario.goal is None:
        raise BadInput("the map marks no goal; give one with --goal X,Y")
    click.echo(f"The nodes' topics are under {demo.namespace}, on this computer only.", err=True)
    with LiveView(Console(stderr=as_json)) as view:
        report = demo.run(view.update)
    if log:
        report.save_log(log)
    if picture:
        report.save_picture(picture, scenario.grid, scenario.robot.radius)
    click.echo(json.dumps(report.as_dict()) if as_json else report.summary())
    sys.exit(0 if report.arrived else 1)
