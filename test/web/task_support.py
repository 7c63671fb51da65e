"""A room with a quick robot in it, for the tests of the console's jobs."""

import io
import zipfile

import numpy as np
from console_support import start_robot

from gridpilot import Grid, save_map

# isort: split
from geometry_msgs.msg import PoseStamped

RADIUS = 0.105  # the Burger's


def room_file(folder, name="room.yaml", width=4):
    """An empty room, 3 m deep, with (0, 0) in its middle."""
    walls = np.pad(np.zeros((58, 20 * width - 2)), 1, constant_values=1)
    save_map(Grid.from_array(walls, 0.05, (-width / 2, -1.5, 0)), folder / name)
    return folder / name


def start_in_room(rig, folder, *run, speed=10, **parameters):
    """Returns a list that gains the robot's true poses."""
    truth = rig.record(PoseStamped, "true_pose")
    start_robot(rig, room_file(folder), speed, run, start="-1.2,0,0", **parameters)
    return truth


def track(truth):
    return np.array([(each.pose.position.x, each.pose.position.y) for each in truth])


def gaps(points, x0, y0, x1, y1):
    """From each position to a rectangle."""
    return np.hypot(*(points - points.clip((x0, y0), (x1, y1))).T)


def unzip(data, folder):
    zipfile.ZipFile(io.BytesIO(bytes(data))).extractall(folder)
    return folder
