"""The view with which RViz opens, and the picture of a search."""

import itertools

import numpy as np
import pytest
import yaml

from gridpilot import Grid, Planner
from gridpilot.errors import BadInput, NoPath
from gridpilot.geometry import Pose
from gridpilot.ros.tools.rviz_config import framing_of, write_config
from gridpilot.view.framing import Framing
from gridpilot.view.search_shades import search_shades

WINDOW = np.array([804, 629])  # pixels of RViz's view, measured with the shipped config


def on_screen(folder, framing, points):
    """The points in pixels from the middle of the view, as RViz's top-down camera sees them."""
    write_config(folder / "view.rviz", framing, "map", [])
    config = yaml.safe_load((folder / "view.rviz").read_bytes())
    view = config["Visualization Manager"]["Views"]["Current"]
    return (np.asarray(points) - (view["X"], view["Y"])) * view["Scale"]


@pytest.mark.parametrize("seed", range(20))
def test_the_known_part_of_any_map_fills_the_view_under_the_banner(seed, tmp_path):
    random = np.random.default_rng(seed)
    cells = np.full((300, 400), -1, np.int8)
    (top, left), (rows, cols) = random.integers(0, 200, 2), random.integers(1, 100, 2)
    cells[top : top + rows, left : left + cols] = np.tri(rows, cols) - 1
    grid = Grid(cells, 10 ** random.uniform(-2.5, 0), Pose(*random.uniform(-500, 500, 3)))
    known = np.argwhere(cells == 0)
    corners = np.vstack([known + each for each in itertools.product((-0.5, 0.5), repeat=2)])
    framing = Framing.of_map(grid)
    pixels = on_screen(tmp_path, framing, grid.cells_to_world(corners))
    banner = on_screen(tmp_path, framing, framing.banner)
    assert (np.abs(pixels) < WINDOW / 2).all()
    assert (np.ptp(pixels, axis=0) / WINDOW).max() > 0.8
    assert pixels[:, 1].max() + 40 < banner[1] < WINDOW[1] / 2 - 40


def test_a_map_that_is_all_unknown_is_shown_whole():
    assert Framing.of_map(Grid(np.full((2, 4), -1, np.int8), 0.5)) == (0, 0, 2, 1)


def test_the_settings_decide_what_is_shown():
    assert framing_of({}) is None
    assert framing_of({"map": "demo", "unknown": True}) == pytest.approx((-0.6, -0.6, 9.4, 4.6))
    assert framing_of({"map": "demo", "view": "3, 4, -1, 2"}) == (-1, 2, 3, 4)
    assert framing_of({"explore": True, "start": "20,30"}).centre[0] == pytest.approx(20)


@pytest.mark.parametrize("text", ["1,2,3", "0,0,0,1", "0,0,nan,1", "0,0,inf,1", "kitchen"])
def test_a_view_that_is_no_rectangle_is_refused(text):
    with pytest.raises(BadInput, match="two opposite corners"):
        Framing.parse(text)


def test_jumps_show_as_unbroken_lines_that_are_pixels_wide_and_cover_no_wall():
    walls = np.zeros((1000, 1000), bool)
    walls[200:, 500] = True
    grid = Grid.from_array(walls, 0.05)
    route = Planner(grid, algorithm="jps").plan((900, 100), (900, 900), trace=True)
    (shades,) = search_shades(route.trace, grid, 0, found=True)
    assert not shades[walls].any()
    for step in itertools.product((-2, 2), repeat=2):  # a pixel is about two cells
        beside = tuple((route.cells + step).T)
        assert (shades[beside] | walls[beside]).all()


def test_a_failed_search_shows_no_path():
    grid = Grid.from_array([[0, 0, 0, 1, 0]])
    with pytest.raises(NoPath) as failure:
        Planner(grid, algorithm="bfs").plan((0, 0), (0, 4), trace=True)
    *_, last = search_shades(failure.value.trace, grid, 5, found=False)
    assert last.tolist() == [[1, 1, 1, 0, 0]]
