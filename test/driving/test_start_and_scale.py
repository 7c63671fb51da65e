"""Where `drive` starts, at what scale, and what it says about both."""

import json
import math

import numpy as np
import pytest
from cli_runner import cli_runner

import gridpilot
from gridpilot.cli.main import group
from gridpilot.grid.maze_cells import MazeCells
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings

UNMARKED = "#######\n#.....#\n#.###.#\n#.#...#\n#######\n"
SMALL_ROBOT = "radius: 0.022\nmax_speed: 2.0\nmax_turn_rate: 20\nmax_accel: 10\n"


def drive(*words):
    return cli_runner().invoke(group, ["drive", *map(str, words)], catch_exceptions=False)


def contest_maze(side, way_out="N"):
    """An open field of posts, with a start cell that is shut but for one side."""
    posts = "o" + "   o" * side
    rows = ["o" + "---o" * side, *["|" + " " * (4 * side - 1) + "|", posts] * side]
    rows[-1] = rows[0]
    if way_out == "N":
        rows[-2] = "|   |" + rows[-2][5:]
    else:
        rows[-3] = "o---" + posts[4:]
    return "\n".join(rows) + "\n"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


def test_with_no_start_mark_it_says_where_it_started_and_at_what_scale(file):
    result = drive(file("m.txt", UNMARKED), "--goal-cell", "3,3")
    assert result.exit_code == 0
    assert "scale: a cell is 0.4 m" in result.stderr
    assert "start: cell (3, 1), at x 0.6 m, y 0.6 m, facing east; the map marks" in result.stderr
    assert "goal: cell (3, 3), at x 1.4 m, y 0.6 m" in result.stderr


def test_cells_can_be_given(file, tmp_path):
    ends = "--start-cell", "1,1", "--goal-cell", "3,5", "--facing", "south"
    result = drive(file("m.txt", UNMARKED), *ends, "--log", tmp_path / "a.csv", "--json")
    assert json.loads(result.stdout)["arrived"]
    log = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)
    assert log[0, 1:4] == pytest.approx((0.6, 1.4, -math.pi / 2))
    assert log[-1, 1:3] == pytest.approx((2.2, 0.6), abs=0.02)


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        ({"start": "1,1"}, "X,Y in metres, with cells of 0.4 m; --start-cell takes ROW,COL"),
        ({"start": "3,5"}, "so for that cell type --start-cell 3,5"),
        ({"start_cell": "0.6,0.6"}, "for X,Y in metres, use --start"),
        ({"start_cell": "2,2"}, r"start cell \(2, 2\) is in a wall"),
        ({"goal_cell": "5,0"}, "off the map, which has rows 0 to 4 and columns 0 to 6"),
        ({"goal_cell": "1.5,2"}, "--goal-cell must be ROW,COL in whole numbers"),
        ({"start": "1,1", "start_cell": "1,1"}, "not both"),
    ],
)
def test_errors_name_the_unit(file, ends, words):
    with pytest.raises(gridpilot.BadInput, match=words):
        load_scenario(file("m.txt", UNMARKED), ScenarioSettings(**ends))


def test_a_goal_in_a_wall_names_the_unit(file):
    result = drive(file("m.txt", UNMARKED), "--goal", "1,1")
    assert result.exit_code == 1
    assert "--goal is X,Y in metres, with cells of 0.4 m; --goal-cell" in result.stderr
    assert "type --goal-cell 3,5" in gridpilot.drive(file("m.txt", UNMARKED), goal=(3, 5)).reason


def test_metres_that_may_be_meant_as_a_cell_are_driven_to_with_a_note(file):
    maze = file("m.txt", "#" * 9 + "\n" + "#.......#\n" * 7 + "#" * 9 + "\n")
    result = drive(maze, "--start", "1,1", "--goal", "2,1")
    assert result.exit_code == 0
    assert "type --start-cell 1,1" in result.stderr
    assert "type --goal-cell 2,1" in result.stderr
    assert "-cell" not in drive(maze, "--start", "1.0,1.0", "--goal", "2.2,1").stderr


@pytest.mark.parametrize(
    ("side", "robot", "pitch"),
    [(32, "", 0.09), (21, "", 0.09), (16, "", 0.18), (32, "micromouse", 0.18)],
)
def test_a_contest_maze_has_its_contests_size_if_the_robot_fits(file, side, robot, pitch):
    settings = ScenarioSettings(robot=robot or file("r.yaml", SMALL_ROBOT))
    grid = load_scenario(file("m.txt", contest_maze(side)), settings).grid
    assert (grid.pitch, grid.resolution) == pytest.approx((pitch, pitch / 15))
    assert MazeCells(grid).shape == (side, side)


@pytest.mark.parametrize(("way_out", "yaw"), [("N", math.pi / 2), ("E", 0)])
def test_a_mouse_starts_facing_the_way_out(file, way_out, yaw):
    maze = file("m.txt", contest_maze(4, way_out))
    assert load_scenario(maze, ScenarioSettings(robot="micromouse")).start == (0, 0, yaw)


def test_a_contest_mazes_cells_are_counted_without_its_walls(file):
    settings = ScenarioSettings(robot="micromouse", start_cell="2,1", goal_cell="0,3")
    scenario = load_scenario(file("m.txt", contest_maze(4)), settings)
    assert (*scenario.start[:2], *scenario.goal[:2]) == pytest.approx((0.18, 0.18, 0.54, 0.54))
