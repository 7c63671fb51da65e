"""Run by test_hosts.py in an empty network namespace, which becomes the robot."""

import os
import signal
import subprocess
import tempfile
import time

from rig import STILL, Base, Rig, own_file, until

# A host has memory of its own, so shared memory must not carry messages across the cut link.
os.environ.update(
    ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET",
    ROS_LOCALHOST_ONLY="0",
    FASTDDS_BUILTIN_TRANSPORTS="UDPv4",
)
CORRIDOR = "#########\n#S......#\n#########\n"


def ip(*commands, host=()):
    for command in commands:
        subprocess.run([*host, "ip", *command.split()], check=True)


def join_a_desk():
    """A process that holds the desk's network open, and the prefix that runs a command there."""
    holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE)
    own = os.readlink("/proc/self/ns/net")
    until(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != own)
    desk = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
    ip(f"link add robot type veth peer name desk netns {holder.pid}")
    for host, name, number in (((), "robot", 1), (desk, "desk", 2)):
        ip(f"address add 192.0.2.{number}/24 dev {name}", host=host)
        ip("link set lo up", f"link set {name} up", f"route add default dev {name}", host=host)
    return holder, desk


def set_off(rig, base):
    """Send the robot 0.4 m on, and return the goal once it moves."""
    x = round(base.pose[0] + 0.4, 2)
    rig.goal(x, 0)
    until(lambda: base.velocity[0] > 0.1)
    return x


def assert_arrives(rig, base, x):
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(x, 0) < 0.03
    until(lambda: base.velocity == STILL)


def main(folder):
    holder, desk = join_a_desk()
    maze = own_file(folder, "corridor.txt", CORRIDOR)
    with holder, Rig() as rig:

        def start_desk():
            map_node = rig.start("map_node", prefix=desk, map=maze, cell_size=0.5)
            planner = rig.start("planner_node", prefix=desk)
            return map_node, planner

        base, driver, on_desk = Base(rig), rig.start("driver_node"), start_desk()
        rig.ready()

        print("the link is cut")
        x = set_off(rig, base)
        ip("link set desk down", host=desk)
        assert_arrives(rig, base, x)
        ip("link set desk up", "route replace default dev desk", host=desk)
        time.sleep(1)

        print("the planner and the map node are killed and restarted")
        x = set_off(rig, base)
        for program in on_desk:
            program.stop(signal.SIGKILL)
        start_desk()
        assert_arrives(rig, base, x)
        # DDS still counts the dead planner, so wait for a second one.
        until(lambda: rig.node.count_subscribers(f"{rig.namespace}/goal_pose") == 2)
        assert_arrives(rig, base, set_off(rig, base))

        print("the driver is killed and restarted")
        set_off(rig, base)
        driver.stop(signal.SIGKILL)
        time.sleep(0.1)
        base.commands.clear()  # as a base with a command timeout would
        rig.statuses.clear()
        rig.start("driver_node")
        for _ in range(3):
            rig.status("idle")
        assert not base.commands
        assert_arrives(rig, base, set_off(rig, base))
        assert max(abs(y) for _, y, _ in base.trail) < 0.25 - 0.124


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
