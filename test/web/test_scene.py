"""What a scene sends, and what the page makes of it."""

import itertools
import math
import sys
from pathlib import Path

import numpy as np
import pytest
from web_support import Client

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.web.scene_grids import map_layer, patch
from gridpilot.web.scene_parts import PARTS

SERVICE = [sys.executable, str(Path(__file__).with_name("scene_service.py"))]
MAIN = """
import { addView } from "../core/layout.js";
import { Stage } from "../core/stage.js";
import { Scene } from "../scene/scene.js";
export function start() {
  const stage = new Stage({ label: "Map" });
  const scene = new Scene(stage);
  const panel = [scene.position, scene.legend];
  addView({ name: "a", title: "A", toolbar: scene.follow, stage: stage.element, panel,
    dock: scene.status });
  const onScreen = (metres) => {
    const [{ x, y }, { view, pixel }] = [scene.toWorld(metres), stage];
    return [(x - view.x) / pixel, (y - view.y) / pixel];
  };
  const inkAt = (metres) => {
    stage.draw();
    const pixel = stage.canvas.getContext("2d").getImageData(...onScreen(metres), 1, 1).data;
    return [...pixel].map((part) => part.toString(16).padStart(2, "0")).join("");
  };
  Object.assign(window, { stage, scene, onScreen, inkAt });
}
"""
WALL, FLOOR, ROBOT = "2b2f38ff", "ffffffff", "d55e00ff"


class Shown:
    """A page that watches a scene, and a client that changes it."""

    def __init__(self, page, client):
        self.page, self.client = page, client

    def update(self, **parts):
        """Set some parts, each to something new, and wait until the page has them."""
        self.page.evaluate(
            """(names) => {
              const waiting = new Set(names);
              window.arrival = new Promise((done) => scene.addEventListener("change", (event) => {
                for (const name of event.detail) waiting.delete(name);
                if (!waiting.size) requestAnimationFrame(done);
              }));
            }""",
            list(parts),
        )
        self.client.request("update", **parts)
        self.page.evaluate("arrival")

    def ink_at(self, x, y):
        return self.page.evaluate("inkAt", {"x": x, "y": y})

    def on_screen(self, x, y):
        return self.page.evaluate("onScreen", {"x": x, "y": y})

    def until(self, condition):
        self.page.evaluate(
            f"""async () => {{
              for (let frames = 0; !({condition}); frames++) {{
                if (frames > 1000) throw new Error("it never came true");
                await new Promise(requestAnimationFrame);
              }}
            }}"""
        )


@pytest.fixture
def shown(serve, open_page):
    served, page = serve(command=SERVICE), open_page("about:blank")
    page.route(
        "**/workbench/main.js", lambda r: r.fulfill(body=MAIN, content_type="text/javascript")
    )
    page.goto(served.url)
    page.get_by_role("application").wait_for()
    with Client(served.url) as client:
        yield Shown(page, client)


def fields(cells, resolution=0.1, origin=(0, 0, 0)):
    cells = np.asarray(cells, np.int8)
    return {"cells": cells, "cols": cells.shape[1], "resolution": resolution, "origin": origin}


def room(rows, cols):
    return np.pad(np.zeros((rows - 2, cols - 2), np.int8), 1, constant_values=100)


def test_the_page_has_the_very_map_after_any_growth_shrinking_or_redrawing(shown):
    rng = np.random.default_rng(0)
    ground = rng.choice(np.array([-1, 0, 49, 50, 100], np.int8), (60, 60))
    for turn in range(25):
        top, left, rows, cols = (*rng.integers(0, 30, 2), *rng.integers(1, 30, 2))
        ground[tuple(rng.integers(0, 60, (2, 40)))] = 100
        cells = ground[top : top + rows, left : left + cols]
        origin = left * 0.1 + 0.03 * (turn % 4 == 0), -(top + rows) * 0.1, 0.5 * (turn > 20)
        shown.update(map=fields(cells, 0.2 if turn == 9 else 0.1, origin))
        expected = np.select([cells < 0, cells < 50], [0, 1], 2)
        assert shown.page.evaluate("[...scene.map.cells]") == expected.ravel().tolist()


def test_a_map_that_grows_is_not_sent_again():
    cells = np.random.default_rng(0).choice(np.array([0, 100], np.int8), (300, 300))
    grown = np.pad(cells, ((10, 20), (30, 40)), constant_values=-1)
    grown[3, 4:9] = 0
    origin = Pose(1, 2, 0.7)
    old, new = Grid(cells, 0.05, origin), Grid(grown, 0.05, origin.compose(Pose(-1.5, -1)))
    sent = patch(map_layer(old), map_layer(new))
    assert (sent["shift"], sent["box"], sent["lengths"].tolist()) == ((10, 30), [3, 4, 1, 5], [5])


def test_a_map_too_large_for_a_canvas_keeps_its_thinnest_wall_in_place():
    cells = np.zeros((8201, 7), np.int8)
    cells[4000, 5] = 100
    grid = Grid(cells, 0.01, Pose(3, 4, 0))
    layer = map_layer(grid)
    coarse = Grid(layer.cells.view(np.int8), layer.resolution, layer.origin)
    assert len(layer.cells) <= 4096
    assert np.argwhere(layer.cells == 2).tolist() == [
        list(coarse.world_to_cell(*grid.cell_to_world(4000, 5)))
    ]


def test_a_path_keeps_every_corner_even_where_it_turns_back():
    cells = [(0, 0), (1, 0), (2, 0), (2, 0), (2, 1), (2, 2), (2, 1), (math.nan, 0)]
    sent = PARTS["path"].encode(cells)
    points = np.frombuffer(sent["xy"], "<u2").reshape(-1, 2) * sent["step"] + (sent["x"], sent["y"])
    corners = [point for point, _ in itertools.groupby(points.round(3).tolist())]
    assert corners == [[0, 0], [2, 0], [2, 2], [2, 1]]


@pytest.mark.parametrize("origin", [(-1, 2, 0.6), (500_000.3, 4_000_000.7, -2.0)])
def test_a_turned_or_distant_map_is_drawn_where_python_puts_its_cells(shown, origin):
    cells = room(12, 20)
    cells[2:5, 3] = cells[8, 10:17] = 100
    shown.update(map=fields(cells, 0.1, origin))
    grid = Grid(cells, 0.1, Pose(*origin))
    for row, col in (3, 3), (8, 15), (0, 0), (8, 3), (3, 16), (3, 4):
        x, y = grid.cell_to_world(row, col)
        assert shown.ink_at(x, y) == (WALL if cells[row, col] else FLOOR)
        there_and_back = "(p) => scene.map.cellAt(scene.toMetres(scene.toWorld(p)))"
        assert shown.page.evaluate(there_and_back, {"x": x, "y": y}) == {"row": row, "col": col}


def test_the_view_stays_when_the_origin_moves_and_widens_when_the_map_outgrows_it(shown):
    shown.update(map=fields(room(20, 20)))
    before = shown.on_screen(1, 1)
    grown = np.pad(room(20, 20), 30, constant_values=-1)
    shown.update(map=fields(grown, origin=(-3, -3, 0)))
    assert shown.on_screen(1, 1) == pytest.approx(before)
    shown.update(map=fields(room(80, 80), origin=(-3, -3, 0)))
    shown.until("onScreen({x: 5, y: 5})[1] > 0 && onScreen({x: -3, y: -3})[1] < stage.height")

    shown.page.get_by_role("button", name="Zoom in").click()
    before = shown.on_screen(1, 1)
    shown.update(map=fields(room(200, 200), origin=(-9, -9, 0)))
    shown.page.wait_for_timeout(300)
    assert shown.on_screen(1, 1) == pytest.approx(before)


def test_a_tiny_robot_is_seen_glides_and_is_followed_until_the_user_pans(shown):
    page = shown.page
    shown.update(map=fields(room(400, 400), 1.0), radius=0.2, robot=(100, 100, 0))
    pixel = page.evaluate("stage.pixel")
    assert shown.ink_at(100, 100 + 5 * pixel) == ROBOT

    follow = page.get_by_role("button", name="Follow the robot")
    follow.click()
    shown.update(robot=(101, 100, 0))
    shown.until("Math.abs(scene.toMetres(stage.camera).x - 101) < 1e-9")
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(360, 300)
    page.mouse.up()
    assert follow.get_attribute("aria-pressed") == "false"

    halfway = """async () => {
      const glide = new (await import("./scene/glide.js")).Glide();
      glide.moveTo({x: 0, y: 0, yaw: 3}, 1);
      glide.moveTo({x: 1, y: 0, yaw: -3}, 1);
      glide.advance(performance.now() + 20);
      return glide.pose;
    }"""
    pose = page.evaluate(halfway)
    assert 0 < pose["x"] < 1
    assert 3 < pose["yaw"] < math.tau - 3  # the short way round


def test_the_state_is_in_words_and_a_reason_is_only_text(shown):
    zone = np.zeros((20, 20), np.int8)
    zone[5:10, 5:10] = 100
    status = "blocked", "a <b>chair</b> is in the way", 2.54
    shown.update(
        map=fields(room(20, 20)), keepout=fields(zone), robot=(1, 0.5, 1.571), status=status
    )
    words = shown.page.get_by_role("status", name="State").inner_text().split("\n")
    assert words == ["Blocked", "2.5 m to go", "A <b>chair</b> is in the way"]
    assert shown.page.get_by_text("x 1.00 m, y 0.50 m, heading 90°").is_visible()
    assert shown.page.get_by_role("listitem").all_inner_texts() == [
        "Robot",
        "Wall",
        "Keep-out zone",
    ]
    assert shown.ink_at(0.75, 1.25) != FLOOR == shown.ink_at(1.5, 1.25)
    shown.update(keepout=None)
    assert shown.ink_at(0.75, 1.25) == FLOOR


def test_a_trail_is_sent_once_and_forgets_its_oldest_part(shown):
    for first in range(0, 12_000, 3000):
        xs = np.arange(first, first + 3000.0)
        shown.client.request("trail", xy=np.column_stack((xs, -xs)))
        shown.until(f"scene.parts.trail?.at(-1).x === {xs[-1]}")
    assert shown.page.evaluate("scene.parts.trail.map((p) => p.x)") == list(range(5000, 12_000))
    assert shown.client.received < 16 * 12_000 * 1.5


def test_a_page_that_has_stalled_or_comes_late_gets_the_latest_of_everything(serve):
    url = serve(command=SERVICE).url
    with Client(url) as owner, Client(url) as slow:
        thaw = slow.stall()
        owner.request("update", map=fields(room(5, 5)), goal=(1, 2))
        for step in range(50):
            scan = np.random.default_rng(step).random((2000, 2)) + step
            owner.request("update", scan=scan, robot=(step, 0, 0))
        thaw.set()
        with Client(url) as late:
            for client in slow, late:
                client.wait("scene", lambda _, client=client: _scan_x(client) >= 49)
                parts = {
                    k: v for name, body in client.news if name == "scene" for k, v in body.items()
                }
                assert (parts["robot"]["x"], parts["map"]["rows"]) == (49, 5)
                assert parts["goal"] == {"x": 1, "y": 2, "yaw": None}


def _scan_x(client):
    return max((body["scan"]["x"] for _, body in client.news if "scan" in body), default=0)
