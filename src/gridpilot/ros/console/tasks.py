"""The jobs that the console offers besides driving."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gridpilot.ros.console.map_info import MapInfo
from gridpilot.ros.console.mapping import Mapping
from gridpilot.ros.console.part import Part
from gridpilot.ros.console.patrols import Patrols
from gridpilot.ros.console.places import Places
from gridpilot.ros.console.walls import Walls
from gridpilot.ros.console.zones import Zones

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console


def make_tasks(console: Console) -> list[Part]:
    info, zones = MapInfo(console.client, console.robot), Zones(console)
    return [
        Places(console, lambda: zones.report),
        Patrols(console),
        zones,
        Walls(console, info),
        Mapping(console, info),
    ]
