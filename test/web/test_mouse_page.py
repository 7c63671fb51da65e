"""The Mouse view, in Chromium."""

import re
import sys
from pathlib import Path

import pytest
from web_support import WAIT

sys.path.append(str(Path(__file__).parents[1] / "mouse"))

from mouse_programs import OPEN_MAZE

from gridpilot.mouse import run_mouse

expect = pytest.importorskip("playwright.sync_api").expect

PROGRAM = """\
import sys
def ask(line):
    print(line)
    return input()
print("setWall 0 0 w\\nsetWall 0 0 n\\nsetColor 0 0 r\\nsetText 0 0 one")
ask("moveForward")
print("clearWall 0 0 n\\nsetColor 0 0 b\\nsetText 0 0 two")
for line in "turnLeft", "moveForward", "turnRight", "turnRight", "moveForward":
    ask(line)
print("<b>done</b>", file=sys.stderr)
"""
PICTURE = "() => document.querySelector('#stage canvas').toDataURL()"
NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def figure(page, name):
    return page.locator(f"dt:text-is('{name}') + dd")


def picture(page):
    page.evaluate(NEXT_FRAME)
    return page.evaluate(PICTURE)


@pytest.fixture
def serve_program(serve, tmp_path):
    def start(code):
        (tmp_path / "maze.txt").write_text(OPEN_MAZE, encoding="utf-8")
        (tmp_path / "Main.py").write_text(code, encoding="utf-8")
        return serve("maze.txt", "--", sys.executable, "Main.py", cwd=tmp_path)

    return start


def test_a_program_opens_first_and_is_replayed_both_ways(serve_program, open_page):
    page = open_page(serve_program(PROGRAM))
    expect(page.get_by_text("Goal reached.")).to_be_visible()
    expect(figure(page, "Crashes")).to_have_text("1")
    expect(figure(page, "Distance")).to_have_text("4 half steps")
    expect(page.get_by_role("log", name="stderr")).to_have_text("<b>done</b>")
    caption = page.locator(".mouse-caption")
    press(page, "To the beginning")
    expect(caption).to_contain_text("(red, “one”), facing north. 2 walls marked, 1 wrongly")
    forwards = [picture(page)]
    for _ in range(6):
        press(page, "Step forward")
        forwards.append(picture(page))
    assert len(set(forwards)) == 7
    for expected in reversed(forwards[:-1]):
        press(page, "Step back")
        assert picture(page) == expected
    page.get_by_role("slider", name="Step").fill("3")
    expect(caption).to_have_text("Crashed in cell 0, 1, facing west. 1 wall marked; 1 crash.")
    press(page, "Play")
    expect(caption).to_contain_text("Moved to cell 1, 1, facing east")


def test_it_runs_again_in_an_edited_maze_and_can_be_stopped(serve_program, open_page, tmp_path):
    page = open_page(serve_program(PROGRAM), phone=True)
    expect(page.get_by_text("Goal reached.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    box = page.locator("#stage canvas").bounding_box()
    side = min(box["width"], box["height"]) - 24
    west_of_the_goal = {"x": box["width"] / 2 - side * 3 / 19, "y": box["height"] / 2}
    page.locator("#stage canvas").tap(position=west_of_the_goal)
    expect(page.get_by_text("Goal not reached.")).to_be_visible()
    expect(figure(page, "Crashes")).to_have_text("2")

    slow = "import time\nwhile True: print('turnLeft'); input(); time.sleep(0.2)"
    (tmp_path / "Main.py").write_text(slow, encoding="utf-8")
    press(page, "Run again")
    page.get_by_text(re.compile(r"Running: [1-9]")).wait_for(timeout=WAIT * 1000)
    press(page, "Stop")
    expect(page.get_by_text("You stopped it.")).to_be_visible()
    expect(figure(page, "Distance")).to_have_text("0 half steps")
    expect(figure(page, "Turns")).not_to_have_text("0")


def test_another_kind_of_maze_leads_to_the_contest_maze(serve, open_page):
    page = open_page(serve("open_6x6"))
    page.get_by_role("tab", name="Mouse").click()
    expect(page.get_by_text("This is not a micromouse maze")).to_be_visible()
    press(page, "Open the contest maze")
    expect(page.get_by_text("Flood fill finished.")).to_be_visible()
    expect(page.get_by_text("This is not a micromouse maze")).to_be_hidden()
    expect(figure(page, "Score")).to_have_text(f"{run_mouse('contest').score:g}")
