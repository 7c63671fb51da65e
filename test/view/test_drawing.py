import io

import numpy as np
import pytest
from PIL import Image
from rich.console import Console
from rich.text import Text

from gridpilot import BadInput, Grid, Planner, generate_maze, load_map
from gridpilot.geometry import Pose
from gridpilot.grid.scale import at_scale
from gridpilot.view.animation import animate, painter
from gridpilot.view.canvas import Canvas, exact_cells, whole_box
from gridpilot.view.live import LiveView
from gridpilot.view.palette import RGB, Ink
from gridpilot.view.plain import plain_drawing
from gridpilot.view.run_picture import VIRIDIS, run_picture, save_run_animation
from gridpilot.view.scene import Scene
from gridpilot.view.search_picture import save_search_picture

MAZE = at_scale(load_map("dead_end"), 0.07)
RUN = np.column_stack((np.linspace(0, 0.8, 50), np.zeros(50)))


def screen(**options):
    settings = {"force_terminal": True, "color_system": "truecolor", "_environ": {}} | options
    return Console(file=io.StringIO(), width=60, height=20, **settings)


def solved(grid, algorithm="dfs", trace=True):
    return Planner(grid, algorithm).plan(grid.start, grid.goals, trace)


def colours(image):
    return {colour for _, colour in image.convert("RGB").getcolors(1 << 20)}


def test_shrinking_keeps_a_lone_wall_and_a_lone_mark():
    walls = np.zeros((1000, 703), np.uint8)
    walls[999, 702] = 1
    grid = Grid.from_array(walls)
    canvas = Canvas.fitting(whole_box(grid), 20, 20)
    for inks in (canvas.terrain(grid), canvas.fitted(walls)):
        assert inks.shape == (20, 15) and np.argwhere(inks).tolist() == [[19, 14]]


def test_positions_are_drawn_in_their_cells_on_a_turned_map():
    grid = Grid.from_array(np.zeros((4, 6)), 0.3, (1, -2, 2.0))
    assert exact_cells(grid, grid.cell_to_world(1, 4))[0] == pytest.approx((1.5, 4.5))


@pytest.mark.parametrize("no_color", [False, True])
def test_large_map_fits_the_terminal(no_color):
    scene, console = Scene.of(solved(generate_maze(301, 501))), screen(no_color=no_color)
    console.print(painter(console, scene)(scene.result()))
    text = console.file.getvalue()
    lines = Text.from_ansi(text).plain.splitlines()
    assert 10 < len(lines) < 20 and max(map(len, lines)) <= 60
    assert ("\x1b[" in text) != no_color


def test_plain_drawing_of_a_large_map_keeps_both_ends(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    scene = Scene.of(solved(generate_maze(301, 501), trace=False))
    text = plain_drawing(scene, scene.result())
    assert "S" in text and "G" in text and max(map(len, text.splitlines())) <= 50


def test_stepping_shows_every_step_of_the_real_search():
    route, console = solved(MAZE), screen()
    animate(console, Scene.of(route), wait=lambda: True)
    assert console.file.getvalue().count(": step ") >= route.trace.steps == 21


def test_terminal_shows_terrain_costs():
    route = Planner(Grid.from_costs([[1, 12, 1], [1, 3, 1]]), "bfs").plan((0, 0), (0, 2))
    scene, console = Scene.of(route), screen()
    console.print(painter(console, scene)(scene.result()))
    assert Text.from_ansi(console.file.getvalue()).plain.splitlines() == ["S 12G ", " 1 3 1"]


def test_gif_has_a_frame_for_each_step_and_needs_a_trace(tmp_path):
    save_search_picture(tmp_path / "a.gif", route := solved(MAZE))
    assert Image.open(tmp_path / "a.gif").n_frames == route.trace.steps + 1
    with pytest.raises(BadInput, match="trace=True"):
        save_search_picture(tmp_path / "b.gif", solved(MAZE, trace=False))


def test_live_view_ends_on_the_last_update_with_its_trail():
    console = screen(no_color=True)
    with LiveView(console) as view:
        for x, y in RUN[:25]:
            view.update(MAZE, Pose(x, y), RUN, f"[at] {x:.2f}")
    assert "[at] 0.39" in console.file.getvalue()
    assert all(symbol in console.file.getvalue() for symbol in ("o o", "@ @", "* ", "G G"))


def test_piped_live_view_prints_plain_lines():
    console = screen(force_terminal=False, color_system=None)
    with LiveView(console) as view:
        for x, y in RUN:
            view.update(MAZE, Pose(x, y), None, "driving")
    lines = console.file.getvalue().splitlines()
    assert (lines[0], lines[-1]) == ("(0.00, 0.00) driving", "(0.80, 0.00) driving")


@pytest.mark.parametrize("count", [1, 50])
def test_run_picture_is_coloured_by_speed(count):
    image = run_picture(MAZE, RUN[:count], np.full(count, 0.3), 0.07)
    drawn = colours(image.crop((0, 0, image.width, image.height - 56)))
    assert (tuple(VIRIDIS[-1]) in drawn) == (count > 1)


def test_run_animation_follows_a_map_that_grows(tmp_path):
    small = Grid.from_array(np.eye(2), 0.2, (-0.1, -0.1, 0))
    save_run_animation(tmp_path / "a.gif", [(small, RUN[:5]), (MAZE, RUN)])
    image = Image.open(tmp_path / "a.gif")
    first = image.convert("RGB")
    assert image.n_frames == 2
    assert first.getpixel((150, 20)) == tuple(RGB[Ink.UNKNOWN])
    assert first.getpixel((20, 140)) == tuple(RGB[Ink.WALL])
