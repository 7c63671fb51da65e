"""The settings of the planner's and the driver's logic."""

from dataclasses import dataclass

from gridpilot.settings import Settings, setting


@dataclass(frozen=True)
class RouterSettings(Settings):
    goal_tolerance: float = setting(
        0.0, "How far a goal that the robot cannot stand on may be moved, m", low=0, high=10
    )


@dataclass(frozen=True)
class DriverSettings(Settings):
    follow: str = setting(
        "smooth",
        "Drive a smoothed line, or visit every cell centre",
        choices=("smooth", "cells"),
    )
    max_speed: float = setting(0.0, "A top speed below the robot's own, m/s", low=0, high=20)
    allow_unknown: bool = setting(False, "Let routes cross unknown cells")
    unknown: bool = setting(False, "Start with no map, and build one from scans")
    localise: bool = setting(True, "Correct drift from scans when nothing else localises")
    patience: float = setting(
        60.0, "How long to wait for an obstacle to clear, s", low=0, high=86_400
    )
