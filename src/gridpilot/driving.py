"""`gridpilot.drive`: a simulated drive in one call, which the `drive` command shares."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.failures import Failure
from gridpilot.formats.files import check_outputs
from gridpilot.formats.masks import load_masks
from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.grid.resample import known_part
from gridpilot.input_files import files_named
from gridpilot.missions.settings import MissionSettings, with_unknown_implied
from gridpilot.navigation.settings import DriverSettings, ZoneSettings
from gridpilot.planning.settings import DrivingSearchSettings, PlannerSettings
from gridpilot.settings import Settings, as_text, check_name
from gridpilot.sim import drive as simulation
from gridpilot.sim.drive_pictures import DrivePictures
from gridpilot.sim.ends import metres_hint
from gridpilot.sim.loop import Loop
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import Scenario, load_scenario, with_world
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings
from gridpilot.sim.zone_judge import judged

KINDS: tuple[type[Settings], ...] = (
    ScenarioSettings,
    WorldSettings,
    SimSettings,
    DriverSettings,
    DrivingSearchSettings,
    PlannerSettings,
    MissionSettings,
    ZoneSettings,
)


@dataclass(frozen=True, repr=False)
class Drive(Report):
    """The report of a drive, which can also draw itself. `built_map` is None with a known map."""

    built_map: Grid | None = None
    _pictures: DrivePictures = field(kw_only=True)
    _inputs: list[Path] = field(kw_only=True)

    def save_picture(self, file: str | os.PathLike[str]) -> None:
        """Save a .png coloured by speed, or a .gif."""
        check_outputs([path := Path(os.path.expanduser(file))], self._inputs, overwrite=True)
        self._pictures.save(path, self, self.built_map)

    def save_log(self, file: str | os.PathLike[str]) -> None:
        """Save the true pose and the command of every step as CSV."""
        check_outputs([path := Path(os.path.expanduser(file))], self._inputs, overwrite=True)
        super().save_log(path)

    def _repr_png_(self) -> bytes:
        """The picture that Jupyter shows."""
        return self._pictures.png(self, self.built_map)

    def __repr__(self) -> str:
        return self.summary()


def drive(maze: Any, **options: Any) -> Drive:
    """Drive a simulated robot over a Grid, or over anything that `load_map` reads.

    The options are those of `gridpilot drive`, as in `robot="micromouse", start_cell=(1, 1),
    realistic=True`. `algorithm` may be a function of your own. A robot that does not get there
    is no error: see `arrived` and `reason`.

    Raises:
        BadInput: the map, the robot or an option cannot be used.
    """
    options = _checked(options)
    scenario, zones = scenario_for(maze, options), ZoneSettings.from_values(options)
    require_goal(scenario, options)
    masks = load_masks(zones.keepout, zones.speed_zones)
    pictures, loop = DrivePictures(scenario, masks), loop_for(scenario, options)
    loop.send_masks(masks)
    report = judged(run(loop, pictures.add_frame), masks, scenario.robot)
    if loop.status.code is Failure.INVALID_GOAL and "goal" in options:
        hint = metres_hint(scenario.grid, "goal", options["goal"])
        report = replace(report, reason=f"{report.reason}; {hint}")
    built = loop.navigator.perception.built_map
    maps = [maze] if isinstance(maze, str | os.PathLike) and "\n" not in str(maze) else []
    return Drive(
        *(getattr(report, each.name) for each in fields(report)),
        built_map=built and known_part(built),  # type: ignore[misc]
        _pictures=pictures,
        _inputs=files_named(options, *maps),
    )


def scenario_for(maze: Any, options: Mapping[str, Any]) -> Scenario:
    chosen = ScenarioSettings.from_values(options)
    return with_world(load_scenario(maze, chosen), WorldSettings.from_values(options), chosen)


def require_goal(scenario: Scenario, options: Mapping[str, Any]) -> None:
    if scenario.goal is None and not options.get("unknown"):
        raise BadInput("the map marks no goal; give --goal X,Y (metres) or --goal-cell ROW,COL")


def loop_for(scenario: Scenario, options: Mapping[str, Any]) -> Loop:
    """`options` are only those that the user gave, since a default would undo `realistic`."""
    return Loop(
        scenario,
        SimSettings.from_values(options),
        DriverSettings.from_values(options),
        DrivingSearchSettings.from_values(options),
        PlannerSettings.from_values(options),
        MissionSettings.from_values(options).for_simulation(scenario.grid, scenario.goal),
    )


def run(
    loop: Loop,
    add_frame: Callable[[Grid | None, int], None],
    show: Callable[[Loop], None] = lambda loop: None,
) -> Report:
    """Drive to the scenario's goal; with none, explore and come back."""

    def watch(loop: Loop) -> None:
        add_frame(loop.navigator.perception.built_map, len(loop.log))
        show(loop)

    return simulation.drive(loop, loop.scenario.goal or Goal(*loop.scenario.start), watch)


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with a tuple or a path turned into the text that its setting takes."""
    defaults = {each.name: each.default for kind in KINDS for each in kind.describe()}
    values = {}
    for name, value in options.items():
        check_name(name, sorted(defaults))
        if isinstance(value, Grid):
            raise BadInput(f"{name} must name a file; see save_map")
        value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        is_text = isinstance(defaults[name], str) and not callable(value)
        if value is not None:
            values[name] = as_text(value) if is_text else value
    return with_unknown_implied(values)
