"""What the lidar finds looks up to a cell thicker than it is. That must shut no open way."""

import pytest
from closed_loop import go, loop_on, room

from gridpilot.geometry import Goal

ORDINARY = {"realistic": True}


def drive_with_new_wall(size, walls, new_wall, robot, start, goal, seed):
    """The wall appears half a second into the drive, on a floor of 8 x 5 cells."""
    floor = 8 * size, 5 * size
    grid = room(*floor, *walls, size=size)
    loop = loop_on(grid, start, robot, {**ORDINARY, "seed": seed}, {"patience": 2})
    go(loop, *goal, seconds=0.5)
    loop.simulator.set_map(room(*floor, *walls, new_wall, size=size / 50))
    loop.run(60)
    return loop


@pytest.mark.parametrize("seed", range(2))
def test_a_mouse_reaches_a_goal_whose_corridor_is_walled_off_just_beyond_it(seed):
    walls, goal = [(0, 0, 1.2, 0.3), (0, 0.45, 1.2, 0.75)], (0.675, 0.375)
    new_wall = 0.75, 0.3, 0.9, 0.45
    loop = drive_with_new_wall(0.15, walls, new_wall, "micromouse", (0.075, 0.375), goal, seed)
    assert loop.status.state == "arrived"
    assert loop.simulator.contacts == 0
    assert loop.simulator.pose.distance(Goal(*goal)) < 0.02


@pytest.mark.parametrize(("gap", "state"), [(0.04, "arrived"), (-0.06, "failed")])
def test_a_goal_beside_a_new_box_is_reached_only_if_the_body_fits_there(gap, state):
    loop = loop_on(room(3, 2), (0.5, 1), "burger", ORDINARY, {"patience": 2})
    loop.simulator.set_map(room(3, 2, (1.54, 0.8, 2, 1.2), size=0.01))
    goal = Goal(1.54 - loop.simulator.robot.radius - gap, 1)
    assert go(loop, *goal).state == state
    assert loop.simulator.contacts == 0
    assert state == "failed" or loop.simulator.pose.distance(goal) < 0.05


def test_a_mouse_passes_a_new_wall_that_narrows_its_corridor():
    walls, goal = [(0, 0, 1.2, 0.3), (0, 0.45, 1.2, 0.75)], (1.05, 0.375)
    new_wall = 0.6, 0.3, 0.75, 0.33
    loop = drive_with_new_wall(0.15, walls, new_wall, "micromouse", (0.075, 0.375), goal, 0)
    assert loop.status.state == "arrived"
    assert loop.simulator.contacts == 0
