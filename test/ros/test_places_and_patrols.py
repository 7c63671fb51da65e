"""Named places, patrols and the robot's pose, through the commands and over DDS."""

import json
import math
import time

import pytest
import yaml
from rig import LATCHED, OUTCOMES, STILL, Base, Program, command_for, own_file, room, until

# isort: split
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import SetParameters
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

import gridpilot
from gridpilot.ros.tools.patrol import SHORTEST_ROUND

PLACES = "# mine\nno: [0.3, 0]\n12: {x: 0, y: 0.3}  # a room\nfar away: [9, 9]\n"


def start_robot(rig, **parameters):
    """Returns a list of the goals that are sent, and one of the true poses."""
    goals, truth = rig.record(PoseStamped, "goal_pose"), rig.record(PoseStamped, "true_pose")
    rig.send_map(room())
    rig.start("simulator_node", speed=20)
    rig.start("run", use_sim_time=True, **parameters)
    rig.ready()
    return goals, truth


def points(messages):
    return [(each.pose.position.x, each.pose.position.y) for each in messages]


def refusal(program):
    assert program.wait() == 2, program.output
    return program.output


def test_places_are_saved_shown_edited_by_hand_and_driven_to(rig, tmp_path):
    file, shown = tmp_path / "places.yaml", rig.record(MarkerArray, "places", LATCHED)
    goals, truth = start_robot(rig, places=file)

    def labels():
        markers = shown[-1].markers if shown else []
        return [each.text for each in markers if each.type == Marker.TEXT_VIEW_FACING]

    until(lambda: shown)
    assert rig.start("pose", "-1,0.5,1.5").wait() == 0
    assert rig.start("places", "save", "living room").wait() == 0
    assert yaml.safe_load(file.read_bytes()) == {"living room": pytest.approx([-1, 0.5, 1.5])}
    until(lambda: labels() == ["living room"])

    file.write_text(file.read_text() + PLACES)
    assert "did you mean 'living room'" in refusal(rig.start("goto", "no", "livingroom"))
    assert not goals
    assert rig.start("goto", "no", "-0.2,0", "12").wait() == 0
    for place in (0.3, 0), (-0.2, 0), (0, 0.3):
        assert min(math.dist(place, each) for each in points(truth)) < 0.03
    assert labels() == ["living room", "no", "12", "far away"]

    changes = [
        Parameter(name="Küche", value=ParameterValue(type=8, double_array_value=[0.0, 0.5])),
        Parameter(name="far away"),
        Parameter(name="12", value=ParameterValue(type=4, string_value="1,2")),
    ]
    results = rig.call(SetParameters, "set_places", parameters=changes).results
    assert [each.successful for each in results] == [True, True, False]
    assert json.loads(rig.call(Trigger, "get_places").message)["Küche"] == [0, 0.5, None]
    assert "# a room" in file.read_text(encoding="utf-8")

    with gridpilot.Client(rig.namespace) as robot:
        assert robot.go("Küche").arrived
        assert math.dist(points(truth[-1:])[0], (0, 0.5)) < 0.03
        assert robot.set_pose("living room") == pytest.approx((-1, 0.5, 1.5))
        with pytest.raises(gridpilot.BadInput, match="needs a heading"):
            robot.set_pose("no")
        file.write_text(PLACES + "no: [1, 1]\n")
        with pytest.raises(gridpilot.BadInput, match="'no' is given twice"):
            robot.go("no")


def test_a_patrol_skips_a_missed_goal_and_ends_when_it_misses_them_all(rig, tmp_path):
    start_robot(rig)
    places = "--places", own_file(tmp_path, "places.yaml", PLACES)
    assert "start them with --places" in refusal(rig.start("goto", "no"))
    assert "--repeat=12" in refusal(rig.start("goto", "--repeat", 12, "no", *places))

    patrol = rig.start("goto", "--repeat", 2, "no", "far away", "12", "--json", *places)
    result = patrol.json()
    assert (result["goals_reached"], result["goals_missed"], result["rounds"]) == (4, 2, 2)
    assert (result["arrived"], patrol.wait()) == (False, 1)
    assert "round 2, goal 2 of 3 (far away): failed" in patrol.output
    ends = [each.message for each in rig.statuses if each.message in OUTCOMES]
    assert ends[:5] == ["arrived", "failed", "arrived", "arrived", "failed"]

    hopeless = rig.start("goto", "--repeat", "far away", "8,8", *places)
    assert (hopeless.wait(), hopeless.output.count("is off the map")) == (1, 2)


@pytest.mark.parametrize("ending", ["cancel", "another goal", "Ctrl-C"])
def test_a_patrol_that_stands_still_does_not_spin_and_can_be_ended_between_goals(rig, ending):
    goals, _ = start_robot(rig)
    began, patrol = time.monotonic(), rig.start("goto", "0,0", "--json", "--repeat")
    for _ in range(2):
        rig.status("arrived")
    assert time.monotonic() - began > SHORTEST_ROUND
    if ending == "cancel":
        rig.call(Trigger, "cancel")
    elif ending == "another goal":
        rig.send("goal_pose", PoseStamped(), listeners=2)
    else:
        patrol.stop()
    assert (patrol.json()["state"], patrol.wait()) == ("cancelled", 1)
    assert len(goals) <= 2 + (time.monotonic() - began) / SHORTEST_ROUND


def test_a_robot_with_no_pose_saves_no_place_until_it_is_told_one(rig, tmp_path):
    Base(rig, frame="odom", pose=(5.0, 5.0, 1.0))
    others = rig.record(PoseWithCovarianceStamped, "initialpose")
    rig.send_map(room())
    rig.start("run", places=tmp_path / "places.yaml")
    rig.ready()
    saving = rig.start("places", "save", "dock", "--json")
    assert "not sure where it is" in saving.json()["reason"]
    assert saving.wait() == 1
    assert not list(tmp_path.iterdir())

    expected = pytest.approx({"sure": True, "x": -1, "y": 0.5, "yaw": -2})
    assert rig.start("pose", "-1,0.5,-2", "--json").json() == expected
    assert others[-1].header.frame_id == "map" and others[-1].pose.covariance[0] > 0
    printed = rig.start("pose")
    assert (printed.wait(), printed.output) == (0, "-1,0.5,-2\n")


def test_a_pose_that_the_robot_does_not_keep_is_an_error(rig, monkeypatch):
    monkeypatch.setattr("gridpilot.ros.tools.placing.PLACING_WAIT", 1.0)
    Base(rig, frame="map")
    rig.start("run")
    rig.ready()
    with gridpilot.Client(rig.namespace) as robot:
        with pytest.raises(gridpilot.GridpilotError, match="keeps the robot at 0,0,0"):
            robot.set_pose(1, 1, 0)
        assert robot.pose() == STILL


def test_a_file_of_places_needs_no_nodes(tmp_path):
    def places(*words):
        return Program([*command_for("places"), *words, "--places", "new.yaml"], cwd=tmp_path)

    assert "No such file" in refusal(places())
    assert places("save", "a: b", "-1,2").wait() == 0
    moved = places("save", "a: b", "3,4,1")
    assert (moved.wait(), moved.output) == (0, "saved a: b at 3,4,1; it was at -1,2\n")
    assert places("--json").json()["places"] == {"a: b": {"x": 3, "y": 4, "yaw": 1}}
    assert "did you mean 'a: b'" in refusal(places("remove", "a:b"))
    assert "in quotes" in refusal(places("remove", "living", "room"))
    assert places("remove", "a: b", "--json").json()["places"] == {}


@pytest.mark.parametrize("words", ["--repeat 3", "1,2 --repeat 0", "1,2 --repeat=x"])
def test_a_bad_number_of_rounds_is_refused(words):
    assert "number of rounds" in refusal(Program([*command_for("goto"), *words.split()]))


def test_a_drive_is_paused_resumed_and_cancelled_and_goto_says_why_it_waits(rig):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run")
    drive = rig.start("goto", "1.7,0", "-1.7,0", "--repeat")
    until(lambda: base.velocity[0] > 0.1)
    assert rig.start("pause", "--json").json() == {"done": True, "reason": "paused"}
    until(lambda: base.velocity == STILL and ": paused until" in drive.output)
    with gridpilot.Client(rig.namespace) as robot:
        assert robot.resume()
    until(lambda: base.velocity != STILL)
    assert rig.start("cancel").wait() == 0
    assert drive.wait() == 1
    assert drive.output.count("paused until") == 1
