"""The nodes together, against the built-in simulator, and the commands that operate them."""

import math
import signal
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest
from rig import LATCHED, STILL, Base, Program, Rig, command_for, own_file, points_of, room, until

# isort: split
from geometry_msgs.msg import Point, PointStamped, PoseStamped, TwistStamped
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

import gridpilot
from gridpilot.ros.adapters.messages import stamp_at

FAST = {"use_sim_time": True, "speed": 20, "odom_rate": 30}
RING = "#######\n#S...G#\n#.###.#\n#.....#\n#######\n"


def simulate(rig, *names, **parameters):
    """Start the simulator and other executables, and return a list of the true poses."""
    truth = rig.record(PoseStamped, "true_pose")
    for name in ("simulator_node", *names):
        rig.start(name, **FAST, **parameters)
    rig.ready()
    until(lambda: truth)
    return truth


def miss(truth, x, y):
    place = truth[-1].pose.position
    return math.dist((place.x, place.y), (x, y))


@pytest.mark.parametrize("algorithm", ["bfs", "dfs"])
def test_four_separate_nodes_drive_the_omni_through_a_maze(rig, algorithm):
    nodes = "map_node", "planner_node", "driver_node"
    truth = simulate(rig, *nodes, map="dead_end", robot="omni", algorithm=algorithm)
    rig.goal(0.8, 0.8)
    assert rig.outcome() == ("arrived", "")
    assert miss(truth, 0.8, 0.8) < 0.02
    assert rig.contacts() == 0


def test_a_wall_drawn_across_the_route_is_driven_round_and_a_second_one_fails_it(rig, tmp_path):
    truth = simulate(rig, "run", map=own_file(tmp_path, "ring.txt", RING), cell_size=0.5)
    paths = rig.record(Path, "cell_path", LATCHED)
    rig.goal(2, 0)
    rig.status("driving")
    rig.send("clicked_point", PointStamped(point=Point(x=1.5)))
    assert rig.outcome() == ("arrived", "")
    assert points_of(paths[-1])[:, 1].min() == -1
    assert miss(truth, 2, 0) < 0.02

    rig.goal(0, 0)
    rig.status("driving")
    rig.send("clicked_point", PointStamped(point=Point(x=0.5, y=-1.0)))
    state, reason = rig.outcome()
    assert state == "failed"
    assert "no path" in reason
    assert not until(lambda: paths)[-1].poses
    assert rig.contacts() == 0


def test_an_obstacle_that_only_the_lidar_sees_is_driven_round(rig, tmp_path):
    world = own_file(tmp_path, "world.txt", RING.replace("S...G", "S..#G"))
    truth, seen = rig.record(PoseStamped, "true_pose"), rig.record(GridCells, "obstacles")
    rig.start("simulator_node", **FAST, map=world, cell_size=0.5, unknown=True)
    rig.start("map_node", map=own_file(tmp_path, "ring.txt", RING), cell_size=0.5)
    for name in ("planner_node", "driver_node"):
        rig.start(name, **FAST)
    rig.ready()
    rig.goal(2, 0)
    assert rig.outcome() == ("arrived", "")
    assert any(abs(cell.x - 1.25) < 0.1 for message in seen for cell in message.cells)
    assert miss(truth, 2, 0) < 0.02
    assert rig.contacts() == 0


def test_drifting_odometry_is_corrected_from_scans_and_the_start_mark(rig):
    nodes = "map_node", "planner_node", "driver_node"
    drift = {"drift": 0.05, "heading_drift": 0.05, "lidar": True}
    truth = simulate(rig, *nodes, map="dead_end", **drift)
    rig.goal(1.6, 1.6)
    assert rig.outcome() == ("arrived", "")
    assert miss(truth, 1.6, 1.6) < 0.04
    assert rig.contacts() == 0


def test_separate_nodes_solve_an_unknown_maze_and_never_publish_the_true_map(rig, tmp_path):
    nodes = "map_node", "planner_node", "driver_node"
    maps = rig.record(OccupancyGrid, "map", LATCHED)
    saved = tmp_path / "built.yaml"
    truth = simulate(rig, *nodes, map="dead_end", robot="omni", unknown=True, save_as=saved)
    rig.goal(0.8, 0.8)
    assert rig.outcome() == ("arrived", "")
    assert miss(truth, 0.8, 0.8) < 0.02
    assert rig.contacts() == 0
    senders = rig.node.get_publishers_info_by_topic(f"{rig.namespace}/map")
    assert [each.node_name for each in senders] == ["driver_node"]
    known = [np.count_nonzero(np.frombuffer(each.data, np.int8) >= 0) for each in maps]
    assert known[0] < known[-1]
    assert rig.call(Trigger, "save_map").success
    assert max(gridpilot.load_map(saved).shape) < maps[-1].info.width


def test_four_robots_share_one_map_without_cross_talk(rig):
    rig.send_map(room())
    goals = [(0.6, 0.0), (0.0, 0.6), (-0.6, 0.0), (0.0, -0.6)]
    with ExitStack() as stack:
        robots = [stack.enter_context(Rig()) for _ in goals]
        truths = [robot.record(PoseStamped, "true_pose") for robot in robots]
        for robot in robots:
            for name in ("simulator_node", "run"):
                robot.start(name, ros=("-r", f"map:={rig.namespace}/map"))
        for robot in robots:
            robot.ready()
        for robot, goal in zip(robots, goals, strict=True):
            robot.goal(*goal)
        for robot, truth, goal in zip(robots, truths, goals, strict=True):
            assert robot.outcome() == ("arrived", "")
            assert miss(truth, *goal) < 0.03


def test_simulated_time_may_pause_and_reset_and_commands_carry_its_stamps(rig):
    base, clock = Base(rig, TwistStamped), {"now": 100 * 10**9, "step": 20_000_000}
    ticks = rig.node.create_publisher(Clock, "clock", 1)

    def tick():
        clock["now"] += clock["step"]
        ticks.publish(Clock(clock=stamp_at(clock["now"])))

    rig.node.create_timer(0.02, tick)
    rig.send_map(room())
    rig.start("run", use_sim_time=True)
    rig.ready()
    goal = PoseStamped()
    goal.header.stamp, goal.pose.position.x = stamp_at(time.time_ns()), 0.7
    rig.send("goal_pose", goal)
    until(lambda: base.pose[0] > 0.1)
    assert 100 <= base.messages[-1].header.stamp.sec <= clock["now"] / 1e9

    reporting, base.spoil = base.spoil, lambda message: None
    clock["step"], base.frozen = 0, True
    time.sleep(0.8)
    clock.update(now=0, step=20_000_000)
    base.spoil, base.frozen = reporting, False
    assert rig.outcome() == ("arrived", "")
    assert base.messages[-1].header.stamp.sec <= clock["now"] / 1e9 < 100
    assert base.distance_to(0.7, 0) < 0.03


def test_goto_makes_a_tour_in_order_and_stops_at_the_first_failure(rig):
    rig.send_map(room())
    truth = simulate(rig, "run")
    tour = rig.start("goto", "-0.5,0", "0.5,0.5,-1.5", "-0.5,0", "--json")
    assert tour.json() == {"arrived": True, "state": "arrived", "reason": "", "goals_reached": 3}
    assert tour.wait() == 0
    assert "goal 2 of 3 (0.5, 0.5): driving" in tour.output
    places = np.array([(each.pose.position.x, each.pose.position.y) for each in truth])
    assert np.hypot(*(places - (0.5, 0.5)).T).min() < 0.02
    assert miss(truth, -0.5, 0) < 0.02

    tour = rig.start("goto", "9,9", "0,0", "--json")
    assert "off the map" in tour.json()["reason"]
    assert tour.wait() == 1
    assert miss(truth, -0.5, 0) < 0.02


@pytest.mark.parametrize(
    "words", [["1"], ["1,nan"], ["1,2", "--jsn"], ["1,2", "--namespace", "a b"]]
)
def test_goto_refuses_bad_input(words):
    program = Program([*command_for("goto"), *words])
    assert program.wait() == 2
    assert "Traceback" not in program.output


def test_a_drive_is_cancelled_by_ctrl_c_and_each_client_hears_of_its_own_goal(rig):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run")
    program = rig.start("goto", "1.5,0")
    until(lambda: base.velocity[0] > 0.1)
    assert program.stop(signal.SIGINT) == 1
    assert rig.outcome()[0] == "cancelled"
    until(lambda: base.velocity == STILL)

    # A map that blocks the old route must not bring the cancelled goal back.
    rig.send_map(room((1.0, 1.1, -0.3, 0.3)))
    time.sleep(0.3)
    assert base.velocity == STILL

    with gridpilot.Client(rig.namespace) as first, gridpilot.Client(rig.namespace) as second:
        outcomes = []
        thread = threading.Thread(target=lambda: outcomes.append(first.go(0.7, 0)))
        thread.start()
        until(lambda: base.velocity[0] > 0.1)
        assert second.go(0.4, 0).arrived
        thread.join()
        assert outcomes == [("cancelled", "another goal has replaced this one")]
        assert first.go(-1.5, 0, timeout=0.3) == ("cancelled", "the time ran out")
        until(lambda: base.velocity == STILL)


def test_a_cancel_also_ends_a_goal_that_has_no_path_yet(rig):
    base = Base(rig)
    rig.start("run")
    rig.ready()
    rig.goal(1, 0)
    time.sleep(0.1)
    rig.call(Trigger, "cancel")
    rig.status("cancelled")
    time.sleep(0.1)
    rig.send_map(room())
    time.sleep(0.4)
    assert not base.commands
