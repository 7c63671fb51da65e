"""Runs nodes as separate processes, and talks to them as a plain hand-written peer would.

The peer shares no code with the nodes. Its messages are unstamped and have no frame, unless a
test gives them one.
"""

import array
import itertools
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or the `ros` extra")

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from waiting import until

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
OUTCOMES = ("arrived", "failed", "cancelled")
STILL = (0.0, 0.0, 0.0)
_numbers = itertools.count()


def command_for(name):
    """The command line of an executable, such as "driver_node" or "run"."""
    if name.endswith("_node"):
        return [sys.executable, "-c", f"from gridpilot.ros.nodes.{name[:-5]} import main; main()"]
    return [sys.executable, "-m", "gridpilot", name]


def room(*walls):
    """4 x 3 m of 5 cm cells round (0, 0), bottom row first. A wall is x0, x1, y0, y1."""
    cells = np.zeros((60, 80), np.int8)
    for x0, x1, y0, y1 in walls:
        rows = slice(round((y0 + 1.5) * 20), round((y1 + 1.5) * 20))
        cells[rows, round((x0 + 2) * 20) : round((x1 + 2) * 20)] = 100
    return cells


def map_of(cells, resolution=0.05, origin=(-2.0, -1.5)):
    message = OccupancyGrid()
    message.info.height, message.info.width = cells.shape
    message.info.resolution = resolution
    message.info.origin.position.x, message.info.origin.position.y = origin
    message.data = array.array("b", cells.tobytes())
    return message


def set_pose(pose, x, y, yaw=None):
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z = 0.0 if yaw is None else math.sin(yaw / 2)
    pose.orientation.w = 0.0 if yaw is None else math.cos(yaw / 2)


def pose_at(x, y, yaw=None, frame=""):
    message = PoseStamped()
    message.header.frame_id = frame
    set_pose(message.pose, x, y, yaw)
    return message


def path_through(*points):
    return PathMessage(poses=[pose_at(*point) for point in points])


def points_of(path):
    return np.array([(each.pose.position.x, each.pose.position.y) for each in path.poses])


def value_of(status, key):
    return next(each.value for each in status.values if each.key == key)


def reason_of(status):
    return value_of(status, "reason")


class Program:
    """A child process, with its stdout and stderr kept. A sound one prints no traceback."""

    sound = True

    def __init__(self, command, **options):
        self._files = [tempfile.TemporaryFile("a+") for _ in range(2)]  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdout=self._files[0], stderr=self._files[1], **options
        )

    def _read(self, index):
        return os.pread(self._files[index].fileno(), 1 << 24, 0).decode(errors="replace")

    @property
    def output(self):
        return self._read(0) + self._read(1)

    def wait(self):
        return self.process.wait(120)

    def json(self):
        self.wait()
        return json.loads(self._read(0))

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.wait()


class Rig:
    """A peer node and the programs that it talks to, in a namespace of their own."""

    def __init__(self, namespace=None, name="peer"):
        self.namespace = namespace or f"/test_{os.getpid()}_{next(_numbers)}"
        self.programs = []
        self._publishers = {}
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            name, context=self._context, namespace=self.namespace, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.statuses = self.record(DiagnosticStatus, "status", LATCHED)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def _spin(self):
        while self._open:
            self._executor.spin_once(timeout_sec=0.1)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for program in self.programs:
            program.process.terminate()
        for program in self.programs:
            try:
                program.process.wait(10)
            finally:
                program.process.kill()
                if error[0]:
                    print(program.output)
        self._open = False
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def start_as_typed(self, name, *words, **options):
        """Start a command as a user would, with --namespace and no remapping."""
        line = [*command_for(name), "--namespace", self.namespace, *map(str, words)]
        self.programs.append(Program(line, **options))
        return self.programs[-1]

    def start(self, name, *words, prefix=(), ros=(), cwd=None, **parameters):
        """Start an executable by name, or a command line, with ROS parameters."""
        remaps = [f"__ns:={self.namespace}", "/tf:=tf", "/tf_static:=tf_static", "/clock:=clock"]
        arguments = [word for remap in remaps for word in ("-r", remap)]
        arguments += [word for k, v in parameters.items() for word in ("-p", f"{k}:={v}")]
        command = command_for(name) if isinstance(name, str) else name
        line = [*prefix, *command, *map(str, words), "--ros-args", *map(str, ros), *arguments]
        self.programs.append(Program(line, cwd=cwd))
        return self.programs[-1]

    def record(self, kind, topic, qos=100):
        """A list that gains every message on a topic."""
        heard = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(message), qos)
        return heard

    def send(self, topic, message, qos=10, listeners=1):
        """Publish, once there are that many subscriptions."""
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        publisher = self._publishers[topic]
        until(lambda: publisher.get_subscription_count() >= listeners)
        publisher.publish(message)

    def send_map(self, cells):
        self.send("map", map_of(cells), LATCHED, listeners=0)

    def place(self, x, y, yaw=0.0, listeners=1):
        message = PoseWithCovarianceStamped()
        set_pose(message.pose.pose, x, y, yaw)
        self.send("initialpose", message, listeners=listeners)

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        until(client.service_is_ready)
        reply = client.call_async(kind.Request(**fields))
        until(reply.done)
        return reply.result()

    def set_parameter(self, node, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def status(self, *states, seconds=60):
        """The next status in one of these states; earlier ones are dropped."""
        while True:
            until(lambda: self.statuses, seconds)
            status = self.statuses.pop(0)
            if status.message in states:
                return status
            assert status.message not in OUTCOMES, f"{status.message}: {reason_of(status)}"

    def ready(self):
        """Wait for a driver and a planner."""
        self.status("idle")
        for topic in ("plan_info", "goal_pose"):
            until(lambda name=f"{self.namespace}/{topic}": self.node.count_subscribers(name))

    def goal(self, x, y, yaw=None, frame=""):
        self.statuses.clear()
        self.send("goal_pose", pose_at(x, y, yaw, frame))

    def outcome(self):
        """The state and reason with which the driver ends the drive."""
        while (status := self.status(*OUTCOMES)).name != "driver":
            pass
        return status.message, reason_of(status)

    def contacts(self):
        heard = self.record(DiagnosticStatus, "contacts", LATCHED)
        return int(until(lambda: heard)[-1].message)


class Base:
    """An ideal base that, like a TurtleBot 3, keeps to its last command for ever.

    Attributes:
        commands: every (forward, left, turn) received.
        trail: every pose passed.
        spoil: changes each odometry message, or returns None to withhold it.
    """

    def __init__(self, rig, kind=Twist, pose=STILL, frame="", rate=30, child="base_link"):
        self.pose, self.frame, self.child = pose, frame, child
        self.commands, self.messages, self.trail = [], [], [pose]
        self.frozen = False
        self.spoil = lambda message: message
        self._last = time.monotonic()
        self._odometry = rig.node.create_publisher(Odometry, "odom", BEST_EFFORT)
        self._node = rig.node
        if kind:
            self.listen(kind)
        rig.node.create_timer(1 / rate, self._report)

    def listen(self, kind):
        self._node.create_subscription(kind, "cmd_vel", self._on_command, 10)

    @property
    def velocity(self):
        return self.commands[-1] if self.commands else STILL

    def distance_to(self, x, y):
        return math.dist(self.pose[:2], (x, y))

    def _move(self):
        last, self._last = self._last, time.monotonic()
        dt = 0 if self.frozen else min(self._last - last, 0.1)
        (x, y, yaw), (forward, left, turn) = self.pose, self.velocity
        cos, sin = math.cos(yaw + turn * dt / 2) * dt, math.sin(yaw + turn * dt / 2) * dt
        self.pose = x + forward * cos - left * sin, y + forward * sin + left * cos, yaw + turn * dt

    def _on_command(self, message):
        self._move()
        twist = message.twist if isinstance(message, TwistStamped) else message
        self.messages.append(message)
        self.commands.append((twist.linear.x, twist.linear.y, twist.angular.z))

    def _report(self):
        self._move()
        self.trail.append(self.pose)
        message = Odometry(child_frame_id=self.child)
        message.header.frame_id = self.frame
        set_pose(message.pose.pose, *self.pose)
        twist = message.twist.twist
        twist.linear.x, twist.linear.y, twist.angular.z = self.velocity
        if message := self.spoil(message):
            self._odometry.publish(message)


def own_file(folder, name, text):
    file = Path(folder) / name
    file.write_text(text)
    return file


def problems_found(doctor):
    """What a `doctor --json` saw of each subject on which it gave advice."""
    found = {each["subject"]: each["seen"] for each in doctor.json()["findings"] if each["advice"]}
    assert doctor.wait() == (1 if found else 0)
    return found
