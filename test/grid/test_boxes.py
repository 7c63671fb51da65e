"""Every function that takes a box accepts the same ones, and refuses the same ones."""

import itertools

import numpy as np
import pytest

from gridpilot import BadInput, Grid, NoPath, Planner
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import clip_box

SHAPE = 12, 70
CELLS = np.argwhere(np.ones(SHAPE))
BOXES = [
    slice(None),
    np.s_[4:6],
    np.s_[:, :],
    np.s_[3:, :5],
    np.s_[-3:, -9:-2],
    np.s_[2:-2, 60:],
    np.s_[-99:4, 66:999],
    np.s_[-3:99, 1:2:1],
    np.s_[np.uint8(2) : np.int64(5), : 10**30],
    np.s_[5:5, :],
    np.s_[7:3, :],
    np.s_[50:60, 80:90],
]


def empty_grid():
    return Grid.from_array(np.zeros(SHAPE))


def assert_updates_match_a_fresh_start(changed, box):
    old, new = empty_grid(), empty_grid()
    new.occupancy[changed] = 100
    clearance, points = Clearance(old), new.cells_to_world(CELLS)
    clearance.update(new, box)
    assert clearance.along(points, 9).tolist() == Clearance(new).along(points, 9).tolist()
    for algorithm, radius in (("bfs", 0), ("jps", 1.2)):
        planner = Planner(old, algorithm, radius=radius)
        planner.update(new, box)
        assert planner.grid is new
        assert (planner.passable(CELLS) == Planner(new, radius=radius).passable(CELLS)).all()


@pytest.mark.parametrize("box", BOXES, ids=str)
def test_an_update_covers_the_cells_that_numpy_selects(box):
    assert_updates_match_a_fresh_start(box, box)


def test_an_update_covers_a_window_that_overhangs_the_first_row_and_column():
    assert_updates_match_a_fresh_start(np.s_[:5, :3], np.s_[-2:5, -4:3])


def test_the_box_between_equal_maps_is_an_update_of_nothing():
    box = empty_grid().changed_box(empty_grid())
    assert box is None
    assert_updates_match_a_fresh_start(np.s_[:0], box)


def test_an_open_box_that_removes_a_wall_opens_a_sealed_region():
    grid = empty_grid()
    grid.occupancy[:, -3] = 100
    planner = Planner(grid, "jps")
    with pytest.raises(NoPath):
        planner.plan((0, 0), (0, 69))
    planner.update(empty_grid(), np.s_[:, -3:-2])
    assert planner.plan((0, 0), (0, 69)).moves == 69


def test_a_clipped_box_is_on_the_map_and_selects_the_same_cells():
    numbers = np.arange(6).reshape(3, 2)
    for bounds in itertools.product([None, -4, -1, 0, 2, 5], repeat=4):
        box = slice(*bounds[:2]), slice(*bounds[2:])
        rows, cols = clip_box(box, (3, 2))
        assert 0 <= rows.start <= rows.stop <= 3 and 0 <= cols.start <= cols.stop <= 2
        assert np.array_equal(numbers[rows, cols], numbers[box])


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((1, 2), "two slices"),
        (np.s_[1, 2:4], "two slices"),
        (np.s_[:, :, :], "two slices"),
        (((0, 2), (0, 2)), "two slices"),
        (np.ones(SHAPE, bool), "two slices"),
        ("all", "two slices"),
        (np.s_[0.5:2, :], "whole numbers"),
        (np.s_[:, :"9"], "whole numbers"),
        (np.s_[::2, :], "step"),
        (np.s_[:, ::-1], "step"),
        (np.s_[::0, :], "step"),
    ],
)
def test_a_bad_box_is_refused_with_the_cause(box, cause):
    grid = empty_grid()
    for takes_box in (Planner(grid).update, Clearance(grid).update):
        with pytest.raises(BadInput, match=cause):
            takes_box(grid, box)
    with pytest.raises(BadInput, match=cause):
        grid.blocked(box=box)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (np.zeros(SHAPE), "needs a Grid"),
        (Grid.from_array(np.zeros((1, 70))), "size, resolution"),
        (Grid.from_array(np.zeros(SHAPE), 0.5), "size, resolution"),
    ],
)
def test_a_change_is_only_between_grids_of_one_layout(other, cause):
    grid = empty_grid()
    for takes_box in (Planner(grid).update, Clearance(grid).update):
        with pytest.raises(BadInput, match=cause):
            takes_box(other, None)
    with pytest.raises(BadInput, match=cause):
        grid.changed_box(other)
