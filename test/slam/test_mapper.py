import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import room
from lidar_bench import Bench

from gridpilot.failures import NavigationError
from gridpilot.geometry import Pose, Velocity, as_xy
from gridpilot.grid.grid import FREE, UNKNOWN
from gridpilot.robot.model import load_robot
from gridpilot.sensors.range_noise import RangeNoise
from gridpilot.sensors.scan import Scan
from gridpilot.slam.mapper import Mapper
from gridpilot.slam.occupancy import draw_map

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


def test_someone_who_stood_for_a_while_fades():
    bench = Bench(room(4, 3, (2, 1.3, 2.3, 1.7)), (0.6, 1.5, 0)).mapping()
    bench.drive(5)
    assert (bench.mapped(1.9, 1.2, 2.4, 1.8) == WALL).sum() > 12
    bench.world.set_map(room(4, 3))
    bench.drive(4, Velocity(0.05, turn=0.3))
    assert (bench.mapped(1.9, 1.2, 2.4, 1.8) == FREE).all()


def test_a_chair_leg_is_not_worn_away_from_afar():
    bench = Bench(room(6, 2, (0.5, 1.1, 0.53, 1.13), size=0.01), (1, 0.8, 0)).mapping()
    bench.drive(2)
    bench.drive(13, Velocity(0.22))
    bench.drive(10, Velocity(turn=0.3))
    assert (bench.mapped(0.45, 1.05, 0.58, 1.18) == WALL).any()


def scan_of(ranges):
    return Scan(0, -np.pi, np.radians(1), 0.1, 3.5, np.full(360, ranges, np.float32), Pose())


@pytest.mark.parametrize("end", [205, 145 - 145j])
def test_a_long_drive_takes_little_memory_and_forgets_nothing(end):
    mapper, track = Mapper(load_robot("burger"), Pose()), np.linspace(0, end, 100) + 0j
    tracemalloc.start()
    mapper.update(scan_of(1.0), Pose(-3, 0))
    for place in track:
        mapper.update(scan_of(np.inf), Pose(place.real, place.imag))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    grid = mapper.grid
    assert peak < 40e6
    assert grid.resolution < 0.1
    assert (grid.occupancy[tuple(grid.world_to_cells(as_xy(track)).T)] == FREE).all()
    assert grid.occupancy[grid.world_to_cell(-3.707, 0.707)] == WALL
    assert mapper.seen.at(end.real, end.imag, 3) == 3


def test_an_area_that_no_grid_can_show_is_refused():
    mapper = Mapper(load_robot("burger"), Pose())
    with pytest.raises(NavigationError, match="too large"):
        mapper.update(scan_of(1.0), Pose(900, 900))


def test_a_recordings_stray_beams_leave_no_floor_behind_a_wall_that_is_marked_later():
    window = np.where(np.arange(360) < 60, np.inf, 1.0)
    noise = RangeNoise(0.01)
    scans = [(replace(scan_of(r), noise=noise), Pose()) for r in (window, 1.0, 1.0, window, 1.0)]
    grid = draw_map(scans, 0.05, 0.1)
    floor, walls = (grid.cells_to_world(np.argwhere(grid.occupancy == v)) for v in (FREE, WALL))
    assert np.hypot(*floor.T).max() < 1.02
    assert np.abs(np.hypot(*walls.T) - 1).max() < 0.045
    assert len(floor) * 0.05**2 == pytest.approx(np.pi * 0.975**2, rel=0.03)
