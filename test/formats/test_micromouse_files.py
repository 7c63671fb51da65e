import numpy as np
import pytest

from gridpilot import BadInput, load_map

DRAWN = """\
o---o---o
|       |
o   o   o
|   |   |
o   o---o
|       |
o---o---o
"""
NUM = "0 0 0 0 1 1\n0 1 0 1 0 1\n0 2 1 0 0 1\n1 0 1 1 1 0\n1 1 0 1 1 1\n1 2 1 1 0 0\n"
WALLS = [[c == "#" for c in row] for row in "##### #...# #.#.# #.#.# #.### #...# #####".split()]  # noqa: SIM905


def load(folder, text, name="maze.txt"):
    (folder / name).write_bytes(text.encode())
    return load_map(folder / name)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (DRAWN, "a.txt"),
        (DRAWN.replace("o", "+"), "a.map"),
        (DRAWN.upper().replace("\n", "  \r\n\r\n"), "a.txt"),
        ("\ufeffContest final\n3 2\n" + DRAWN, "a.txt"),
        ("+-+-+\n|   |\n+ + +\n| | |\n+ +-+\n|   |\n+-+-+", "a.txt"),
        ("o   o   o\n\no   o   o\n    |\no   o---o\n\no   o   o\n", "no outer wall.txt"),
        (NUM, "a.num"),
        (NUM, "a.txt"),
        ("Contest final\n" + NUM.replace(" ", ","), "a.num"),
    ],
)
def test_every_form_gives_the_same_walls_and_the_contest_s_ends(tmp_path, text, name):
    grid = load(tmp_path, text, name)
    assert np.array_equal(grid.blocked(), WALLS)
    assert (grid.thin_walls, grid.start, grid.goals) == (True, (5, 1), ((3, 1), (3, 3)))


def test_marks_overrule_the_contest_s_ends(tmp_path):
    grid = load(
        tmp_path, DRAWN.replace("|       |", "| g   S |", 1).replace("|   |   |", "| G |   |")
    )
    assert (grid.start, grid.goals) == ((1, 3), ((1, 1), (3, 1)))


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (DRAWN.replace("o   o---o", "o  o---o"), "a.txt", "line 5: the posts"),
        (DRAWN.replace("|   |   |", "|  |    |"), "a.txt", "line 4: .*in line with the posts"),
        (DRAWN[:-10], "a.txt", "line 6: a row of cells needs a row of posts"),
        (NUM[:-12], "a.num", "no line for x 1, y 2"),
        (NUM.replace("0 1 0 1 0 1", "0 1 0 0 0 1"), "a.num", "line 2: line 5 disagrees"),
        (NUM + "1 2 3\n", "a.num", "line 7: expected X Y N E S W"),
    ],
)
def test_faults_name_the_line(tmp_path, text, name, cause):
    with pytest.raises(BadInput, match=cause):
        load(tmp_path, text, name)
