import os
import tempfile
import unittest
from importlib.util import find_spec

import pytest
from launch_support import launching
from rig import Base, Rig, own_file, until
from tf_support import tf_message

# isort: split
import launch_testing
from geometry_msgs.msg import TwistStamped

NAMESPACE = f"/robot_{os.getpid()}"
PARAMETERS = "/**/driver_node:\n  ros__parameters:\n    max_speed: 0.3\n    robot: waffle\n"
PARAMETERS += "    unknown: true\n"


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    files = {
        "map": str(own_file(folder.name, "a map: #1.txt", "S..G\n")),
        "params_file": str(own_file(folder.name, "mine.yaml", PARAMETERS)),
    }
    outranking = {"robot": "omni", "unknown": "false", "allow_unknown": "true"}
    description = launching("robot.launch.py", namespace=NAMESPACE, **outranking, **files)
    return description, {"folder": folder}


class TestRunning(unittest.TestCase):
    def test_a_base_is_driven_with_the_file_and_the_arguments_applied(self):
        with Rig(NAMESPACE) as rig:
            base = Base(rig, TwistStamped, frame="odom")
            rig.ready()
            rig.goal(0.6, 0)
            assert rig.outcome() == ("arrived", "")
            assert base.distance_to(0.6, 0) < 0.03
            assert max(base.commands)[0] == pytest.approx(0.3, abs=0.01)

    @unittest.skipUnless(find_spec("tf2_py"), "needs tf2")  # launch_testing knows no pytest skip
    def test_then_a_turtlebot3_gets_its_place_on_the_global_tf(self):
        with Rig(NAMESPACE) as rig:
            odom, tf = f"{NAMESPACE[1:]}/odom", tf_message()
            heard = rig.record(tf, "/tf")
            Base(rig, TwistStamped, pose=(0.6, 0, 0), frame=odom)
            assert until(lambda: heard)[0].transforms[0].child_frame_id == odom


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_it_exits_cleanly(self, proc_info, folder):
        folder.cleanup()
        launch_testing.asserts.assertExitCodes(proc_info)
