"""Places and patrols, between a page's protocol and real nodes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from console_support import console_arguments, give, scene_part
from rig import own_file, until
from task_support import room_file, start_in_room, track
from web_support import Client, Refused

# isort: split
from geometry_msgs.msg import PoseStamped
from std_srvs.srv import Trigger


def names(body):
    return [each["name"] for each in body["places"]]


def wait_for_robot(page):
    """The places may be listed before the console has heard the driver's state and the map."""
    page.wait("robot", lambda body: body["driver"] and body["map"])
    until(lambda: scene_part(page, "robot"))


def test_two_editors_share_the_drivers_file_and_lose_nothing(rig, serve, tmp_path):
    file = own_file(tmp_path, "mine.yaml", "dock: [0, 0]  # mind the cable\n")
    served, truth = serve(*console_arguments(rig)), start_in_room(rig, tmp_path, "--places", file)
    with Client(served.url) as one, Client(served.url) as two:
        assert one.wait("places")["file"] == "mine.yaml"
        wait_for_robot(one)

        def add_four(page, stem):
            for number in range(4):
                give(page, "add_place", name=f"{stem}{number}", x=number / 10, y=1, yaw=0.5)

        list(ThreadPoolExecutor().map(add_four, (one, two), "ab"))
        give(one, "add_place", name=" <b>here</b> ")
        give(two, "rename_place", name="dock", to="no")
        give(two, "remove_place", name="b3")
        for complaint, name, fields in (
            ("already a place", "add_place", {"name": "a0", "x": 1, "y": 1}),
            ("already a place", "rename_place", {"name": "a1", "to": "a0"}),
            ("no place called 'dock'", "remove_place", {"name": "dock"}),
            ("in a wall", "add_place", {"name": "c", "x": 1.99, "y": 0}),
            ("off the map", "add_place", {"name": "c", "x": 9, "y": 0}),
            ("reads as coordinates", "add_place", {"name": "1,2"}),
        ):
            with pytest.raises(Refused, match=complaint):
                give(one, name, **fields)
        kept = yaml.safe_load(file.read_text())
        assert set(kept) == {"no", "a0", "a1", "a2", "a3", "b0", "b1", "b2", "<b>here</b>"}
        assert (kept["a0"], kept["<b>here</b>"]) == ([0, 1, 0.5], [-1.2, 0, 0])
        assert "'no': [0, 0]  # mind the cable" in file.read_text()

        give(one, "go_to_place", name="a3")
        assert rig.outcome() == ("arrived", "")
        assert track(truth)[-1] == pytest.approx((0.3, 1), abs=0.03)
        file.write_text("typed: [1, 1]\n")
        two.wait("places", lambda body: names(body) == ["typed"])
        file.write_text("typed: [1]\n")
        two.wait("places", lambda body: "line 1" in body["problem"])


def test_with_no_file_places_come_back_with_their_map_and_with_no_other(rig, serve, tmp_path):
    rooms = {width: room_file(tmp_path, f"{width}.yaml", width) for width in (4, 5)}

    def restart(width):
        for program in rig.programs:
            program.stop()
        rig.start("run", map=rooms[width])
        return serve(*console_arguments(rig))

    served = restart(4)
    with Client(served.url) as page:
        page.wait("places", lambda body: body["areKept"])
        page.wait("robot", lambda body: body["driver"] and body["map"])
        for name in ("sofa", "gone"):
            give(page, "add_place", name=name, x=1, y=0.5)
        give(page, "remove_place", name="gone")
    served.stop()

    served = restart(5)
    with Client(served.url) as page:
        assert names(page.wait("places", lambda body: body["areKept"])) == []
    served.stop()

    served = restart(4)
    with Client(served.url) as page:
        assert names(page.wait("places", lambda body: body["areKept"])) == ["sofa"]
    assert json.loads(rig.call(Trigger, "get_places").message) == {"sofa": [1, 0.5, None]}


def test_a_patrol_needs_no_page_and_ends_when_anyone_steps_in(rig, serve, tmp_path):
    served, goals = serve(*console_arguments(rig)), rig.record(PoseStamped, "goal_pose")
    start_in_room(rig, tmp_path)

    def start(page, *stops, **fields):
        give(page, "start_patrol", stops=[{"name": each} for each in stops], **fields)

    def patrol(page, state):
        return page.wait("patrol", lambda body: body["state"] == state)

    with Client(served.url) as page:
        assert page.wait("places")["file"] == ""
        wait_for_robot(page)
        for name, x, y in ("a", -1, 0.2), ("b", -0.7, 0), ("corner", 1.94, 1.44):
            give(page, "add_place", name=name, x=x, y=y)
        assert json.loads(rig.call(Trigger, "get_places").message)["b"] == [-0.7, 0, None]
        assert yaml.safe_load(bytes(page.request("download_places")["data"]))["a"] == [-1, 0.2]
        with pytest.raises(Refused, match="no place called 'c'"):
            start(page, "a", "c", wait=0)
        start(page, "b", "corner", "a", laps=2, wait=0)
    until(lambda: len(goals) == 6)
    assert track(goals)[:, 0].tolist() == [-0.7, 1.94, -1] * 2

    with Client(served.url) as page:
        ended = patrol(page, "failed")
        assert (ended["reached"], ended["missed"], ended["lap"]) == (4, 2, 2)
        assert "the last was corner" in ended["reason"]
        wait_for_robot(page)  # the console stopped listening to it when the last page left
        for step_in in (
            lambda: page.request("stop"),
            lambda: page.request("end_patrol"),
            lambda: rig.call(Trigger, "cancel"),
            lambda: rig.goal(-1, 0),
        ):
            start(page, "a", "b", wait=1000)
            assert patrol(page, "waiting")["stop"] == 0
            with pytest.raises(Refused, match="under way"):
                start(page, "b", wait=0)
            step_in()
            assert patrol(page, "cancelled")["reached"] == 1
        assert -0.7 not in track(goals)[6:, 0]

        # Or a late word on that last goal could be taken for one on the patrol's.
        assert rig.outcome() == ("arrived", "")
        give(page, "pause")
        start(page, "b", wait=0)
        rig.status("blocked")
    served.stop()
    assert rig.outcome()[0] == "cancelled"
