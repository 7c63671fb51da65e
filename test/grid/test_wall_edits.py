"""Strokes become whole walls, and patches change only their own cells."""

from dataclasses import replace

import numpy as np
import pytest

from gridpilot import Grid, load_map
from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.patch import UNCHANGED, patch_of, patched
from gridpilot.grid.scale import at_scale
from gridpilot.grid.wall_brush import stroke_boxes

OPEN = """\
o---o---o---o
|         G |
o   o   o   o
| S         |
o---o---o---o
"""
WALLED = """\
o---o---o---o
|         G |
o---o---o   o
| S     |   |
o---o---o---o
"""


def drawn_on(grid, points, is_wall, radius=0.04):
    cells = grid.occupancy.copy()
    for top, left, bottom, right in stroke_boxes(grid, np.array(points, float), is_wall, radius):
        cells[top:bottom, left:right] = 100 * is_wall
    return replace(grid, occupancy=cells)


def test_a_shaky_stroke_and_a_tap_give_the_thin_walls_of_the_maze_file():
    bare, walled = (at_scale(load_map(text), 0.04) for text in (OPEN, WALLED))
    along, tap = [(-0.08, 0.1), (0.05, 0.07), (0.17, 0.11), (0.29, 0.08)], [(0.22, 0.01)]
    drawn = drawn_on(drawn_on(bare, along, True), tap, True)
    assert np.array_equal(drawn.occupancy, walled.occupancy)
    erased = drawn_on(drawn_on(walled, along, False), [(0.18, 0), (0.36, 0)], False)
    assert np.array_equal(erased.occupancy, bare.occupancy)


def test_a_maze_of_blocks_gets_the_blocks_under_the_stroke():
    maze = at_scale(load_map("....\nS..G\n....\n"), 0.1)
    for is_wall, grid in (True, maze), (False, replace(maze, occupancy=maze.occupancy + 100)):
        drawn = drawn_on(grid, [(0.3, 9), (0.3, 0), (0.65, 0.1)], is_wall, 0.1)
        assert (drawn.blocked() == is_wall).tolist() == [[0, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]]


def test_a_stroke_on_a_turned_map_lies_where_it_was_drawn():
    floor = Grid.from_array(np.zeros((100, 100)), 0.05, (1, -3, 0.7))
    x, y = floor.cells_to_world(
        np.argwhere(drawn_on(floor, [(0, 0), (2, 0)], True, 0.2).blocked())
    ).T
    assert abs(y).max() < 0.13 and -0.13 < x.min() < 0 and 2 < x.max() < 2.13
    with pytest.raises(BadInput, match="too long"):
        drawn_on(floor, [(0, 0), (1e7, 0)], True)


def test_a_patch_changes_its_own_cells_and_must_lie_on_the_map():
    grid = Grid.from_array([[0, 1, 1], [0, 1, 1], [0, 0, 0]], 0.05, (1, -3, 0.7))
    patch = patch_of(grid, np.s_[0:2, 1:3], np.int8([[UNCHANGED, -1], [0, UNCHANGED]]))
    assert patched(grid, patch).occupancy.tolist() == [[0, 100, -1], [0, 0, 100], [0, 0, 0]]
    for complaint, change in (
        ("do not lie", {"resolution": 0.1}),
        ("do not lie", {"origin": patch.origin.compose(Pose(0.02))}),
        ("off the map", {"origin": patch.origin.compose(Pose(0.05))}),
        ("from -1 to 100", {"occupancy": np.int8([[101]])}),
    ):
        with pytest.raises(BadInput, match=complaint):
            patched(grid, replace(patch, **change))
