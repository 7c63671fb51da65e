"""Drawn zones, between a page's protocol and real nodes."""

import json

import numpy as np
import pytest
from console_support import console_arguments, give, scene_part
from rig import LATCHED, map_of, points_of, pose_at, room, until
from task_support import RADIUS, gaps, room_file, start_in_room, track, unzip
from web_support import Client, Refused
from zone_shapes import Sheet

from gridpilot import save_map
from gridpilot.costmap.drawn_zones import Zone
from gridpilot.formats.masks import load_masks
from gridpilot.ros.adapters.map_memory import BUILT_MAP, MapMemory, file_for

# isort: split
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String

GIVEN, DRAWN, SLOW = (-0.5, -1.5, -0.4, 0.3), (0.3, -0.3, 0.4, 1.5), (0.8, -1.5, 2, 1.5)
TOP_SPEED = 0.22


def draw(page, box, **fields):
    corners = dict(zip(("x0", "y0", "x1", "y1"), box, strict=True))
    return give(page, "add_zone", **corners, **fields)


def listed(page, *names):
    page.wait("robot", lambda body: body["driver"] and body["map"])
    return page.wait("zones", lambda body: tuple(each["name"] for each in body["zones"]) == names)


def shown(page, state):
    """Wait until the console knows the state too, which may be after the test does."""
    until(lambda: (scene_part(page, "status") or {}).get("state") == state)


def keepout_file(folder):
    save_map(Sheet(0.1, 1.8, 0.1, (-0.5, -1.5, 0)).mask((0, 0, 0.1, 1.8)), folder / "stairs.yaml")
    return folder / "stairs.yaml"


def avoided(rig):
    """Which of the two barriers the planner goes round; None while it has no plan."""
    reply = rig.call(GetPlan, "get_plan", start=pose_at(-1.2, 0), goal=pose_at(1.2, 0))
    if reply.plan.poses:
        y = points_of(reply.plan)[:, 1]
        return [box for box, is_met in ((GIVEN, y.max() > 0.3), (DRAWN, y.min() < -0.3)) if is_met]


def test_drawn_zones_are_obeyed_together_with_given_ones(rig, serve, tmp_path):
    served, odometry = serve(*console_arguments(rig)), rig.record(Odometry, "odom")
    truth = start_in_room(rig, tmp_path, "--keepout", keepout_file(tmp_path))
    with Client(served.url) as page:
        assert listed(page)["keepoutSource"] == "stairs.yaml"
        assert draw(page, DRAWN) == {"name": "Keep-out 1", "note": ""}
        draw(page, SLOW, percent=40)
        with pytest.raises(Refused, match="off the map"):
            draw(page, (50, 50, 1e7, 1e7))
        rig.goal(1.5, 0)
        assert rig.outcome() == ("arrived", "")
        assert min(gaps(track(truth), *box).min() for box in (GIVEN, DRAWN)) > RADIUS
        speeds = np.array([(e.pose.pose.position.x, e.twist.twist.linear.x) for e in odometry])
        assert speeds[speeds[:, 0] > SLOW[0], 1].max() < 0.41 * TOP_SPEED < speeds[:, 1].max()

        folder = unzip(page.request("download_zones")["data"], tmp_path / "downloaded")
        keepout, speed = load_masks(folder / "keepout.yaml", folder / "speed_zones.yaml")
        cells = keepout.world_to_cells([(-0.45, 0), (0, 0), (0.35, 0)])
        assert keepout.occupancy[tuple(cells.T)].tolist() == [100, 0, 100]
        assert speed.occupancy[speed.world_to_cell(1, 0)] == 40

        shown(page, "arrived")
        assert "next goal leads it out" in draw(page, (1.3, -0.2, 1.9, 0.2))["note"]
        give(page, "pause")
        rig.goal(-1.2, 0)
        rig.status("blocked")
        shown(page, "blocked")
        assert "covers the robot's goal" in draw(page, (-1.4, -0.2, -1, 0.2))["note"]
        give(page, "resume")
        assert rig.outcome() == ("failed", "the goal (-1.2, 0) is in a keep-out zone")

        for number in 2, 3:
            give(page, "remove_zone", name=f"Keep-out {number}")
        assert avoided(rig) == [GIVEN, DRAWN]
        rig.send("keepout_filter_mask", map_of(np.zeros((1, 1), np.int8)), listeners=3)
        page.wait("zones", lambda body: body["keepoutSource"] is None)
        assert avoided(rig) == [DRAWN]


def test_zones_survive_the_restart_of_any_process(rig, serve, tmp_path):
    settings = {"map": room_file(tmp_path), "start": "-1.2,0,0"}
    rig.start("simulator_node", **settings)
    rig.start("map_node", **settings, keepout=keepout_file(tmp_path))
    planner, driver = rig.start("planner_node"), rig.start("driver_node")
    served = serve(*console_arguments(rig))
    with Client(served.url) as page:
        page.wait("zones", lambda body: body["keepoutSource"] == "")
        listed(page)
        draw(page, DRAWN)
        until(lambda: avoided(rig) == [GIVEN, DRAWN])

    served.stop(), planner.stop()
    planner = rig.start("planner_node")
    until(lambda: avoided(rig) == [GIVEN, DRAWN])

    driver.stop(), planner.stop()
    served, _, driver = (
        serve(*console_arguments(rig)),
        *map(rig.start, ("planner_node", "driver_node")),
    )
    with Client(served.url) as page:
        listed(page, "Keep-out 1")
        until(lambda: avoided(rig) == [GIVEN, DRAWN])
        driver.stop()
        mask = map_of(np.full((18, 1), 100, np.int8), 0.1, GIVEN[:2])
        rig.send("keepout_filter_mask", mask, LATCHED)
        until(lambda: avoided(rig) == [GIVEN])
        rig.start("driver_node")
        until(lambda: avoided(rig) == [GIVEN, DRAWN])
        listed(page, "Keep-out 1")
        give(page, "remove_zone", name="Keep-out 1")
        until(lambda: avoided(rig) == [GIVEN])


@pytest.mark.parametrize("programs", [["run"], ["planner_node", "driver_node"]], ids="+".join)
def test_a_zone_binds_the_first_goal_after_a_restart_with_no_console(rig, tmp_path, programs):
    first = rig.start("driver_node")
    zone = Parameter("stairs", value=[*DRAWN, 0.0]).to_parameter_msg()
    rig.call(SetParameters, "set_zones", parameters=[zone])
    rig.send(
        "map",
        map_of(room()),
    )  # not latched, so the next driver lacks it
    until(file_for("zones", rig.namespace).exists)
    first.stop()

    rig.statuses.clear()
    truth = rig.record(PoseStamped, "true_pose")
    world = {"map": room_file(tmp_path), "start": "-1.2,0,0", "speed": 10, "odom_rate": 30}
    rig.start("simulator_node", **world, use_sim_time=True)
    for name in programs:
        rig.start(name, use_sim_time=True)
    rig.ready()
    until(lambda: truth)
    rig.goal(1.2, 0)  # it waits for the map, and so is planned the moment that the map comes
    rig.send("map", map_of(room()), listeners=len(programs))
    assert rig.outcome() == ("arrived", "")
    assert gaps(track(truth), *DRAWN).min() > RADIUS


def test_a_map_brings_its_own_zones_and_another_is_offered_the_last(rig, serve):
    served, reports = serve(*console_arguments(rig)), rig.record(String, "zones", LATCHED)

    def change_map(cells):
        name = json.loads(until(lambda: reports)[-1].data)["map"]
        rig.send_map(cells)
        until(lambda: json.loads(reports[-1].data)["map"] != name)

    downstairs, upstairs = room(), room()[:, :70]
    driver = rig.start("driver_node")
    with Client(served.url) as page:
        change_map(downstairs)
        listed(page)
        draw(page, DRAWN)
        driver.stop()
        rig.send_map(upstairs)
        rig.start("driver_node")
        assert page.wait("zones", lambda body: body["earlier"])["zones"] == []
        listed(page)
        give(page, "restore_zones")
        draw(page, SLOW, percent=40)
        change_map(downstairs)
        listed(page, "Keep-out 1")
        change_map(upstairs)
        listed(page, "Keep-out 1", "Slow 1")


def test_a_console_gives_zones_back_to_a_driver_that_has_lost_its_file(rig, serve):
    served, driver = serve(*console_arguments(rig)), rig.start("driver_node")
    rig.send_map(room())
    with Client(served.url) as page:
        listed(page)
        draw(page, DRAWN)
        driver.stop()
        (file := file_for("zones", rig.namespace)).unlink()
        rig.start("driver_node")
        until(file.exists)
        assert "Keep-out 1" in file.read_text()


def test_floors_of_one_size_keep_their_own_zones(tmp_path):
    lower, upper = {"a": Zone(0, 0, 1, 1)}, {"b": Zone(2, 2, 3, 3)}
    memory = MapMemory(tmp_path / "zones.json", Zone.checked)
    memory.note("first driver", "house/upper", upper)
    memory.note("second driver", "house/lower", lower)
    memory.note("second driver", "house/upper", upper)
    assert [memory.recall(each) for each in ("house/lower", "house/upper")] == [lower, upper]


def test_zones_are_recalled_only_for_the_map_that_they_were_drawn_on(tmp_path):
    file, zones = tmp_path / "new" / "zones.json", {"a": Zone(0, 0, 1, 1)}
    memory = MapMemory(file, Zone.checked)
    memory.note("first driver", "flat/loaded", None)
    memory.note("first driver", "flat/edited", zones)
    memory.note("first driver", "upstairs/loaded", zones)
    memory.note("second driver", BUILT_MAP, zones | {"b": zones["a"]})
    assert len(memory.recall(BUILT_MAP)) == 2

    memory = MapMemory(file, Zone.checked)
    assert memory.recall("flat/loaded") == memory.recall("flat/edited") == zones
    assert [memory.recall(e) for e in ("flat/other", "upstairs/loaded", BUILT_MAP)] == [{}] * 3
    assert len(memory.latest) == 2
    memory.note("third driver", "flat/loaded", {})
    assert MapMemory(file, Zone.checked).recall("flat/edited") == {}

    file.write_text('[[["flat"], {"a": [0, 0]}]]')
    memory = MapMemory(file, Zone.checked)
    assert "cannot be read" in memory.problem
    memory.note("c", "a/b", zones)
    assert MapMemory(file, Zone.checked).recall("a/b") == zones
    assert ["flat" in each.read_text() for each in sorted(file.parent.iterdir())] == [False, True]
    assert file_for("zones", "/demo_12") is None
    assert file_for("zones", "/") != file_for("zones", "/sim")
    (blocked := MapMemory(file / "zones.json", Zone.checked)).note("c", "a/b", zones)
    assert "cannot be kept" in blocked.problem and blocked.recall("a/b") == zones
