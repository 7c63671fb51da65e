"""Four robots patrol Nav2's depot with its masks, over real DDS, on this computer only (Linux).

Usage: python benchmarks/patrol.py DATA [--minutes 30] [--seed 0]

Each robot is a `gridpilot run` in a namespace of its own, and a `Client` sends it round its route.
This process is their one world: four realistic TurtleBot 4s that see and can touch each other.
Its clock runs as fast as the drivers answer. The counts are the simulators' truth.
"""

import argparse
import itertools
import math
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test" / "ros"))

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rig import LATCHED, Program, command_for, pose_at
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from gridpilot import Client, load_map
from gridpilot.formats.masks import load_masks
from gridpilot.geometry import STILL, Goal, Pose
from gridpilot.robot.model import load_robot
from gridpilot.ros.adapters import messages
from gridpilot.ros.tools.isolation import loopback_environment
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator, share_world
from gridpilot.sim.zone_judge import ZoneJudge

ROBOT = "turtlebot4"
FILES = "depot.yaml", "depot_keepout.yaml", "depot_speed.yaml"
# The first two circle the lower racks in opposite ways, and share their stops. The third takes
# the aisles of the upper racks, and the fourth crosses all three. Each starts at its first stop.
ROUTES = (
    [(12.5, 7.1), (28.7, 7.1), (28.7, 1.2), (12.5, 1.2)],
    [(28.7, 7.1), (12.5, 7.1), (12.5, 1.2), (28.7, 1.2)],
    [(19.1, 14.2), (19.1, 7.1), (17.0, 1.2), (23.3, 7.1), (23.3, 14.2), (10.0, 9.0)],
    [(10.0, 3.0), (17.0, 7.1), (27.0, 9.5), (22.0, 1.2), (12.5, 9.5)],
)
STEP = 0.04  # s between two odometry messages
ANSWER_WAIT = 0.5  # s of real time for a moving robot's next command
TOP_SPEED = 4.0  # times real time, at most; a standing driver sends nothing to wait for
NEAR_ENOUGH = 0.15  # m from a stop; an arrival that is truly further off counts as false


class Patroller:
    """One robot: its nodes, its client, and its body in the world."""

    def __init__(self, node, number, files, seed):
        self.name, self.route = f"robot{number + 1}", ROUTES[number]
        robot, start = load_robot(ROBOT), Pose(*self.route[0])
        flaws = SimSettings.from_values({"realistic": True, "seed": 4 * seed + number})
        self.body = Simulator(load_map(files[0]), robot, start, flaws)
        self.judge = ZoneJudge(load_masks(*files[1:]), robot)
        self.errors, self.failures, self.memory = [], [], []
        self.is_moving = self.owes_command = False
        self.longest_wait = self._moved_at = 0.0
        options = zip(("--map", "--keepout", "--speed-zones"), files, strict=True)
        words = [*itertools.chain(*options), "--robot", ROBOT, "--namespace", self.name]
        ros = ["--ros-args", "-p", "use_sim_time:=true", "-r", "/tf:=tf"]
        self.program = Program([*command_for("run"), *words, *ros])
        self._odometry = node.create_publisher(Odometry, f"{self.name}/odom", 1)
        self._scans = node.create_publisher(LaserScan, f"{self.name}/scan", 1)
        self._start = node.create_publisher(PoseStamped, f"{self.name}/start_pose", LATCHED)
        self._start.publish(pose_at(*start))
        node.create_subscription(Twist, f"{self.name}/cmd_vel", self._on_command, 1)

    @property
    def is_connected(self):
        heard = self._odometry, self._scans, self._start
        return all(each.get_subscription_count() for each in heard)

    def step(self):
        body = self.body
        body.advance(STEP)
        self.judge.observe(body.pose.x, body.pose.y, body.velocity.speed)
        self._moved_at = body.time if body.velocity.speed > 0.01 else self._moved_at
        self.longest_wait = max(self.longest_wait, body.time - self._moved_at)
        for scan in body.scans():
            if scan.stamp > 0:
                message = messages.scan_message(header_at(scan.stamp, "lidar"), scan)
                message.scan_time = 1 / body.robot.lidar_rate
                message.time_increment = message.scan_time / len(scan.ranges)
                self._scans.publish(message)
        pose, velocity = body.odometry()
        message = Odometry(header=header_at(body.time, "odom"), child_frame_id="base_link")
        messages.fill_pose(message.pose.pose, *pose)
        messages.fill_twist(message.twist.twist, velocity)
        self.owes_command = self.is_moving
        self._odometry.publish(message)

    def patrol(self, is_over):
        with Client(namespace=self.name) as client:
            for stop in itertools.islice(itertools.cycle(self.route), 1, None):
                outcome, _ = client.attempt(Goal(*stop), "", math.inf, id, is_over.is_set)
                if is_over.is_set():
                    return
                if outcome.arrived:
                    self.errors.append(math.dist(self.body.pose[:2], stop))
                else:
                    self.failures.append(outcome.reason)
                    where = "({:.1f}, {:.1f})".format(*self.body.pose[:2])
                    say(self.body.time, f"{self.name} at {where} misses {stop}: {outcome.reason}")

    def weigh(self):
        pages = Path(f"/proc/{self.program.process.pid}/statm").read_text().split()[1]
        self.memory.append(int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20)

    def _on_command(self, message):
        command = messages.read_twist(message)
        self.body.command(command)
        self.is_moving, self.owes_command = command != STILL, False


def header_at(seconds, frame=""):
    return Header(stamp=messages.stamp_at(round(seconds * 1e9)), frame_id=frame)


def say(seconds, text):
    print(f"{seconds / 60:5.1f} min: {text}", file=sys.stderr, flush=True)


def wait(executor, is_done, seconds):
    """Take commands until something holds, for so many seconds at most. Says whether it does."""
    deadline = time.monotonic() + seconds
    while not is_done() and (left := deadline - time.monotonic()) > 0:
        executor.spin_once(min(left, 0.1))
    return is_done()


def run_world(node, executor, robots, minutes):
    """Returns the least gap between two bodies, and how often two came within a metre."""
    clock = node.create_publisher(Clock, "/clock", 1)
    steps_a_minute, pairs = round(60 / STEP), list(itertools.combinations(robots, 2))
    least_gap, meetings, meeting = math.inf, 0, set()
    for step in range(1, round(minutes * steps_a_minute) + 1):
        due = time.monotonic() + STEP / TOP_SPEED
        clock.publish(Clock(clock=header_at(step * STEP).stamp))
        for robot in robots:
            robot.step()
        wait(executor, lambda: not any(robot.owes_command for robot in robots), ANSWER_WAIT)
        wait(executor, lambda: False, max(due - time.monotonic(), 1e-4))
        for pair in pairs:
            gap = pair[0].body.pose.distance(pair[1].body.pose) - 2 * pair[0].body.robot.radius
            least_gap, meetings = min(least_gap, gap), meetings + (gap < 1 and pair not in meeting)
            meeting = meeting | {pair} if gap < 1 else meeting - {pair} if gap > 2 else meeting
        if step % steps_a_minute == 0:
            for robot in robots:
                robot.weigh()
            sizes = ", ".join(f"{robot.memory[-1]:.1f}" for robot in robots)
            say(step * STEP, f"{sum(len(each.errors) for each in robots)} goals; {sizes} MB")
    return least_gap, meetings


def report(robots):
    """Prints the table, and says whether the patrol was faultless."""
    print(
        "| Robot | Driven | Arrived | Failed | Worst error | Contacts | Keep-out entries "
        "| Over the limit | Longest stand | Memory: first minute, half way, end |"
    )
    print("|---" * 10 + "|")
    faults = 0
    for robot in robots:
        body, judge, worst = robot.body, robot.judge, max(robot.errors, default=0)
        memory = np.array(robot.memory)[[0, (len(robot.memory) - 1) // 2, -1]]
        print(
            f"| {robot.name} | {body.distance:.0f} m | {len(robot.errors)} | {len(robot.failures)} "
            f"| {100 * worst:.1f} cm | {body.contacts} | {judge.entries} "
            f"| {judge.overspeed:.3f} m/s | {robot.longest_wait:.0f} s "
            f"| {', '.join(f'{size:.1f}' for size in memory)} MB |"
        )
        faults += body.contacts + judge.entries + len(robot.failures)
        faults += worst > NEAR_ENOUGH or judge.overspeed > 0 or "Traceback" in robot.program.output
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=int, default=30, choices=range(1, 601), metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = [str(options.data / "ros" / "nav2_depot" / name) for name in FILES]
    logs = tempfile.mkdtemp(prefix="patrol-")
    os.environ.update(loopback_environment(), ROS_LOG_DIR=logs, ROS_DOMAIN_ID="87")
    is_over, robots = threading.Event(), []
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("world", start_parameter_services=False)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        robots += (Patroller(node, n, files, options.seed) for n in range(len(ROUTES)))
        share_world([robot.body for robot in robots])
        if not wait(executor, lambda: all(robot.is_connected for robot in robots), 60):
            sys.exit("\n".join(["The nodes did not start.", robots[0].program.output]))
        clients = [threading.Thread(target=r.patrol, args=[is_over]) for r in robots]
        began = time.monotonic()
        for client in clients:
            client.start()
        least_gap, meetings = run_world(node, executor, robots, options.minutes)
        wall_minutes = (time.monotonic() - began) / 60
        is_over.set()
        for client in clients:
            client.join()
    finally:
        is_over.set()
        for robot in robots:
            robot.program.stop()
    is_faultless = report(robots)
    print(f"\n{options.minutes} simulated minutes took {wall_minutes:.1f}. The logs are in {logs}.")
    print(f"Two robots met {meetings} times, and came no nearer than {100 * least_gap:.0f} cm.")
    sys.exit(0 if is_faultless else 1)


if __name__ == "__main__":
    main()
