import signal

from rig import BEST_EFFORT, Base, Rig, map_of, problems_found, room

# isort: split
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from sensor_msgs.msg import LaserScan


def problems(rig):
    return problems_found(rig.start("doctor", "--json", "--wait", 1.5))


def test_a_sound_robot_has_no_problem_and_is_not_moved(rig):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run")
    rig.ready()
    assert problems(rig) == {}
    assert not base.commands


def test_all_that_is_missing_is_named(rig):
    found = problems(rig)
    assert found.keys() == {"planner", "driver", "map", "odometry", "cmd_vel"}
    assert "nobody subscribes" in found["cmd_vel"]


def test_mismatched_qos_and_message_types_are_named(rig):
    rig.send("map", map_of(room()), BEST_EFFORT, listeners=0)
    rig.send("odom", PoseStamped(), listeners=0)
    rig.record(TwistStamped, "cmd_vel")
    rig.start("run", cmd_vel_type="twist")
    rig.ready()
    found = problems(rig)
    assert "QoS" in found["map"]
    assert "geometry_msgs/msg/PoseStamped" in found["odometry"]
    assert "wrong message type" in found["cmd_vel"]


def test_missing_tf_and_a_missing_clock_are_named(rig):
    Base(rig, frame="odom")
    rig.send_map(room())
    rig.start("run", use_sim_time=True)
    rig.ready()
    found = problems(rig)
    assert found.keys() == {"position", "time"}
    assert "missing TF" in found["position"]
    assert "no clock" in found["time"]


def test_nodes_that_were_given_different_settings_are_named(rig):
    Base(rig)
    rig.send_map(room())
    rig.start("planner_node", allow_unknown=True)
    rig.start("driver_node")
    rig.ready()
    assert problems(rig) == {"settings": "the planner and the driver differ in allow_unknown"}


def test_a_simulated_clock_that_the_nodes_ignore_is_named(rig):
    rig.start("simulator_node", speed=2)
    rig.start("run", map="dead_end")
    rig.ready()
    found = problems(rig)
    assert found.keys() == {"time"}
    assert "has no use_sim_time" in found["time"]


def test_topics_that_the_doctor_hears_and_the_driver_does_not_are_named(rig):
    Base(rig)
    rig.send_map(room())
    scan = LaserScan(angle_increment=0.1, range_max=3.0, ranges=[2.0] * 60)
    rig.node.create_timer(0.1, lambda: rig.send("scan", scan, listeners=0))
    remaps = [
        word for name in ("map", "odom", "scan", "cmd_vel") for word in ("-r", f"{name}:=x{name}")
    ]
    rig.start("run", ros=remaps)
    rig.ready()
    found = problems(rig)
    assert found.keys() == {"map", "odometry", "scan", "cmd_vel"}
    assert all(f"{rig.namespace}/x" in seen for seen in found.values())


def test_the_doctor_needs_none_of_the_drivers_remappings_and_no_latched_map(rig):
    with Rig(f"{rig.namespace}/base") as wheels:
        Base(wheels)
        rig.start("run", ros=("-r", "odom:=base/odom", "-r", "cmd_vel:=base/cmd_vel"))
        rig.ready()
        rig.send("map", map_of(room()))
        assert problems(rig) == {}


def test_a_tool_is_no_base_and_a_frozen_driver_is_not_running(rig):
    Base(rig, kind=None)
    rig.send_map(room())
    with Rig(rig.namespace, "_ros2cli_1") as tool:
        tool.record(Twist, "cmd_vel")
        driver = rig.start("run")
        rig.ready()
        assert problems(rig).keys() == {"cmd_vel"}
    driver.process.send_signal(signal.SIGSTOP)
    try:
        assert "driver" in problems(rig)
    finally:
        driver.process.send_signal(signal.SIGCONT)
