"""Robots in namespaces, with each way of keeping their transforms apart, and nothing configured."""

import math
from contextlib import ExitStack

import pytest
from rig import LATCHED, Base, Program, Rig, command_for, problems_found, room, until
from tf_support import link, localiser, tf_message

# isort: split
from nav_msgs.msg import GridCells
from sensor_msgs.msg import LaserScan

from gridpilot.ros.tools.tf_finder import tf_remappings

TF = tf_message()


class Robot:
    """A base whose lidar is turned left and sees one thing, which is thus 0.8 m behind the base."""

    def __init__(self, rig, is_prefixed, is_global):
        self.rig, self.topic = rig, "/tf" if is_global else "tf"
        prefix = f"{rig.namespace[1:]}/" if is_prefixed else ""
        self.odom, body, lidar = (prefix + name for name in ("odom", "base_footprint", "base_scan"))
        self.base = Base(rig, frame=self.odom, child=body)
        localiser(rig, TF, link(self.odom, body, 0, 0), self.topic)
        mount = TF(transforms=[link(body, lidar, 0, 0, math.pi / 2)])
        rig.send(f"{self.topic}_static", mount, LATCHED, listeners=0)
        ranges = [0.8 if 86 < beam < 94 else math.inf for beam in range(360)]
        self.scan = LaserScan(angle_increment=math.tau / 360, range_max=1.0, ranges=ranges)
        self.scan.header.frame_id = lidar
        rig.send_map(room())

    def localise(self, x, y):
        return localiser(self.rig, TF, link("map", self.odom, x, y), self.topic)

    def assert_driven_from(self, x, y):
        self.rig.goal(x + 0.2, y)
        assert self.rig.outcome() == ("arrived", "")
        assert self.base.distance_to(0.2, 0) < 0.03


def links_to(frame, messages):
    found = [each for message in messages for each in message.transforms]
    return [each for each in found if each.child_frame_id == frame]


@pytest.mark.parametrize(
    ("is_prefixed", "is_global"),
    [(True, True), (False, False), (True, False), (False, True)],
    ids=["turtlebot3", "turtlebot4", "both", "neither"],
)
def test_transforms_are_heard_and_sent_where_the_robot_has_them(rig, is_prefixed, is_global):
    robot = Robot(rig, is_prefixed, is_global)
    heard = {topic: rig.record(TF, topic) for topic in ("/tf", "tf")}
    seen = rig.record(GridCells, "obstacles")
    rig.start_as_typed("run")
    rig.ready()
    assert dict(tf_remappings(rig.namespace))["/tf"] == robot.topic

    rig.place(0.5, 0.25)
    ours = until(lambda: links_to(robot.odom, heard[robot.topic]))[0]
    assert (ours.header.frame_id, ours.transform.translation.x) == ("map", pytest.approx(0.5))
    assert not heard["tf" if is_global else "/tf"]

    robot.localise(-0.5, 0.5)
    rig.node.create_timer(0.1, lambda: rig.send("scan", robot.scan, listeners=0))
    until(lambda: seen and any(math.dist((c.x, c.y), (-1.3, 0.5)) < 0.1 for c in seen[-1].cells))
    assert problems_found(rig.start_as_typed("doctor", "--json", "--wait", 2)) == {}


def test_robots_do_not_take_each_others_transforms():
    """A robot with no namespace, two TurtleBot 3s, a TurtleBot 4, and a base that has no TF."""
    with ExitStack() as stack:
        root, *rigs, bare = (stack.enter_context(Rig(name)) for name in ("/", *[None] * 4))
        Robot(root, is_prefixed=False, is_global=True).localise(1, -1)
        Base(bare, frame="odom", child="base_footprint")
        bare.send_map(room())
        robots = [Robot(rigs[0], True, True), Robot(rigs[1], True, True)]
        robots.append(Robot(rigs[2], False, False))
        for each in (*rigs, bare):
            each.start_as_typed("run")
        for number, robot in enumerate(robots):
            robot.localise(-1, number / 2)
        for number, robot in enumerate(robots):
            robot.rig.ready()
            robot.assert_driven_from(-1, number / 2)
        bare.goal(1, 0)
        assert "nothing links" in bare.outcome()[1]


def test_doctor_names_a_driver_that_was_remapped_away_from_the_robots_tf(rig):
    Robot(rig, is_prefixed=True, is_global=True).localise(-1, 0)
    rig.start("run")  # with /tf:=tf
    rig.ready()
    found = problems_found(rig.start_as_typed("doctor", "--json"))
    assert found.keys() == {"position", "tf"}
    assert f"listens on {rig.namespace}/tf" in found["tf"]


def test_doctor_names_robots_that_share_tf_and_their_frames_names(rig):
    with Rig() as other:
        Robot(other, is_prefixed=False, is_global=True).localise(1, 0)
        Robot(rig, is_prefixed=False, is_global=True)
        rig.start_as_typed("run")
        rig.ready()
        found = problems_found(rig.start_as_typed("doctor", "--json"))
    assert "several robots" in found["tf"]
    assert "position" in found


def test_a_simulator_in_a_namespace_leaves_the_global_tf_alone(rig):
    heard = rig.record(TF, "tf")
    command = [*command_for("simulator_node"), "--ros-args", "-r", f"__ns:={rig.namespace}"]
    rig.programs.append(Program(command))
    until(lambda: heard)
    assert not rig.node.count_publishers("/tf")
