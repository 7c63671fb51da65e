"""Nav2's own `nav2_simple_commander`, unchanged, against our nodes and the ordinary robot."""

import math
import signal
import time

import numpy as np
import pytest
from closed_loop import HOMES, ROOMS
from rig import LATCHED, STILL, Base, own_file, points_of, pose_at, room, until

pytest.importorskip("nav2_simple_commander", reason="needs nav2_simple_commander")

import rclpy
from geometry_msgs.msg import Point, PoseStamped
from nav2_msgs import action as actions
from nav2_msgs.srv import LoadMap
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rclpy.action import ActionClient, ActionServer
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

SUCCEEDED, CANCELED, FAILED = TaskResult.SUCCEEDED, TaskResult.CANCELED, TaskResult.FAILED
HAS_CODES = hasattr(actions.Spin.Result, "error_code")  # Humble's results have none
WALL = 0.9, 1.0, -1.5, 0.5


@pytest.fixture
def nav(rig):
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    made = BasicNavigator(namespace=rig.namespace)
    yield made
    made.destroy_node()
    rclpy.shutdown()


def at(x, y, yaw=0.0, frame="map"):
    return pose_at(x, y, yaw, frame)


def many(*places):
    """The argument of the calls that go through poses, which Kilted has changed."""
    poses, field = [at(*place) for place in places], actions.NavigateThroughPoses.Goal().poses
    if not hasattr(field, "goals"):
        return poses
    type(field).__len__ = lambda self: len(self.goals)  # its commander logs a length that it lacks
    return type(field)(goals=poses)


def finish(nav, seconds=90):
    """The task's result, and each different feedback."""
    deadline, heard = time.monotonic() + seconds, []
    nav.feedback = None
    while not nav.isTaskComplete():
        assert time.monotonic() < deadline
        if (feedback := nav.getFeedback()) and feedback not in heard[-1:]:
            heard.append(feedback)
    return nav.getResult(), heard


def assert_fails(nav, code, words):
    assert finish(nav)[0] == FAILED
    result = nav.result_future.result().result
    if HAS_CODES:
        assert (code or result.error_code) == result.error_code
        assert words in result.error_msg


def start_in_room(rig, nav, *names):
    base, programs = Base(rig), [rig.start(name) for name in names or ["run"]]
    rig.send_map(room(WALL))
    nav.waitUntilNav2Active()
    return base, programs[-1]


def test_a_whole_program_drives_the_ordinary_robot_in_a_changed_flat(rig, nav):
    flat = {"map": HOMES / "map.yaml", "robot": HOMES / "robot.yaml", "use_sim_time": True}
    world = {"world": HOMES / "lived_in.yaml", "start": "2.6,1.7,0", "initial_pose": "none"}
    truth = rig.record(PoseStamped, "true_pose")
    rig.start("simulator_node", realistic=True, speed=4, **flat, **world)
    rig.start("run", **flat)

    def true(index=-1):
        pose = truth[index].pose
        return (
            pose.position.x,
            pose.position.y,
            2 * math.atan2(pose.orientation.z, pose.orientation.w),
        )

    def passes(since, places, within):
        track = np.array([true(index)[:2] for index in range(since, len(truth))])
        nearest = [np.hypot(*(track - place).T) for place in places]
        order = [each.argmin() for each in nearest]
        return max(each.min() for each in nearest) < within and order == sorted(order)

    nav.setInitialPose(at(2.65, 1.75))
    nav.waitUntilNav2Active()

    nav.goToPose(at(*ROOMS["kitchen"], 1.5))
    result, heard = finish(nav)
    assert result == SUCCEEDED
    assert true() == pytest.approx((*ROOMS["kitchen"], 1.5), abs=0.15)
    left = [each.distance_remaining for each in heard]
    assert max(left) > 4.5 > 0.3 > left[-1]
    assert heard[-1].navigation_time.sec > 15
    assert heard[-1].current_pose.pose.position.x == pytest.approx(true()[0], abs=0.2)

    nav.spin(-4.0)
    result, heard = finish(nav)
    assert result == SUCCEEDED
    assert heard[-1].angular_distance_traveled == pytest.approx(-4, abs=0.5)
    assert math.remainder(true()[2] - (1.5 - 4), math.tau) == pytest.approx(0, abs=0.25)

    before = true()
    nav.backup()
    assert finish(nav)[0] == SUCCEEDED
    assert math.dist(before[:2], true()[:2]) == pytest.approx(0.15, abs=0.02)

    since, places = len(truth), [(6.5, 3.5), (5.0, 3.5), ROOMS["bath"]]
    nav.goThroughPoses(many(*places))
    result, heard = finish(nav)
    assert result == SUCCEEDED
    assert passes(since, places, 0.3)
    assert sorted({each.number_of_poses_remaining for each in heard}) == [1, 2, 3]

    nav.clearAllCostmaps()
    path = nav.getPath(PoseStamped(), at(5.0, 3.5, 3.0))
    nav.followPath(nav.smoothPath(path))
    result, heard = finish(nav)
    assert result == SUCCEEDED
    assert true()[:2] == pytest.approx((5.0, 3.5), abs=0.15)
    assert max(each.speed for each in heard) > 0.1

    since, places = len(truth), [(4.0, 3.5), (-50, 0), (3.0, 3.5)]
    nav.followWaypoints([at(*place) for place in places])
    result, heard = finish(nav)
    assert result == SUCCEEDED
    assert passes(since, places[::2], 0.15)
    assert {0, 2} <= {each.current_waypoint for each in heard}
    (missed,) = nav.result_future.result().result.missed_waypoints
    assert getattr(missed, "index", getattr(missed, "waypoint_index", missed)) == 1
    assert getattr(missed, "error_code", 204) == 204
    assert rig.contacts() == 0


@pytest.mark.parametrize("names", [["run"], ["planner_node", "driver_node"]], ids=["one", "two"])
def test_every_way_in_which_a_goal_is_stopped_or_replaced_ends_its_action(rig, nav, names):
    base, driver = start_in_room(rig, nav, *names)

    def set_off():
        nav.goToPose(at(-1.7 if base.pose[0] > -0.5 else 0.6, 0))
        until(lambda: base.velocity[0] > 0.1)

    set_off()
    nav.cancelTask()
    assert finish(nav)[0] == CANCELED
    until(lambda: base.velocity == STILL, 1)

    set_off()
    rig.call(Trigger, "cancel")
    assert_fails(nav, 0, "cancel service")

    set_off()
    rig.goal(0, 0.3)
    assert_fails(nav, 0, "replaced")

    set_off()
    first = nav.result_future
    nav.goToPose(at(*base.pose[:2]))
    assert finish(nav)[0] == SUCCEEDED
    assert first.result().status == 6  # aborted, as Nav2 does with a goal that is preempted

    set_off()
    assert driver.stop(signal.SIGTERM) == 0
    assert_fails(nav, 0, "shut down")
    assert base.velocity == STILL


def test_a_bad_or_unsupported_request_gets_a_reason_and_the_drive_goes_on(rig, nav):
    base, program = start_in_room(rig, nav)
    nav.goToPose(at(-1.7, 1.2))
    drive = nav.result_future
    rig.call(Trigger, "pause")
    for call, code, words in [
        (lambda: nav.goToPose(at(math.nan, 0)), 0, "NaN"),
        (lambda: nav.goToPose(at(0, 0, frame="moon")), 0, "unknown frame 'moon'"),
        (lambda: nav.goToPose(at(0, 0), "mine.xml"), 0, "behaviour trees"),
        (lambda: nav.goThroughPoses(many()), 0, "from 1 to 2000 poses"),
        (lambda: nav.followWaypoints([at(0, 0)] * 2001), 0, "not 2001"),
        (lambda: nav.followPath(Path()), 103, "empty"),
        (lambda: nav.followPath(Path(poses=[at(0, 0), at(math.inf, 0)])), 103, "infinity"),
        (lambda: nav.spin(math.nan), 700, "no angle"),
        (lambda: nav.backup(0.1, 0.0), 713, "no speed"),
        (nav.assistedTeleop, 730, "cmd_vel_teleop"),
    ]:
        call()
        assert_fails(nav, code, words)
        until(lambda words=words: words in program.output, 2)
    if hasattr(nav, "undockRobot"):
        nav.undockRobot()
        assert_fails(nav, 0, "does not dock")
    assert rig.call(LoadMap, "map_server/load_map", map_url="other.yaml").result == 255
    until(lambda: "only a map that was given as a file" in program.output, 2)
    rig.call(Trigger, "resume")
    nav.result_future = drive
    assert finish(nav)[0] == SUCCEEDED
    assert base.distance_to(-1.7, 1.2) < 0.03


def test_failures_carry_nav2s_codes(rig, nav):
    base, _ = start_in_room(rig, nav)
    for start, goal, code in [
        (at(0, 0), at(0.95, 0), 206),
        (at(0, 0), at(9, 0), 204),
        (at(0.95, 0), at(0, 0), 205),
        (at(9, 0), at(0, 0), 203),
        (at(0, 0), at(0, 1, frame="moon"), 202),
    ]:
        assert not nav.getPath(start, goal, use_start=True) or not HAS_CODES
        assert_fails(nav, code, "")
    nav.goToPose(at(0.95, 0))
    assert_fails(nav, 206, "in a wall")
    nav.goToPose(at(9, 0))
    assert_fails(nav, 204, "off the map")
    nav.spin(6.0, time_allowance=1)
    assert_fails(nav, 701, "1 s")
    nav.goToPose(at(0.6, 0, math.pi))
    assert finish(nav)[0] == SUCCEEDED
    nav.backup(1.0, 0.2)
    assert_fails(nav, 714, "in the way")
    assert 0.65 < base.pose[0] < 0.9 - 0.124
    base.spoil = lambda message: None
    nav.followPath(Path(poses=[at(0.6, 0), at(0, 0)]))
    assert_fails(nav, 102, "odometry")


def test_paths_are_dense_and_clear_and_the_costmap_is_the_map(rig, nav):
    start_in_room(rig, nav)
    points = points_of(nav.getPath(at(0, -1), at(1.5, -1), use_start=True))
    assert points[[0, -1]] == pytest.approx(np.array([(0, -1), (1.5, -1)]))
    assert np.hypot(*np.diff(points, axis=0).T).max() <= 0.05 + 1e-9
    gaps = np.hypot(*(points - points.clip(WALL[::2], WALL[1::2])).T)
    assert gaps.min() > 0.124
    goals = many((-1, 1), (-1, -1))
    goals = getattr(goals, "goals", goals)
    points = points_of(nav.getPathThroughPoses(at(0, 0), goals, use_start=False))
    assert np.hypot(*(points - (-1, 1)).T).min() < 1e-6
    assert points[[0, -1]] == pytest.approx(np.array([(0, 0), (-1, -1)]))
    for costmap in nav.getGlobalCostmap(), nav.getLocalCostmap():
        costs = np.array(costmap.data).reshape(costmap.metadata.size_y, costmap.metadata.size_x)
        assert np.array_equal(costs == 254, room(WALL) == 100)
        assert costs[10, 54:58].tolist() == [0, 0, 253, 253]


def test_changing_the_map_changes_the_very_next_plan(rig, nav, tmp_path):
    shut = own_file(tmp_path, "shut.txt", "#####\n#.#.#\n#####\n")
    opened = own_file(tmp_path, "open.txt", "#####\n#...#\n#####\n")
    base, maps = Base(rig, pose=(1.5, 1.5, 0)), rig.record(OccupancyGrid, "map", LATCHED)
    rig.start("run", "--map", shut, "--cell-size", 1, cwd=tmp_path)
    nav.setInitialPose(at(1.5, 1.5))
    nav.waitUntilNav2Active()
    for file in [opened, shut] * 5:
        nav.changeMap(str(file))
        nav.getPath(PoseStamped(), at(3.5, 1.5))
        assert finish(nav)[0] == (SUCCEEDED if file == opened else FAILED)
    nav.changeMap(str(opened))
    nav.goToPose(at(2.3, 1.5))
    assert finish(nav)[0] == SUCCEEDED
    assert base.distance_to(2.3, 1.5) < 0.03
    sent, broken = len(maps), own_file(tmp_path, "broken.yaml", "image: [")
    for file, code in [(tmp_path / "none.yaml", 1), (broken, 2), ("", 1)]:
        assert rig.call(LoadMap, "map_server/load_map", map_url=str(file)).result == code
    assert len(maps) == sent
    assert "open_saved_1" in rig.call(Trigger, "save_map").message


def test_clearing_the_costmaps_forgets_what_the_bumper_found(rig, nav):
    obstacles = rig.record(GridCells, "obstacles", LATCHED)
    base, _ = start_in_room(rig, nav)
    nav.goToPose(at(0.6, 0))
    until(lambda: base.pose[0] > 0.1)
    rig.send("bumper", Bool(data=True))
    until(lambda: base.velocity[0] <= 0)
    rig.send("bumper", Bool(data=False))
    until(lambda: obstacles and obstacles[-1].cells)
    nav.cancelTask()
    nav.clearAllCostmaps()
    until(lambda: not obstacles[-1].cells, 0.5)


def test_drive_on_heading_goes_forwards_and_refuses_to_go_sideways(rig, nav):
    base, _ = start_in_room(rig, nav)
    client = ActionClient(rig.node, actions.DriveOnHeading, "drive_on_heading")
    until(client.server_is_ready)
    for target, status in [(Point(x=0.2), 4), (Point(x=-0.2), 6), (Point(x=0.2, y=0.1), 6)]:
        goal = actions.DriveOnHeading.Goal(target=target, speed=0.2)
        assert client.send_goal(goal).status == status
    assert base.pose[0] == pytest.approx(0.2, abs=0.02)


def servers_of(rig, action):
    status = f"{rig.namespace}/{action}/_action/status"
    return sorted(each.node_name for each in rig.node.get_publishers_info_by_topic(status))


def test_the_names_are_left_to_a_navigator_that_runs_or_is_started_later(rig):
    def rival(kind, name):
        return ActionServer(rig.node, kind, name, lambda goal: kind.Result())

    nav2, program = rival(actions.NavigateToPose, "navigate_to_pose"), rig.start("run")
    until(lambda: "Nav2 is running" in program.output)
    time.sleep(1.5)
    assert servers_of(rig, "navigate_to_pose") == ["peer"]
    assert servers_of(rig, "spin") == servers_of(rig, "compute_path_to_pose") == []
    nav2.destroy()
    until(lambda: servers_of(rig, "spin") and servers_of(rig, "compute_path_to_pose"))
    rival(actions.ComputePathToPose, "compute_path_to_pose")
    until(lambda: servers_of(rig, "compute_path_to_pose") == ["peer"])
    assert servers_of(rig, "navigate_to_pose") == ["_driver_node_driving_nav2"]
    rival(actions.NavigateToPose, "navigate_to_pose")
    until(lambda: servers_of(rig, "navigate_to_pose") == ["peer"] and not servers_of(rig, "spin"))
