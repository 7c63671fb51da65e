"""Times the page in headless Chromium with no GPU, and weighs the console on real nodes (Linux).

Usage: python benchmarks/web.py DATA [PART ...]
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / "test" / each) for each in ("web", "ros")]

import numpy as np
import psutil
from chromium import launch, new_page
from console_support import Wire, console_arguments, start_base
from geometry_msgs.msg import Twist
from playwright.sync_api import sync_playwright
from rig import STILL, Rig, until
from web_support import Client, Served

import gridpilot
from gridpilot.ros.tools.isolation import loopback_environment

HOUSE = "ros/aws_small_house/map.yaml"
CLUTTER = "ros/nav2_100by100_20/100by100_20.yaml"
MARGIN = 12  # px round a maze that is shown whole
SPAN = 4  # s over which frames are counted
# A frame counts only if the map was really drawn again in it, which begins by clearing it.
COUNT_FRAMES = """
window.frames_drawn = 0;
const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...box) {
  if (this.canvas === document.querySelector("#stage canvas")) window.frames_drawn++;
  clear.apply(this, box);
};
addEventListener("pointerdown", (event) => { window.pressed_at = event.timeStamp; }, true);
"""
MARK = "(name) => performance.getEntriesByName(name)[0]?.startTime"
NEW_ROUTE = "() => performance.getEntriesByName('route')[0]?.startTime > window.pressed_at"


def row(what, measured, target=""):
    print(f"| {what} | {measured} | {target} |", flush=True)


def spread(seconds):
    return f"median {1e3 * statistics.median(seconds):.0f} ms, worst {1e3 * max(seconds):.0f} ms"


@contextmanager
def serving(*words):
    served = Served(*words)
    try:
        yield served
    finally:
        served.stop()


@contextmanager
def visiting(browser, url=None, **kind):
    page = new_page(browser, **kind)
    page.add_init_script(COUNT_FRAMES)
    page.goto(url or "about:blank")
    yield page
    page.context.close()


def saved(grid):
    gridpilot.save_map(grid, file := Path(tempfile.mkdtemp(dir=SCRATCH.name), "maze.txt"))
    return file


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settle(page):
    page.wait_for_selector(".search-pane")
    page.wait_for_timeout(300)
    page.wait_for_selector(".search-pane[aria-busy=true]", state="detached", timeout=120_000)


def first_picture(browser, data):
    """From before the command is started. The browser is open, with nothing in its cache."""
    for name, words in (("the demo", []), ("a house", [HOUSE]), ("2000 x 2000", [CLUTTER])):
        seconds = []
        for _ in range(7):
            with visiting(browser) as page:
                time.sleep(1)
                began = time.time()
                with serving(*(data / each for each in words)) as served:
                    page.goto(served.url, wait_until="commit")
                    time.sleep(2)  # the page notes the time itself; asking it now would delay it
                    shown = page.wait_for_function(MARK, arg="picture", polling=100).json_value()
                    seconds.append((page.evaluate("performance.timeOrigin") + shown) / 1e3 - began)
        row(f"From the command to the first picture, {name}", spread(seconds), "1000 ms")


def spot_of(page, cell, shape):
    """Where a cell of a square maze is in the window. The page rounds its canvas's size."""
    box = page.locator("#stage canvas").first.bounding_box()
    size = np.round([box["width"], box["height"]])
    offset = (cell + 0.5 - np.array(shape) / 2)[::-1] * (size.min() - 2 * MARGIN) / shape[0]
    return (np.array([box["x"], box["y"]]) + size / 2 + offset).tolist()


def wall_to_route(browser, data):
    """Each wall is put on the route that is shown, so that the route must change."""
    rng = np.random.default_rng(5)
    for searches in (1, 4):
        grid, seconds = gridpilot.generate_maze(200, 200, 5, 0.3), []
        with serving(saved(grid)) as served, visiting(browser, served.url) as page:
            for _ in range(searches - 1):
                press(page, "Add a search")
            settle(page)
            while len(seconds) < 40:
                route = gridpilot.Planner(grid).plan(grid.start, grid.goals)
                cell = rng.choice(route.cells[30:-30])  # nearer a mark, a press would pick that up
                walled = replace(grid, occupancy=grid.occupancy.copy())
                walled.occupancy[tuple(cell)] = 100
                try:
                    moves = gridpilot.Planner(walled).plan(grid.start, grid.goals).moves
                except gridpilot.NoPath:
                    continue
                grid = walled
                page.mouse.move(*spot_of(page, cell, grid.shape))
                page.wait_for_timeout(150)
                page.mouse.down()
                time.sleep(0.3)
                page.wait_for_function(NEW_ROUTE, polling=100)
                seconds.append((page.evaluate(MARK, "route") - page.evaluate("pressed_at")) / 1e3)
                page.mouse.up()
                settle(page)
                assert page.locator(".search-status").first.inner_text().startswith(f"{moves} mo")
        what = "one search" if searches == 1 else "four searches"
        row(f"A wall to its new route on 200 x 200, {what}", spread(seconds), "50 ms")


def frame_rate(page, action):
    frames, began = page.evaluate("frames_drawn"), time.monotonic()
    while time.monotonic() - began < SPAN:
        action()
    return (page.evaluate("frames_drawn") - frames) / (time.monotonic() - began)


def pan_rate(page):
    press(page, "Pan")
    box, turns = page.locator("#stage canvas").first.bounding_box(), iter(range(10**6))
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    rate = frame_rate(page, lambda: page.mouse.move(x + 60 * (next(turns) % 2), y, steps=20))
    page.mouse.up()
    return rate


def large_maps(browser, data):
    floor = gridpilot.Grid.from_array(np.zeros((2000, 2000)))
    floor = replace(floor, start=(0, 0), goals=((1999, 1999),), scaled=False)
    clutter = gridpilot.load_map(data / CLUTTER)
    ends = ["{},{}".format(*cell) for cell in np.argwhere(~clutter.blocked())[[10**5, -(10**5)]]]
    for name, words in (
        ("a maze", [saved(gridpilot.generate_maze(2000, 2000, 5))]),
        ("clutter", [data / CLUTTER, "--start", ends[0], "--goal", ends[1]]),
        ("open floor", [saved(floor)]),
    ):
        with serving(*words) as served, visiting(browser, served.url) as page:
            settle(page)
            slider, rates = page.get_by_role("slider", name="Step"), {}
            slider.fill(str(int(slider.get_attribute("max")) // 2))
            settle(page)
            for button in ("Play", "Rewind"):
                press(page, button)
                rates[button.lower()] = frame_rate(page, lambda: time.sleep(0.5))
                press(page, "Pause")
            rates["pan"] = pan_rate(page)
            for _ in range(4):
                press(page, "Zoom in")
            rates["pan zoomed in"] = pan_rate(page)
        measured = ", ".join(f"{action} {rate:.0f}" for action, rate in rates.items())
        row(f"Frames a second, BFS on 2000 x 2000, {name}", measured, "30")
    with Rig() as rig, serving(*console_arguments(rig)) as served:
        rig.start("run", "--map", data / CLUTTER)
        with visiting(browser, served.url) as page:
            page.wait_for_timeout(8000)
            row("Frames a second, the console on 2000 x 2000", f"pan {pan_rate(page):.0f}", "30")


def start_house(rig, data, **parameters):
    common = {"map": data / HOUSE, "start": "-2,0", **parameters}
    rig.start("simulator_node", realistic=True, odom_rate=30, **common)
    run = rig.start("run", **common)
    rig.ready()
    return run


def traffic(browser, data):
    """Uncompressed, for 40 s from the goal on. The known map has been sent by then."""
    for name, parameters in (("driving in a house", {}), ("mapping it", {"unknown": True})):
        with Rig() as rig, serving(*console_arguments(rig)) as served, Client(served.url) as page:
            start_house(rig, data, **parameters)
            page.wait("robot", lambda body: body["driver"] and not body["problems"])
            rig.goal(8.5, -3.5)
            totals, process = [page.received], psutil.Process(served.process.pid)
            process.cpu_percent()
            for _ in range(40):
                time.sleep(1)
                totals.append(page.received)
            assert rig.statuses[-1].message in ("driving", "blocked")
            rates = np.diff(totals) / 1e3
            measured = f"{rates.mean():.0f} kB/s, {rates.max():.0f} in the busiest second"
            row(f"Sent to a console, {name}", measured, "50 kB/s")
            cost = f"{process.cpu_percent():.0f} % of a core, {process.memory_info().rss >> 20} MB"
            row(f"The console's process, {name}", cost)


def command_gaps(browser, data):
    """By the driver's own send times. The cases take turns, so that they share the same drives."""
    cases = "no page", "ten pages, one frozen", "ten Chromium windows on the same two cores"
    gaps, sent = {name: [] for name in cases}, []
    with Rig() as rig, serving(*console_arguments(rig)) as served:
        rig.node.create_subscription(
            Twist, "cmd_vel", lambda _, info: sent.append(info["source_timestamp"] / 1e9), 1000
        )
        start_house(rig, data)
        for turn, name in enumerate(3 * cases):
            with ExitStack() as stack:
                if name == cases[1]:
                    clients = [stack.enter_context(Client(served.url)) for _ in range(10)]
                    stack.callback(clients[0].stall().set)
                for _ in range(10 if name == cases[2] else 0):
                    stack.enter_context(visiting(browser, served.url, phone=True))
                rig.goal(*((8.5, -3.5) if turn % 3 < 2 - turn // 3 % 2 else (-7, -3)))
                time.sleep(3)
                sent.clear()
                time.sleep(10)
                assert rig.statuses[-1].message in ("driving", "blocked")
                gaps[name] += np.diff(sent).tolist()
    for name, each in gaps.items():
        figures = np.percentile(each, [50, 99, 100]) * 1e3
        measured = "median {:.1f} ms, 99 % {:.1f} ms, worst {:.1f} ms".format(*figures)
        row(f"Between the driver's commands, {name}", measured, "unchanged" * (name != cases[0]))


def joystick(browser, data):
    """From the moment that the link stalls, or the tab is hidden, to the driver's zero."""
    hide = """Object.defineProperty(document, "hidden", {value: true, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"))"""
    seconds = {"a stalled link": [], "a cut link": [], "a hidden tab": []}
    with Rig() as rig, serving(*console_arguments(rig)) as served, Wire(served) as wire:
        base = start_base(rig)
        with visiting(browser, wire.url) as page:
            events = wire.stall, wire.cut, lambda: page.evaluate(hide)
            for name, event in 8 * list(zip(seconds, events, strict=True)):
                base.pose = (-1.0, 0.0, 0.0)
                page.get_by_text("Hold it to drive").wait_for()
                page.wait_for_timeout(1000)
                page.keyboard.down("w")
                until(lambda: base.velocity[0] > 0.2)
                page.wait_for_timeout(300)
                began = time.monotonic()
                event()
                until(lambda: base.velocity == STILL)
                seconds[name].append(time.monotonic() - began)
                page.keyboard.up("w")
                wire.heal()
                page.evaluate("delete document.hidden")
    for name, each in seconds.items():
        measured = f"zero on `cmd_vel` after {1e3 * max(each):.0f} ms at worst"
        row(f"The joystick, at top speed, and {name}", measured, "300 ms")


PARTS = first_picture, wall_to_route, large_maps, traffic, command_gaps, joystick

if __name__ == "__main__":
    SCRATCH = tempfile.TemporaryDirectory()
    os.environ.update(loopback_environment(), ROS_DOMAIN_ID="69", ROS_HOME=SCRATCH.name)
    print("| What | Measured | Target |\n|---|---|---|")
    with SCRATCH, sync_playwright() as playwright:
        chromium = launch(playwright)
        for part in PARTS:
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part(chromium, Path(sys.argv[1]).resolve())
