"""`gridpilot run`: the planner and the driver in one process."""

from __future__ import annotations

from typing import Any

import click

from gridpilot.cli.options import options_of, typed_options
from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings, ZoneSettings
from gridpilot.planning.settings import DrivingSearchSettings
from gridpilot.ros.settings import MapSource, NodeScenarioSettings, PlaceSettings, ViewSettings


@click.command(cls=RosCommand)
@options_of(MapSource, "map")
@options_of(NodeScenarioSettings, "robot", "cell_size", "start", "start_cell", "facing", "legend")
@options_of(DrivingSearchSettings, "algorithm")
@options_of(DriverSettings, "follow", "max_speed", "allow_unknown")
@options_of(MissionSettings)
@options_of(ZoneSettings)
@options_of(PlaceSettings)
@options_of(ViewSettings)
@namespace_option
def command(namespace: str, ros_args: list[str], **options: Any) -> None:
    """Plan and drive for whichever robot is on the ROS graph.

    Without --map, the map comes from the `map` topic. Send goals with `gridpilot goto` or RViz.
    """
    from gridpilot.ros.adapters.process import Process
    from gridpilot.ros.nodes.stack import add_stack

    process = Process(ros_args, namespace, typed_options(options))
    add_stack(process)
    click.echo("Send a goal with `gridpilot goto X,Y` or RViz. Ctrl-C stops the robot.", err=True)
    process.run()
