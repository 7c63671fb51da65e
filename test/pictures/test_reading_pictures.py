"""Pictures of mazes, judged by the true walls from which they were drawn."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from maze_pictures import KINDS, make_picture, transformed
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from gridpilot import BadInput, NoPath, Planner, load_map
from gridpilot.cli.solve import command as solve
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.picture import Picture
from gridpilot.grid.room import with_roomy_ends
from gridpilot.view.on_picture import OnPicture

SMALL = {"cells": (5, 10)}


def route_of(grid, start=None, goal=None, **search):
    return Planner(grid, **search).plan(start or grid.start, goal or grid.goals)


def saved(folder, pixels, name="a.png"):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(folder / name)
    return folder / name


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "12 megapixels"])
def test_every_kind_is_solved_with_no_options(tmp_path, kind):
    assert [make_picture(tmp_path, kind, seed, **SMALL).verdict() for seed in (0, 1)] == [
        "solved"
    ] * 2


def test_the_judge_tells_a_wrong_route(tmp_path):
    sample = make_picture(tmp_path, "corner openings", 0, margin=(2, 2))
    start, goal = map(sample.pixel, sample.maze.ends)
    assert sample.fault(np.linspace(start, goal, 999)) == "through a wall"
    assert sample.fault([start, (0, 0)]) == "wrong ends"
    assert sample.fault([start, (0, 0), (0, 9999), (9999, 9999), goal]) == "round the outside"


@pytest.mark.parametrize("algorithm", ["bfs", "jps"])
def test_no_diagonal_move_slips_through_a_slanted_hairline(tmp_path, algorithm):
    sample = make_picture(tmp_path, "slanted hairlines", 2, **SMALL)
    assert sample.verdict(algorithm=algorithm, moves=8, allow_unknown=True) == "solved"


@pytest.mark.parametrize("kind", ["thin", "caption", "round"])
def test_ends_in_the_margin_lead_through_the_maze(tmp_path, kind):
    sample = make_picture(tmp_path, kind, 1, **SMALL, margin=(3, 3))
    start, goal = map(sample.pixel, sample.maze.ends + 0.5 * sample.maze.outwards)
    route = route_of(load_map(sample.path, start=start, goal=goal), start, goal)
    assert sample.fault(route.cells) is None
    assert load_map(sample.path, start=goal).goals != load_map(sample.path, start=start).goals


def test_ends_outside_a_closed_maze_are_refused(tmp_path):
    sample = make_picture(tmp_path, "thin", 0, ends="cells")
    assert sample.verdict() == "asked"
    with pytest.raises(BadInput, match=r"outside the maze.*no opening"):
        load_map(sample.path, start=(1, 1), goal=(1, 40))


def test_the_command_says_what_it_found_and_asks(tmp_path):
    sample = make_picture(tmp_path, "hairlines", 0, ends="cells")
    result = CliRunner().invoke(solve, [str(sample.path)])
    assert "no green or red mark; the outer wall has no opening" in result.output
    assert "give --start ROW,COL --goal ROW,COL" in str(result.exception)
    start, goal = ("{},{}".format(*sample.pixel(end)) for end in sample.maze.ends)
    options = [str(sample.path), "--start", start, "--goal", goal, "--allow-unknown", "--json"]
    answer = json.loads(CliRunner().invoke(solve, options).output.splitlines()[-1])
    assert sample.fault(answer["cells"]) is None


def block_maze():
    walls = generate_maze(21, 31, 5).blocked()
    walls[0, 3] = walls[20, 27] = False
    return walls


@pytest.mark.parametrize("margin", [0, 4])
@pytest.mark.parametrize("inverted", [False, True])
def test_corridors_of_one_pixel_give_the_exact_count(tmp_path, margin, inverted):
    walls = block_maze()
    moves = route_of(load_map(walls.astype(int), "wall=1"), (0, 3), (20, 27)).moves
    grid = load_map(saved(tmp_path, 255 * (np.pad(walls, margin) == inverted)))
    assert (grid.start, route_of(grid).moves) == ((margin, 3 + margin), moves)


def test_marks_of_one_pixel_give_the_exact_count(tmp_path):
    maze = generate_maze(21, 31, 5)
    pixels = np.dstack([255 * ~maze.blocked()] * 3)
    pixels[maze.start], pixels[maze.goals[0]] = (0, 255, 0), (255, 0, 0)
    grid = load_map(saved(tmp_path, pixels))
    assert (grid.start, grid.goals) == (maze.start, maze.goals)
    assert np.array_equal(grid.occupancy, maze.occupancy)


@pytest.mark.parametrize("seed", range(3))
def test_where_walls_are_as_wide_as_corridors_the_marks_lie_on_the_floor(tmp_path, seed):
    maze = generate_maze(11, 25, seed=seed)
    walls = np.pad(maze.blocked(), 3).repeat(18, 0).repeat(18, 1)
    pixels = np.repeat(walls[..., None], 3, axis=2) * np.uint8(255)
    for (row, col), colour in ((maze.start, (0, 190, 0)), (maze.goals[0], (230, 0, 0))):
        pixels[18 * row + 59 : 18 * row + 67, 18 * col + 59 : 18 * col + 67] = colour
    blurred = Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.5))
    cells = route_of(load_map(saved(tmp_path, blurred))).cells
    assert not walls[tuple(cells.T)].any()


def test_marks_that_nearly_fill_their_cells_do_not_make_walls_of_the_paper(tmp_path):
    assert make_picture(tmp_path, "marks", 303).verdict() == "solved"


def test_a_blue_mark_is_named_and_may_be_given_as_an_end(tmp_path):
    maze = generate_maze(11, 15, 5)
    pixels = np.dstack([255 * ~maze.blocked()] * 3)
    pixels[maze.start], pixels[maze.goals[0]] = (0, 0, 255), (255, 0, 0)
    path = saved(tmp_path, pixels.repeat(9, 0).repeat(9, 1))
    assert "blue at 85,13" in load_map(path).notes[-1]
    assert route_of(load_map(path, start=(85, 13)), (85, 13)).cells[-1].tolist() == [13, 121]


@pytest.mark.parametrize("shade", [0, 150, 215])
def test_a_maze_that_one_wall_shuts_has_no_route_however_pale_that_is(tmp_path, shade):
    walls = block_maze()
    cells = route_of(load_map(walls.astype(int), "wall=1"), (0, 3), (20, 27)).cells
    pixels = 255 * ~walls
    pixels[tuple(next(cell for cell in cells[len(cells) // 2 :] if cell.sum() % 2))] = shade
    sizes = [np.where(np.arange(side) % 2, 20, 2) for side in walls.shape]
    pixels = np.pad(pixels.repeat(sizes[0], 0).repeat(sizes[1], 1), 20, constant_values=255)
    grid = load_map(saved(tmp_path, pixels))
    assert "may be misread" in grid.notes[-1]
    with pytest.raises(NoPath):
        route_of(grid)


def test_obstacles_on_an_open_floor_are_read_pixel_for_pixel(tmp_path):
    image = Image.new("L", (200, 160), 255)
    draw = ImageDraw.Draw(image)
    draw.rectangle((20, 20, 80, 90), 128)
    draw.ellipse((100, 90, 160, 150), 0)
    draw.line((110, 20, 170, 20, 170, 70, 110, 70), 0, 3)
    grid = load_map(saved(tmp_path, image), start=(0, 0), goal=(159, 199))
    assert np.array_equal(grid.blocked(), np.asarray(image) < 255)


@pytest.mark.parametrize("density", [0.1, 0.25, 0.4])
def test_scattered_obstacles_are_read_pixel_for_pixel(tmp_path, density):
    walls = np.random.default_rng(1).random((40, 50)) < density
    walls[0, 0] = walls[-1, -1] = False
    grid = load_map(saved(tmp_path, 255 * ~walls), start=(0, 0), goal=(39, 49))
    assert np.array_equal(grid.blocked(), walls)


def test_a_saved_map_keeps_its_unknown_cells_and_gains_no_ends(tmp_path):
    pixels = np.pad(np.where(block_maze(), 0, 254), 3, constant_values=205)
    grid = load_map(saved(tmp_path, pixels, "a.pgm"))
    assert (grid.picture, grid.start, grid.occupancy[0, 0]) == (None, None, -1)


def test_a_legend_or_a_yaml_file_overrules_the_reading(tmp_path):
    path = saved(tmp_path, 255 * ~block_maze())
    assert "light is wall" in load_map(path, "wall=light").notes[0]
    assert load_map(path, "unknown=grey").picture is None
    (tmp_path / "a.yaml").write_text("image: a.pgm\n", encoding="utf-8")
    assert load_map(path).picture
    (tmp_path / "a.yaml").write_text("image: a.png\n", encoding="utf-8")
    assert load_map(path).picture is None


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16", "F", "CMYK"])
def test_every_kind_of_pixel_is_read(tmp_path, mode):
    image = Image.fromarray(~block_maze()).convert("L")
    image.convert(mode).save(tmp_path / "a.tif")
    assert np.array_equal(load_map(tmp_path / "a.tif").blocked(), block_maze())


@pytest.mark.parametrize("seed", range(12))
def test_noise_and_blanks_are_no_error(tmp_path, seed):
    random = np.random.default_rng(seed)
    shape = (*random.integers(1, 40, 2), 3)
    pixels = random.integers(0, [1, 2, 256][seed % 3], shape) * [1, 255, 1][seed % 3]
    assert load_map(saved(tmp_path, pixels)).shape == shape[:2]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_upright_is_what_a_viewer_shows(orientation):
    pixels = np.arange(12, dtype=np.uint8).reshape(3, 4)
    image = Image.fromarray(pixels)
    image.getexif()[274] = orientation
    shown, picture = np.asarray(ImageOps.exif_transpose(image)), Picture(pixels, 1, orientation)
    assert np.array_equal(picture.upright(pixels), shown)
    assert shown[tuple(picture.upright_cells(np.array([[1, 3]]))[0])] == pixels[1, 3]


@pytest.mark.parametrize(
    ("kind", "pitch"), [("hairlines", 70), ("thin", 9), ("thick", 30), ("photo", 40)]
)
def test_the_drawn_line_keeps_to_the_middle(tmp_path, kind, pitch):
    sample = make_picture(tmp_path, kind, 3, **SMALL, pitch=(pitch, pitch + 1))
    grid = load_map(sample.path)
    line = OnPicture(grid).middle_line(route_of(grid).cells)
    assert sample.fault(line) is None
    points = transformed(sample.to_maze, line[:, ::-1] + 0.5)
    off_middle = abs(points % 1 - 0.5).min(axis=1)  # cells are the unit squares
    assert np.percentile(off_middle, 90) < 0.17


def test_a_robot_has_room_at_both_ends(tmp_path):
    grid = load_map(make_picture(tmp_path, "thin", 0).path)
    roomy = with_roomy_ends(grid, grid.picture.corridor)
    planner = Planner(roomy, radius=0.35 * grid.picture.corridor)
    assert planner.passable([roomy.start, *roomy.goals]).all()
    assert planner.plan(roomy.start, roomy.goals).moves > 0
