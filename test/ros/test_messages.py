import itertools
import math

import numpy as np
import pytest
from rig import map_of, set_pose

# isort: split
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.odometry import read_odometry


def test_a_map_message_keeps_its_cells_in_place_under_a_turned_origin():
    message = map_of(np.array([[0, 0, 70], [10, -1, 0]], np.int8), resolution=1.0)
    set_pose(message.info.origin, 0, 0, math.pi / 2)
    grid = messages.read_map(message)
    (wall,) = np.argwhere(grid.blocked(allow_unknown=True))
    assert grid.cell_to_world(*wall) == pytest.approx((-0.5, 2.5))
    assert messages.map_message(Header(), grid).data == message.data


def test_a_resolution_loses_its_float32_rounding():
    message = map_of(np.zeros((1, 1), np.int8), resolution=float(np.float32(0.05)))
    assert messages.read_map(message).resolution == 0.05


def test_a_clockwise_scan_gives_the_same_beams():
    message = LaserScan(angle_min=1.0, angle_increment=-0.5, range_max=9.0, ranges=[1.0, 2.0, 3.0])
    scan = messages.read_scan(message, Pose(), upside_down=False)
    assert (scan.angle_min, scan.angle_step, scan.ranges.tolist()) == (0.0, 0.5, [3.0, 2.0, 1.0])


def test_odometry_is_read_from_its_bytes_as_rclpy_reads_it():
    rng = np.random.default_rng(0)
    for letters, base_letters in itertools.product(range(9), repeat=2):  # every padding
        sent = Odometry(child_frame_id="/" + "b" * base_letters)
        sent.header.frame_id = "é" * (letters // 2) + "o" * (letters % 2)
        sent.header.stamp = messages.stamp_at(int(rng.integers(2 * 10**18)))
        sent.pose.covariance, sent.twist.covariance = rng.random((2, 36))
        pose, twist = sent.pose.pose, sent.twist.twist
        for part in (pose.position, pose.orientation, twist.linear, twist.angular):
            part.x, part.y, part.z = rng.normal(size=3).tolist()
        data = serialize_message(sent)
        heard = read_odometry(data)
        assert heard.stamp == pytest.approx(messages.seconds(sent.header.stamp), abs=1e-6)
        assert (heard.frame, heard.base_frame) == messages.frames_of(sent)
        assert heard.pose == messages.read_pose(pose)
        assert heard.velocity == messages.read_twist(twist)
    for spoilt in (b"", data[:100], b"\0\7" + data[2:], data[:12] + b"\xff" * 4 + data[16:]):
        with pytest.raises(BadInput):
            read_odometry(spoilt)
