"""Starts Gazebo, kept to this computer and apart from other Gazebo sessions."""

from __future__ import annotations

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.sim.gazebo.model import robot_sdf
from gridpilot.sim.gazebo.world import world_sdf
from gridpilot.sim.scenario import Scenario


class Server:
    """Gazebo, with its window if there is a screen, for as long as this process lives."""

    def __init__(self, scenario: Scenario, speed: float, drift: float) -> None:
        os.environ.update(gazebo_environment())
        self._folder = tempfile.TemporaryDirectory(prefix="gridpilot_")
        lines = commands(Path(self._folder.name), scenario, speed, drift, has_screen())
        # Gazebo's own output goes to stderr, and Ctrl-C to us alone.
        self._children = [
            subprocess.Popen(each, stdout=2, start_new_session=True) for each in lines
        ]
        atexit.register(self._end)

    def failure(self, simulated_seconds: float) -> GridpilotError | None:
        """An error if it has ended. An early end is most often for want of OpenGL."""
        if (status := self._children[0].poll()) is None:
            return None
        hint = "its lidar needs OpenGL (on Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri)"
        message = f"Gazebo ended with status {status}"
        return GridpilotError(message if simulated_seconds > 5 else f"{message}; {hint}")

    def _end(self) -> None:
        for child in self._children:
            child.kill()
            child.wait()
        self._folder.cleanup()


def gazebo_environment() -> dict[str, str]:
    """The variables that Gazebo, and whatever talks to it, must share."""
    partition = os.environ.get("GZ_PARTITION", f"gridpilot_{os.getpid()}")
    return {"GZ_IP": "127.0.0.1", "GZ_RELAY": "", "GZ_PARTITION": partition}


def has_screen() -> bool:
    return bool(os.environ.get("DISPLAY"))


def commands(
    folder: Path, scenario: Scenario, speed: float, drift: float, window: bool
) -> list[list[str]]:
    """Write the scenario's world into `folder`; return the commands that run it and show it.

    Raises:
        BadInput: if Gazebo is not installed, or the map is too much for it.
    """
    world, robot = folder / "world.sdf", robot_sdf(scenario.robot, scenario.start, drift)
    server = _gz_sim("-s", "-r", *([] if has_screen() else ["--headless-rendering"]), str(world))
    world.write_text(world_sdf(scenario.world or scenario.grid, robot, speed), "utf-8")
    return [server, _gz_sim("-g")] if window else [server]


def _gz_sim(*arguments: str) -> list[str]:
    if not shutil.which("gz"):
        raise BadInput("Gazebo's `gz` is not on the PATH; `make gazebo` installs and runs it")
    # The ROS wheels put libraries on the search path that crash Gazebo.
    wheels = "_ROS_WHEELS_BOOTSTRAP_COMPLETE" in os.environ
    clean = ["env", "-u", "LD_LIBRARY_PATH"] if wheels else []
    # Left to itself, Gazebo outlives the process that started it.
    return [*clean, "setpriv", "--pdeathsig", "KILL", "gz", "sim", "-v", "1", *arguments]
