"""Mazes that run from gap to gap, and `.num` files for mms."""

import numpy as np
import pytest

from gridpilot import BadInput, Grid, Planner, load_map, save_map
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.scale import at_scale

BLOCKS = ["# #####", "#   # #", "### # #", "#     #", "##### #"]
POSTS = ["+--+--+--+", "      |  |", "+  +--+  +", "|         ", "+--+--+--+"]


@pytest.mark.parametrize(
    ("lines", "start", "goal", "moves"),
    [
        (BLOCKS, (0, 1), (4, 5), 8),
        (POSTS, (1, 1), (3, 5), 3),
        ([line.rstrip() for line in POSTS], (1, 1), (3, 5), 3),
        (["#####", "#S#", "#   #", "#####"], (1, 1), (1, 4), 5),
        (["# ###", "#S#  ", "#   #", "#####"], (1, 1), (1, 4), 5),
    ],
)
def test_a_maze_with_no_marks_runs_from_gap_to_gap(lines, start, goal, moves):
    grid = load_map(lines)
    assert (grid.start, grid.goals) == (start, (goal,))
    assert Planner(grid).plan(grid.start, grid.goals).moves == moves
    assert "in the outer wall" in " ".join(grid.notes)


def test_a_start_in_the_second_gap_makes_the_first_the_goal():
    assert load_map(BLOCKS, start=(4, 5)).goals == ((0, 1),)
    assert load_map(POSTS, start=(1, 2)).goals == ((1, 1),)


def test_three_gaps_are_no_ends():
    grid = load_map([*BLOCKS[:3], "      #", BLOCKS[4]])
    assert (grid.start, grid.goals) == (None, ())


def test_a_saved_map_gains_no_marks(tmp_path):
    save_map(Grid(load_map(BLOCKS).occupancy, scaled=False), tmp_path / "a.txt")
    assert load_map(tmp_path / "a.txt").start is None


def walls_as_mms_loads_them(text):
    """Fails unless the file is as mms demands: six numbers a line, enclosed and consistent."""
    rows = [list(map(int, line.split())) for line in text.splitlines()]
    cells = {(x, y): dict(zip("NESW", walls, strict=True)) for x, y, *walls in rows}
    width, height = (max(axis) + 1 for axis in zip(*cells, strict=True))
    assert len(rows) == len(cells) == width * height
    for (x, y), walls in cells.items():
        for side, other, back in zip(
            "NESW", [(x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y)], "SWNE", strict=True
        ):
            assert walls[side] == (cells[other][back] if other in cells else 1)
    return cells


@pytest.mark.parametrize(("rows", "cols", "loops"), [(33, 33, 0.2), (7, 12, 0), (10, 5, 1)])
def test_generated_mazes_are_saved_for_mms(tmp_path, rows, cols, loops):
    maze = generate_maze(rows, cols, 3, loops)
    save_map(maze, tmp_path / "a.num")
    walls = maze.blocked()[: rows - 1 + rows % 2]
    for (x, y), sides in walls_as_mms_loads_them((tmp_path / "a.num").read_text()).items():
        row, col = len(walls) - 2 - 2 * y, 2 * x + 1
        assert (sides["N"], sides["E"]) == (walls[row - 1, col], walls[row, col + 1])
    contest = load_map(tmp_path / "a.num")
    save_map(at_scale(contest, 0.04), tmp_path / "b.num")
    assert (tmp_path / "b.num").read_bytes() == (tmp_path / "a.num").read_bytes()


def test_gaps_are_closed_for_mms_and_open_floor_is_refused(tmp_path):
    save_map(load_map(BLOCKS), tmp_path / "a.num")
    assert len(walls_as_mms_loads_them((tmp_path / "a.num").read_text())) == 6
    with pytest.raises(BadInput, match="between cells"):
        save_map(Grid.from_array(np.zeros((5, 5))), tmp_path / "b.num")
    assert not (tmp_path / "b.num").exists()
