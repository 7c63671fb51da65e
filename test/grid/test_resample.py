import numpy as np
import pytest
from scipy import ndimage

import gridpilot
from gridpilot.geometry import Pose
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Grid
from gridpilot.grid.resample import for_saving
from gridpilot.grid.scale import at_scale


def as_mapped(is_floor, size):
    """A floor with walls one cell thick round it, and unknown beyond."""
    is_wall = ndimage.binary_dilation(is_floor, np.ones((3, 3)))
    cells = np.select([is_floor, is_wall], [FREE, OCCUPIED], UNKNOWN).astype(np.int8)
    return Grid(cells, size, Pose(-3, 7))


@pytest.mark.parametrize("angle", [0, 0.1, 0.5, 0.8])
def test_walls_stay_thin_and_whole_and_doors_and_chair_legs_stay(angle):
    rows, cols = np.indices((400, 400))
    places = (cols - 200 + 1j * (rows - 200)) * 0.02 * np.exp(1j * angle)
    x, y = np.abs(places.real), np.abs(places.imag)
    is_leg = np.abs(places - (1 + 1j)) < 0.016
    is_floor = (x < 2.5) & (y < 1.5) & ((x > 0.05) | (y < 0.25)) & ~is_leg
    fine = as_mapped(is_floor, 0.02)
    grid = for_saving(fine)
    floor, walls = grid.occupancy == FREE, grid.occupancy == OCCUPIED
    assert grid.resolution == 0.05
    assert floor.sum() * 0.05**2 == pytest.approx(is_floor.sum() * 0.02**2, rel=0.012)
    assert not (ndimage.binary_dilation(floor) & (grid.occupancy == UNKNOWN)).any()
    assert walls.sum() * 0.05 < 1.4 * 21
    assert walls[tuple(grid.world_to_cells(fine.cells_to_world(np.argwhere(is_leg))).T)].any()
    room = ndimage.distance_transform_edt(floor) * 0.05
    assert ndimage.label(room > 0.2)[1] == 1


def test_a_contest_maze_keeps_cells_that_a_mouse_can_drive_on():
    maze = Grid(gridpilot.generate_maze(17, 17, 1).occupancy, scaled=False, thin_walls=True)
    walls = at_scale(maze, 0.045).blocked().repeat(2, axis=0).repeat(2, axis=1)
    grid = for_saving(as_mapped(~walls, 0.006))
    room = ndimage.distance_transform_edt(grid.occupancy == FREE) * grid.resolution
    assert ndimage.label(grid.occupancy == FREE)[1] == 1
    assert ndimage.label(room - grid.resolution / 2 > 0.05)[1] == 1
    assert for_saving(as_mapped(~walls, 0.006), 0.05).resolution == 0.05


def test_a_coarse_map_is_given_the_usual_cells():
    grid = for_saving(as_mapped(np.pad(np.ones((20, 30), bool), 5), 0.1))
    assert (grid.shape, grid.origin[:2]) == ((44, 64), pytest.approx((-2.6, 7.4)))
    assert (grid.occupancy[2:-2, 2:-2] == FREE).all()
