"""`--web` on `demo` and `run`."""

import os
import re
import shlex
import signal
import socket

import psutil
import pytest
from console_support import HOMES
from rig import Rig, until
from web_option_support import address_of, console_of, has_ended, send_goal
from web_option_support import start as start
from web_support import Client

# isort: split
from geometry_msgs.msg import PoseStamped, Twist
from rcl_interfaces.srv import GetParameters

from gridpilot.ros.tools.console_process import without_node_names


def test_the_demo_drives_to_its_goal_and_then_wherever_the_page_says(start, tmp_path):
    environment = {**os.environ, "ROS_STATIC_PEERS": "127.0.0.1"}
    options = "--speed", 4, "--json", "--log", tmp_path / "log.csv"
    trip = "dead_end", "--goal", "0.6,0"
    demo = start("demo", *trip, "--web", *options, env=environment)
    with Rig(f"/demo_{demo.process.pid}") as watcher, Rig("/") as robot:
        overheard = robot.record(PoseStamped, "goal_pose"), robot.record(Twist, "cmd_vel")
        truth = watcher.record(PoseStamped, "true_pose")
        with Client(address_of(demo)) as page:
            assert watcher.outcome() == ("arrived", "")
            send_goal(page, 0, 0)
            watcher.status("driving")
            assert watcher.outcome() == ("arrived", "")
        assert abs(complex(truth[-1].pose.position.x, truth[-1].pose.position.y)) < 0.03
    console = console_of(demo)
    assert overheard == ([], [])
    assert console.environ()["ROS_STATIC_PEERS"] == ""
    assert "cmd_vel:=sim_cmd_vel" in console.cmdline()
    assert not [m for m in psutil.Process(demo.process.pid).memory_maps() if "aiohttp" in m.path]
    assert demo.stop() == 0
    assert has_ended(console)
    assert "has ended" not in demo.output
    assert "goal: cell" not in demo.output  # the first goal is not where it ended
    both_ways, one_way = demo.json(), start("drive", *trip, "--json").json()
    assert (both_ways["arrived"], both_ways["contacts"]) == (True, 0)
    assert both_ways.keys() == one_way.keys()
    assert both_ways["distance_m"] == pytest.approx(2 * one_way["distance_m"], rel=0.1)
    assert len((tmp_path / "log.csv").read_text().splitlines()) > 100


@pytest.mark.parametrize("unknown", [[], ["--unknown"]])
def test_with_no_goal_the_robot_waits_in_real_time_and_writes_nothing(start, unknown, tmp_path):
    flat = HOMES / "map.yaml", "--robot", HOMES / "robot.yaml", "--start", "2.6,1.7"
    demo = start("demo", *flat, *unknown, "--web", cwd=tmp_path)
    with Client(address_of(demo)) as page, Rig(f"/demo_{demo.process.pid}") as watcher:
        page.wait("robot", lambda robot: robot["driver"] and robot["map"])
        until(lambda: "idle" in demo.output)
        assert {status.message for status in until(lambda: watcher.statuses)} == {"idle"}
        reply = watcher.call(GetParameters, "simulator_node/get_parameters", names=["speed"])
        assert reply.values[0].double_value == 1
    assert demo.stop() == 0
    assert demo.output.count("Give a goal") == 1
    assert "no goal was given" in demo.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", [["demo", "dead_end"], ["run", "--map", "dead_end"]])
def test_a_port_that_is_taken_is_an_error_and_nothing_is_driven(start, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        program = start(*command, "--web-port", port)
        assert program.wait() == 2
    assert f"Error: the web console cannot start: port {port} is in use" in program.output
    assert "driving" not in program.output


def test_run_outlives_its_console_and_says_how_to_get_another(rig, serve):
    rig.start("simulator_node", map="dead_end")
    run = rig.start("run", "--web", "--map", "dead_end")  # its namespace is in --ros-args
    with Client(address_of(run)) as page:
        send_goal(page, 0.8, 0)
        rig.status("driving")
        console_of(run).kill()
    advice = until(lambda: re.search(r"has ended \(signal 9\).*: gridpilot web (.*)\n", run.output))
    with Client(serve(*shlex.split(advice[1])).url) as page:
        page.wait("robot", lambda robot: robot["driver"])
    assert rig.outcome() == ("arrived", "")


def test_the_console_ends_with_a_parent_that_is_killed(start):
    run = start("run", "--web", "--namespace", f"killed_{os.getpid()}")
    address_of(run)
    console = console_of(run)
    run.stop(signal.SIGKILL)
    until(lambda: has_ended(console))


@pytest.mark.parametrize(("lines", "has_map"), [(24, False), (50, True)])
def test_the_link_and_its_code_stay_in_sight_above_the_live_view(start, lines, has_map):
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm-256color", "LINES": str(lines), "COLUMNS": "80"}
    demo = start("demo", "--web-host", "0.0.0.0", env={**os.environ, **terminal})
    assert "?token=" in address_of(demo)
    until(lambda: demo.output.count("m to go") > 2)
    assert demo.stop() == 0
    invitation = re.search(r"Open the console.*can use the page", demo.output, re.DOTALL)[0]
    assert "\N{FULL BLOCK}" * 25 in invitation
    # Before each frame, the cursor goes up over the last one.
    tallest = max(each.count("\x1b[1A") for each in demo.output.split("\n")) + 1
    assert len(invitation.splitlines()) + tallest <= lines
    assert (tallest > 8) == has_map


def test_a_node_s_new_name_is_not_passed_on():
    words = ["--ros-args", "-r", "__node:=mine", "-r", "scan:=lidar", "-p", "__node:=1"]
    assert without_node_names(words) == ["--ros-args", "-r", "scan:=lidar", "-p", "__node:=1"]
