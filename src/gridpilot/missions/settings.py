"""What a robot without a map sets out to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.settings import Settings, setting


@dataclass(frozen=True)
class MissionSettings(Settings):
    unknown: bool = setting(False, "Start with no map, and build one from scans")
    race: bool = setting(
        False, "Without a map: find the goal and the quickest route, go back, and run it"
    )
    explore: bool = setting(False, "Without a map: see all that can be reached, then the goal")
    pitch: float = setting(
        0.0,
        "From one maze cell to the next, m, for racing and for driving a search; 0 if no maze",
        low=0,
        high=100,
    )

    def for_simulation(self, maze: Grid, goal: Goal | None) -> MissionSettings:
        """A simulated robot is told the maze's pitch, as in a contest. With no goal it explores."""
        if not self.unknown:
            return self
        return replace(self, pitch=self.pitch or maze.pitch, explore=self.explore or goal is None)


def with_unknown_implied(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by name, with `unknown` set if `race` or `explore` is."""
    implied = values.get("race") is True or values.get("explore") is True
    return {**values, "unknown": True} if implied else dict(values)
