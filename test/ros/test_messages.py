import math

import numpy as np
import pytest
from rig import map_of, set_pose

# isort: split
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from gridpilot.geometry import Pose
from gridpilot.ros.adapters import messages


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
