import itertools
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image
from workbench_cli import answer, run

import gridpilot
from gridpilot.search.settings import ALGORITHMS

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
        ("solve demo --start 1,1,0", "drive and goto take metres"),
        ("solve flat --start 1,2", "x 1 m, y 2 m is cell"),
        ("solve demo --picture a.txt", ".png, .svg, .gif or .html"),
        ("solve demo --animate --speed 0", "--speed"),
        ("solve demo --values", "add --picture"),
        ("solve demo --picture a.gif --at-step 3", ".png or .svg"),
        ("solve demo --picture a.png --values --size 300", "give a size of"),
        ("compare demo --algorithm bfs,nope", "'nope'"),
        ("compare graph --start 2 --goal 1 --picture a.png", "no picture"),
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
    assert list(moves) == list(ALGORITHMS)
    assert moves["bfs"] == moves["astar"] == "40"


def table_of(*args, **options):
    """The rows of `compare` by name, each with what stands under every heading."""
    lines = run("compare", *args, **options).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    ends = {found[0]: found.end() for found in re.finditer(r"\S+( \S+)*", lines[0])}
    rows = itertools.takewhile(lambda line: not line.startswith("note: "), lines[1:])
    return {
        row.split()[0]: {key: row[:end].rpartition("  ")[2] for key, end in ends.items()}
        for row in rows
    }


def test_compare_tells_the_stack_of_dfs_from_a_frontier():
    table = table_of("dead_end", "--algorithm", "dfs, bfs", "--algorithm", "right-hand")
    assert list(table) == ["dfs", "bfs", "right-hand"]
    assert [(row["frontier"], row["stack"]) for row in table.values()] == [
        ("-", "9"),
        ("3", "-"),
        ("-", "-"),
    ]
    assert "cost" not in table["bfs"]
    (dfs,) = answer("compare", "dead_end", "--algorithm", "dfs")["searches"]
    assert (dfs["largest_frontier"], dfs["deepest_stack"]) == (None, 9)


def test_compare_shows_costs_on_terrain_and_on_a_graph():
    table = table_of("terrain", "--costs", "--start", "0,0", "--goal", "0,4")
    assert [table[name]["cost"] for name in ("bfs", "ucs", "astar")] == ["16", "8", "8"]
    table = table_of("roads.edges", "--start", "Arad", "--goal", "Bucharest")
    assert [table[name]["cost"] for name in ("bfs", "ucs")] == ["450", "418"]


@pytest.mark.parametrize(
    "problem", ["demo --picture a.gif", "roads.edges --start Arad --goal Sibiu"]
)
def test_compare_goes_on_past_own_searches_that_fail(problem, tmp_path):
    code = "def crash(maze): 1 / 0\ndef stay(maze): return [maze.start]\n"
    (tmp_path / "my.py").write_text(code, encoding="utf-8")
    args = "compare", *problem.split(), "--algorithm", "my.py:crash,my.py:stay", "--max-tries", 130
    text = run(*args, cwd=tmp_path).stdout
    assert re.search(
        r"^bfs .*^my.py:crash +4? +error .*^my.py:stay +4? +wrong answer ", text, re.M | re.S
    )
    assert "line 1, in crash" in text and "which is not a goal" in text


def test_compare_cuts_iterative_deepening_short_on_a_large_map(tmp_path):
    run("generate", file := tmp_path / "m.txt", "--rows", 701, "--cols", 701)
    assert len(table_of(file)) == len(ALGORITHMS)
    result = answer("compare", file)
    assert [row["algorithm"] for row in result["searches"] if not row["found"]] == ["iddfs"]
    assert "--algorithm" in result["notes"][-1]


def test_compare_draws_its_searches_side_by_side(tmp_path):
    run("compare", "demo", "--algorithm", "bfs,dfs", "--picture", file := tmp_path / "a.svg")
    places = {each.text: each.attrib for each in ElementTree.parse(file).findall(".//{*}text")}
    assert {"bfs", "dfs"} <= set(places) and places["bfs"] != places["dfs"]


def test_picture_options_reach_the_picture(tmp_path):
    options = "--size 900x600 --at-step 4 --values --frontier --coordinates --grid"
    run("solve", "dead_end", "--picture", file := tmp_path / "a.svg", *options.split())
    root = ElementTree.parse(file).getroot()
    assert (root.get("width"), root.get("height")) == ("900", "600")
    assert all(text in "".join(root.itertext()) for text in ("step 4 of", "queue: ", "g: top left"))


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
