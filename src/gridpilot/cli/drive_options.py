"""The settings that `drive` and `demo` both take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gridpilot.cli.options import options_of
from gridpilot.exploring.settings import ExploreSettings
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.search.settings import SearchSettings
from gridpilot.sim.settings import ScenarioSettings, SimSettings


def drive_options(search: type[SearchSettings]) -> Callable[[Any], Any]:
    """Give a command the options of a simulated drive, with the search defaults of `search`."""

    def decorate(command: Any) -> Any:
        for add in (
            options_of(SimSettings),
            options_of(ExploreSettings, "race", "explore"),
            options_of(DriverSettings),
            options_of(RouterSettings),
            options_of(search, "algorithm", "moves", "order"),
            options_of(ScenarioSettings),
        ):
            command = add(command)
        return command

    return decorate
