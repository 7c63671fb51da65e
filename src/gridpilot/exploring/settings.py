"""What a robot without a map sets out to do."""

from dataclasses import dataclass, replace

from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.settings import Settings, setting


@dataclass(frozen=True)
class ExploreSettings(Settings):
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


def aims_for(aims: ExploreSettings, maze: Grid, goal: Goal | None) -> ExploreSettings:
    """The aims of a simulated run: a maze's pitch is public, and no goal means exploring."""
    return replace(aims, pitch=aims.pitch or maze.pitch, explore=aims.explore or goal is None)
