import os
import tempfile
import unittest

import pytest
from launch_support import launching, stand_in_for_rviz
from rig import Rig, own_file, until

# isort: split
import launch_testing
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters

from gridpilot import load_map

NAMESPACE = f"/sim_{os.getpid()}"


@pytest.mark.launch_test
def generate_test_description():
    settings = {"map": "dead_end", "robot": "omni", "algorithm": "dfs", "speed": "5"}
    settings |= {"world": "dead_end", "allow_unknown": "true"}
    folder = tempfile.TemporaryDirectory()
    settings["places"] = str(own_file(folder.name, "places.yaml", "end: [0.8, 0.8]\n"))
    fixtures = {"folder": folder, "opened": stand_in_for_rviz(folder.name)}
    return launching("sim.launch.py", namespace=NAMESPACE, rviz="true", **settings), fixtures


class TestRunning(unittest.TestCase):
    def test_the_simulated_robot_arrives_and_no_real_base_hears_a_command(self):
        with Rig(NAMESPACE) as rig, Rig("/") as robot:
            overheard = rig.record(Twist, "cmd_vel"), robot.record(Twist, "cmd_vel")
            rig.ready()
            rig.goal(0.8, 0.8)
            assert rig.outcome() == ("arrived", "")
            assert rig.contacts() == 0
            assert overheard == ([], [])
            reply = rig.call(GetParameters, "planner_node/get_parameters", names=["algorithm"])
            assert reply.values[0].string_value == "dfs"
            names = ["lidar", "allow_unknown"]
            reply = rig.call(GetParameters, "simulator_node/get_parameters", names=names)
            assert [value.bool_value for value in reply.values] == [True, True]
            assert until(lambda: rig.node.count_publishers(f"{NAMESPACE}/clock"))
            assert not robot.node.count_publishers("/clock") + robot.node.count_publishers("/tf")

    def test_rviz_shows_the_whole_maze_and_the_driver_has_the_places(self, opened):
        config, file = opened()
        view, maze = config["Views"]["Current"], load_map("dead_end")
        assert file.exists()
        rows, cols = maze.shape
        assert 0.7 < max(cols * 0.2 * view["Scale"] / 800, rows * 0.2 * view["Scale"] / 625) < 1
        assert view["X"] == pytest.approx(((cols - 1) / 2 - maze.start[1]) * 0.2)
        with Rig(NAMESPACE) as rig:
            reply = rig.call(GetParameters, "driver_node/get_parameters", names=["places"])
            assert reply.values[0].string_value.endswith("places.yaml")


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_every_node_exits_cleanly_and_the_config_is_removed(self, proc_info, folder, opened):
        assert not opened()[1].parent.exists()
        folder.cleanup()
        launch_testing.asserts.assertExitCodes(proc_info)
