"""`gridpilot mouse`: its reports, tables, pictures and terminal view."""

import csv
import io
from pathlib import Path

import pytest
from mouse_programs import OPEN_MAZE, mouse, mouse_json, python
from PIL import Image, ImageColor
from rich.console import Console

from gridpilot import generate_maze
from gridpilot.mouse import run_mouse
from gridpilot.mouse.drawing import colours
from gridpilot.mouse.drawing.terminal import LiveMouse, print_run

DRAWS = python("""
print("setColor 2 2 r\\nsetText 0 2 [b]\\nsetWall 0 0 w\\nsetWall 1 0 e")
solve()
""")


@pytest.fixture(autouse=True)
def maze(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("maze.txt").write_text(OPEN_MAZE, encoding="utf-8")


def screen(run, **options):
    console = Console(file=io.StringIO(), width=80, height=24, **options)
    print_run(console, run)
    return console.file.getvalue().rstrip("\n").splitlines()


def test_json_has_the_numbers_and_the_programs_options_are_its_own():
    report = mouse_json("maze.txt", "--", *python("assert len(sys.argv) == 3; solve()"), "--", "-h")
    keys = "reached", "crashes", "distance", "turns", "score"
    assert [report[key] for key in keys] == [True, 0, 4, 1, 5.5]


def test_a_failure_shows_stderr_and_the_first_invalid_command():
    done = mouse("maze.txt", "--", *python("print('hi \\x1b[2J'); sys.exit('oops')"), status=1)
    assert "Goal not reached: score 2000" in done.stdout and "status 1" in done.stdout
    assert "| oops" in done.stderr and "The first: hi ?[2J" in done.stderr


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["maze.txt", "python", "Main.py"], "goes after --"),
        (["maze.txt", "Main.py"], "Main.py is not a maze"),
        (["maze.txt", "--"], "command after --"),
        (["maze.txt", "--csv", "maze.txt"], "would replace"),
        (["contest", "--csv", "maze.txt", "--", "python", "maze.txt"], "would replace"),
        (["maze.txt", "--picture", "run.jpg"], ".png or .gif"),
        ([".", "--animate"], "one maze"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(args, words):
    assert words in mouse(*args, status=2).stderr
    assert Path("maze.txt").read_text(encoding="utf-8") == OPEN_MAZE


def test_a_folder_gives_a_table_which_a_bad_maze_does_not_end():
    Path("=bad.num").write_text("0 0 1 1\n", encoding="utf-8")
    Path("README.md").write_text("Mazes", encoding="utf-8")
    done = mouse(".", "--csv", "table.csv", "--", *python("solve()"), status=1)
    assert [line.split() for line in done.stdout.splitlines()[1:3]] == [
        ["=bad.num", "-", "-", "-", "-", "-", "bad_maze"],
        ["maze.txt", "yes", "0", "4", "1", "5.5", "finished"],
    ]
    bad, good = csv.DictReader(Path("table.csv").read_text(encoding="utf-8").splitlines())
    assert (bad["maze"], good["score"]) == ("'=bad.num", "5.5") and "line 1" in bad["error"]
    report = mouse_json("maze.txt", "contest")
    assert report["solved"] == 2 and [row["reached"] for row in report["mazes"]] == [True, True]


def test_pictures_show_colours_text_and_walls():
    mouse("maze.txt", "--picture", "run.gif", "--picture", "end.png", "--", *DRAWS)
    wanted = colours.CELLS["r"], *colours.WALLS.values(), colours.BEST_RUN
    for name, frames in ("end.png", 1), ("run.gif", 4):
        with Image.open(name) as picture:
            assert picture.n_frames == frames
            picture.seek(frames - 1)
            shown = {colour for _, colour in picture.convert("RGB").getcolors(10**6)}
        assert set(map(ImageColor.getrgb, wanted)) <= shown
        assert any(r > 200 and g > 190 and b < 80 for r, g, b in shown)  # the yellow of text


def test_the_robot_drives_and_is_drawn():
    report = mouse_json("maze.txt", "--drive", "--picture", "track.png", "--", *python("solve()"))
    assert (report["arrived"], report["contacts"], report["cell_size_m"]) == (True, 0, 0.18)
    assert 0.5 < report["time_s"] < 5 and Path("track.png").stat().st_size


def test_without_colour_the_terminal_tells_walls_apart_by_their_characters():
    assert screen(run_mouse("maze.txt", DRAWS)) == [
        " ... ... ... ",
        ":[b]        :",
        ":     →     :",
        "│... ...!...:",
    ]


def test_a_classic_maze_fits_the_terminal_and_a_larger_one_follows_the_mouse():
    lines = screen(run_mouse("contest"))
    assert (len(lines), len(lines[0])) == (17, 65)
    lines = screen(run_mouse(generate_maze(101, 101), max_moves=5))
    assert len(lines) < 20 and max(map(len, lines)) <= 80 and set("".join(lines)) & set("↑→↓←")


def test_the_time_for_which_the_live_view_holds_the_mouse_is_not_the_programs():
    console = Console(file=io.StringIO(), force_terminal=True, _environ={"TERM": "xterm"})
    with LiveMouse(console, speed=3) as viewer:
        run = run_mouse("maze.txt", viewer=viewer, max_moves=3, timeout=0.5)
    assert run.ending == "move_limit" and "2 moves" in console.file.getvalue()
