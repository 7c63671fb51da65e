import math
import time

import numpy as np
from rig import LATCHED, Base, map_of, points_of, pose_at, reason_of, room, until

# isort: split
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan

WALL = (0.5, 0.6, -1.5, 0.8)
SEALED_ROOM = [(1.0, 1.05, 0.5, 1.5), (1.0, 2.0, 0.5, 0.55)]


def planner(rig, cells=None, **parameters):
    Base(rig, kind=None)
    paths = rig.record(Path, "cell_path")
    if cells is not None:
        rig.send_map(cells)
    return rig.start("planner_node", **parameters), paths


def path_to(rig, paths, *goal):
    paths.clear()
    rig.goal(*goal)
    return until(lambda: paths)[0]


def test_a_latched_map_from_before_and_a_volatile_one_from_after_are_both_used(rig):
    _, paths = planner(rig, room())
    assert points_of(path_to(rig, paths, 1.5, 0))[:, 1].max() < 0.1

    volatile = rig.node.create_publisher(OccupancyGrid, "map", 1)
    until(volatile.get_subscription_count)
    volatile.publish(map_of(np.where(room(WALL), 70, 10).astype(np.int8)))
    until(lambda: len(paths) == 2)
    assert points_of(paths[1])[:, 1].max() > 0.8 + 0.124


def test_the_path_runs_over_cell_centres_to_the_exact_goal(rig):
    _, paths = planner(rig, room(WALL))
    path = path_to(rig, paths, 1.512, -0.333, 1.0)
    *centres, end = points_of(path)
    assert path.header.frame_id == "map"
    assert np.allclose(np.array(centres) / 0.05 % 1, 0.5)
    assert tuple(end) == (1.512, -0.333)
    assert math.isclose(path.poses[-1].pose.orientation.z, math.sin(0.5))


def test_a_goal_that_comes_before_the_map_is_kept(rig):
    _, paths = planner(rig)
    rig.goal(1.5, 0)
    time.sleep(0.2)
    rig.send_map(room())
    assert tuple(points_of(until(lambda: paths)[0])[-1]) == (1.5, 0)


def test_each_bad_goal_clears_the_path_and_names_its_cause(rig):
    _, paths = planner(rig, room(WALL, *SEALED_ROOM))
    for goal, cause in [
        ((0.55, 0), "in a wall"),
        ((2.005, 0), "off the map"),
        ((1.5, 1.0), "no path"),
        ((math.nan, 0), "NaN"),
        ((1e300, 0), "off the map"),
        ((1.5, 0, None, "moon"), "unknown frame 'moon'"),
    ]:
        assert not path_to(rig, paths, *goal).poses
        assert cause in reason_of(rig.status("failed"))
    assert path_to(rig, paths, -1, 0).poses


def test_a_malformed_map_is_refused_and_the_last_good_one_stays(rig):
    program, paths = planner(rig, room(WALL))
    before = points_of(path_to(rig, paths, 1.5, 0))
    short = map_of(room())
    short.data = short.data[:-1]
    for message, cause in [
        (short, "4799 cells, not 80 x 60"),
        (OccupancyGrid(), "no cells"),
        (map_of(room(), resolution=0.0), "not 0.0"),
        (map_of(room(), resolution=math.nan), "not nan"),
        (map_of(room(), origin=(math.inf, 0.0)), "origin"),
    ]:
        rig.send("map", message)
        until(lambda cause=cause: cause in program.output)
    assert np.array_equal(points_of(path_to(rig, paths, 1.5, 0)), before)


def test_a_burst_of_goals_ends_at_the_last_and_an_unchanged_map_changes_nothing(rig):
    _, paths = planner(rig, room(WALL))
    for y in np.linspace(-1, 1, 50):
        rig.goal(1.5, y)
    until(lambda: paths and tuple(points_of(paths[-1])[-1]) == (1.5, 1))
    count = len(paths)
    rig.send_map(room(WALL))
    time.sleep(0.3)
    assert len(paths) == count


def test_get_plan_plans_without_driving_and_honours_its_tolerance(rig):
    _, paths = planner(rig, room(WALL))

    def plan(x, tolerance):
        start, goal = pose_at(-1, -1), pose_at(x, 0)
        return rig.call(GetPlan, "get_plan", start=start, goal=goal, tolerance=tolerance).plan

    points = points_of(until(lambda: (path := plan(1.5, 0.0)).poses and path))
    assert math.dist(points[0], (-1, -1)) < 0.05
    assert tuple(points[-1]) == (1.5, 0)
    assert not plan(0.55, 0.0).poses
    assert 0.124 < math.dist(points_of(plan(0.55, 0.3))[-1], (0.55, 0)) <= 0.3
    assert not paths


def test_algorithm_and_order_change_while_it_runs_and_bad_values_do_not(rig):
    _, paths = planner(rig, room())
    path_to(rig, paths, 1, 1)
    assert rig.set_parameter("planner_node", "algorithm", "dfs").successful
    for order, heading in (("NESW", (0, 1)), ("WSEN", (-1, 0))):
        assert rig.set_parameter("planner_node", "order", order).successful
        first, second = points_of(path_to(rig, paths, 1, 1))[:2]
        assert tuple(np.sign((second - first).round(6))) == heading
    for name, value in (("algorithm", "magic"), ("goal_tolerance", -1), ("robot", "waffle")):
        result = rig.set_parameter("planner_node", name, value)
        assert not result.successful
        assert name in result.reason


OWN_SEARCHES = """
def north_first(maze):
    path = [maze.start]
    while not maze.is_goal(path[-1]):
        path.append(maze.step(path[-1], "N" if path[-1][0] > maze.goal[0] else "E"))
    return path

def endless(maze):
    while True:
        pass
"""


def test_it_plans_with_a_users_file_but_takes_no_other_while_it_runs(rig, tmp_path):
    own, other = tmp_path / "own.py", tmp_path / "other.py"
    for file in (own, other):
        file.write_text(OWN_SEARCHES, encoding="utf-8")
    _, paths = planner(rig, room(), algorithm=f"{own}:north_first", time_limit=0.3)
    corner = points_of(path_to(rig, paths, 1, 1)) - (0, 1)
    assert np.hypot(*corner.T).min() < 0.1

    refused = rig.set_parameter("planner_node", "algorithm", f"{other}:north_first")
    assert not refused.successful and "start-up" in refused.reason
    assert rig.set_parameter("planner_node", "algorithm", f"{own}:endless").successful
    assert not path_to(rig, paths, 1, 1).poses
    assert rig.set_parameter("planner_node", "algorithm", "bfs").successful
    assert path_to(rig, paths, 1, 1).poses


def test_the_search_is_replayed_as_a_growing_picture(rig):
    frames = rig.record(OccupancyGrid, "search", LATCHED)
    _, paths = planner(rig, room(WALL), algorithm="bfs", replay=0.5)
    until(lambda: rig.node.count_publishers(f"{rig.namespace}/search"))
    assert not any(until(lambda: frames).pop().data)  # RViz warns until it has had a picture
    path_to(rig, paths, 1.5, 0)
    until(lambda: len(frames) == 5)
    pictures = [np.array(frame.data).reshape(60, 80) for frame in frames]
    assert (np.diff([np.count_nonzero(picture) for picture in pictures]) > 0).all()
    assert not pictures[-1][room(WALL) > 0].any()
    assert pictures[-1][30, 70] == 98  # the goal's cell, on the path
