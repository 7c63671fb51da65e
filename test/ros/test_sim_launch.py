import os
import unittest

import pytest
from launch_support import launching
from rig import Rig, until

# isort: split
import launch_testing
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters

NAMESPACE = f"/sim_{os.getpid()}"


@pytest.mark.launch_test
def generate_test_description():
    settings = {"map": "dead_end", "robot": "omni", "algorithm": "dfs", "speed": "5"}
    settings |= {"lidar": "true", "world": "dead_end", "allow_unknown": "true"}
    return launching("sim.launch.py", namespace=NAMESPACE, rviz="false", **settings)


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


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
