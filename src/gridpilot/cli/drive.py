"""`gridpilot drive`: the closed loop without ROS."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from gridpilot.cli.drive_options import drive_options
from gridpilot.cli.drive_output import Output, output_options
from gridpilot.cli.options import typed_options
from gridpilot.driving import loop_for, run, scenario_for
from gridpilot.grid.resample import known_part
from gridpilot.missions.settings import with_unknown_implied
from gridpilot.sim.loop import Loop


@click.command()
@click.argument("map_file", metavar="MAP")
@drive_options
@click.option("--animate", is_flag=True, help="Show the drive in the terminal.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01),
    default=10.0,
    help="With --animate: simulated seconds a second.",
)
@output_options
def command(map_file: str, animate: bool, speed: float, **options: Any) -> None:
    """Drive a simulated robot over MAP, without ROS and faster than real time.

    Unlike in solve, --start and --goal are X,Y in metres. For cells, type
    --start-cell ROW,COL and --goal-cell ROW,COL.
    """
    typed = with_unknown_implied(typed_options(options))
    scenario = scenario_for(map_file, typed)
    output = Output(options | typed, scenario, map_file)
    loop = loop_for(scenario, typed)
    loop.send_masks(output.masks)
    with _viewer(speed if animate else 0, options["as_json"]) as show:
        report = run(loop, output.add_frame, show)
    output.finish(report, loop.navigator.perception.built_map)


@contextmanager
def _viewer(speed: float, on_stderr: bool) -> Iterator[Callable[[Loop], None]]:
    """Shows a loop in the terminal and holds it to `speed` times real time; at 0, does nothing."""
    if not speed:
        yield lambda loop: None
        return
    from rich.console import Console

    from gridpilot.view.live import LiveView

    began = time.monotonic()

    def show(loop: Loop) -> None:
        world, trajectory = loop.simulator, loop.navigator.trajectory
        built = loop.navigator.perception.built_map
        caption = f"{loop.status.state}, {world.time:.1f} s, {world.velocity.speed:.2f} m/s"
        path = trajectory.poses(world.pose.yaw)[:, :2] if trajectory else None
        people = [person.place for person in world.crowd.people] if world.crowd else []
        view.update(known_part(built) if built else world.grid, world.pose, path, caption, people)
        time.sleep(max(began + world.time / speed - time.monotonic(), 0))

    with LiveView(Console(stderr=on_stderr)) as view:
        yield show
