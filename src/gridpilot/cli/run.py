"""`gridpilot run`: the planner and the driver in one process."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import click

from gridpilot.cli.options import options_of, typed_options
from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.cli.web_options import take_web_settings, web_options
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings, ZoneSettings
from gridpilot.planning.settings import DrivingSearchSettings
from gridpilot.ros.heap import share_one_heap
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
@web_options
@namespace_option
def command(namespace: str, ros_args: list[str], **options: Any) -> None:
    """Plan and drive for whichever robot is on the ROS graph.

    Without --map, the map comes from the `map` topic. Send goals with `gridpilot goto` or RViz,
    or from a browser with --web.
    """
    share_one_heap()
    from gridpilot.ros.adapters.process import Process
    from gridpilot.ros.nodes.stack import add_stack

    web = take_web_settings(options)
    process = Process(ros_args, namespace, typed_options(options))
    driver = add_stack(process)
    with ExitStack() as cleanup:
        if web.web:
            from gridpilot.ros.tools.console_process import ConsoleProcess

            if driver.uses_sim_time:  # the parameter file may say so to the driver alone
                ros_args = [*ros_args, "--ros-args", "-p", "use_sim_time:=true"]
            cleanup.enter_context(ConsoleProcess(web, driver.get_namespace(), ros_args)).announce()
        means = "the page, `gridpilot goto X,Y`" if web.web else "`gridpilot goto X,Y`"
        click.echo(f"Send a goal with {means} or RViz. Ctrl-C stops the robot.", err=True)
        process.run()
