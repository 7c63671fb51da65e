"""`gridpilot drive`: the closed loop without ROS."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from gridpilot.cli.drive_options import drive_options
from gridpilot.cli.drive_output import Output, output_options
from gridpilot.cli.options import settings_from
from gridpilot.exploring.settings import ExploreSettings, aims_for
from gridpilot.geometry import Goal
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.search.settings import SearchSettings
from gridpilot.sensing.mapper import known_part
from gridpilot.sim.loop import Loop
from gridpilot.sim.outing import drive
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings, SimSettings


@click.command(context_settings={"default_map": {"algorithm": "jps"}})
@click.argument("map_file", metavar="MAP")
@drive_options(SearchSettings)
@click.option("--animate", is_flag=True, help="Show the drive in the terminal.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01),
    default=10.0,
    help="With --animate: simulated seconds a second.",
)
@output_options
def command(map_file: str, animate: bool, speed: float, **options: Any) -> None:
    """Drive a simulated robot over MAP, without ROS and faster than real time."""
    options["unknown"] |= options["race"] or options["explore"]
    scenario = load_scenario(map_file, settings_from(ScenarioSettings, options))
    output = Output(options, scenario, map_file)
    loop = Loop(
        scenario,
        settings_from(SimSettings, options),
        settings_from(DriverSettings, options),
        settings_from(SearchSettings, options),
        settings_from(RouterSettings, options),
        aims_for(settings_from(ExploreSettings, options), scenario.grid, scenario.goal),
    )
    with _viewer(speed if animate else 0, options["as_json"]) as show:

        def watch(loop: Loop) -> None:
            output.add_frame(loop.driver.built_map(), len(loop.log))
            show(loop)

        report = drive(loop, scenario.goal or Goal(*scenario.start), watch)
    output.finish(report, loop.driver.built_map())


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
        world, built, plan = loop.simulator, loop.driver.built_map(), loop.driver.plan
        caption = f"{loop.status.state}, {world.time:.1f} s, {world.velocity.speed:.2f} m/s"
        path = None if plan is None else plan[:, :2]
        view.update(known_part(built) if built else world.grid, world.pose, path, caption)
        time.sleep(max(began + world.time / speed - time.monotonic(), 0))

    with LiveView(Console(stderr=on_stderr)) as view:
        yield show
