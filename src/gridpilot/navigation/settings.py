"""The settings of the navigator, which are the driver node's."""

from dataclasses import dataclass

from gridpilot.missions.settings import MissionSettings
from gridpilot.search.settings import SearchSettings
from gridpilot.settings import Settings, setting, setting_of


@dataclass(frozen=True)
class DriverSettings(Settings):
    follow: str = setting(
        "smooth",
        "Drive a smoothed line, or visit every cell centre",
        choices=("smooth", "cells"),
        live=True,
    )
    max_speed: float = setting(
        0.0, "A top speed below the robot's own, m/s", low=0, high=20, live=True
    )
    allow_unknown: bool = setting_of(SearchSettings, "allow_unknown")
    unknown: bool = setting_of(MissionSettings, "unknown")
    localise: bool = setting(True, "Correct drift from scans when nothing else localises")
    patience: float = setting(
        60.0, "How long to wait for an obstacle to clear, s", low=0, high=86_400, live=True
    )


@dataclass(frozen=True)
class ZoneSettings(Settings):
    keepout: str = setting("", "A map_server file whose walls are zones to stay out of")
    speed_zones: str = setting("", "A map_server file of speed limits, in percent of the top speed")
