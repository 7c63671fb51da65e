"""Where a wall may be dropped, what shape it takes, and that every robot copes with it."""

import contextlib
import math

import numpy as np
import pytest

from gridpilot.driving import loop_for, scenario_for
from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.robot.model import presets
from gridpilot.web.workbench.drive_walls import MOST_WALLS, DroppedWalls

RING = "###########\n#S.......G#\n#.#######.#\n#.........#\n###########\n"


def begin(maze, **options):
    options = {"lidar": True, **options}
    loop = loop_for(scenario_for(maze, options), options)
    loop.go(loop.scenario.goal)
    return loop, DroppedWalls(loop)


def hall(yaw=0.0):
    """A corridor 1 m wide and 5 m long, and positions on its middle line."""
    origin = Pose(1, 2, yaw)
    grid = Grid.from_array(np.pad(np.zeros((20, 100)), 2, constant_values=1), 0.05, origin)
    start, goal = (origin.place(complex(x, 0.6)) for x in (0.5, 4.5))
    return begin(grid, start=f"{start.real},{start.imag}", goal=f"{goal.real},{goal.imag}")


# The ideal robots are those that go fastest.
@pytest.mark.parametrize(
    ("robot", "realistic"),
    [*((name, True) for name in presets()), ("half-size", False), ("jackal", False)],
)
def test_every_robot_stops_for_the_nearest_wall_allowed_and_goes_round(robot, realistic):
    loop, walls = begin(RING, robot=robot, realistic=realistic)
    pitch = loop.scenario.grid.pitch
    while loop.simulator.pose.x < 1.3 * pitch:
        loop.tick()
    for cell in range(1, 8):
        with contextlib.suppress(BadInput):
            walls.drop_at(complex(cell * pitch))
            break
    assert len(walls.walls) == 1
    assert (loop.run(300).state, loop.simulator.contacts) == ("arrived", 0)
    assert loop.simulator.pose.distance(loop.scenario.goal) < pitch / 4
    assert min(row[2] for row in loop.log) < -1.5 * pitch


def test_no_wall_falls_on_the_robot_in_its_braking_distance_or_off_the_floor():
    loop, walls = hall()
    for place, words in (1.5 + 2.6j, "on the robot"), (1.7 + 2.6j, "could not stop"), (9j, "floor"):
        with pytest.raises(BadInput, match=words):
            walls.drop_at(place)
    with pytest.raises(BadInput, match="floor"):
        walls.drop_line(-1e8 - 1e8j, 1e8 - 1e8j)
    assert not loop.simulator.grid.changed_box(loop.scenario.grid)


@pytest.mark.parametrize("yaw", [0, 0.6])
def test_a_tap_shuts_a_corridor_from_wall_to_wall(yaw):
    loop, walls = hall(yaw)
    walls.drop_at(Pose(1, 2, yaw).place(3.02 + 0.5j))
    rows, cols = np.nonzero(loop.simulator.grid.occupancy != loop.scenario.grid.occupancy)
    assert (sorted(rows), set(cols)) == (list(range(2, 22)), {60})
    assert not walls.remove_at(Pose(1, 2, yaw).place(3.2 + 0.5j), 0.1)
    assert walls.remove_at(Pose(1, 2, yaw).place(3.1 + 0.9j), 0.1)
    assert not loop.simulator.grid.changed_box(loop.scenario.grid)


def test_a_slanted_wall_has_no_gap():
    from scipy import ndimage

    loop, walls = hall()
    walls.drop_line(3 + 1.9j, 4.3 + 3.4j)
    assert ndimage.label(~loop.simulator.grid.blocked(), np.ones((3, 3)))[1] == 2


def test_in_a_contest_maze_a_wall_goes_between_two_posts():
    _, walls = begin("contest", robot="micromouse")
    walls.drop_at(0.02 + 0.42j)
    corners = walls.outlines().reshape(-1, 2)
    assert corners.min(axis=0) == pytest.approx((-0.084, 0.444))
    assert corners.max(axis=0) == pytest.approx((0.084, 0.456))


def test_a_wall_ahead_crosses_the_path_and_none_is_kept_on_the_start():
    loop, walls = hall()
    loop.run(12)
    walls.drop_ahead()
    walls.drop_at(1.5 + 2.6j)
    assert loop.run(5).state == "blocked"
    _, again = hall()
    again.take_over(walls)
    assert again.outlines()[..., 0].min() > loop.simulator.pose.x
    assert math.isclose(np.ptp(again.outlines()[..., 1]), 1.0)


def test_there_is_a_limit():
    _, walls = hall()
    for _ in range(MOST_WALLS):
        walls.drop_at(4 + 2.6j)
    with pytest.raises(BadInput, match="at most"):
        walls.drop_at(4 + 2.6j)
