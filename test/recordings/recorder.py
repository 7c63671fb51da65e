"""Records a simulated drive through the flat, and writes it as a CARMEN log or a ROS bag."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from closed_loop import HOMES

from gridpilot import load_map
from gridpilot.geometry import Pose, Velocity
from gridpilot.robot.model import Robot
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator

MAP = HOMES / "map.yaml"
START = Pose(2.0, 3.4, 0.1)  # in the hall
EPOCH = 1_700_000_000
SCANS, STEPS = 50, 5  # odometry messages to a scan
AHEAD = Pose(0.15)
TURNED = Pose(0.1, -0.05, math.pi / 2)


class Sample(NamedTuple):
    time: float
    truth: Pose
    odometry: Pose
    ranges: np.ndarray | None  # 360 beams from -180 degrees


@cache
def drive(mount):
    robot = Robot(0.17, 0.5, 1.5, 0.8, lidar_range=5.0).changed(
        dict(zip(("lidar_x", "lidar_y", "lidar_yaw"), mount, strict=True))
    )
    flaws = SimSettings(drift=0.03, heading_drift=0.03, lidar_noise=0.005)
    simulator, samples = Simulator(load_map(MAP), robot, START, flaws), []
    for step in range(SCANS * STEPS):
        simulator.command(Velocity(0.35, 0, -0.4 * math.cos(1.5 * simulator.time)))
        ranges = None if step % STEPS else simulator.scan().ranges
        odometry = Pose(40, -7, 2).compose(simulator.odometry()[0])
        samples.append(Sample(EPOCH + simulator.time, simulator.pose, odometry, ranges))
        simulator.advance(0.04)
    assert not simulator.contacts
    return samples


def scanned(mount):
    return [sample for sample in drive(mount) if sample.ranges is not None]


def words(*numbers):
    return " ".join(f"{number:.6f}" for number in numbers)


def carmen(kind="FLASER", no_echo=81.83, laser=lambda each: each.odometry.compose(AHEAD)):
    lines = ["# CARMEN Logfile", "PARAM robot_use_laser on nohost 0"]
    for each in scanned(AHEAD):
        ranges = " ".join(f"{value:.3f}" for value in np.minimum(each.ranges[90:270], no_echo))
        poses, end = words(*laser(each), *each.odometry), f"{each.time:.6f} host 1.0"
        lines.append(f"ODOM {words(*each.odometry)} 0 0 0 {end}")
        if kind == "FLASER":
            lines.append(f"FLASER 180 {ranges} {poses} {end}")
        else:
            about = words(-math.pi / 2, math.pi, math.pi / 180, no_echo, 0.01)
            lines.append(f"ROBOTLASER1 0 {about} 0 180 {ranges} 2 7 7 {poses} 0 0 0 0 0 {end}")
    return "\n".join(lines) + "\n"


class Messages:
    """Builds the messages of one ROS version."""

    def __init__(self, is_ros1):
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore

        self.store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
        self.serialize = self.store.serialize_ros1 if is_ros1 else self.store.serialize_cdr
        self._sequence = [0] * is_ros1
        if is_ros1:
            fields = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(fields, "tf2_msgs/msg/TFMessage"))

    def new(self, name, *fields):
        package, _, kind = name.rpartition("/")
        return self.store.types[f"{package or 'geometry_msgs'}/msg/{kind}"](*fields)

    def header(self, time, frame):
        stamp = self.new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
        return self.new("std_msgs/Header", *self._sequence, stamp, frame)

    def rotation(self, yaw, rolled_over=False):
        cos, sin = math.cos(yaw / 2), math.sin(yaw / 2)
        return self.new("Quaternion", *((cos, sin, 0, 0) if rolled_over else (0, 0, sin, cos)))

    def tf(self, time, parent, child, pose, rolled_over=False):
        shift = self.new("Vector3", pose.x, pose.y, 0.1)
        transform = self.new("Transform", shift, self.rotation(pose.yaw, rolled_over))
        link = self.new("TransformStamped", self.header(time, parent), child, transform)
        return self.new("tf2_msgs/TFMessage", [link])

    def odometry(self, time, pose):
        place = self.new("Pose", self.new("Point", pose.x, pose.y, 0), self.rotation(pose.yaw))
        twist = self.new("Twist", *[self.new("Vector3", 0, 0, 0)] * 2)
        place = self.new("PoseWithCovariance", place, np.zeros(36))
        twist = self.new("TwistWithCovariance", twist, np.zeros(36))
        return self.new("nav_msgs/Odometry", self.header(time, "odom"), "base_link", place, twist)

    def scan(self, time, ranges):
        angles = -math.pi, math.pi - math.tau / 360, math.tau / 360
        fields = self.header(time, "/laser"), *angles, 0, 0.2, 0.1, 5.0, ranges, ranges[:0]
        return self.new("sensor_msgs/LaserScan", *fields)


messages_of = cache(Messages)


def bag(path, topics="/scan /odom /tf /tf_static", upside_down=False, restamp=None, packing=None):
    """Write NAME.bag, or a folder NAME.db3 or NAME.mcap. `restamp(topic, time)` spoils stamps."""
    from rosbags import rosbag1, rosbag2

    make, restamp = messages_of(path.suffix == ".bag"), restamp or (lambda topic, time: time)
    if path.suffix == ".bag":
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 20_000
        if packing:
            writer.set_compression(writer.CompressionFormat[packing])
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if path.suffix == ".mcap" else "SQLITE3"]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if packing:
            writer.set_compression(rosbag2.CompressionMode[packing], rosbag2.CompressionFormat.ZSTD)
    connections = {}

    def write(name, time, message):
        for topic in (each for each in topics.split() if each.endswith(name)):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=make.store)
            writer.write(connections[topic], round(time * 1e9), make.serialize(message, kind))

    with writer:
        # The lidar sits on a bracket. Under one that is rolled over, left and right swap.
        side = -1 if upside_down else 1
        on_bracket = Pose(0, side * TURNED.y, side * TURNED.yaw)
        write("tf_static", EPOCH, make.tf(0, "base_link", "bracket", Pose(TURNED.x), upside_down))
        write("tf_static", EPOCH, make.tf(0, "bracket", "laser", on_bracket))
        for time, _, pose, ranges in drive(TURNED):
            write("tf", time, make.tf(time, "map", "odom", Pose(time % 7, 2, 1)))
            write("tf", time, make.tf(restamp("odom", time), "odom", "base_link", pose))
            write("odom", time + 0.001, make.odometry(restamp("odom", time), pose))
            if ranges is not None:
                ranges = np.roll(ranges[::-1], 1) if upside_down else ranges
                write("scan", time + 0.01, make.scan(restamp("scan", time), ranges))
    return path
