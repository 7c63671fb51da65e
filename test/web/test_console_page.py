"""The console's page in Chromium, against a real driver and a base that has no command timeout."""

import math

import pytest
from console_support import Wire, console_arguments, start_base
from rig import STILL, until

# isort: split
from geometry_msgs.msg import PoseStamped, Twist

expect = pytest.importorskip("playwright.sync_api").expect

HIDE = """
Object.defineProperty(document, "hidden", { value: true, configurable: true });
document.dispatchEvent(new Event("visibilitychange"));
delete document.hidden;
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def state(page):
    return page.get_by_role("status", name="State")


def wait_until_live(page):
    expect(page.get_by_text("The robot is at")).to_be_visible()
    expect(page.locator(".banners")).to_be_empty()


def on_screen(page, x, y):
    """Where a point of the 4 x 3 m room is, while all of it is shown."""
    box = page.get_by_role("application", name="Map").bounding_box()
    scale = min((box["width"] - 24) / 4, (box["height"] - 24) / 3)
    return box["x"] + box["width"] / 2 + x * scale, box["y"] + box["height"] / 2 - y * scale


def on_stick(page, up):
    box = page.get_by_role("application", name="Joystick").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] * (0.5 - 0.4 * up)


def drag(page, start, end, **button):
    page.mouse.move(*start)
    page.mouse.down(**button)
    page.mouse.move(*end, steps=3)
    page.mouse.up(**button)


def fingers(page):
    """A function that sends a touch event, with the places of all fingers that are down."""
    session = page.context.new_cdp_session(page)

    def touch(kind, *places):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    return touch


def test_a_mouse_and_a_keyboard_set_the_pose_send_goals_pause_and_stop(rig, serve, open_page):
    base, goals = start_base(rig, frame="odom"), rig.record(PoseStamped, "goal_pose")
    page = open_page(serve(*console_arguments(rig)))
    expect(page.get_by_text("The pose is unknown")).to_be_visible()
    expect(page.get_by_role("list", name="Findings")).to_contain_text("nothing links")
    press(page, "Set pose")
    drag(page, on_screen(page, 1, 0), on_screen(page, 1, 0.5))
    wait_until_live(page)
    expect(page.get_by_text("x 1.00 m, y 0.00 m, heading 90°")).to_be_visible()

    press(page, "Goal")
    drag(page, on_screen(page, 1, 0.3), on_screen(page, 0.5, 0.3))
    expect(state(page)).to_contain_text("Arrived")
    assert base.distance_to(0.3, 0) < 0.04 and base.pose[2] == pytest.approx(math.pi / 2, abs=0.1)

    page.mouse.click(*on_screen(page, -1.5, -1))
    expect(state(page)).to_contain_text("Driving")
    press(page, "Pause")
    expect(page.get_by_text("Goals wait until Resume")).to_be_visible()
    until(lambda: base.velocity == STILL)
    press(page, "Resume")
    until(lambda: base.velocity != STILL)
    page.keyboard.press("Escape")
    expect(page.get_by_text("The robot has confirmed it")).to_be_visible()
    expect(state(page)).to_contain_text("Cancelled")

    drag(page, on_screen(page, 0, 0), on_screen(page, 0.3, 0), button="right")
    press(page, "Pan")
    drag(page, on_screen(page, 0, 0), on_screen(page, 0.3, 0))
    page.get_by_text("Coordinates").click()
    page.get_by_label("x, m").fill("7")
    page.get_by_label("y, m").fill("0")
    page.keyboard.press("Enter")
    expect(state(page)).to_contain_text("is off the map")
    assert len(goals) == 3

    press(page, "Goal")
    press(page, "Show all")
    page.get_by_role("application", name="Map").focus()
    for key in "ArrowUp", "Shift+ArrowRight", "Enter":
        page.keyboard.press(key)
    place = until(lambda: goals[3:])[0].pose.position
    assert (place.x, place.y) == pytest.approx((0.4, 0.05), abs=0.06)


def test_a_phone_taps_pinches_and_stops_with_a_second_finger(rig, serve, open_page):
    base, goals = start_base(rig), rig.record(PoseStamped, "goal_pose")
    page = open_page(serve(*console_arguments(rig)), phone=True)
    touch, stop = fingers(page), page.get_by_role("button", name="Stop", exact=True)
    wait_until_live(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.get_by_role("application", name="Joystick")).to_be_in_viewport(ratio=1)

    touch("Start", on_screen(page, -0.5, 0))
    touch("Start", on_screen(page, -0.5, 0), on_screen(page, 0.5, 0))
    touch("Move", on_screen(page, -1, 0), on_screen(page, 1, 0))
    touch("End")
    press(page, "Show all")
    page.touchscreen.tap(*on_screen(page, 0.3, 0))
    expect(state(page)).to_contain_text("Arrived")
    assert len(goals) == 1 and base.distance_to(0.3, 0) < 0.04

    touch("Start", on_stick(page, -1))
    until(lambda: base.velocity[0] < -0.1)
    touch("End")
    until(lambda: base.velocity == STILL)

    touch("Start", on_stick(page, 1))
    until(lambda: base.velocity[0] > 0.1)
    box = stop.bounding_box()
    touch("Start", on_stick(page, 1), (box["x"] + 20, box["y"] + 20))
    expect(page.get_by_text("The robot has confirmed it")).to_be_visible()
    until(lambda: base.velocity == STILL)
    stood = base.pose
    touch("Move", on_stick(page, 0.9), (box["x"] + 20, box["y"] + 20))
    page.wait_for_timeout(300)
    assert base.pose == stood
    touch("End")
    page.evaluate("scrollTo(0, 9999)")
    expect(stop).to_be_in_viewport(ratio=1)


def test_the_joystick_stops_whenever_it_is_let_go_or_cannot_be_trusted(rig, serve, open_page):
    base, wishes = start_base(rig), rig.record(Twist, "cmd_vel_teleop")
    with Wire(serve(*console_arguments(rig))) as wire:
        page = open_page(wire.url)
        stick = page.get_by_role("application", name="Joystick")
        mishaps = [
            ("ArrowLeft", lambda: page.keyboard.up("ArrowLeft")),
            ("a", lambda: page.evaluate(HIDE)),
            ("d", lambda: page.evaluate("dispatchEvent(new Event('blur'))")),
            ("ArrowRight", lambda: page.keyboard.press("Tab")),
            ("a", wire.cut),
            ("a", wire.stall),
            ("d", lambda: wire.stall(up=False)),
            ("a", lambda: wire.stall(down=False)),
        ]
        for key, mishap in mishaps:
            wait_until_live(page)
            stick.focus()
            page.keyboard.down(key)
            until(lambda: abs(base.velocity[2]) > 0.5)
            mishap()
            # The zero on cmd_vel_teleop shows that the driver's own timeout was not needed.
            until(lambda: wishes[-1] == Twist() and base.velocity == STILL)
            page.wait_for_timeout(400)
            assert base.velocity == STILL
            stood = base.pose
            page.keyboard.up(key)
            page.wait_for_timeout(300)
            wire.heal()  # what was held back now arrives
            page.wait_for_timeout(200)
            assert base.pose == stood


def test_only_stop_outlives_a_lost_connection(rig, serve, open_page):
    base, goals = start_base(rig), rig.record(PoseStamped, "goal_pose")
    with Wire(serve(*console_arguments(rig))) as wire:
        page = open_page(wire.url)
        for goal, outage in (1.8, wire.stall), (-1.8, wire.cut):
            wait_until_live(page)
            page.mouse.click(*on_screen(page, goal, 1.2))
            until(lambda: base.velocity != STILL)
            outage()
            page.mouse.click(*on_screen(page, 0, -1))
            press(page, "Pause")
            expect(page.get_by_text("Not live")).to_be_visible()
            expect(state(page)).to_be_hidden()
            press(page, "Stop")
            expect(page.get_by_text("Stop has not been sent")).to_be_visible()
            wire.heal()
            expect(page.get_by_text("The robot has confirmed it")).to_be_visible()
            expect(state(page)).to_contain_text("Cancelled")
            until(lambda: base.velocity == STILL)
        wait_until_live(page)  # and not paused
        assert len(goals) == 2
