"""The Drive view's server side, through a page without a browser."""

import json
import math
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from web_support import COMMAND, WAIT, Client, Refused, until

from gridpilot.formats.maps import load_map
from gridpilot.grid.clearance import Clearance

HOME = Path(__file__).parents[1] / "homes" / "map.yaml"
# For a burger a cell is 0.4 m, and S is at 0,0. The way along the top is the shorter.
RING = """\
#########
#S.....G#
#.#####.#
#.......#
#########
"""
USUAL = {"robot": "burger", "algorithm": "jps", "mission": "known"}


@pytest.fixture
def ring(tmp_path):
    (file := tmp_path / "ring.txt").write_text(RING)
    return file


@pytest.fixture
def client(serve, ring):
    with Client(serve(ring).url) as client:
        yield client


def prepare(client, speed=1000, **choices):
    client.latest.pop("drive", None)
    client.request("drive.speed", speed=speed)
    client.request("drive.prepare", **USUAL | choices)
    return client.wait("drive", lambda drive: drive["phase"] in ("ready", "unready"))


def finish(client):
    client.request("drive.play")
    return client.wait("drive", lambda drive: drive["phase"] == "finished", 3 * WAIT)["report"]


def tap(client, x, y):
    client.request("drive.wall", action="tap", x=x, y=y, reach=0)


def scene(client):
    return {k: v for name, body in list(client.news) if name == "scene" for k, v in body.items()}


def wait_for_state(client, state):
    client.wait("scene", lambda _: scene(client).get("status", {}).get("state") == state)


@pytest.mark.parametrize(
    ("arguments", "choices", "options"),
    [
        (["contest"], {"robot": "micromouse", "algorithm": "bfs"}, []),
        (["many_routes"], {"realistic": True, "mission": "unknown"}, ["--realistic", "--unknown"]),
        (
            [HOME, "--start", "120,40", "--goal", "75,70"],
            {"realistic": True},
            ["--realistic", "--start-cell", "120,40", "--goal-cell", "75,70"],
        ),
    ],
)
def test_the_report_is_the_commands_even_after_a_pause(serve, arguments, choices, options):
    with Client(serve(*arguments).url) as client:
        prepare(client, **choices)
        client.request("drive.play")
        client.request("drive.pause")
        report = finish(client)
    chosen = USUAL | choices
    words = [arguments[0], "--robot", chosen["robot"], "--algorithm", chosen["algorithm"], *options]
    done = subprocess.run([*COMMAND, "drive", *words, "--lidar", "--json"], capture_output=True)
    assert report.pop("remarks")
    assert report == json.loads(done.stdout)
    assert report["arrived"]


def test_a_dropped_wall_is_not_on_the_robots_map_and_is_driven_round(client):
    prepare(client)
    tap(client, 1.6, 0)
    corners = client.wait("drive.walls", lambda walls: walls["count"])["corners"]
    assert corners == pytest.approx([1.4, 0.2, 1.8, 0.2, 1.8, -0.2, 1.4, -0.2])
    report = finish(client)
    assert (report["arrived"], report["contacts"]) == (True, 0)
    assert report["distance_m"] > 3.4  # along the top it is 2.4
    assert sum("map" in body for name, body in client.news if name == "scene") == 1

    prepare(client, realistic=True)
    assert finish(client)["distance_m"] > 3.4  # the wall has stayed
    tap(client, 1.6, 0)
    prepare(client)
    assert finish(client)["distance_m"] == pytest.approx(2.4, abs=0.01)


def test_with_every_way_shut_it_says_why_and_goes_on_when_one_opens(client):
    prepare(client, speed=5)
    tap(client, 2.0, 0)
    tap(client, 0, -0.8)
    client.request("drive.play")
    wait_for_state(client, "blocked")
    assert scene(client)["status"]["reason"]
    client.request("drive.wall", action="clear")
    client.request("drive.speed", speed=1000)
    report = finish(client)
    assert (report["arrived"], report["contacts"]) == (True, 0)


@pytest.mark.parametrize("mission", ["known", "unknown"])
def test_a_wall_on_the_goal_is_no_arrival(client, mission):
    prepare(client, mission=mission)
    tap(client, 2.4, 0)
    report = finish(client)
    assert (report["arrived"], report["contacts"]) == (False, 0)
    assert report["reason"]


def test_the_command_lines_robot_and_search_are_offered_and_a_page_can_name_no_file(serve, ring):
    robot, search = ring.with_name("slow.yaml"), ring.with_name("mine.py")
    robot.write_text("{radius: 0.1, max_speed: 0.15, max_turn_rate: 2, max_accel: 1}")
    search.write_text("def search(maze):\n    raise ValueError('mine was run')\n")
    with Client(serve(ring, "--robot", robot, "--algorithm", search).url) as client:
        given = client.request("drive.choices")["given"]
        assert given == {"robot": "slow.yaml", "algorithm": "mine.py"}
        prepare(client, robot="slow.yaml")
        assert finish(client)["peak_speed_mps"] == 0.15
        prepare(client, algorithm="mine.py")
        assert "mine was run" in str(finish(client))
        for choice in {"robot": str(robot)}, {"algorithm": str(search)}:
            with pytest.raises(Refused, match="must be one of"):
                prepare(client, **choice)


def test_a_tap_beside_a_wall_gives_a_cell_where_the_robot_fits(serve):
    grid = load_map(HOME)
    with Client(serve(HOME, "--start", "130,25").url) as client:
        assert client.request("drive.prepare", **USUAL)["isCramped"]
        x, y = grid.cell_to_world(130, 25)
        cell = tuple(client.request("drive.cell", x=x, y=y).values())
    assert Clearance(grid).at(*grid.cell_to_world(*cell), 1) > 0.15
    assert math.dist(cell, (130, 25)) < 3


def test_a_bad_robot_is_refused_on_the_command_line():
    done = subprocess.run([*COMMAND, "web", "--robot", "none"], capture_output=True, timeout=WAIT)
    assert (done.returncode, b"neither a file nor one of" in done.stderr) == (2, True)


def test_with_no_goal_it_will_only_explore(serve, tmp_path):
    (file := tmp_path / "room.txt").write_text(RING.replace("G", "."))
    with Client(serve(file).url) as client:
        with pytest.raises(Refused, match="no robot"):
            client.request("drive.play")
        prepare(client)
        with pytest.raises(Refused, match="set a goal"):
            client.request("drive.play")
        prepare(client, mission="unknown")
        assert finish(client)["arrived"]


def test_a_drive_is_never_ahead_of_the_clock_stands_when_paused_and_ends_with_its_page(serve, ring):
    served = serve(ring)
    process = psutil.Process(served.process.pid)
    with Client(served.url) as idle:
        prepare(idle)
        threads = {thread.id for thread in process.threads()}
        with Client(served.url) as client:
            prepare(client, speed=2)
            began = time.monotonic()
            client.request("drive.play")
            seconds = client.wait("drive", lambda drive: drive["seconds"] > 1)["seconds"]
            assert seconds <= 2 * (time.monotonic() - began) + 0.1
            client.request("drive.pause")
            paused_at = client.wait("drive", lambda drive: drive["phase"] == "paused")["seconds"]
            time.sleep(0.4)
            client.request("drive.speed", speed=0.1)
            client.request("drive.play")
            resumed = client.wait("drive", lambda drive: drive["phase"] == "running")
            assert resumed["seconds"] < paused_at + 0.3
        assert idle.latest["drive"]["seconds"] == 0
        until(lambda: {thread.id for thread in process.threads()} <= threads)
