"""`gridpilot drive`: the closed loop without ROS."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.options import options_of, settings_from
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_target
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.navigation.status import ARRIVED
from gridpilot.search.settings import SearchSettings
from gridpilot.sim.loop import Loop
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings, SimSettings

FILE = click.Path(path_type=Path)


@click.command(context_settings={"default_map": {"algorithm": "jps"}})
@click.argument("map_file", metavar="MAP")
@options_of(ScenarioSettings)
@options_of(SearchSettings, "algorithm", "moves", "order")
@options_of(RouterSettings)
@options_of(DriverSettings)
@options_of(SimSettings)
@click.option("--log", type=FILE, help="Write the true pose at every step as CSV.")
@click.option("--picture", type=FILE, help="Draw the run, coloured by speed.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as one JSON object.")
def command(
    map_file: str, log: Path | None, picture: Path | None, as_json: bool, **options: Any
) -> None:
    """Drive a simulated robot over MAP, without ROS and faster than real time."""
    for file in filter(None, (log, picture)):
        check_target(file, overwrite=True)
    scenario = load_scenario(map_file, settings_from(ScenarioSettings, options))
    for note in scenario.grid.notes:
        click.echo(note, err=True)
    if scenario.goal is None:
        raise BadInput("the map marks no goal; give one with --goal X,Y")
    loop = Loop(
        scenario,
        settings_from(SimSettings, options),
        settings_from(DriverSettings, options),
        settings_from(SearchSettings, options),
        settings_from(RouterSettings, options),
    )
    loop.go(scenario.goal)
    status, world = loop.run(), loop.simulator
    arrived = status.state == ARRIVED
    report = Report(
        arrived, status.reason, scenario.goal, world.contacts, world.min_clearance, loop.log
    )
    if log:
        report.save_log(log)
    if picture:
        report.save_picture(picture, scenario.grid, scenario.robot.radius)
    click.echo(json.dumps(report.as_dict()) if as_json else report.summary())
    sys.exit(0 if arrived else 1)
