from functools import cache

import numpy as np
from closed_loop import room
from lidar_bench import Bench

from gridpilot.geometry import Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import FREE, OCCUPIED
from gridpilot.robot.model import load_robot
from gridpilot.slam.mapper import Mapper
from gridpilot.slam.redrawing import Redrawing

DRIFT = Pose(0.25, -0.15, 0.05)
ROOMS = room(6, 2, (2.5, 0, 2.6, 0.6), (2.5, 1.4, 2.6, 2))


@cache
def there_and_back():
    """From the left room into the right one and back, in reverse: scans and true poses."""
    bench = Bench(ROOMS, (0.6, 1, 0), lidar_noise=0.01)
    for seconds, speed in ((2, 0), (17, 0.2), (17, -0.2)):
        bench.drive(seconds, Velocity(speed))
    return [(scan, bench.true_pose(scan.stamp)) for scan in bench.scans]


def drawn(drift):
    """The map of that drive, with an error that is `drift` on the last third of it."""
    scans, mapper = there_and_back(), Mapper(load_robot("burger"), Pose())
    for index, (scan, pose) in enumerate(scans):
        mapper.update(scan, drift.compose(pose) if index > len(scans) * 2 / 3 else pose)
    return mapper


def redrawn(old, keyframes, step):
    job = Redrawing(old, keyframes, step)
    assert job.result() is None
    job.run()
    return job.result()


def places(grid, value):
    return grid.cells_to_world(np.argwhere(grid.occupancy == value))


def at(grid, points):
    return grid.occupancy[tuple(grid.world_to_cells(points).T)]


def floor_outside(grid):
    return (np.abs(places(grid, FREE) - (3, 1)) > (3.05, 1.05)).any(axis=1).mean()


def test_a_room_that_was_drawn_twice_becomes_one():
    old = drawn(DRIFT)
    assert floor_outside(old.grid) > 0.005
    new = redrawn(old, there_and_back()[::6], DRIFT.inverse())
    assert floor_outside(new.grid) < 0.002
    gaps = Clearance(ROOMS).along(places(new.grid, OCCUPIED), 1)
    assert np.percentile(gaps, 99) < 0.04 and gaps.max() < 0.1
    assert (at(new.grid, np.mgrid[0.1:2.4:0.02, 0.1:1.9:0.02].reshape(2, -1).T) == FREE).all()
    assert new.grid.same_layout(old.grid)
    assert new.seen.at(1, 1, 0.5) == 0.5


def test_what_no_keyframe_saw_is_carried_over():
    shift = Pose(0.3, 0.2, 0.04)
    keyframes = [(scan, shift.compose(pose)) for scan, pose in there_and_back()[:25:6]]
    grid = redrawn(drawn(Pose()), keyframes, shift).grid

    def seen(xs, ys):
        moved = shift.place(np.add.outer(xs, 1j * np.array(ys)).ravel())
        return at(grid, np.column_stack((moved.real, moved.imag))).reshape(len(xs), -1)

    assert (seen(np.arange(2.75, 5.5, 0.02), np.arange(0.1, 1.9, 0.02)) == FREE).all()
    wall = seen(np.arange(3, 5, 0.02), np.arange(-0.05, 0.05, 0.01))
    assert (wall == OCCUPIED).any(axis=1).mean() > 0.9


def test_a_door_that_shuts_during_the_job_is_on_the_new_map():
    old, shift = drawn(Pose()), Pose(0.2)
    job = Redrawing(old, [(s, shift.compose(pose)) for s, pose in there_and_back()[::6]], shift)
    job.run()
    bench = Bench(room(6, 2, (2.5, 0, 2.6, 2)), (1.8, 1, 0), lidar_noise=0.01)
    for scan in bench.drive(2):
        job.add(scan, Pose(1.8, 1, 0))
    grid = job.result().grid
    door = at(grid, np.mgrid[2.66:2.76:0.01, 0.65:1.35:0.02].reshape(2, -1).T).reshape(-1, 35)
    assert (door == OCCUPIED).any(axis=0).mean() > 0.9
