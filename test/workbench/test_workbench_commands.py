import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image
from workbench_cli import answer, run

import gridpilot

MOUSE = """\
o---o---o---o
| G         |
o---o---o   o
| S         |
o---o---o---o
"""


def test_solve_draws_the_route_and_says_how_the_file_was_read():
    done = run("solve", "dead_end", "--algorithm", "dfs")
    assert done.stdout.startswith("xxx#G\nx###*\nx#***\nx#*#.\nS**..\n")
    assert "back from (0, 2), back from (0, 1)" in done.stdout
    assert "# wall, . floor, S start, G goal" in done.stderr


def test_each_suggested_legend_resolves_an_ambiguous_file(tmp_path):
    (file := tmp_path / "maze.txt").write_text("S 0 0\n1 1 0\n1 1 G\n")
    lines = run("solve", file, status=2).stderr.splitlines()
    legends = [shlex.split(line) for line in lines if line.startswith("  --legend")]
    first_moves = {answer("solve", file, *legend)["actions"][0] for legend in legends}
    assert first_moves == {"E", "S"}


def test_micromouse_cells_are_counted_and_named_without_their_walls(tmp_path):
    (file := tmp_path / "maze.txt").write_text(MOUSE)
    result = answer("solve", file)
    assert result["cells"] == [[1, 0], [1, 1], [1, 2], [0, 2], [0, 1], [0, 0]]
    assert (result["moves"], result["length"], result["actions"]) == (5, 5, list("EENWW"))
    assert answer("solve", file, "--start", "0,2", "--goal", "1,1")["moves"] == 2
    assert "rows 0 to 1 and columns 0 to 2" in run("solve", file, "--goal", "2,0", status=2).stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("solve nowhere.txt", "no such file"),
        ("solve star_goal", "--start ROW,COL"),
        ("solve demo --start 0,0", "(0, 0) is in a wall"),
        ("solve numbers_12x12 --start 0,0", "(0, 0) is in a wall"),
        ("solve demo --goal -1,3", "off the map"),
        ("solve demo --goal 1.5,3", "whole numbers"),
        ("solve demo --picture a.txt", ".png, .svg, .gif or .html"),
        ("solve demo --animate --speed 0", "--speed"),
        ("solve graph --start 7", "no node"),
        ("convert demo out.doc", ".yaml, .png, .txt or .sdf"),
        ("convert demo out.yaml --cell-size 0", "positive"),
        ("generate --rows 2", "at least"),
        ("generate --rows 99999 --cols 99999", "limit"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(args, cause, tmp_path):
    assert cause in run(*args.split(), status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_out_of_tries_is_not_reported_as_no_route():
    result = answer("solve", "demo", "--max-tries", 3, status=1)
    assert (result["found"], result["reason"]) == (False, "out of tries")


def test_count_within_a_budget_is_called_a_lower_bound():
    done = run("routes", "open_6x6", "--budget", 1000, "--limit", 2)
    assert done.stdout.count("route ") == 2
    assert "at least" in done.stdout and "lower bound" in done.stdout


def test_compare_has_a_row_for_each_search():
    rows = [line.split() for line in run("compare", "demo").stdout.splitlines()[1:]]
    moves = {row[0]: row[2] for row in rows}
    assert list(moves) == ["bfs", "dfs", "astar", "jps", "right-hand", "left-hand"]
    assert moves["bfs"] == moves["astar"] == "40"


def test_replay_keeps_json_clean_and_shows_the_stack():
    done = run("solve", "dead_end", "--algorithm", "dfs", "--animate", "--json")
    assert done.stdout.count("\n") == 1
    assert "at (0, 2), stack depth 7" in done.stderr
    assert "backing up to (0, 1), stack depth 6" in done.stderr


def test_stepping_waits_for_each_line_and_stops_at_q():
    assert run("solve", "demo", "--step", input="\n\nq\n").stdout.count(": step ") == 3


def test_failed_search_still_has_an_animation(tmp_path):
    run("solve", "sealed", "--picture", tmp_path / "a.gif", status=1)
    assert Image.open(tmp_path / "a.gif").n_frames > 2


def test_picture_never_replaces_the_map(tmp_path):
    run("convert", "demo", file := tmp_path / "m.png")
    run("solve", file, "--picture", file, status=2)
    assert answer("solve", file)["moves"] == 40


def test_convert_replaces_a_file_only_when_asked(tmp_path):
    (file := tmp_path / "m.txt").write_text("mine")
    assert "--force" in run("convert", "demo", file, status=2).stderr
    assert file.read_text() == "mine"
    run("convert", "demo", file, "--force")
    assert answer("solve", file)["moves"] == 40


def test_generate_prints_what_it_would_save(tmp_path):
    run("generate", file := tmp_path / "m.txt", "--seed", 3, "--loops", 0.1)
    assert file.read_text() == run("generate", "--seed", 3, "--loops", 0.1).stdout


def test_converted_maze_fits_the_robot(tmp_path):
    run("convert", "demo", tmp_path / "m.yaml", "--robot", "jackal")
    grid = gridpilot.load_map(tmp_path / "m.yaml")
    assert gridpilot.Planner(grid, radius=0.267).plan(grid.start, grid.goals).moves == 40
    run("convert", "demo", tmp_path / "m.sdf", "--cell-size", 1)
    assert ElementTree.parse(tmp_path / "m.sdf").find(".//box/size") is not None


def test_solving_a_text_maze_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "gridpilot", "solve", "demo"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "numpy" in imported
    assert not imported & {"PIL", "rich", "yaml", "networkx", "rclpy"}
