"""The jobs that the console offers besides driving."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gridpilot.ros.console.mapping import Mapping
from gridpilot.ros.console.part import Part
from gridpilot.ros.console.patrols import Patrols
from gridpilot.ros.console.places import Places
from gridpilot.ros.console.walls import Walls
from gridpilot.ros.console.zones import Zones

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console


def make_tasks(console: Console) -> list[Part]:
    return [kind(console) for kind in (Places, Patrols, Zones, Walls, Mapping)]
