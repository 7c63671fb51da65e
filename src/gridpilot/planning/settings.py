"""The settings of the planner."""

from dataclasses import dataclass

from gridpilot.search.settings import SearchSettings
from gridpilot.settings import Settings, setting, setting_of


@dataclass(frozen=True)
class DrivingSearchSettings(SearchSettings):
    """A search for a robot: the fastest by default, and no knight's jumps."""

    algorithm: str = setting_of(SearchSettings, "algorithm", default="jps")
    moves: str = setting_of(SearchSettings, "moves", choices=("auto", "4", "8"))


@dataclass(frozen=True)
class PlannerSettings(Settings):
    goal_tolerance: float = setting(
        0.0,
        "How far a goal that the robot cannot stand on may be moved, m",
        low=0,
        high=10,
        live=True,
    )
