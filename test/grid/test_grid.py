import math

import numpy as np
import pytest

from gridpilot import BadInput, Grid


def test_a_cell_lies_at_its_centre():
    grid = Grid.from_array(np.zeros((3, 4)), 0.5, (-1, -1, 0))
    assert grid.cell_to_world(2, 0) == (-0.75, -0.75)


def test_the_origin_turns_the_map():
    grid = Grid.from_array(np.zeros((3, 4)), 1.0, (0, 0, math.pi / 2))
    assert grid.cell_to_world(2, 2) == pytest.approx((-0.5, 2.5))


def test_every_cell_survives_the_way_to_the_world_and_back():
    grid = Grid.from_array(np.zeros((31, 17)), float(np.float32(0.05)), (-12.3, 4.5, 2.2))
    cells = np.argwhere(grid.occupancy == 0)
    assert (grid.world_to_cells(grid.cells_to_world(cells)) == cells).all()


def test_a_point_just_off_the_map_is_not_rounded_onto_it():
    grid = Grid.from_array(np.zeros((3, 3)))
    assert grid.world_to_cell(-0.1, 0.5) == (2, -1)
    assert not grid.contains(2, -1)


def test_walls_of_70_block_and_a_floor_of_10_does_not():
    grid = Grid(np.array([[70, 10, -1]], dtype=np.int8))
    assert grid.blocked().tolist() == [[True, False, True]]
    assert grid.blocked(allow_unknown=True).tolist() == [[True, False, False]]


@pytest.mark.parametrize(
    ("cells", "resolution", "cause"),
    [
        ([[]], 1, "no cells"),
        ([0, 1], 1, "2-D"),
        ([["#"]], 1, "numbers"),
        ([[0]], 0, "resolution"),
        ([[0]], math.nan, "resolution"),
    ],
)
def test_a_bad_map_is_refused_with_the_cause(cells, resolution, cause):
    with pytest.raises(BadInput, match=cause):
        Grid.from_array(cells, resolution)
