"""The settings that `drive` and `demo` both take."""

from __future__ import annotations

from typing import Any

from gridpilot.cli.options import options_of
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings, ZoneSettings
from gridpilot.planning.settings import DrivingSearchSettings, PlannerSettings
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings


def drive_options(command: Any) -> Any:
    for add in (
        options_of(SimSettings),
        options_of(WorldSettings, "world", "glass", "disturb", "initial_pose"),
        options_of(MissionSettings, "race", "explore"),
        options_of(ZoneSettings),
        options_of(DriverSettings),
        options_of(PlannerSettings),
        options_of(DrivingSearchSettings, "algorithm", "moves", "order", "heuristic", "weight"),
        options_of(DrivingSearchSettings, "max_tries", "time_limit"),
        options_of(ScenarioSettings),
    ):
        command = add(command)
    return command
