"""The Drive view in a browser, used as a person would."""

import re

import pytest
from test_drive import HOME, RING

expect = pytest.importorskip("playwright.sync_api").expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name, label):
    page.get_by_role("combobox", name=name, exact=True).select_option(label=label)


def expect_state(page, words):
    expect(page.get_by_role("status", name="State")).to_contain_text(words)


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd")


def on_map(page, shape, row, col):
    """Where a cell is on the screen, while the whole map is in view."""
    box = page.get_by_role("application").bounding_box()
    size = min((box["height"] - 24) / shape[0], (box["width"] - 24) / shape[1])
    x = box["x"] + box["width"] / 2 + (col + 0.5 - shape[1] / 2) * size
    return x, box["y"] + box["height"] / 2 + (row + 0.5 - shape[0] / 2) * size


@pytest.fixture
def ring(serve, tmp_path):
    (file := tmp_path / "ring.txt").write_text(RING)
    return serve(file)


def test_on_a_phone_a_wall_is_dropped_and_the_robot_goes_round(ring, open_page):
    page = open_page(ring, phone=True)
    page.get_by_role("tab", name="Drive").tap()
    expect_state(page, "Ready")
    page.touchscreen.tap(*on_map(page, (5, 9), 1, 1))
    expect(page.get_by_role("alert")).to_contain_text("cannot be dropped on the robot")
    page.touchscreen.tap(*on_map(page, (5, 9), 1, 5))
    expect(page.get_by_text("Dropped wall (1)")).to_be_visible()
    choose(page, "Speed", "Fastest")
    press(page, "Start driving")
    expect(fact(page, "Outcome")).to_have_text("Arrived")
    expect(fact(page, "Contacts")).to_have_text("0")
    assert float(fact(page, "Distance").inner_text().split()[0]) > 3.4
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    press(page, "Remove walls")
    press(page, "Drive again")
    expect(fact(page, "Distance")).to_have_text("2.40 m")


def test_by_keyboard_it_starts_pauses_and_restarts_and_a_reload_keeps_the_choices(ring, open_page):
    page = open_page(f"{ring.url}#drive")
    expect_state(page, "Ready")
    choose(page, "Robot", "omni")
    choose(page, "Speed", "0.25×")  # noqa: RUF001
    expect(page.get_by_text("14 cm across")).to_be_visible()
    page.get_by_role("application").focus()
    page.keyboard.press("Space")
    expect_state(page, "Driving")
    page.keyboard.press("Space")
    expect_state(page, "Paused")
    page.keyboard.press("r")
    expect_state(page, "Ready")
    for key in "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("Dropped wall (1)")).to_be_visible()
    page.reload()
    expect(page.get_by_text("14 cm across")).to_be_visible()


def test_in_a_house_the_ends_are_tapped_and_a_realistic_robot_maps_its_way(serve, open_page):
    page = open_page(f"{serve(HOME).url}#drive", dark=True)
    expect_state(page, "No goal")
    known, border = (144, 204), 8  # the unknown cells round a map are not framed
    page.mouse.click(*on_map(page, known, 75 - border, 70 - border))
    expect(page.get_by_role("textbox", name="Goal cell")).to_have_value("75,70")
    press(page, "Set start")
    page.mouse.click(*on_map(page, known, 120 - border, 60 - border))
    expect(page.get_by_role("textbox", name="Start cell")).to_have_value("120,60")
    choose(page, "Map", "Without a map")
    choose(page, "Sensors and wheels", "Realistic")
    choose(page, "Speed", "Fastest")
    press(page, "Start driving")
    expect(fact(page, "Outcome")).to_have_text("Arrived", timeout=90_000)
    expect(page.get_by_text(re.compile(r"Its belief is \d\.\d cm out"))).to_be_visible()
    expect(page.get_by_text("With the map known from the start")).to_be_visible()
    key = page.get_by_role("list", name="Key to the map").get_by_role("listitem").all_inner_texts()
    assert {"Wall", "Lidar scan", "Where it believes it is"} <= set(key)
