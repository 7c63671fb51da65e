"""Finding the robot, keeping it through bad odometry, and being unsure where that is the truth."""

import math

import numpy as np
import pytest
from wall_scans import Rig, box, corridor, floor, room

from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.grid.grid import Grid

PLACES = Pose(2.3, 1.6, 0.5), Pose(4.2, 2.5, -2.0), Pose(1.0, 1.0, 3.0), Pose(1.2, 2.6, 1.0)
AHEAD = Pose(0.1)


def assert_found(estimate, true, metres=0.03):
    assert estimate.sure
    assert estimate.pose.distance(true) < metres
    assert abs(wrap(estimate.pose.yaw - true.yaw)) < 0.03


def complaint(rig):
    assert rig.localization.is_searching
    with pytest.raises(NavigationError) as error:
        rig.localization.pose(rig.now)
    return error.value


@pytest.mark.parametrize("true", PLACES)
@pytest.mark.parametrize("told", [None, Pose(0.5, 0.5, 0.52), Pose(1e9, -1e9)])
def test_a_robot_finds_itself_with_no_start_or_a_bad_one(true, told):
    mount = Pose(-0.1, 0.05, 1.57)
    rig = Rig(*room(split=10), true, told and true.compose(told), noise=0.01, mount=mount)
    assert_found(rig.step(), true)


def test_a_map_whose_walls_are_drawn_as_unknown_space_fits_as_well_as_any():
    grid, world = room(split=10)
    grey = Grid(np.where(grid.blocked(), -1, 0).astype(np.int8), grid.resolution)
    rig, jobs = Rig(grey, world, PLACES[0], PLACES[0], noise=0.01), []
    rig.localization.submit = jobs.append
    assert_found(rig.step(), rig.true)
    assert not jobs


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 2), (3, 3)])
def test_a_tiny_map_does_no_harm(shape):
    rig = Rig(Grid.from_array(np.zeros(shape), 0.5), room()[1], PLACES[0])
    assert not any(estimate and estimate.sure for estimate in (rig.step(), rig.step(AHEAD)))


def test_a_map_that_is_turned_is_searched_in_its_own_place():
    (grid, world), origin = room(), Pose(-40, 7, 2.0)
    rig = Rig(Grid(grid.occupancy, grid.resolution, origin), world, PLACES[0])
    assert_found(rig.step(), origin.compose(PLACES[0]))


@pytest.mark.parametrize("elsewhere", PLACES[1:])
def test_a_robot_that_is_carried_off_notices_at_once_and_finds_itself(elsewhere):
    rig, jobs = Rig(*room(split=10), PLACES[0], PLACES[0], noise=0.01), []
    rig.localization.submit = jobs.append
    assert_found(rig.step(), PLACES[0])
    assert not jobs
    rig.true = elsewhere
    for _ in range(15):
        assert not rig.step().sure
    assert complaint(rig).code == "lost"
    (job,) = jobs
    job()
    assert_found(rig.step(AHEAD), rig.true)


def test_a_search_is_not_believed_if_the_robot_was_carried_while_it_ran():
    rig, jobs = Rig(*room(split=10), PLACES[0]), []
    rig.localization.submit = jobs.append
    assert rig.step() is None
    rig.true = PLACES[1]
    jobs.pop()()
    assert not rig.step().sure


def test_in_a_symmetric_room_only_a_robot_that_was_placed_is_sure():
    true = Pose(1, 1, 0.3)
    grid, world = floor(5, 3)
    world += box(3, 2, 3.5, 2.5) + box(0.2, 1.8, 0.8, 2.4)
    placed, unplaced = (Rig(grid, world, true, told, noise=0.01) for told in (true, None))
    for _ in range(25):
        assert_found(placed.step(AHEAD), placed.true)
        assert not unplaced.step(AHEAD).sure
    assert complaint(unplaced).code == "not_localized"
    assert "several places" in complaint(unplaced).reason


def test_places_that_look_alike_are_told_apart_by_driving_on():
    rig = Rig(*floor(14, 2, (6, 0, 6.8, 0.6)), Pose(1, 1.2), noise=0.01)
    estimates = [(rig.step(AHEAD), rig.true) for _ in range(50)]
    assert not estimates[5][0].sure
    assert estimates[-1][0].sure
    assert all(estimate.pose.distance(true) < 0.1 for estimate, true in estimates if estimate.sure)


def test_a_maze_of_equal_cells_gives_no_sure_pose():
    blocked = np.zeros((121, 121), bool)
    blocked[::10] = blocked[:, ::10] = True
    grid = Grid.from_array(blocked, 0.1)
    rig = Rig(grid, box(3.1, 3.1, 4, 4), Pose(3.4, 3.6))
    assert not rig.step().sure


@pytest.mark.parametrize("grid", [floor(9, 9)[0], Grid.from_array(np.ones((9, 9)), 0.1)])
def test_on_the_map_of_another_building_it_is_never_sure(grid):
    rig = Rig(grid, room()[1], Pose(2.2, 1.3))
    assert not any(estimate and estimate.sure for estimate in (rig.step(AHEAD) for _ in range(10)))
    assert complaint(rig).code == "not_localized"


def test_a_start_mark_that_comes_late_ends_the_search():
    rig = Rig(*floor(5, 3), Pose(1, 1))
    assert not rig.step().sure
    rig.localization.mark_start(Pose(1, 1))
    assert_found(rig.step(), rig.true)


@pytest.mark.parametrize("fault", ["frozen", "reversing", "slipping"])
def test_the_pose_is_kept_when_odometry_miscounts(fault):
    steps = {
        "frozen": [(AHEAD, Pose())] * 4 + [(AHEAD, Pose(0.5))],
        "reversing": [(Pose(-0.1), AHEAD)] * 6,
        "slipping": [(Pose(), AHEAD)] * 8,
    }[fault]
    rig = Rig(*room(split=10), Pose(2.0, 1.25), Pose(2.0, 1.25), noise=0.01)
    for true, measured in [(AHEAD, AHEAD)] * 4 + steps:
        assert_found(rig.step(true, measured), rig.true, 0.15)
    assert_found(rig.step(AHEAD), rig.true)


def test_a_jump_that_cannot_be_bridged_leads_to_a_search():
    rig = Rig(*room(split=10), PLACES[0], PLACES[0])
    for _ in range(8):
        rig.step()
        rig.localization.on_odometry(0.0, rig.odometry, STILL, rig.now + 0.1)
    rig.localization.on_odometry(0.0, rig.odometry, Velocity(0.2), rig.now + 0.15)
    rig.true, rig.odometry = PLACES[2], Pose(30, 40, 1)  # it drove on unseen
    for step in range(5):
        rig.now += 0.05 if step else 1
        rig.localization.on_odometry(0.0, rig.odometry, STILL, rig.now)
    assert complaint(rig).code == "lost"
    assert_found(rig.step(), rig.true)


def test_a_pose_that_began_on_moved_furniture_is_put_right_by_the_walls():
    grid, _ = floor(9, 4, (0, 0, 3, 1), (0, 3, 3, 4), (7, 0, 7.1, 2))
    _, world = floor(9, 4, (0, 0, 3, 0.7), (0, 2.7, 3, 4), (7, 0, 7.1, 2))
    rig = Rig(grid, world, Pose(1, 1.7), Pose(1, 2.0), noise=0.01)
    assert rig.step().pose.y == pytest.approx(2.0, abs=0.03)
    assert_found([rig.step(Pose(0.06)) for _ in range(90)][-1], rig.true)


def test_furniture_that_has_moved_does_not_draw_the_pose_to_it():
    grid, _ = floor(9, 4, (0, 0, 3, 1), (0, 3, 3, 4), (7, 0, 7.1, 2))
    _, world = floor(9, 4, (0, 0, 3, 0.7), (0, 2.7, 3, 4), (7, 0, 7.1, 2))
    start = Pose(6.4, 1.7, math.pi)
    rig = Rig(grid, world, start, start, noise=0.01)
    for _ in range(80):
        assert_found(rig.step(Pose(0.06)), rig.true, 0.06)


def test_uncertainty_lasts_until_a_wall_across_the_way_is_seen():
    grid, world, axis = corridor(0.0, length=9)
    rig = Rig(grid, world, axis.compose(Pose(3)), axis.compose(Pose(3.12)), noise=0.01)
    for _ in range(20):
        estimate = rig.step(AHEAD)
        assert rig.localization.uncertainty > estimate.pose.distance(rig.true) > 0.1
    assert_found([rig.step(AHEAD) for _ in range(20)][-1], rig.true)
    assert rig.localization.uncertainty < 0.03
