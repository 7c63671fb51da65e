"""The server's side of the maze editor, without a browser."""

import gc
import io
import os
import subprocess
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from systems import posix_only
from web_support import COMMAND, Client, Refused, Served, until

from gridpilot import BadInput, Grid, generate_maze, load_map, save_map
from gridpilot.formats.maps import find_map
from gridpilot.geometry import Pose
from gridpilot.web import wire
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer
from gridpilot.web.workbench import maze_download
from gridpilot.web.workbench.desk import Desk
from gridpilot.web.workbench.maze_messages import maze_message, read_maze
from gridpilot.web.workbench.maze_reader import Reader
from gridpilot.web.workbench.maze_sources import first_maze
from gridpilot.web.workbench.maze_upload import Upload, read_apart

YAML = "image: {}\nresolution: 0.05\norigin: [1, 2, 0]\n"
RADIUS = 0.1


@pytest.fixture(scope="module")
def served():
    served = Served("dead_end")
    yield served
    served.stop()
    assert "Traceback" not in served.errors, served.errors


@pytest.fixture
def client(served):
    with Client(served.url) as client:
        yield client


@pytest.fixture
def read(tmp_path):
    """Reads an upload as the server does, but in this process."""
    (folder := tmp_path / "upload").mkdir()
    return lambda files, **answers: Reader(Upload(files, **answers), folder).reply()


def run(*args):
    return subprocess.run([*COMMAND, *args], capture_output=True, text=True, timeout=60)


def sent(message):
    return Request(wire.decode(wire.encode(message)))


def grid_of(reply):
    assert "maze" in reply, reply
    return read_maze(sent(reply["maze"]))


def facts(grid):
    costs = None if grid.costs is None else grid.costs.tolist()
    scale = grid.scaled, grid.resolution, grid.origin, grid.pitch, grid.thin_walls
    return grid.occupancy.tolist(), costs, grid.start, sorted(grid.goals), scale


def edit(cells, occupancy, start=20, goal=4, **more):
    marks = {"starts": np.int32([start]), "goals": np.int32([goal])}
    return {"cells": np.int32(cells), "occupancy": np.int8(occupancy), **marks, **more}


def text_of(client):
    return bytes(client.request("maze.download", format="txt")["data"]).decode()


def image_bytes(shades, kind="PPM"):
    Image.fromarray(np.uint8(shades)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def test_every_shipped_maze_opens_ready_to_search(client):
    names = client.request("maze.about")["shipped"]
    assert {"demo", "contest", "lot", "terrain", "printed"} <= set(names)
    for name in names:
        maze = client.request("maze.shipped", name=name)["maze"]
        assert len(maze["starts"]) == 1 <= len(maze["goals"]), name
        assert "--" not in " ".join(maze["notes"])


def test_a_generated_maze_is_that_of_the_command(client):
    maze = client.request("maze.generate", rows=11, cols=15, seed=7, loops=0.3)["maze"]
    client.request("maze.set", **maze)
    options = "generate --rows 11 --cols 15 --seed 7 --loops 0.3"
    assert text_of(client) == run(*options.split()).stdout


def test_the_command_line_gives_the_map_its_marks():
    grid, name = first_maze({"map_file": "contest", "start": "0,1", "goal": ["2,3", "4,5"]})
    assert (name, grid.start, grid.goals) == ("contest.txt", (1, 3), ((5, 7), (9, 11)))


@pytest.mark.parametrize(
    ("args", "words"),
    [("nowhere.txt", "no such file"), ("roads", "graph"), ("demo --start 0,0", "in a wall")],
)
def test_a_bad_map_on_the_command_line_is_bad_input(args, words):
    done = run("web", *args.split())
    assert (done.returncode, words in done.stderr) == (2, True)


def test_one_page_s_edits_reach_no_other(served, client):
    before = text_of(client)
    client.request("maze.edit", **edit([0, 1], [100, 100], start=24))
    assert text_of(client)[:2] + text_of(client)[-2] == "##S"
    with Client(served.url) as other:
        assert text_of(other) == before


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("maze.edit", edit([25], [100]), "off the maze"),
        ("maze.edit", edit([-1], [100]), "off the maze"),
        ("maze.edit", edit([0], [100], start=99), "off the maze"),
        ("maze.edit", edit([0, 1], [100]), "a value for each"),
        ("maze.edit", edit([0], [101]), "occupancy"),
        ("maze.edit", edit([0], [0], costs=np.float64([-1])), "a cost must"),
        ("maze.edit", edit([0], [0], costs=np.float64([0])), "a wall costs 0"),
        ("maze.set", {"rows": 16000, "cols": 16000}, "too large"),
        ("maze.blank", {"rows": 6000, "cols": 6000}, "25,000,000 cells"),
        ("maze.generate", {"rows": 2, "cols": 2, "seed": 0, "loops": 0}, "at least 3 x 5"),
        ("maze.shipped", {"name": __file__}, "one of"),
        ("maze.download", {"format": "../txt"}, "one of"),
        ("maze.read", {"files": []}, "no file"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(client, name, body, words):
    before = text_of(client)
    with pytest.raises(Refused, match=words):
        client.request(name, **body)
    assert text_of(client) == before


def test_a_grid_that_was_handed_out_never_changes():
    desk = Desk(Viewer(None, 10**6), {}, load_map("dead_end"))
    random, taken = np.random.default_rng(1), []
    expected = np.where(desk.grid.blocked(), 0.0, 1.0)
    for _ in range(200):
        cells = random.choice(25, random.integers(3), replace=False)
        expected.flat[cells] = costs = random.choice([0.0, 1.0, 2.5], len(cells))
        desk._edit(sent(edit(cells, 100 * (costs == 0), costs=costs)))
        if random.random() < 0.4:
            taken.append((desk.grid, expected.copy()))
    for grid, costs in taken:
        assert np.array_equal(grid.costs, costs)
        assert np.array_equal(grid.blocked(), costs == 0)


def test_the_maze_of_a_page_that_leaves_is_freed_at_once():
    desk = Desk(viewer := Viewer(None, 10**6), {}, load_map("dead_end"))
    desk._set(sent(maze_message(generate_maze(21, 21), "")))
    cells = weakref.ref(desk.grid.occupancy)
    gc.disable()
    try:
        viewer.leave()
        assert cells() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("name", ["demo.txt", "contest.txt", "printed.png", "star_goal.txt"])
def test_an_upload_gives_the_grid_that_the_file_does(read, name):
    path = find_map(name)
    assert facts(grid_of(read({name: path.read_bytes()}))) == facts(load_map(path))


def test_an_upload_is_read_in_another_process(client):
    files = [{"name": "../../a.txt", "data": b"S.#\n..G\n"}]
    maze = client.request("maze.read", files=files)["maze"]
    assert maze["occupancy"].tolist() == [0, 0, 100, 0, 0, 0]


def test_a_reading_that_takes_too_long_is_stopped():
    reply = read_apart(Upload({"a.txt": b"S.G"}), threading.Event(), time_limit=0.001)
    assert reply["problem"] == "a.txt: reading it took too long"


@posix_only("SIGTERM")
def test_a_server_that_ends_leaves_no_reader_behind(serve, tmp_path):
    served = serve(env=os.environ | {"TMPDIR": str(tmp_path)})
    with Client(served.url) as client:
        client.post("maze.read", files=[{"name": "a.txt", "data": b"1,2,3\n" * 2_000_000}])
        until(lambda: list(tmp_path.glob("*/upload0.txt")))
        served.stop()
    assert not list(tmp_path.iterdir())


def test_each_choice_answers_the_reader_s_question(read):
    files = {"lot.csv": find_map("lot").read_bytes()}
    reply = read(files)
    assert reply["problem"].startswith("lot.csv: line 2: the notation is ambiguous")
    assert reply["problem"].endswith("'1' could be floor or wall")
    choices = {choice.pop("label"): choice for choice in reply["choices"]}
    assert list(choices)[1:] == ["0 is wall, 1 is floor, 9 is goal", "Each number is a cost"]
    for answers in choices.values():
        assert facts(grid_of(read(files, **answers))) == facts(load_map("lot", **answers))


@pytest.mark.parametrize("symbol", ["'", '"', "&", "é", "="])
def test_a_choice_may_be_about_any_symbol(read, symbol):
    files = {"a.txt": f"S..#\n.{symbol}.#\n...G\n".encode()}
    wall = read(files)["choices"][0]
    assert wall["label"] == f"{symbol.upper()} is wall"
    assert grid_of(read(files, legend=wall["legend"])).blocked()[1, 1]


def test_a_picture_takes_the_start_and_goal_that_it_is_told(read):
    path = find_map("printed")
    grid = grid_of(read({path.name: path.read_bytes()}, start="5,35", goal="320,305"))
    told = load_map(path, start=(5, 35), goal=(320, 305))
    assert facts(grid) == facts(replace(told, start=(5, 35), goals=((320, 305),)))
    assert grid.picture.corridor == told.picture.corridor


def test_a_yaml_file_takes_its_image_from_the_upload_and_never_from_the_server(read, tmp_path):
    (private := tmp_path / "private.pgm").write_bytes(image_bytes([[0, 0]]))
    for named in (private, "../private.pgm"):
        files = {"home.yaml": YAML.format(named).encode()}
        reply = read(files)
        assert reply["needsImage"]
        assert reply["problem"] == "home.yaml needs its image, private.pgm"
        files |= {"other.pgm": image_bytes([[0]]), "private.pgm": image_bytes([[254, 205, 0]])}
        grid = grid_of(read(files))
        assert (grid.occupancy.tolist(), grid.origin) == ([[0, -1, 100]], (1, 2, 0))


def test_neither_the_name_nor_the_text_of_an_upload_is_a_path(read, tmp_path):
    (private := tmp_path / "private.txt").write_text("S.#.G\n")
    assert grid_of(read({str(private): b"SG\n"})).shape == (1, 2)
    assert private.read_text() == "S.#.G\n"
    for text in (str(private), "demo"):
        assert "maze" not in read({"demo": text.encode()})


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("empty.txt", b"", "no maze"),
        ("binary.txt", bytes(range(256)), "not UTF-8"),
        ("ragged.txt", b"S..\n..\n..G\n", "line 2"),
        ("wide.txt", b"#" * 16000 + b"\n#" * 16000, "too large"),
        ("cut.png", find_map("printed").read_bytes()[:200], ""),
        ("text.png", b"S.G", "not an image"),
        ("drawing.png", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        ("huge.pgm", b"P5 16000 16000 255\n", "too large"),
        ("roads.edges", b"a b 1\n", "graph"),
        ("robot.yaml", b"radius: 1\n", "must be given"),
        ("goals.txt", b"G" * 10_001, "10,001 goals"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_explained_without_paths_or_options(read, tmp_path, name, data, words):
    problem = read({name: data})["problem"]
    assert problem.startswith(f"{name}: ") and words in problem
    assert "--" not in problem and str(tmp_path) not in problem


def mazes():
    home = np.zeros((6, 8), np.int8)
    home[0], home[3, 2:5], home[:, -1] = -1, 100, 100
    home = Grid(home, 0.05, Pose(-1.5, 2.25, 0.3), (5, 0), ((1, 1), (2, 6)))
    costs = np.where(home.occupancy == 100, 0.0, 1.0)
    costs[4] *= 2.5
    shaded = home.occupancy.copy()
    shaded[1, 3:5] = 30, 70
    return {
        "text": load_map("demo"),
        "blank": Grid(np.zeros((4, 9), np.int8), start=(2, 1), goals=((2, 7),), scaled=False),
        "unmarked": replace(load_map("demo"), start=None, goals=()),
        "generated": generate_maze(10, 12),
        "contest": load_map("contest"),
        "moved contest": replace(load_map("contest"), start=(1, 1), goals=((3, 5),)),
        "terrain": replace(load_map("terrain", costs=True), start=(0, 0), goals=((0, 2),)),
        "one column of terrain": Grid.from_costs([[3], [0.5], [2], [12]]),
        "counting terrain": Grid.from_costs([range(6), [2] * 6]),
        "home": home,
        "shaded home": replace(home, occupancy=shaded),
        "home with terrain": replace(home, costs=costs),
    }


@pytest.mark.parametrize("suffix", ["txt", "png", "yaml", "num"])
@pytest.mark.parametrize("name", list(mazes()))
def test_a_download_comes_back_the_same_or_says_what_it_changes(read, name, suffix):
    grid = read_maze(sent(maze_message(mazes()[name], name)))
    if suffix == "num" and name.endswith(("blank", "terrain", "home")):
        with pytest.raises(BadInput, match="walls that stand between cells"):
            maze_download.fitted(grid, suffix, RADIUS)
        return
    fitted, changes = maze_download.fitted(grid, suffix, RADIUS)
    reply = maze_download.write(fitted, suffix)
    files = {f"saved.{suffix}": reply["data"]}
    files |= {reply["imageName"]: reply["image"]} if suffix == "yaml" else {}
    back = grid_of(read(files))
    assert facts(back) == facts(fitted)
    assert bool(changes) == (facts(back) != facts(grid))


@pytest.mark.parametrize("suffix", ["txt", "png", "num", "sdf"])
def test_a_download_is_the_file_that_convert_writes(client, tmp_path, suffix):
    client.request("maze.set", **client.request("maze.shipped", name="contest")["maze"])
    run("convert", "contest", path := tmp_path / f"a.{suffix}")
    data = bytes(client.request("maze.download", format=suffix)["data"])
    assert data.splitlines() == path.read_bytes().splitlines()  # Windows ends lines its own way


def test_two_maps_never_share_the_name_of_an_image(tmp_path):
    first, second = (maze_download.write(mazes()[n], "yaml") for n in ("home", "shaded home"))
    assert first["imageName"] != second["imageName"]
    save_map(mazes()["home"], tmp_path / "home.yaml")
    assert first["image"] == (tmp_path / "home.pgm").read_bytes()
