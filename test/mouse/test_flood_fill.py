"""The built-in strategy and the example program, against the shortest routes of SciPy."""

import random
from dataclasses import replace

import numpy as np
import pytest
from mouse_oracle import num_text, random_walls
from mouse_programs import EXAMPLE
from scipy import ndimage

from gridpilot import BadInput, generate_maze, load_map
from gridpilot.mouse import Ending, run_mouse


def half_steps_to_goal(maze):
    """By growing the start's region one half step at a time; None if it never gets there."""
    region = np.zeros_like(maze.blocked)
    region[1, 1] = True
    for count in range(region.size):
        if any(region[2 * x + 1, 2 * y + 1] for x, y in maze.goals):
            return count
        region = ndimage.binary_dilation(region, mask=~maze.blocked)
    return None


@pytest.mark.parametrize("seed", range(40))
def test_the_fast_run_is_a_shortest_route_or_there_is_none(seed, tmp_path):
    rng, file = random.Random(seed), tmp_path / "maze.num"
    width, height = rng.randint(1, 12), rng.randint(1, 12)
    file.write_text(num_text(random_walls(seed, width, height, 0.35), width, height))
    run = run_mouse(file, reset_at=rng.choice([0, 3, 20]))
    shortest = half_steps_to_goal(run.maze)
    assert (run.ending, run.crashes, run.reached) == (Ending.FINISHED, 0, shortest is not None)
    assert not run.invalid_commands
    if run.reached:
        assert run.stats["current-run-distance"] == shortest
    assert all(run.maze.blocked[point] for point in next(run.replay([run.moves]))["wall"])


def test_in_the_shipped_maze_it_explores_returns_and_makes_its_best_run_last():
    run = run_mouse("contest")
    assert run.best_run[1] == run.moves and run.steps[run.best_run[0]].point == (1, 1)
    assert run.stats["best-run-distance"] == half_steps_to_goal(run.maze) < run.distance / 3
    assert next(run.replay([run.moves]))["text"][0, 0] == f"{half_steps_to_goal(run.maze) // 2}"


def test_the_example_program_reaches_the_centre():
    run = run_mouse("contest", EXAMPLE)
    assert (run.succeeded, run.crashes, run.invalid_commands) == (True, 0, 0)


def test_a_large_generated_maze_can_be_run():
    run = run_mouse(generate_maze(61, 81, seed=1))
    assert (run.maze.size, run.crashes) == ((40, 30), 0)
    assert run.stats["best-run-distance"] == half_steps_to_goal(run.maze)


def test_a_programs_goal_is_the_centre_and_flood_fills_is_the_mark():
    maze = replace(load_map("contest"), goals=((1, 31),))
    assert run_mouse(maze).steps[-1].point == (31, 31)
    assert run_mouse(maze, goal="0,3").steps[-1].point == (1, 7)
    run = run_mouse(maze, EXAMPLE)
    assert run.reached and len(run.maze.goals) == 4 and "--goal marks" in run.maze.notes[0]


@pytest.mark.parametrize(
    ("maze", "settings", "words"),
    [
        ("open_6x6", {}, "not a micromouse maze"),
        (generate_maze(515, 5), {}, "over the limit"),
        ("contest", {"goal": "16,0"}, "outside the maze"),
        ("contest", {"goal": "middle"}, "centre, marks or cells"),
        ("contest", {"time_out": 1}, "did you mean timeout"),
    ],
)
def test_what_cannot_be_run_is_refused(maze, settings, words):
    with pytest.raises(BadInput, match=words):
        run_mouse(maze, **settings)
