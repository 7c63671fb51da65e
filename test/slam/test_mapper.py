import numpy as np
import pytest
from closed_loop import room
from lidar_bench import Bench

from gridpilot.geometry import Velocity
from gridpilot.grid.grid import FREE, UNKNOWN

WALL = 100
SIDES = (2, 0, 2.1, 2), (2, 3, 2.1, 5)


@pytest.mark.parametrize("no_echo", ["inf", "zero"])
def test_dropped_beams_map_no_floor_behind_walls(no_echo):
    bench = Bench(room(3, 2), (1, 1, 0), no_echo=no_echo, dropout=0.25).mapping()
    bench.drive(3, Velocity(0.15, turn=0.8))
    bench.drive(3)
    floor = np.count_nonzero(bench.mapper.grid.occupancy == FREE)
    assert floor == np.count_nonzero(bench.mapped(-0.15, -0.15, 3.15, 2.15) == FREE)
    assert (bench.mapped(0.1, 0.1, 2.8, 1.9) == FREE).mean() > 0.99


@pytest.mark.parametrize(
    "flaws", [{}, {"lidar_noise": 0.03}, {"sweep": "backward", "stamp": "end"}]
)
def test_walls_stay_in_place_on_a_turning_robot(flaws):
    bench = Bench(room(3, 2), (1, 1, 0), **flaws).mapping()
    for turn in (0, 2, -2, 1):
        bench.drive(2, Velocity(turn=turn))
    assert not (bench.mapped(0.07, 0.07, 2.93, 1.93) == WALL).any()
    assert (bench.mapped(0.3, -0.08, 1.7, 0.05) == WALL).any(axis=0).mean() > 0.95


@pytest.mark.parametrize("no_echo", ["inf", "zero", "nan"])
def test_an_obstacle_in_a_doorway_clears_with_nothing_behind_it(no_echo):
    shut = room(12, 5, *SIDES, (2, 2.2, 2.3, 2.8))
    bench = Bench(shut, (1, 2.5, 0), no_echo=no_echo).mapping()
    bench.drive(3)
    assert (bench.mapped(1.9, 2.25, 2.1, 2.75) == WALL).any(axis=1).mean() > 0.8
    assert (bench.mapped(2.4, 2.3, 3, 2.7) == UNKNOWN).all()
    bench.world.set_map(room(12, 5, *SIDES))
    bench.drive(4)
    assert not (bench.mapped(1.8, 2.15, 3, 2.85) == WALL).any()


def test_a_chair_leg_is_marked_and_stays():
    grid = room(3, 2, (1.7, 1.1, 1.73, 1.13), size=0.01)
    bench = Bench(grid, (0.8, 0.8, 0)).mapping()
    bench.drive(2, Velocity(0.2))
    for _ in range(12):
        bench.drive(0.4, Velocity(0.2))
        assert (bench.mapped(1.66, 1.06, 1.77, 1.17) == WALL).any()
