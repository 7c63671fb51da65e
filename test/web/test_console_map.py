"""Editing walls, exploring and saving, between a page's protocol and real nodes."""

import numpy as np
import pytest
from console_support import console_arguments, give, start_robot
from rig import LATCHED, map_of, own_file, room, until
from task_support import RADIUS, gaps, track, unzip
from web_support import Client, Refused

from gridpilot import load_map
from gridpilot.grid.scale import at_scale

# isort: split
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid

BEFORE = "o---o---o---o\n|   |       |\no   o   o   o\n| S       G |\no---o---o---o\n"
AFTER = "o---o---o---o\n|           |\no   o   o   o\n| S |     G |\no---o---o---o\n"
ROOMS = "#########\n#S..#...#\n#...#...#\n#.......#\n#########\n"


def cells_of(maze):
    return at_scale(load_map(maze), RADIUS, 0.45).occupancy


def latched_map(rig):
    """As a late subscriber gets it."""
    heard = rig.record(OccupancyGrid, "map", LATCHED)
    message = until(lambda: heard)[-1]
    return np.reshape(message.data, (message.info.height, -1))[::-1]


def test_whole_walls_are_published_driven_round_and_undone(rig, serve, tmp_path):
    served, truth = serve(*console_arguments(rig)), rig.record(PoseStamped, "true_pose")
    saved = tmp_path / "always.yaml"
    start_robot(rig, own_file(tmp_path, "maze.txt", BEFORE), 10, cell_size=0.45, save_as=saved)
    with Client(served.url) as page:
        layout = page.wait("walls", lambda body: body["layout"])["layout"]
        page.wait("robot", lambda body: body["driver"])

        def stroke(is_wall, *points):
            points = np.array(points, float)
            reply = page.request("wall_stroke", layout=layout, isWall=is_wall, points=points)
            return {"isWall": is_wall, "boxes": reply["boxes"]}

        strokes = [stroke(True, 0.2, 0.03), stroke(False, 0, 0.45, 0.4, 0.5)]
        assert np.array_equal(latched_map(rig), cells_of(BEFORE))
        on_robot = {"isWall": True, "boxes": np.int32([22, 9, 23, 10])}
        huge = {"isWall": False, "boxes": np.int32([0, 0, 2**31 - 1, 9])}
        for complaint, fields in (
            ("on the robot", {"layout": layout, "strokes": [*strokes, on_robot]}),
            ("at most 64", {"layout": layout, "strokes": [huge]}),
            ("another map", {"layout": "old", "strokes": strokes}),
        ):
            with pytest.raises(Refused, match=complaint):
                give(page, "publish_walls", **fields)
        give(page, "publish_walls", layout=layout, strokes=strokes)
        assert np.array_equal(latched_map(rig), cells_of(AFTER))
        assert rig.node.count_publishers(f"{rig.namespace}/map") == 1
        rig.goal(0.9, 0)
        assert rig.outcome() == ("arrived", "")
        assert track(truth)[:, 1].max() > 0.3 and rig.contacts() == 0

        assert give(page, "save_map") == {"wouldReplace": "always.yaml"} and not saved.exists()
        assert give(page, "save_map", mayReplace=True)["saved"] == str(saved)
        downloaded = unzip(page.request("download_map")["data"], tmp_path) / "map.yaml"
        for file in saved, downloaded:
            assert np.array_equal(load_map(file).occupancy, cells_of(AFTER))

        rig.send("clicked_point", PointStamped(point=Point(x=0.91, y=0.46)))
        until(lambda: (latched_map(rig) != cells_of(AFTER)).any())
        give(page, "undo_walls", layout=layout)
        assert (latched_map(rig) != cells_of(BEFORE)).sum() == 1  # the click is not ours to undo

        with pytest.raises(Refused, match="--unknown"):
            give(page, "explore")
        rig.send("map", map_of(room()), LATCHED)
        assert "Another node" in page.wait("walls", lambda body: not body["layout"])["reason"]


def test_exploring_sees_every_room_keeps_out_of_zones_and_is_saved(
    rig, serve, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    served, truth = serve(*console_arguments(rig)), rig.record(PoseStamped, "true_pose")
    start_robot(rig, own_file(tmp_path, "rooms.txt", ROOMS), 10, cell_size=0.4, unknown=True)
    with Client(served.url) as page:
        page.wait("mapping", lambda body: body["canExplore"] and body["canSave"])
        page.wait("robot", lambda body: body["driver"] and body["map"])
        assert (
            "from its scans" in page.wait("walls", lambda b: "no map" not in b["reason"])["reason"]
        )
        give(page, "add_zone", x0=0.3, y0=-0.5, x1=0.9, y1=0.1)
        give(page, "explore")
        page.wait("mapping", lambda body: body["exploring"] == "done", seconds=120)
        points = track(truth)
        assert points[:, 0].max() > 1.2 and np.hypot(*points[-1]) < 0.05
        assert gaps(points, 0.3, -0.5, 0.9, 0.1).min() > RADIUS and rig.contacts() == 0

        files = {give(page, "save_map")["saved"] for _ in range(2)}
        assert files == {str(tmp_path / f"rooms_saved_{number}.yaml") for number in (1, 2)}
        for file in *files, unzip(page.request("download_map")["data"], tmp_path) / "map.yaml":
            grid = load_map(file)
            assert grid.resolution == 0.05
            cells = grid.world_to_cells([(0, 0), (1.6, 0), (2.4, 0)])
            assert grid.occupancy[tuple(cells.T)].tolist() == [0, 0, 0]
