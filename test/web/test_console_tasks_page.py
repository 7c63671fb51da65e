"""The console's jobs in Chromium, as a person does them, on real nodes."""

import json
import re

import numpy as np
import pytest
from console_support import console_arguments
from rig import LATCHED, until
from task_support import RADIUS, gaps, start_in_room, track, unzip

from gridpilot import load_map

# isort: split
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import String
from std_srvs.srv import Trigger

expect = pytest.importorskip("playwright.sync_api").expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drag(page, *points):
    """With a finger, through points that are about in metres from the middle of the room."""
    canvas = page.get_by_role("application", name="Map")
    canvas.evaluate("element => element.scrollIntoView({block: 'center'})")
    box, touch = canvas.bounding_box(), page.context.new_cdp_session(page)
    middle, scale = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), box["width"] / 4.3
    for index, (x, y) in enumerate(points):
        place = {"x": middle[0] + scale * x, "y": middle[1] - scale * y}
        kind = "touchMove" if index else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def downloaded(page, name, folder):
    with page.expect_download() as started:
        press(page, name)
    return unzip(started.value.path().read_bytes(), folder)


def test_places_zones_walls_and_a_patrol_by_touch_and_by_keys(rig, serve, open_page, tmp_path):
    served, truth = serve(*console_arguments(rig)), start_in_room(rig, tmp_path)
    maps, zones = rig.record(OccupancyGrid, "map", LATCHED), rig.record(String, "zones", LATCHED)
    phone = open_page(served, phone=True)
    expect(phone.get_by_text("keeps them for this map")).to_be_visible()
    phone.get_by_label("Place name").fill("<i>dock</i>")
    press(phone, "Add at the robot")
    press(phone, "Place")
    drag(phone, (1.2, 0), (1.2, 0.5))
    phone.get_by_label("Name of the new place").fill("sofa")
    press(phone, "Save place")
    press(phone, "Rename sofa")
    phone.keyboard.type("kitchen\n")
    expect(phone.get_by_role("button", name="Go to kitchen")).to_be_visible()
    places = json.loads(rig.call(Trigger, "get_places").message)
    assert places["<i>dock</i>"] == [-1.2, 0, 0]
    assert places["kitchen"] == pytest.approx([1.2, 0, 1.57], abs=0.15)

    press(phone, "Keep-out")
    drag(phone, (-0.6, 0.3), (-0.5, 0), (-0.4, -1.4))
    expect(phone.get_by_text("Keep-out 1 is in force")).to_be_visible()
    press(phone, "Wall")
    for x in 0.5, 1.2:
        drag(phone, (x, 1.45), (x, -0.3))
    expect(phone.get_by_text("2 edits not yet published")).to_be_visible()
    phone.reload()
    press(phone, "Undo")
    expect(phone.get_by_text("1 edit not yet published")).to_be_visible()
    assert len(maps) == 1
    press(phone, "Publish map")
    until(lambda: len(maps) == 2)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390

    laptop = open_page(served, dark=True)
    expect(laptop.get_by_role("button", name="Remove Keep-out 1")).to_be_visible()
    laptop.keyboard.press("o")
    laptop.get_by_label("Speed limit").select_option("80 %")
    laptop.get_by_role("application", name="Map").focus()
    for key in "ArrowUp", "Enter", "Shift+ArrowRight", "Shift+ArrowUp", "Enter":
        laptop.keyboard.press(key)
    expect(phone.get_by_text(re.compile("^80 %, 0.40 . 0.40 m"))).to_be_visible()

    phone.get_by_label("Place to add to the patrol").select_option("kitchen")
    press(phone, "Add to patrol")
    press(phone, "Add to patrol")
    phone.get_by_label("Wait at each, s").fill("1000")
    press(phone, "Start patrol")
    waiting = re.compile(r"^Lap 1 of 1: waiting \d+ s at kitchen, stop 1 of 2")
    expect(laptop.get_by_text(waiting)).to_be_visible()
    press(laptop, "Stop")
    expect(phone.get_by_text("Patrol ended after 1 stop: it was stopped.")).to_be_visible()
    points, zone = track(truth), json.loads(zones[-1].data)["drawn"]["Keep-out 1"]
    assert gaps(points, *zone[:4]).min() > RADIUS and rig.contacts() == 0
    assert points[:, 1].min() < -0.3 < 0.3 < points[:, 1].max()

    walls = load_map(downloaded(laptop, "Download map", tmp_path) / "map.yaml").occupancy
    assert np.array_equal(walls[::-1].ravel(), maps[-1].data)
    assert (downloaded(laptop, "Download zones", tmp_path) / "speed_zones.yaml").exists()
    press(laptop, "Remove Keep-out 1")
    expect(phone.get_by_role("button", name="Remove Keep-out 1")).to_be_hidden()
    press(laptop, "Put back")
    expect(phone.get_by_role("button", name="Remove Keep-out 1")).to_be_visible()
    assert json.loads(zones[-1].data)["drawn"]["Keep-out 1"] == zone
