"""Times each feature of the page, at a usual size and at ten times its width (Linux).

The workbench is timed in headless Chromium, from the click to the result. The console is timed in
the page's protocol, from the request to the reply. Each figure is the best of three, with the
processor time of the server and its helper processes in brackets.

Usage: python benchmarks/web_features.py DATA [workbench] [console]
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil
from web import CLUTTER, HOUSE, press, serving, visiting

# isort: split
from chromium import launch
from console_support import console_arguments, fresh_clock, scene_part
from playwright.sync_api import sync_playwright
from rig import Rig, until
from web_support import Client

import gridpilot
from gridpilot.ros.tools.isolation import loopback_environment

REPEATS = 3
NEXT_ROUTE = "(old) => performance.getEntriesByName('route')[0]?.startTime > old"


class Table:
    """A row for each feature, and a column for each size."""

    def __init__(self):
        self.process, self.size = None, ""
        self._rows = defaultdict(lambda: defaultdict(list))

    def time(self, feature, action, *arguments):
        began, used = time.perf_counter(), sum(self.process.cpu_times()[:4])
        result = action(*arguments)
        cost = time.perf_counter() - began, sum(self.process.cpu_times()[:4]) - used
        self._rows[feature][self.size].append(cost)
        return result

    def print(self):
        sizes = list(next(iter(self._rows.values())))
        print(f"\n| ms | {' | '.join(sizes)} |\n|---{'|---' * len(sizes)}|")
        for feature, costs in self._rows.items():
            best = ("{:.0f} ({:.0f})".format(*1e3 * np.min(costs[s], axis=0)) for s in sizes)
            print(f"| {feature} | {' | '.join(best)} |", flush=True)


def with_route(page, action):
    """Do something, and wait for the frame that shows the new route."""
    now = page.evaluate("performance.now()")
    action()
    page.wait_for_function(NEXT_ROUTE, arg=now, polling=10, timeout=60_000)


def open_file(page, file):
    with_route(page, lambda: page.get_by_label("Maze file").set_input_files(file))


def download(page, title):
    press(page, "Download")
    with page.expect_download(timeout=60_000):
        page.get_by_role("button", name=title).click()


def open_tab(page, tab, text):
    page.get_by_role("tab", name=tab).click()
    page.get_by_text(text).first.wait_for(timeout=60_000)


def edit_and_save(table, page, side, folder):
    maze = gridpilot.generate_maze(side, side, seed=7, loops=0.1)
    for suffix in ("txt", "png"):
        gridpilot.save_map(maze, file := folder / f"maze.{suffix}", overwrite=True)
        table.time(f"Open a .{suffix} file", open_file, page, file)
    press(page, "New maze")
    for label, value in ("Rows", side), ("Columns", side), ("Seed", 7), ("Loops", 0.1):
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(str(value))
    table.time("Generate", with_route, page, lambda: press(page, "Generate"))
    page.locator("#stage canvas").first.hover()
    page.keyboard.press("e")  # the middle of such a maze is a post
    table.time("Erase a wall", with_route, page, page.mouse.down)
    page.mouse.up()
    table.time("Undo", with_route, page, lambda: page.keyboard.press("Control+z"))
    for title in ("(.txt)", "(.png)", "(.yaml)"):
        table.time(f"Download {title[1:-1]}", download, page, title)
    table.time("Drive: a robot at the start", open_tab, page, "Drive", "Ready")
    press(page, "Start driving")
    table.time("Drive: under way", page.get_by_text("m to go").wait_for)
    table.time("Drive: drop a wall", drop_wall, page)


def drop_wall(page):
    press(page, "Drop wall ahead")
    page.get_by_text("Dropped wall").or_(page.get_by_role("alert")).first.wait_for()


def run_mouse(table, page, side, folder):
    maze = gridpilot.generate_maze(2 * side + 1, 2 * side + 1, seed=7, loops=0.1)
    gridpilot.save_map(maze, file := folder / "maze.num", overwrite=True)
    open_file(page, file)
    table.time("Mouse: flood fill, 16 and 160 rooms a side", open_tab, page, "Mouse", "Goal r")


def workbench(data, folder):
    table = Table()
    with sync_playwright() as playwright, serving() as served:
        browser, table.process = launch(playwright), psutil.Process(served.process.pid)
        for side, rooms in REPEATS * [(201, 16), (2001, 160)]:
            table.size = f"{side} x {side}"
            for part, size in (edit_and_save, side), (run_mouse, rooms):
                with visiting(browser, served.url) as page:
                    page.get_by_text("40 moves").wait_for()
                    part(table, page, size, folder)
    table.print()


def operate(table, page, spot, number):
    """`spot` is open floor, away from the robot."""

    def command(feature, name, /, **fields):
        clock = fresh_clock(page)
        return table.time(feature, lambda: page.request(name, clock=clock, **fields))

    (x, y), layout = spot, page.wait("walls", lambda body: body["layout"])["layout"]
    stroke = {"layout": layout, "isWall": True, "points": np.array([x, y, x + 1, y + 1])}
    boxes = command("Preview a wall", "wall_stroke", **stroke)["boxes"]
    strokes = [{"isWall": True, "boxes": boxes.astype(np.int32)}]
    command("Publish it", "publish_walls", layout=layout, strokes=strokes)
    command("Undo it", "undo_walls", layout=layout)
    zone = command("Add a zone", "add_zone", x0=x, y0=y, x1=x + 1, y1=y + 1)
    until(lambda: (scene_part(page, "keepout") or {}).get("known"))
    command("Download zones", "download_zones")
    command("Remove it", "remove_zone", name=zone["name"])
    command("Add a place", "add_place", name=f"place {number}", x=x, y=y)
    command("Save the map", "save_map")
    command("Download the map", "download_map")
    command("Stop", "stop")


def console(data, folder):
    table = Table()
    for table.size, file in ("A house", HOUSE), ("2000 x 2000", CLUTTER):
        grid = gridpilot.load_map(data / file)
        spot = grid.cells_to_world(np.argwhere(~grid.blocked())[[5000]])[0].tolist()
        with Rig() as rig, serving(*console_arguments(rig)) as served:
            table.process = psutil.Process(served.process.pid)
            rig.start("run", map=data / file, cwd=folder)
            rig.ready()
            for number in range(REPEATS):
                with Client(served.url) as page:
                    table.time("A new page's map", until, lambda: scene_part(page, "map"))
                    page.wait("robot", lambda body: body["driver"] and body["map"])
                    operate(table, page, spot, number)
    table.print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(loopback_environment(), ROS_DOMAIN_ID="69", ROS_HOME=scratch)
        for part in (workbench, console):
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part(Path(sys.argv[1]).resolve(), Path(scratch))
