"""`driver_state` and `scan_points`, read as a plain peer would."""

import json
import math

import numpy as np
import pytest
from rig import BEST_EFFORT, Base, room, until

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import LaserScan, PointCloud2
from std_srvs.srv import Trigger


def test_the_driver_tells_its_pose_pause_and_goal_and_puts_the_scan_on_the_map(rig):
    states = rig.record(DiagnosticStatus, "driver_state", BEST_EFFORT)
    clouds = rig.record(PointCloud2, "scan_points")

    def said(key):
        return states and next(json.loads(e.value) for e in states[-1].values if e.key == key)

    Base(rig, frame="odom")
    rig.start("run", localise=False)
    rig.send_map(room())
    rig.ready()
    until(lambda: "map" in said("grids") and "initial pose" in said("doubt"))
    assert (said("pose"), said("is_paused")) == (None, False)

    rig.place(1, 0.5, math.pi / 2)
    assert until(lambda: said("pose")) == pytest.approx([1, 0.5, math.pi / 2])
    rig.call(Trigger, "pause")
    rig.goal(-1, 0.25)
    until(lambda: said("is_paused") and said("goal") == [-1, 0.25, None])

    def scan():
        message = LaserScan(angle_increment=math.tau / 360, range_min=0.1, range_max=5.0)
        message.header.frame_id, message.header.stamp = (
            "base_link",
            rig.node.get_clock().now().to_msg(),
        )
        message.ranges = [0.8] * 30 + [math.inf] * 330
        rig.send("scan", message)
        return clouds

    x, y, _ = np.frombuffer(until(scan)[-1].data, np.float32).reshape(-1, 3).T
    assert np.hypot(x - 1, y - 0.5) == pytest.approx(0.8, abs=0.01)
    bearings = np.degrees(np.arctan2(y - 0.5, x - 1))
    assert (bearings.min(), bearings.max()) == pytest.approx((90, 119), abs=2)
