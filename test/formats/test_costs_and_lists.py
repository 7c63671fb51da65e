"""Grids of costs, and mazes given as lists and arrays."""

import numpy as np
import pytest

from gridpilot import BadInput, Grid, load_map, save_map

COSTS = [[1, 2.5, 0], [4, 1, 12]]


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,0\n4,1,12\n",
        "1, 2.5, 0,\r\n4, 1, 12,\r\n,,,\r\n",
        "1 2.5 0\n4   1 12\n",
        "1;2,5;0\n4;1;12\n",
        "1\t2,5\t0\n4\t1\t12\n",
        "1,0 2,5 0,0\n4,0 1,0 12,0\n",
        '1,"2,5",0\n4,1,12\n',
        "Terrain of the lab\n2 3\n1 2.5 #\n4 . 12\n",
        ",0,1,2\n0,1,2.5,0\n1,4,1,12\n",
        "a,b,c\n1,2.5,inf\n4,1,12\n",
        "costs = [[1, 2.5, 0],\n  [4, 1, 12]]\n",
        "1.0e+00 2.5e+00 0.0e+00\n4.0e+00 1.0e+00 1.2e+01\n",
    ],
)
def test_costs_are_read_however_they_are_written(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    grid = load_map(tmp_path / "a.csv", costs=True)
    assert grid.costs.tolist() == COSTS
    assert grid.blocked().tolist() == [[False, False, True], [False] * 3]


def test_marks_cost_one_and_digits_may_be_run_together():
    grid = load_map(["S91", "10G"], costs=True)
    assert (grid.costs.tolist(), grid.start, grid.goals) == (
        [[1, 9, 1], [1, 0, 1]],
        (0, 0),
        ((1, 2),),
    )


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("ends", [{}, {"start": (0, 0), "goal": (2, 2)}])
def test_a_spreadsheets_error_is_named_by_its_cell(costs, ends):
    with pytest.raises(BadInput, match=r"line 2: cell \(1, 2\) holds '#DIV/0!'"):
        load_map(["1,1,0", "1,0,#DIV/0!", "1,1,1"], costs=costs, **ends)


@pytest.mark.parametrize("word", ["#DIV/0!", "about 2.5"])
def test_a_word_does_not_make_the_first_row_a_title(word):
    with pytest.raises(BadInput, match=r"line 1: cell \(0, 1\)"):
        load_map([f"1,{word},0", "4,1,12", "3,3,7"], costs=True)


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("separator", ",; ")
@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (4, 3)])
@pytest.mark.parametrize("row", [0, -1])
def test_a_spreadsheets_error_is_named_in_a_grid_of_any_size(costs, separator, shape, row):
    cells = (np.arange(shape[0] * shape[1]).reshape(shape) % 2).astype(str).tolist()
    cells[row][1] = "#DIV/0!"
    with pytest.raises(BadInput, match=rf"cell \({row % shape[0]}, 1\) holds '#DIV/0!'"):
        load_map([separator.join(each) for each in cells], costs=costs)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("-1", "not a cost"), ("nan", "not a number"), ("", "empty"), ("1,000", "1000 or 1.000")],
)
def test_what_is_no_cost_is_refused(cell, cause):
    with pytest.raises(BadInput, match=rf"cell \(1, 1\).*{cause}"):
        load_map(["1;1;1", f"1;{cell};1"], costs=True)


def test_a_legend_names_other_walls():
    assert load_map([[1, -1], [2, 3]], "wall=-1", costs=True).costs.tolist() == [[1, 0], [2, 3]]


def test_reading_costs_as_walls_names_the_option():
    assert "--costs" in load_map("terrain", start=(0, 0), goal=(0, 4)).notes[0]
    for cells in ("terrain", [[1, 2, 3], [4, 5, 6]], np.arange(100).reshape(10, 10)):
        with pytest.raises(BadInput, match="--costs"):
            load_map(cells)


def test_costs_are_saved_exactly_or_refused(tmp_path):
    costs = np.random.default_rng(0).random((7, 9)) * 10
    costs[2, 3] = 0
    save_map(Grid.from_costs(costs), tmp_path / "a.txt")
    assert np.array_equal(load_map(tmp_path / "a.txt").costs, costs)
    assert np.array_equal(load_map(costs, costs=True).costs, costs)
    assert np.array_equal(load_map(costs.tolist(), costs=True).costs, costs)
    for name in ("a.png", "a.yaml", "a.num"):
        with pytest.raises(BadInput, match="costs"):
            save_map(Grid.from_costs(costs), tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


ROWS = ["S.#", "..#", "#.G"]


@pytest.mark.parametrize(
    "maze",
    [
        ROWS,
        tuple(f"{row}\n" for row in ROWS),
        [list(row) for row in ROWS],
        np.array([list(row) for row in ROWS]),
        "\n".join(["", *ROWS, ""]),
        [["S", 0, 1], [0, 0, 1], [1, 0, "G"]],
    ],
)
def test_a_maze_in_a_program_is_read_like_a_file(maze):
    grid = load_map(maze, "wall=1" if "1" in str(maze) else None)
    assert (grid.start, grid.goals) == ((0, 0), ((2, 2),))
    assert grid.blocked().tolist() == [[symbol == "#" for symbol in row] for row in ROWS]


@pytest.mark.parametrize("kind", [int, float, bool, np.uint8])
def test_an_array_is_read_like_a_file(kind):
    walls = np.array([[0, 0, 1], [1, 0, 0]], kind)
    assert np.array_equal(load_map(walls, start=(0, 0), goal=(1, 2)).blocked(), walls != 0)


@pytest.mark.parametrize("junk", [[], [[]], [1, 2], None, 7, [[0, 1], [0]], np.ones((2, 2, 2))])
def test_what_is_no_maze_is_bad_input(junk):
    with pytest.raises(BadInput):
        load_map(junk)
