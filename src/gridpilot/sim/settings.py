"""The settings of a simulated run."""

from dataclasses import dataclass

from gridpilot.robot.model import RobotChoice
from gridpilot.search.settings import SearchSettings
from gridpilot.settings import Settings, setting, setting_of


@dataclass(frozen=True)
class ScenarioSettings(RobotChoice):
    start: str = setting("", "X,Y[,YAW] in metres and radians; by default the start mark")
    goal: str = setting("", "X,Y[,YAW] in metres and radians; by default the goal mark")
    cell_size: float = setting(
        0.0, "The side of a maze's cell, m; by default one that the robot fits", low=0, high=100
    )
    legend: str = setting("", "What a maze's symbols mean, where the file does not settle it")


@dataclass(frozen=True)
class SimSettings(Settings):
    """Every imperfection is off by default."""

    seed: int = setting_of(SearchSettings, "seed", live=False)
    delay: float = setting(0.0, "Time until a command reaches the wheels, s", low=0, high=0.4)
    lag: float = setting(0.0, "Time constant of the motors, s", low=0, high=0.3)
    slip: float = setting(0.0, "Mean share of its speed that each wheel loses", low=0, high=0.5)
    noise: float = setting(0.0, "Standard deviation of each odometry pose, m", low=0, high=0.1)
    odom_rate: float = setting(50.0, "Odometry messages a second", low=3, high=200)
    drift: float = setting(0.0, "Share by which odometry overcounts distance", low=-0.3, high=0.3)
    heading_drift: float = setting(0.0, "Odometry's heading error, rad/m", low=-0.5, high=0.5)
    lidar: bool = setting(False, "Simulate a 360-beam lidar")
    lidar_noise: float = setting(0.0, "Standard deviation of each range, m", low=0, high=0.2)
