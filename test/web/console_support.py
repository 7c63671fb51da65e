"""Real nodes for the console's tests, confined as those in test/ros are.

A test module imports the fixture by name: `from console_support import rig as rig`.
"""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "ros"))

from rig import Rig, until

# isort: split
from geometry_msgs.msg import PoseStamped

HOMES = Path(__file__).parents[1] / "homes"


@pytest.fixture
def rig():
    with Rig() as made:
        yield made
    for program in made.programs:
        print(program.output)
        assert not (program.sound and "Traceback" in program.output)


def console_arguments(rig):
    """For `serve(*console_arguments(rig))`."""
    return "--console", "--namespace", rig.namespace


def start_robot(rig, map, speed=1, run=(), **parameters):
    """Start the simulator, and `gridpilot run` with the words in `run`. Both get the parameters.

    Returns a function that gives the robot's true x and y.
    """
    truth = rig.record(PoseStamped, "true_pose")
    parameters = {"map": map, "lidar": True, **parameters}
    if speed != 1:
        parameters |= {"use_sim_time": True, "speed": speed, "odom_rate": 30}
    rig.start("simulator_node", **parameters)
    rig.start("run", *run, **parameters)
    rig.ready()
    until(lambda: truth)
    return lambda: (truth[-1].pose.position.x, truth[-1].pose.position.y)
