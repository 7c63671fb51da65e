from rig import BEST_EFFORT, Base, map_of, room

# isort: split
from geometry_msgs.msg import PoseStamped, TwistStamped


def problems(rig):
    doctor = rig.start("doctor", "--json", "--wait", 1.5)
    found = {each["subject"]: each for each in doctor.json()["findings"] if each["advice"]}
    assert doctor.wait() == (1 if found else 0)
    return {subject: each["seen"] for subject, each in found.items()}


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
