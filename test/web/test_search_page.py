"""The Search view in Chromium, used as a student would."""

import re
from dataclasses import replace

import numpy as np
import pytest

from gridpilot import Planner, load_map
from gridpilot.formats.maps import save_map
from gridpilot.grid.generate import generate_maze
from gridpilot.search.trace import State
from gridpilot.view.palette import RGB, Ink

expect = pytest.importorskip("playwright.sync_api").expect

MARGIN = 12  # px round a maze that is shown whole
# Whether the canvas has these colours at these CSS pixels.
HAS_COLOURS = """(spots) => {
  const canvas = document.querySelector(".search-pane canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return spots.every(([x, y, rgb]) => rgb.every((value, channel) =>
    Math.abs(data[4 * (Math.floor(y) * canvas.width + Math.floor(x)) + channel] - value) < 3));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(scope, **settings):
    for label, value in settings.items():
        scope.get_by_role("combobox", name=label, exact=True).select_option(value)


def status(page, number=0):
    return page.locator(".search-status").nth(number)


def outcome(grid, **settings):
    route = Planner(grid, **settings).plan(grid.start, grid.goals)
    return re.compile(rf"^{route.moves:,} moves.* · {route.explored:,} explored$")


def spot(box, shape, row, col):
    """Where a point, in cells, is on a canvas of this bounding box."""
    scale = min((box["width"] - 2 * MARGIN) / shape[1], (box["height"] - 2 * MARGIN) / shape[0])
    return (
        box["width"] / 2 + (col - shape[1] / 2) * scale,
        box["height"] / 2 + (row - shape[0] / 2) * scale,
    )


def expect_frame(page, grid, trace, step):
    """The page shows this step: each cell's colour, and the queue in its order."""
    states = trace.frame(step).states
    box = page.locator(".search-pane canvas").bounding_box()
    inks = {State.UNSEEN: Ink.FLOOR, State.EXPLORED: Ink.EXPLORED, State.FRONTIER: Ink.FRONTIER}
    inks[State.BACKTRACKED] = Ink.BACKTRACKED
    spots = [
        (*spot(box, grid.shape, row + 0.78, col + 0.22), RGB[inks[states[row, col]]].tolist())
        for row, col in np.argwhere(~grid.blocked() & (states != State.PATH)).tolist()
        if (row, col) not in (grid.start, *grid.goals)
    ]
    page.wait_for_function(HAS_COLOURS, arg=spots)
    waiting = [f"({row}, {col})" for row, col in trace.frontier(step).cells[:50].tolist()]
    expect(page.locator(".search-list tbody th")).to_have_text(waiting)


def test_stepping_and_scrubbing_both_ways_show_the_real_trace(serve, open_page):
    page, grid = open_page(serve("demo")), load_map("demo")
    slider = page.get_by_role("slider", name="Step")
    for algorithm in ("bfs", "iddfs", "astar"):
        choose(page, Algorithm=algorithm)
        expect(status(page)).to_have_text(outcome(grid, algorithm=algorithm))
        trace = Planner(grid, algorithm).plan(grid.start, grid.goals, trace=True).trace
        for step in (trace.steps // 2, trace.steps // 5, trace.steps - 3):
            slider.fill(str(step))
            expect_frame(page, grid, trace, step)
    press(page, "Step back")
    expect_frame(page, grid, trace, trace.steps - 4)
    _, g, h, f = trace.frontier(trace.steps - 4)
    first = page.get_by_role("table", name="Priority queue").locator("tbody tr").first
    expect(first.locator("td")).to_have_text([f"{each[0]:g}" for each in (g, h, f)])

    choose(page, Speed="10")
    press(page, "Rewind")
    expect(page.get_by_text("Nothing is explored yet")).to_be_visible()
    press(page, "Play")
    expect(status(page)).to_have_text(outcome(grid, algorithm="astar"))
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_a_wall_drawn_on_any_search_changes_all_and_choices_survive_a_reload(serve, open_page):
    page, grid = open_page(serve("open_6x6")), load_map("open_6x6")
    expect(status(page)).to_have_text(outcome(grid))
    for _ in range(3):
        press(page, "Add a search")
    expect(page.get_by_role("button", name="Add a search")).to_be_disabled()
    press(page, "Remove search 3")
    second = page.get_by_role("group", name="Search 2", exact=True)
    choose(second, Moves="8", Order="WSEN", Heuristic="manhattan")
    second.get_by_label("Weight").fill("2")
    chosen = {"moves": 8, "order": "WSEN", "heuristic": "manhattan", "weight": 2}
    searches = [{"algorithm": "bfs"}, {"algorithm": "astar", **chosen}, {"algorithm": "greedy"}]
    expect(second).to_contain_text("a weight of 2 overestimates")
    page.get_by_role("slider", name="Step").fill("2")

    row, col = Planner(grid, **searches[1]).plan(grid.start, grid.goals).cells[2]
    canvas = page.get_by_role("application", name="Maze 2")
    x, y = spot(canvas.bounding_box(), grid.shape, row + 0.5, col + 0.5)
    canvas.click(position={"x": x, "y": y})
    edited = replace(grid, occupancy=grid.occupancy.copy())
    edited.occupancy[row, col] = 100
    results = [outcome(edited, **settings) for settings in searches]
    assert results != [outcome(grid, **settings) for settings in searches]
    expect(page.locator(".search-status")).to_have_text(results)
    marks = page.evaluate("performance.getEntriesByType('mark').map((mark) => mark.name)")
    assert sorted(marks) == ["picture", "route"]

    page.reload()
    expect(page.locator(".search-status")).to_have_text(results)
    expect(second.get_by_label("Weight")).to_have_value("2")


def test_on_a_phone_no_route_says_why(serve, open_page):
    page = open_page(serve("sealed"), phone=True, dark=True)
    expect(status(page)).to_have_text("No route · 3 explored")
    expect(page.get_by_text("Walls cut the start (0, 0) off from the goal (2, 2)")).to_be_visible()
    for _ in range(3):
        page.get_by_role("button", name="Add a search").tap()
    expect(status(page, 3)).to_contain_text("No route")
    page.get_by_role("button", name="Step back").tap()
    expect(status(page, 2)).not_to_contain_text("No route")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_students_errors_are_text_and_a_mended_file_is_judged(serve, open_page, tmp_path):
    (file := tmp_path / "mine.py").write_text("def search(maze):\n    raise KeyError('<img>')\n")
    page = open_page(serve("sealed", "--algorithm", file))
    expect(page.locator(".search-remark pre")).to_contain_text("KeyError: '<img>'")
    file.write_text("def search(maze):\n    return None\n")
    press(page, "Search again")
    expect(page.get_by_text("Right: there is no route")).to_be_visible()


def test_a_large_maze_replays_and_outlives_its_server(serve, open_page, tmp_path):
    save_map(grid := generate_maze(801, 801, seed=1), file := tmp_path / "large.txt")
    served = serve(file)
    page = open_page(served)
    expect(status(page)).to_have_text(outcome(grid))
    expect(page.locator(".search-pane")).to_have_attribute("aria-busy", "false")
    page.get_by_role("slider", name="Step").fill("1234")
    expect(status(page)).to_contain_text("1,234 explored")
    served.stop()
    choose(page, Algorithm="dfs")
    serve(file, "--port", served.port)
    expect(status(page)).to_have_text(outcome(grid, algorithm="dfs"))


DRAW_RASTER = """async ([values, side, scale, highestWins]) => {
  const { Raster } = await import("./core/raster.js");
  const cells = new Uint8Array(side * side);
  const raster = new Raster(cells, side, side, ["#000", "#f00", "#00f"], { highestWins });
  const context = new OffscreenCanvas(side * scale, side * scale).getContext("2d");
  for (const zoom of [scale, 4]) {  // so that the change finds two levels already painted
    context.setTransform(zoom, 0, 0, zoom, 0, 0);
    raster.draw(context);
  }
  values.forEach((value, cell) => { cells[cell] = value; raster.cellChanged(cell); });
  context.setTransform(scale, 0, 0, scale, 0, 0);
  raster.draw(context);
  return [...context.getImageData(0, 0, side * scale, side * scale).data];
}"""


def test_a_raster_seen_from_afar_blends_its_cells_or_shows_the_highest(serve, open_page):
    page = open_page(serve("sealed"))
    cells = np.random.default_rng(0).choice(3, (64, 64), p=[0.9, 0.07, 0.03])
    colours = np.array([[0, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]])
    for block in (1, 4, 16):
        blocks = cells.reshape(64 // block, block, -1, block)
        for wins, wanted in enumerate([colours[blocks].mean((1, 3)), colours[blocks.max((1, 3))]]):
            drawn = page.evaluate(DRAW_RASTER, [cells.ravel().tolist(), 64, 1 / block, wins])
            assert np.abs(np.reshape(drawn, wanted.shape) - wanted).max() <= 1
