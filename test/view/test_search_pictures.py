import heapq
import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from picture_support import (
    BLACK,
    DEAD_END,
    EXPLORED,
    FRONTIER,
    LINE,
    SVG,
    WALL,
    Drawn,
    searched,
    texts_of,
)
from PIL import Image, ImageDraw, ImageSequence

from gridpilot import BadInput, Grid, NoPath, OutOfTries, Planner, generate_maze, load_map
from gridpilot.view.canvas import blocks
from gridpilot.view.picture_settings import PictureSettings
from gridpilot.view.scene import scenes_of
from gridpilot.view.search_picture import save_search_picture
from gridpilot.view.shapes import Label, Mosaic, text_width
from gridpilot.view.sheet import Sheet

DEMO = load_map("demo")
ROOM = load_map(["#######", "#S....#", "#.....#", "#.....#", "#....G#", "#######"])


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def figure_of(subject, **settings):
    return Sheet(scenes_of(subject), PictureSettings(**settings), 1200, replay=False).still()


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "astar"])
def test_each_cell_of_a_still_shows_what_it_is(algorithm):
    save_search_picture("a.png", route := searched(DEMO, algorithm))
    drawn, inner = Drawn("a.png", DEMO.shape), set(map(tuple, route.cells[1:-1].tolist()))
    for cell in np.ndindex(DEMO.shape):
        assert (drawn.at(*cell) == LINE) == (cell in inner)
        assert (drawn.at(*cell, 0.2, 0.2) == WALL) == DEMO.blocked()[cell]
        assert (drawn.at(*cell, 0.2, 0.2) == DEAD_END) == (cell in route.dead_ends)


def test_every_frame_of_a_dfs_has_a_thin_line_and_marks_the_current_cell():
    save_search_picture("a.gif", route := searched(ROOM))
    frames = ImageSequence.Iterator(Image.open("a.gif"))
    for step, frame in zip(route.trace.replay(), frames, strict=False):
        drawn = Drawn(frame, ROOM.shape)
        framed = [cell for cell in np.ndindex(ROOM.shape) if drawn.at(*cell, 0.04, 0.2) == BLACK]
        assert framed == [step.cell]
        assert drawn.count(LINE) < drawn.count(EXPLORED)
        for cell in route.cells[1 : min(step.step, route.moves)].tolist():
            assert drawn.at(*cell) == LINE


@pytest.mark.parametrize(("tries", "kind"), [(0, NoPath), (4, OutOfTries)])
@pytest.mark.parametrize("suffix", ["png", "gif", "svg", "html"])
def test_a_failed_search_is_drawn(tries, kind, suffix):
    maze = load_map(["#######", "#S..#.#", "#...#G#", "#######"])
    failure = searched(maze, "bfs", max_tries=tries)
    assert type(failure) is kind
    save_search_picture(f"a.{suffix}", failure)
    if suffix == "png":
        drawn = Drawn("a.png", maze.shape)
        assert drawn.at(1, 2, 0.2, 0.2) == EXPLORED
        assert drawn.at(2, 3, 0.2, 0.2) == (FRONTIER if tries else EXPLORED)
    if suffix == "svg":
        words = "out of tries, 4 explored" if tries else "no route, 6 explored"
        assert words in texts_of("a.svg")


def test_a_failure_without_a_trace_still_shows_its_maze():
    with pytest.raises(NoPath) as caught:
        Planner(maze := load_map("sealed")).plan(maze.start, maze.goals)
    save_search_picture("a.svg", caught.value)
    assert {"S", "G", "bfs"} <= set(texts_of("a.svg"))


def test_values_in_the_cells_are_those_of_dijkstra_and_manhattan():
    costs = np.random.default_rng(3).integers(1, 9, (5, 6))
    goal, least, queue = (4, 5), {}, [(0, (0, 0))]
    while queue:
        g, (row, col) = heapq.heappop(queue)
        if least.setdefault((row, col), g) == g:
            for cell in ((row + 1, col), (row - 1, col), (row, col + 1), (row, col - 1)):
                if 0 <= cell[0] < 5 and 0 <= cell[1] < 6 and cell not in least:
                    heapq.heappush(queue, (g + costs[cell], cell))
    route = searched(Grid.from_costs(costs), "astar", (0, 0), goal)
    shapes = figure_of(route, values=True).shapes
    (mosaic,) = (each for each in shapes if isinstance(each, Mosaic))
    corners = {}
    for label in (each for each in shapes if isinstance(each, Label) and each.text.isdigit()):
        down, right = (
            np.interp(at, edges, range(len(edges)))
            for at, edges in ((label.y, mosaic.ys), (label.x, mosaic.xs))
        )
        corners[int(down), int(right), down % 1 > 0.5, right % 1 > 0.5] = int(label.text)
    for row, col in route.cells.tolist():
        g, h = least[row, col], (4 - row + 5 - col) * costs.min()
        written = [corners[row, col, low, right] for low, right in np.ndindex(2, 2)]
        assert written == [g, h, costs[row, col], g + h]


@pytest.mark.parametrize(
    ("algorithm", "heading", "cells"),
    [
        ("bfs", "queue: 3", ["(1, 3)", "(2, 2)", "(3, 1)"]),
        ("dfs", "stack: 3", ["(1, 3)", "(1, 2)", "(1, 1)"]),
    ],
)
def test_the_frontier_is_listed_with_the_next_cell_first(algorithm, heading, cells):
    save_search_picture("a.svg", searched(ROOM, algorithm), at_step=3, frontier=True)
    texts = texts_of("a.svg")
    assert heading in texts and [text for text in texts if text.startswith("(")] == cells


def test_coordinates_of_a_thin_walled_maze_count_its_own_cells():
    maze = load_map(
        ["o---o---o---o", "| G         |", "o---o---o   o", "| S         |", "o---o---o---o"]
    )
    save_search_picture("a.svg", maze, coordinates=True, grid=True)
    assert [text for text in texts_of("a.svg") if text.isdigit()] == list("01012")


@pytest.mark.parametrize(
    ("size", "width", "height"),
    [((1920, 1080), 1920, 1080), ("400X900", 400, 900), (500, 500, None)],
)
@pytest.mark.parametrize("suffix", ["png", "gif", "svg"])
def test_a_picture_has_the_size_asked_for(size, width, height, suffix):
    save_search_picture(file := f"a.{suffix}", searched(ROOM, max_tries=2), size=size)
    if suffix == "svg":
        drawn = [int(ElementTree.parse(file).getroot().get(key)) for key in ("width", "height")]
    else:
        drawn = Image.open(file).size
    assert tuple(drawn) == (width, height or drawn[1])


@pytest.mark.parametrize("option", ["values", "grid"])
def test_what_would_be_illegible_names_a_size_that_will_do(option):
    route = searched(generate_maze(61, 61), "astar")
    with pytest.raises(BadInput, match=f"--{option} needs cells of") as caught:
        save_search_picture("a.svg", route, size=300, **{option: True})
    size = re.search(r"size of (\d+)", str(caught.value))[1]
    save_search_picture("a.svg", route, size=size, **{option: True})
    sizes = [int(each.get("font-size")) for each in ElementTree.parse("a.svg").iter(f"{SVG}text")]
    assert min(sizes) >= 8


@pytest.mark.parametrize("seed", range(40))
def test_no_text_leaves_the_picture_or_covers_other_text(seed):
    random = np.random.default_rng(seed)
    maze = generate_maze(*(2 * random.integers(2, 14, 2) + 1).tolist(), seed=seed, loops=0.2)
    routes = [searched(maze, name) for name in ("astar", "dfs", "bfs", "jps")[: 1 + seed % 4]]
    settings = {name: bool(random.integers(2)) for name in ("grid", "coordinates", "frontier")}
    size = ["", "900", "1280x720", "700x1400"][random.integers(4)]
    figure = figure_of(routes, size=size, at_step=seed % 3, **settings)
    boxes = []
    for label in (
        each for each in figure.shapes if isinstance(each, Label) and each.text not in "SG"
    ):
        width = text_width(label.text, label.size)
        left = label.x - width * ("start", "middle", "end").index(label.anchor) / 2
        boxes.append((left, label.y - 0.4 * label.size, left + width, label.y + 0.4 * label.size))
        assert (
            min(boxes[-1]) >= 0 and boxes[-1][2] <= figure.width and boxes[-1][3] <= figure.height
        )
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_title_stays_text_in_an_svg_and_a_page():
    routes = {"</title><script>&\0": searched(ROOM)}
    save_search_picture("a.svg", routes)
    assert "</title><script>&?" in texts_of("a.svg")
    save_search_picture("a.html", routes)
    with open("a.html", encoding="utf-8") as page:
        assert page.read().count("<script>") == 1


def test_the_svg_of_a_large_map_is_small(tmp_path):
    save_search_picture("a.svg", searched(generate_maze(1001, 1001), "bfs"))
    assert (tmp_path / "a.svg").stat().st_size < 500_000
    assert "bfs" in texts_of("a.svg")


def test_searches_side_by_side_keep_pace_and_wait_for_the_slowest():
    routes = [searched(ROOM, "astar"), searched(ROOM, "bfs")]
    quick, slow = (route.trace.steps for route in routes)
    save_search_picture("a.gif", routes)
    assert Image.open("a.gif").n_frames == slow + 1
    words = figure_of(routes, at_step=quick + 1).description
    assert words.startswith("astar: 7 moves") and f"bfs: step {quick + 1} of {slow}" in words


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_route_is_drawn_on_the_upright_original(orientation):
    image = Image.new("RGB", (300, 200), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((10, 10, 290, 190), outline="black", width=3)
    for x, top in ((80, 10), (150, 70), (220, 10)):
        pen.line((x, top, x, top + 120), "black", 3)
    pen.ellipse((35, 30, 55, 50), "#00c000")
    pen.ellipse((245, 30, 265, 50), "red")
    exif = Image.Exif()
    exif[0x0112] = orientation
    (image if orientation == 1 else image.rotate(90, expand=True)).save(
        "in.jpg", exif=exif, quality=95
    )
    save_search_picture("out.png", searched(load_map("in.jpg"), "bfs"))
    before, after = np.asarray(image, int), np.asarray(Image.open("out.png"), int)
    is_line = (after == LINE).all(axis=2)
    assert after.shape == before.shape and is_line[20:60, 150].any()
    assert after[(before == 0).all(axis=2)].max() < 80


@pytest.mark.parametrize(
    ("subject", "settings", "cause"),
    [
        ("demo", {}, "needs a Grid"),
        ([], {}, "needs a Grid"),
        (NoPath("no"), {}, "needs a Grid"),
        (DEMO, {"values": True}, "trace=True"),
        (DEMO, {"coords": True}, "coordinates"),
        (DEMO, {"size": "big"}, "WIDTHxHEIGHT"),
        (DEMO, {"size": 10**5}, "4096"),
        (DEMO, {"speed": -1}, "speed"),
        (searched(ROOM), {"at_step": 999}, "the last is"),
        (searched(generate_maze(301, 301)), {"values": True}, "largest size"),
    ],
)
def test_what_cannot_be_drawn_is_named_and_leaves_no_file(subject, settings, cause, tmp_path):
    with pytest.raises(BadInput, match=cause):
        save_search_picture("a.png", subject, **settings)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("step", [1, 3, 17])
def test_blocks_are_summed_to_the_ragged_edge(step):
    cells = np.random.default_rng(step).random((40, 53)) < 0.95
    sums = [
        [cells[r : r + step, c : c + step].sum() for c in range(0, 53, step)]
        for r in range(0, 40, step)
    ]
    assert blocks(np.add, cells, step).tolist() == sums
