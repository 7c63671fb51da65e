"""robot.launch.py with no `map`: RViz waits for the one that another node publishes."""

import os
import tempfile
import unittest

import pytest
from launch_support import launching, stand_in_for_rviz
from rig import LATCHED, Rig, map_of, room

# isort: split
import launch_testing

NAMESPACE = f"/served_{os.getpid()}"


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    fixtures = {"folder": folder, "opened": stand_in_for_rviz(folder.name)}
    return launching("robot.launch.py", namespace=NAMESPACE, rviz="true"), fixtures


class TestRunning(unittest.TestCase):
    def test_rviz_opens_on_the_served_map_in_its_frame_with_the_served_mask(self, opened):
        with Rig(NAMESPACE) as rig:
            served = map_of(room(), origin=(100.0, -50.0))
            served.header.frame_id = "floor2"
            for topic in ("keepout_filter_mask", "map"):
                rig.send(topic, served, LATCHED, listeners=0)
            config, _ = opened()
        view = config["Views"]["Current"]
        assert config["Global Options"]["Fixed Frame"] == "floor2"
        assert (view["X"], view["Y"]) == pytest.approx((102, -48.5), abs=0.3)
        unticked = [each["Name"] for each in config["Displays"] if not each["Enabled"]]
        assert unticked == ["Speed zones"]


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_it_exits_cleanly_and_the_config_is_removed(self, proc_info, folder, opened):
        assert not opened()[1].parent.exists()
        folder.cleanup()
        launch_testing.asserts.assertExitCodes(proc_info)
