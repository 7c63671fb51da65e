"""A robot's physical numbers, from a preset or from the user's own file."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming, read_text
from gridpilot.formats.keys import Keys
from gridpilot.geometry import Pose
from gridpilot.settings import Settings, check_name, setting
from gridpilot.share import share_dir

REQUIRED = ("radius", "max_speed", "max_turn_rate", "max_accel")
MAX_FILE_BYTES = 65_536
RACER = 15  # radii a second; a Jackal makes 7.5, and a slow micromouse 22


@dataclass(frozen=True)
class Robot(Settings):
    """The body is the circle that it sweeps when it turns on the spot."""

    radius: float = setting(0.1, "From the axle's centre to the far corner, m", low=0.005, high=5)
    max_speed: float = setting(0.2, "Top speed, m/s", low=0.01, high=20)
    max_turn_rate: float = setting(1.0, "Top turn rate, rad/s", low=0.05, high=100)
    max_accel: float = setting(0.5, "Acceleration, braking and cornering, m/s2", low=0.01, high=100)
    max_turn_accel: float = setting(3.0, "Turning acceleration, rad/s2", low=0.05, high=2000)
    track: float = setting(
        0.0,
        "Distance between the wheels, m, if max_speed is each wheel's limit; else 0",
        low=0,
        high=10,
    )
    holonomic: bool = setting(False, "Whether the base can move sideways")
    lidar_x: float = setting(0.0, "How far ahead of the axle the lidar is, m", low=-5, high=5)
    lidar_y: float = setting(0.0, "How far to the left the lidar is, m", low=-5, high=5)
    lidar_yaw: float = setting(0.0, "How far the lidar is turned, rad", low=-6.3, high=6.3)
    lidar_range: float = setting(3.5, "Range of the simulated lidar, m", low=0.1, high=100)
    lidar_rate: float = setting(10.0, "Scans a second of the simulated lidar", low=1, high=100)

    @property
    def tight(self) -> float:
        """The least clearance that a route may have, m."""
        return self.radius + max(0.003, 0.04 * self.radius)

    @property
    def comfortable(self) -> float:
        """The clearance that a route has wherever there is a choice, m."""
        return max(self.radius + min(0.05, 0.3 * self.radius), self.tight)

    @property
    def roomy(self) -> float:
        """The clearance that is worth a short detour, m."""
        return max(self.radius + min(0.15, 1.25 * self.radius), self.tight)

    @property
    def safe(self) -> float:
        """The least clearance that a trajectory may have, m."""
        return (self.radius + self.tight) / 2

    @property
    def wheel_spacing(self) -> float:
        """`track`, or a usual one if that is not given."""
        return self.track or 1.4 * self.radius

    @property
    def is_racer(self) -> bool:
        """Whether it is as fast for its size as a micromouse."""
        return self.max_speed >= RACER * self.radius and not self.holonomic

    @property
    def racing_rate(self) -> float:
        """The commands a second that it needs to go flat out, up to 200.

        That is one for each radius at top speed, and about ten for a tight bend.
        """
        for_bends = 4.6 * math.sqrt(self.max_accel / self.radius)
        return min(max(self.max_speed / self.radius, for_bends), 200.0)

    def braking_distance(self, speed: float) -> float:
        return speed * speed / (2 * self.max_accel)

    @property
    def lidar_mount(self) -> Pose:
        return Pose(self.lidar_x, self.lidar_y, self.lidar_yaw)


@dataclass(frozen=True)
class RobotChoice(Settings):
    robot: str = setting("burger", "A preset's name or a robot file")


def presets() -> dict[str, Path]:
    """The shipped robot files, by name."""
    return {path.stem: path for path in sorted(share_dir().glob("config/robots/*.yaml"))}


def robot_file(name: str | Path) -> Path:
    """The file that a preset's name stands for; any other name is a path."""
    return presets().get(str(name).lower(), Path(os.path.expanduser(name)))


def load_robot(name: str | Path = "burger") -> Robot:
    """The robot of a preset's name or of a YAML file. Raises BadInput."""
    path = robot_file(name)
    if not os.path.isfile(path):
        raise BadInput(f"robot {name} is neither a file nor one of {', '.join(presets())}")
    with naming(path):
        keys = Keys(read_text(path, MAX_FILE_BYTES), REQUIRED)
        known = {each.name: each.default for each in Robot.describe()}
        values: dict[str, float] = {}
        for key in keys.nodes:
            check_name(key, list(known))
            values[key] = keys.switch(key) if isinstance(known[key], bool) else keys.number(key)
        return Robot().changed(values)
