"""`gridpilot demo`: the real nodes and the built-in simulator, shown live."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import click

from gridpilot.cli.drive_options import drive_options
from gridpilot.cli.drive_output import Output, output_options
from gridpilot.cli.options import options_of, typed_options
from gridpilot.cli.ros_options import require_ros
from gridpilot.cli.web_options import take_web_settings, web_options
from gridpilot.missions.settings import with_unknown_implied
from gridpilot.ros.settings import PaceSettings, PlaceSettings, known_settings

LONGEST_TRAIL = 500  # places, for a demo that has no end


@click.command()
@click.argument("map_file", metavar="[MAP]", default="demo")
@drive_options
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 100),
    help="Simulated seconds a second; by default 1 with --web, "
    "and otherwise such that the drive lasts about ten seconds.",
)
@click.option("--gazebo", is_flag=True, help="Use Gazebo, not the built-in simulator; speed 1.")
@web_options
@options_of(PlaceSettings)
@output_options
def command(map_file: str, speed: float | None, gazebo: bool, **options: Any) -> None:
    """Watch the ROS 2 nodes drive a simulated robot over MAP, by default a shipped maze.

    With --web it runs in real time until Ctrl-C, and takes goals from a page in the browser.
    """
    require_ros()
    from rich.console import Console

    from gridpilot.ros.nodes.gazebo import GazeboNode
    from gridpilot.ros.nodes.simulator import SimulatorNode
    from gridpilot.ros.tools.console_process import ConsoleProcess
    from gridpilot.ros.tools.demo import Demo
    from gridpilot.ros.tools.playground import Playground
    from gridpilot.view.live import LiveView

    web = take_web_settings(options)
    speed = speed and PaceSettings(speed).speed  # click's range lets NaN through
    typed = with_unknown_implied(typed_options(options))  # a default would undo --realistic
    options |= typed
    parameters = {name: typed[name] for name in typed.keys() & known_settings()}
    parameters |= {"map": map_file, "facing": options["facing"]}
    if gazebo:
        parameters["speed"] = speed = speed or 1.0
    kind = Playground if web.web else Demo
    demo = kind(parameters, speed, GazeboNode if gazebo else SimulatorNode)
    output = Output(options, demo.scenario, map_file, is_open_ended=web.web)
    click.echo(f"The nodes' topics are under {demo.namespace}, on this computer only.", err=True)
    # Wrapped by the terminal and not by us, a command that the console prints can be copied.
    terminal = Console(stderr=options["as_json"], soft_wrap=web.web)
    with ExitStack() as cleanup:
        if web.web:
            console = cleanup.enter_context(ConsoleProcess(web, demo.namespace, demo.ros_args))
            view = LiveView(terminal, console.announce(), LONGEST_TRAIL)
        else:
            view = LiveView(terminal)
        with view:
            report = demo.run(view.update, output.add_frame)
    output.finish(report, demo.built_map)
