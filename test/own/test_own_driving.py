"""`gridpilot.drive`, and a robot that drives a user's search."""

import numpy as np
import pytest
import student_code as student
from PIL import Image

import gridpilot
from gridpilot.view.run_picture import EXPLORING

RING = ["#######", "#S...G#", "#.###.#", "#.....#", "#######"]


def the_long_way(maze):
    return [(1, 1), (2, 1), (3, 1), (3, 2), (3, 3), (3, 4), (3, 5), (2, 5), (1, 5)]


@pytest.mark.parametrize("realistic", [False, True])
def test_the_robot_takes_the_users_route(realistic):
    run = gridpilot.drive(RING, algorithm=the_long_way, realistic=realistic)
    assert (run.arrived, run.contacts) == (True, 0)
    assert np.array(run.log)[:, 2].min() < -0.7


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda maze: [maze.start, maze.goal], "step 1, from"),
        (lambda maze: 1 / 0, "ZeroDivisionError"),
    ],
)
@pytest.mark.parametrize("unknown", [False, True])
def test_a_faulty_search_leaves_the_robot_standing(function, words, unknown):
    run = gridpilot.drive(RING, algorithm=function, unknown=unknown)
    assert not run.arrived and words in run.reason
    assert run.as_dict()["distance_m"] < 0.01


def test_with_no_map_a_wall_follower_is_driven_as_ours_is():
    maze = gridpilot.generate_maze(7, 9, seed=2)
    theirs, ours = (
        gridpilot.drive(maze, algorithm=rule, unknown=True).as_dict()
        for rule in (student.right_hand, "right-hand")
    )
    assert (theirs["arrived"], theirs["contacts"]) == (True, 0)
    assert theirs["distance_m"] == pytest.approx(ours["distance_m"], rel=0.05)


def test_with_no_map_a_planning_search_plans_again_as_walls_appear():
    run = gridpilot.drive("dead_end", algorithm=student.astar, unknown=True, realistic=True)
    assert (run.arrived, run.contacts) == (True, 0)


def test_options_are_python_values(tmp_path):
    run = gridpilot.drive(RING, robot="omni", start_cell=np.array([3, 1]), goal=(0.8, -0.4), seed=1)
    assert run.arrived and run.log[0][1:3] == pytest.approx((0, -0.4))
    run.save_log(tmp_path / "run.csv")
    run.save_picture(tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames > 5
    assert run._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(gridpilot.BadInput, match="did you mean realistic"):
        gridpilot.drive(RING, realistc=True)


def test_a_picture_never_replaces_the_map(tmp_path):
    gridpilot.save_map(gridpilot.load_map(RING), tmp_path / "ring.png")
    run = gridpilot.drive(tmp_path / "ring.png")
    with pytest.raises(gridpilot.BadInput):
        run.save_picture(tmp_path / "ring.png")


def test_a_race_picture_tells_exploring_from_the_fast_run(tmp_path):
    def greys(**options):
        gridpilot.drive("dead_end", **options).save_picture(tmp_path / "run.png")
        pixels = np.asarray(Image.open(tmp_path / "run.png"))[:-60]
        return (pixels == tuple(bytes.fromhex(EXPLORING[1:]))).all(axis=2).sum()

    assert greys(race=True) > 10 * greys(unknown=True) + 100
