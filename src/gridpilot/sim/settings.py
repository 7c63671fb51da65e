"""The settings of a simulated run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gridpilot.errors import BadInput
from gridpilot.robot.model import Robot, RobotChoice
from gridpilot.search.settings import SearchSettings
from gridpilot.settings import Settings, setting, setting_of


@dataclass(frozen=True)
class ScenarioSettings(RobotChoice):
    start: str = setting(
        "", "X,Y[,YAW] in metres and radians, not a cell; by default the start mark"
    )
    goal: str = setting("", "X,Y[,YAW] in metres and radians, not a cell; by default the goal mark")
    start_cell: str = setting("", "The start as a cell, ROW,COL, as `solve` takes it")
    goal_cell: str = setting("", "The goal as a cell, ROW,COL, as `solve` takes it")
    facing: str = setting(
        "auto",
        "The heading at the start; auto is the way out of a contest maze's cell, or else east",
        choices=("auto", "north", "east", "south", "west"),
    )
    cell_size: float = setting(
        0.0, "The side of a maze's cell, m; by default one that the robot fits", low=0, high=100
    )
    legend: str = setting("", "What a maze's symbols mean, where the file does not settle it")

    def __post_init__(self) -> None:
        super().__post_init__()
        for end in ("start", "goal"):
            if getattr(self, end) and getattr(self, f"{end}_cell"):
                raise BadInput(f"give the {end} in metres or as a cell, not both")


@dataclass(frozen=True)
class WorldSettings(Settings):
    """How the truth differs from what the robot is told."""

    seed: int = setting_of(SearchSettings, "seed", live=False)
    world: str = setting("", "A map file of the true world, if that differs from the map")
    glass: str = setting("", "A map file of walls that stop the robot but not its lidar's beams")
    disturb: bool = setting(False, "Shift the true walls, move furniture, add boxes and chairs")
    initial_pose: str = setting(
        "", "Where the robot is told that it starts: X,Y,YAW or `none`; by default the truth"
    )


# The flaws of an ordinary small robot, such as a TurtleBot 3.
REALISTIC = {
    "drift": 0.02,
    "heading_drift": 0.015,
    "delay": 0.07,
    "lag": 0.05,
    "gain": 0.95,
    "deadband": 0.02,
    "turn_deadband": 0.15,
    "odom_rate": 50.0,
    "lidar": True,
    "sweep": "forward",
    "scan_delay": 0.1,
    "range_noise": 0.02,
    "dropout": 0.05,
    "no_echo": "zero",
    "posts": True,
}


@dataclass(frozen=True)
class SimSettings(Settings):
    """Every imperfection is off by default. `realistic` takes effect through `from_values`."""

    realistic: bool = setting(False, "All the flaws of an ordinary robot, except those given")
    seed: int = setting_of(SearchSettings, "seed", live=False)
    delay: float = setting(0.0, "Time until a command reaches the wheels, s", low=0, high=0.4)
    lag: float = setting(0.0, "Time constant of the motors, s", low=0, high=0.3)
    gain: float = setting(1.0, "Share of the commanded speed that motors give", low=0.5, high=1.5)
    deadband: float = setting(0.0, "Speed under which the base stands still, m/s", low=0, high=0.2)
    turn_deadband: float = setting(0.0, "The same for turning on the spot, rad/s", low=0, high=1)
    slip: float = setting(0.0, "Mean share of its speed that each wheel loses", low=0, high=0.5)
    noise: float = setting(0.0, "Standard deviation of each odometry pose, m", low=0, high=0.1)
    odom_rate: float = setting(
        0.0,
        "Odometry messages a second, from 3; 0 is 50, or more for a fast mouse",
        low=0,
        high=200,
    )
    drift: float = setting(0.0, "Share by which odometry overcounts distance", low=-0.3, high=0.3)
    heading_drift: float = setting(0.0, "Odometry's heading error, rad/m", low=-0.5, high=0.5)
    lidar: bool = setting(False, "Simulate a 360-beam lidar")
    lidar_noise: float = setting(0.0, "Standard deviation of each range, m", low=0, high=0.2)
    range_noise: float = setting(0.0, "More such noise, as a share of the range", low=0, high=0.1)
    dropout: float = setting(0.0, "Share of the beams that get no echo", low=0, high=0.5)
    no_echo: str = setting("inf", "What a beam with no echo reads", choices=("inf", "zero", "nan"))
    sweep: str = setting(
        "instant",
        "Whether beams are measured at once, or over a whole period from the first or the last",
        choices=("instant", "forward", "backward"),
    )
    stamp: str = setting("start", "Which end of its sweep dates a scan", choices=("start", "end"))
    scan_delay: float = setting(0.0, "Time from a sweep's end to its scan, s", low=0, high=0.25)
    posts: bool = setting(False, "Four posts of the robot's own stand in the lidar's view")
    bumper: bool = setting(False, "The front half of the body is a bumper")
    people: int = setting(0, "How many people walk about near the robot", low=0, high=50)

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.odom_rate < 3:
            raise BadInput(f"odom_rate must be from 3 to 200, not {self.odom_rate:g}")

    def odometry_rate(self, robot: Robot) -> float:
        """The one given, or else the first of 50, 100 and 200 that lets a racer go flat out."""
        needed = robot.racing_rate if robot.is_racer else 0
        return self.odom_rate or next((rate for rate in (50.0, 100.0) if rate >= needed), 200.0)

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**REALISTIC, **given} if given.get("realistic") is True else given
