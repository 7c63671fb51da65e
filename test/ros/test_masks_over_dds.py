"""Masks from files and from topics, between real nodes."""

import array
import math
import time

import numpy as np
import pytest
from rig import LATCHED, Base, map_of, path_through, points_of, pose_at, room, until
from zone_shapes import Sheet

from gridpilot import save_map

# isort: split
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan

ON_THE_ROOM = Sheet(4, 3, 0.05, (-2, -1.5, 0))
TURNED = Sheet(8, 8, 0.02, (4, -4, math.pi / 2))
BAR, TURNED_BAR = (2.5, 1.2, 2.6, 1.8), (3.7, 3.4, 4.3, 3.5)  # both x 0.5 to 0.6, y -0.3 to 0.3
SLOW = 2.8, 0, 4, 3
RADIUS, TOP_SPEED = 0.267, 2.0  # the Jackal's


def message_of(sheet, *boxes, value=100, frame=""):
    mask = sheet.mask(*boxes, value=value)
    message, half = map_of(mask.occupancy[::-1], sheet.size, mask.origin[:2]), mask.origin.yaw / 2
    message.info.origin.orientation.z = math.sin(half)
    message.info.origin.orientation.w = math.cos(half)
    message.header.frame_id = frame
    return message


def least_gap(points):
    return ON_THE_ROOM.distances(np.array(points)[:, :2], BAR).min() - RADIUS


def passes_the_bar(rig):
    """Whether `get_plan` goes straight through it; None while there is no plan."""
    reply = rig.call(GetPlan, "get_plan", start=pose_at(-1, 0), goal=pose_at(1.5, 0))
    return bool(np.abs(points_of(reply.plan)[:, 1]).max() < 0.3) if reply.plan.poses else None


@pytest.mark.parametrize("holder", ["run", "map_node"])
def test_files_bind_the_first_goal_and_are_published(rig, tmp_path, holder):
    files = {name: tmp_path / f"{name}.yaml" for name in ("map", "keepout", "speed_zones")}
    masks = ON_THE_ROOM.mask(), ON_THE_ROOM.mask(BAR), ON_THE_ROOM.mask(SLOW, value=20)
    for mask, file in zip(masks, files.values(), strict=True):
        save_map(mask, file)
    base = Base(rig, pose=(-0.5, 0, 0))
    if holder == "run":
        rig.send_map(room())
        rig.start(
            "run",
            "--keepout",
            files["keepout"],
            "--speed-zones",
            files["speed_zones"],
            robot="jackal",
        )
    for node in ("map_node", "driver_node", "planner_node") * (holder != "run"):
        rig.start(node, robot="jackal", **files if node == holder else {"map": files["map"]})
    rig.ready()
    rig.goal(1.4, 0)
    assert rig.outcome() == ("arrived", "")
    assert least_gap(base.trail) > 0
    speeds = np.abs(np.array(base.commands)[:, 0])
    assert 0.15 * TOP_SPEED < speeds[-45:].max() <= 0.2 * TOP_SPEED < speeds.max()
    for topic, mask in zip(("keepout_filter_mask", "speed_filter_mask"), masks[1:], strict=True):
        heard = rig.record(OccupancyGrid, topic, LATCHED)
        assert until(lambda h=heard: h)[0].header.frame_id == "map"
        assert heard[0].data.tobytes() == mask.occupancy[::-1].tobytes()

    rig.send("keepout_filter_mask", message_of(ON_THE_ROOM), listeners=2 + (holder != "run"))
    until(lambda: passes_the_bar(rig))
    until(lambda: rig.node.count_publishers(f"{rig.namespace}/keepout_filter_mask") == 1)


def test_masks_on_a_topic_change_and_a_bad_one_changes_nothing(rig):
    base, program = Base(rig, pose=(-0.5, 0, 0)), rig.start("run", robot="jackal")
    rig.send("keepout_filter_mask", message_of(TURNED, TURNED_BAR), listeners=1)
    rig.send_map(room())
    rig.ready()
    until(lambda: passes_the_bar(rig) is False)
    cut_short = message_of(ON_THE_ROOM)
    cut_short.data = array.array("b", [0])
    for bad, complaint in (
        (cut_short, "the data has 1 cells"),
        (OccupancyGrid(), "has no cells"),
        (message_of(ON_THE_ROOM, frame="elsewhere"), "unknown frame 'elsewhere'"),
    ):
        rig.send("keepout_filter_mask", bad)
        until(lambda c=complaint: c in program.output)
    rig.send("map", map_of(np.zeros((50, 70), np.int8), 0.1, (-3.0, -2.5)))
    rig.goal(0.55, 0)
    assert rig.outcome() == ("failed", "the goal (0.55, 0) is in a keep-out zone")
    rig.send("cell_path", path_through((-0.5, 0), (1.4, 0)), LATCHED)
    assert rig.outcome() == ("failed", "the path leads into a keep-out zone")
    assert base.distance_to(-0.5, 0) < 0.01
    rig.send("keepout_filter_mask", map_of(np.zeros((0, 0), np.int8)))
    until(lambda: passes_the_bar(rig))


@pytest.mark.parametrize("is_sent", [True, False])
def test_a_goal_waits_for_a_latched_mask_but_not_for_ever(rig, is_sent):
    base = Base(rig, pose=(0.1, 0, 0))
    rig.start("run", robot="jackal")
    rig.send_map(room())
    rig.ready()
    until(lambda: passes_the_bar(rig))
    masks = rig.node.create_publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
    until(lambda: masks.get_subscription_count() == 2)
    time.sleep(0.2)
    rig.goal(1.4, 0)
    time.sleep(0.7)
    assert base.distance_to(0.1, 0) == 0
    if is_sent:
        masks.publish(message_of(ON_THE_ROOM, BAR))
    assert rig.outcome() == ("arrived", "")
    assert (least_gap(base.trail) > 0) == is_sent


def test_a_bad_file_ends_the_node_with_one_line(rig):
    program = rig.start("run", "--keepout", "absent.yaml")
    assert program.wait() == 2 and program.output.startswith("Error: absent.yaml")
