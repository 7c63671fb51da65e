"""The console beside real nodes, spoken to as its page does."""

import math
import signal
import time
from contextlib import ExitStack

import pytest
from console_support import (
    HOMES,
    console_arguments,
    fresh_clock,
    give,
    problems,
    scene_part,
    start_base,
    start_robot,
)
from rig import BEST_EFFORT, LATCHED, STILL, Base, map_of, room, until, value_of
from web_support import Client, Refused

# isort: split
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from std_srvs.srv import Trigger

GOAL = 4.0, 4.0


def findings(client):
    report = client.wait("doctor", lambda body: body["findings"] and not body["busy"])
    return {each["subject"]: each["seen"] for each in report["findings"] if each["advice"]}


def hold(client, condition, began=None, **velocity):
    """Hold the joystick until the condition is met."""
    clock = fresh_clock(client)
    fields = {"forward": 0, "left": 0, "turn": 0, "began": began or clock, **velocity}

    def send():
        nonlocal clock
        clock = client.request("joystick", clock=clock, **fields)["clock"]
        time.sleep(0.05)
        return condition()

    until(send)
    return fields["began"]


def test_it_says_what_is_missing_and_shows_nothing_old_across_a_restart(rig, serve):
    with Client(serve(*console_arguments(rig)).url) as page:
        assert f"No driver: None runs in the namespace {rig.namespace}" in problems(page, "driver")
        assert findings(page)["driver"] == "no driver is running"
        with pytest.raises(Refused, match="no driver answers"):
            give(page, "goal", x=1, y=0)
        page.request("stop")
        page.wait("robot", lambda body: body["stop"]["state"] == "unanswered")
        with pytest.raises(Refused, match="yet to confirm Stop"):
            give(page, "resume")

        base, driver = Base(rig, pose=(0.5, 0.25, 1.0)), rig.start("run")
        assert "No map" in problems(page, "map")
        page.wait("robot", lambda body: body["stop"]["state"] == "confirmed")
        findings(page)  # the doctor listens to the map too, and has now gone
        rig.send("map", map_of(room()), 1, listeners=2)  # not latched
        problems(page)
        until(lambda: scene_part(page, "map"))
        assert scene_part(page, "robot") == pytest.approx({"x": 0.5, "y": 0.25, "yaw": 1.0})

        base.spoil = lambda message: None
        assert "stale" in problems(page, "stale")
        until(lambda: scene_part(page, "robot") is None)
        base.spoil = lambda message: message
        rig.call(Trigger, "pause")
        page.wait("robot", lambda body: body.get("paused") and not body["problems"])

        driver.stop(signal.SIGKILL)
        problems(page, "driver")
        until(lambda: scene_part(page, "robot") is scene_part(page, "status") is None)
        rig.start("run")
        problems(page, "map")  # the old map is not the new driver's
        assert page.latest["robot"]["paused"] is False
        until(lambda: scene_part(page, "robot") and not scene_part(page, "map"))


def test_ten_viewers_share_one_node_and_none_leaves_the_driver_nothing_to_report(rig, serve):
    base = Base(rig)
    rig.start("run", ros=("-r", "map:=shared_map"))
    rig.send("shared_map", map_of(room()), LATCHED, listeners=0)
    url = serve(*console_arguments(rig)).url

    def listeners(topic):
        return rig.node.count_subscribers(f"{rig.namespace}/{topic}")

    with ExitStack() as stack:
        pages = [stack.enter_context(Client(url)) for _ in range(10)]
        for page in pages:
            until(lambda page=page: scene_part(page, "map") and scene_part(page, "robot"))
        assert findings(pages[0]) == {}
        nodes = rig.node.get_node_names_and_namespaces()
        ours = [name for name, where in nodes if where == rig.namespace and "gridpilot" in name]
        assert (len(ours), listeners("driver_state")) == (1, 1)
        until(lambda: listeners("odom") == 1)  # the driver
        give(pages[3], "goal", x=0.3, y=0)
        assert rig.outcome() == ("arrived", "")
        assert base.distance_to(0.3, 0) < 0.03
    until(lambda: not sum(map(listeners, ("driver_state", "scan_points", "driver_inputs"))))


def test_a_late_command_is_refused_and_stop_outruns_a_goal_sent_just_before_it(rig, serve):
    base, goals = start_base(rig), rig.record(PoseStamped, "goal_pose")
    with Client(serve(*console_arguments(rig)).url) as page:
        problems(page)
        for name in "goal", "pose", "pause", "resume":
            for clock in fresh_clock(page) - 1.1, fresh_clock(page) + 60:
                with pytest.raises(Refused, match="too late"):
                    page.request(name, clock=clock, x=1, y=0)
        for bad in {"x": "1", "y": 0}, {"x": 1e30, "y": 0}, {"x": 1, "y": 0, "yaw": 90}, {"x": 1}:
            with pytest.raises(Refused, match="must be a number"):
                give(page, "goal", **bad)
        with pytest.raises(Refused, match="off the map"):
            give(page, "pose", x=9, y=0)
        before = fresh_clock(page)
        page.request("stop")
        with pytest.raises(Refused, match="Stop was pressed"):
            page.request("goal", clock=before, x=1, y=0)
        assert not goals and not page.latest["robot"]["paused"]

        for count, delay in enumerate((0, 0.0005, 0.001, 0.002, 0.004, 0.3), 2):
            page.post("goal", clock=fresh_clock(page), x=1.8, y=0)
            time.sleep(delay)
            page.request("stop")
            page.wait(
                "robot", lambda body, n=count: body["stop"] == {"count": n, "state": "confirmed"}
            )
            time.sleep(0.3)
            until(lambda: base.velocity == STILL and rig.statuses[-1].message != "driving")
        assert base.pose[0] < 1.0 and goals

        rig.goal(1.5, 1)  # anybody else's goal is driven, and stopped too
        until(lambda: base.velocity[0] > 0.1)
        page.request("stop")
        assert value_of(rig.status("cancelled"), "code") == "cancel_requested"


def test_stop_cancels_a_goal_that_the_planner_passes_on_only_afterwards(rig, serve):
    base = Base(rig)
    planner = rig.start("planner_node")
    rig.start("driver_node")
    rig.send_map(room())
    rig.ready()
    with Client(serve(*console_arguments(rig)).url) as page:
        problems(page)
        assert findings(page) == {}
        planner.process.send_signal(signal.SIGSTOP)
        try:
            give(page, "goal", x=1.8, y=0)
            page.request("stop")
            page.wait("robot", lambda body: body["stop"] == {"count": 1, "state": "confirmed"})
        finally:
            planner.process.send_signal(signal.SIGCONT)
        assert rig.outcome()[0] == "cancelled"
        until(lambda: base.velocity == STILL)
        assert base.pose[0] < 0.3


def test_the_joystick_has_one_holder_keeps_to_the_limits_and_sends_its_own_zero(rig, serve):
    base, url = start_base(rig), serve(*console_arguments(rig)).url
    wishes = rig.record(Twist, "cmd_vel_teleop")

    def has_stopped():
        return wishes[-1] == Twist() and base.velocity == STILL

    with Client(url) as page, Client(url) as other:
        problems(page)
        hold(page, lambda: base.velocity[2] < -0.5 and wishes, forward=50, left=50, turn=-50)
        assert {(w.linear.x, w.linear.y, w.angular.z) for w in wishes} <= {(0.22, 0, -2.84), STILL}
        until(has_stopped)  # for silence alone

        def is_refused():
            with pytest.raises(Refused, match="someone else"):
                other.request("joystick", forward=-1, left=0, turn=0, began=1, clock=1)
            return other.latest["robot"]["joystickTaken"]

        hold(page, is_refused, forward=0.1)
        page.request("release")
        until(has_stopped)

        count, old = len(wishes), fresh_clock(page) - 0.3
        assert not page.request("joystick", forward=1, left=0, turn=0, began=old, clock=old)[
            "taken"
        ]
        fresh_clock(page)
        assert all(wish == Twist() for wish in wishes[count:])

        began = hold(other, lambda: base.velocity[0] < -0.05, forward=-0.1)
        page.request("stop")
        with pytest.raises(Refused, match="Stop was pressed"):
            hold(other, lambda: False, began, forward=-0.1)
        until(has_stopped)
        hold(other, lambda: base.velocity[0] > 0.05, forward=0.1)
    until(has_stopped)


def test_the_joystick_works_beside_a_stamped_one_and_stops_when_the_server_ends(rig, serve):
    base, served = start_base(rig), serve(*console_arguments(rig))
    rig.send("cmd_vel_teleop", TwistStamped(), BEST_EFFORT)
    wishes = rig.record(TwistStamped, "cmd_vel_teleop", BEST_EFFORT)
    with Client(served.url) as page:
        problems(page)
        hold(page, lambda: base.velocity[0] > 0.05 and wishes, forward=0.1)
        assert served.stop() == 0
    until(lambda: wishes[-1].twist == Twist() and base.velocity == STILL)


def test_a_realistic_robot_in_a_changed_home_is_shown_truly_in_under_50_kb_a_second(rig, serve):
    truth = start_robot(
        rig,
        HOMES / "map.yaml",
        speed=2,
        world=HOMES / "lived_in.yaml",
        robot=HOMES / "robot.yaml",
        realistic=True,
        start="2.6,1.7,0",
    )
    with Client(serve(*console_arguments(rig)).url) as page:
        until(lambda: scene_part(page, "map") and scene_part(page, "sure"))
        began, received = time.monotonic(), page.received
        give(page, "goal", x=GOAL[0], y=GOAL[1], yaw=1.0)
        until(lambda: scene_part(page, "path") and scene_part(page, "scan"))
        assert rig.outcome()[0] == "arrived"
        assert (page.received - received) / (time.monotonic() - began) < 50_000
        until(lambda: scene_part(page, "status")["state"] == "arrived")
        shown = scene_part(page, "robot")
        assert math.dist((shown["x"], shown["y"]), truth()) < 0.15
        assert math.dist(GOAL, truth()) < 0.15
        assert (scene_part(page, "path"), rig.contacts()) == (None, 0)
