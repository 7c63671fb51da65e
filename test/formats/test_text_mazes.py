import itertools
import json

import numpy as np
import pytest

from gridpilot import BadInput, generate_maze, load_map
from gridpilot.formats.any_text import text_of

OPEN = ["...#G", ".###.", ".#...", ".#.#.", "S...."]
WALLED = text_of(generate_maze(7, 9, seed=1)).decode().split()


@pytest.fixture
def load(tmp_path):
    def load(text, *args, **options):
        file = tmp_path / "maze.txt"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_map(file, *args, **options)

    return load


def picture(grid):
    return text_of(grid).decode().split()


def spelt(rows, symbols):
    return [row.translate(str.maketrans("#.SG", symbols)) for row in rows]


SAVINGS = {
    "clean": "\n".join,
    "crlf": lambda rows: "\r\n".join(rows) + "\r\n",
    "bom": lambda rows: "\ufeff" + "\n".join(rows),
    "lower case": lambda rows: "\n".join(rows).lower(),
    "size": lambda rows: "\n".join([f"{len(rows)} {len(rows[0])}", *rows]),
    "size across first": lambda rows: "\n".join([f"{len(rows[0])}x{len(rows)}", *rows]),
    "size on two lines": lambda rows: "\n".join([str(len(rows)), str(len(rows[0])), *rows]),
    "title": lambda rows: "\n".join(["Maze 3 (easy), week 2", "", *rows]),
    "underlined title": lambda rows: "\n".join(["Lab 1", "=====", *rows]),
    "comment": lambda rows: "\n".join(["# my maze", *rows]),
    "title and size": lambda rows: "\n".join(["Test", f"{len(rows)} {len(rows[0])}", *rows]),
    "remark below": lambda rows: "\n".join([*rows, "", "S = start, G = goal"]),
    "blank lines": lambda rows: "\n\n" + "\n\n".join(rows) + "\n\n \n",
    "trailing spaces": lambda rows: "".join(row + "  \n" for row in rows),
    "ragged spaces": lambda rows: "".join(row + " " * (n % 3) + "\n" for n, row in enumerate(rows)),
    "trimmed": lambda rows: "\n".join(row.rstrip() for row in rows),
    "indented": lambda rows: "\n".join("    " + row for row in rows),
    "spaces": lambda rows: "\n".join(map(" ".join, rows)),
    "commas": lambda rows: "\n".join(map(",".join, rows)),
    "commas and spaces": lambda rows: "\n".join(map(", ".join, rows)),
    "semicolons": lambda rows: "".join(";".join(row) + ";\n" for row in rows),
    "tabs": lambda rows: "\n".join(map("\t".join, rows)),
    "quoted fields": lambda rows: "\n".join(",".join(f'"{s}"' for s in row) for row in rows),
    "list of lists": lambda rows: f"maze = {[list(row) for row in rows]}",
    "indented json": lambda rows: json.dumps(
        [list(row) for row in rows], indent=2, ensure_ascii=False
    ),
    "list of strings": lambda rows: "maze = [\n" + "".join(f'    "{r}",\n' for r in rows) + "]",
    "code fence": lambda rows: "\n".join(["```text", *rows, "```"]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("symbols", ["#.SG", "X SG", "*.ST", "#\u00b7SE", "\u2588 AB", "#.S*"])
@pytest.mark.parametrize("rows", [OPEN, WALLED], ids=["open", "walled"])
def test_notation_and_way_of_saving_change_nothing(load, rows, symbols, saving):
    if rows is OPEN and " " in symbols and saving in ("trailing spaces", "indented", "spaces"):
        rows = ["#" * 7, *(f"#{row}#" for row in rows), "#" * 7]  # else the spaces are more floor
    assert picture(load(SAVINGS[saving](spelt(rows, symbols)))) == rows


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("digits", map("".join, itertools.permutations("019")))
def test_start_settles_a_number_grid_whichever_digit_is_which(load, digits, saving):
    wall, floor, goal = digits
    for rows, start in ((OPEN, (4, 0)), (WALLED, (5, 1))):
        grid = load(SAVINGS[saving](spelt(rows, wall + floor + floor + goal)), start=start)
        assert picture(grid) == [row.replace("S", ".") for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "[[0, 1, 0],\n [0, 0, 1]]",
        "grid = np.array([\n  [0, 1, 0],  # top\n  [0, 0, 1],\n])\nprint(grid[0])",
        "int maze[2][3] = {\n{0,1,0},\n{0,0,1}};",
        "[[0 1 0]\n [0 0 1]]",
        "[0, 1, 0]\n[0, 0, 1]",
        "((0, 1, 0), (0, 0, 1))",
        "0.000e+00 1.000e+00 0.000e+00\n0.000e+00 0.000e+00 1.000e+00",
        " 0  -1   0\n 0   0  -1",
        "0 100 0\n0 0 100",
        "[[False, True, False], [False, False, True]]",
        "My maze,,\n0,1,0\n,,\n0,0,1\n",
        ",0,1,2\n0,0,1,0\n1,0,0,1\n",
        "False,True,False\nFalse,False,True",
        "a,b,c\n0,1,0\n0,0,1\n",
    ],
)
def test_numbers_are_read_as_programs_print_them(load, text):
    assert picture(load(text, start=(0, 0), goal=(1, 1))) == [".#.", "..#"]


@pytest.mark.parametrize(
    ("text", "ends", "expected"),
    [
        ("000\n010\n000", {"start": (0, 0), "goal": (2, 2)}, "... .#. ..."),
        ("111\n101\n111", {"start": (0, 0), "goal": (2, 2)}, "... .#. ..."),
        ("0000\n0110\n0100\n0000", {"start": (0, 0)}, ".... .##. .#.. ...."),
        ("2 0 1\n1 0 1\n0 0 3", {"start": (0, 0), "legend": "wall=1"}, "S.# #.# ..G"),
        ("11111\n10001\n10101\n10001\n11111", {}, "##### #...# #.#.# #...# #####"),
        ("S..\n.*.\n...", {}, "S.. .G. ..."),
        ("S..\n.*.\n...", {"goal": (2, 2)}, "S.. .#. ..."),
        ("S..\n.*.\n..T", {}, "S.. .#. ..G"),
        ("S#.\n..X", {}, "S#. ..G"),
        ("%%%%%\n%P .%\n%%%%%", {}, "##### #S.G# #####"),
        ("S.T\n.TT\n..G", {}, "S.# .## ..G"),
        ("B.#\n..E", {}, "S.# ..G"),
        ("1 3\n#####\n#S.G#\n#####", {}, "##### #S.G# #####"),
        ("\u250c\u2500\u2500\u2510\n\u2502S G", {}, "#### #S.G"),
        ("S   G", {}, "S...G"),
        ("S#  \n    \n #G ", {}, "S#.. .... .#G."),
        ("SFFF\nFHFH\nHFFG", {}, "S... .#.# #..G"),
        ("0 -1\n100 0", {}, ".? #."),
    ],
)
def test_what_the_evidence_settles_is_read_and_reported(load, text, ends, expected):
    grid = load(text, **ends)
    assert picture(grid) == expected.split()
    assert "floor" in grid.notes[0]


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("0 1 0\n0 1 1\n0 0 1", {}),
        ("0 1 0\n0 1 1\n0 0 1", {"start": (0, 0), "goal": (2, 2)}),
        ("S 1 0\n0 1 1\n0 0 G", {}),
        ("2 1 0\n0 1 1\n0 0 3", {}),
        ("1 1 1\n1 0 1\n1 1 9", {"start": (0, 0)}),
        ("0 1 1\n0 9 9\n0 0 0", {"start": (0, 0)}),
        ("S*#\n.*#\n.*G", {}),
        ("S.#\n.*#\n.*.", {"goal": (2, 2)}),
        ("...\n.*.\n...", {}),
        ("S.#\n.Q#\n..G", {}),
        ("S.E\n..#\n..G", {}),
        ("S.T\n..#\n..G", {}),
    ],
)
def test_what_it_does_not_settle_is_refused_with_a_legend(load, text, ends):
    with pytest.raises(BadInput, match=r"(?s)maze.txt: line \d.*--legend"):
        load(text, **ends)


@pytest.mark.parametrize(
    "legend",
    [
        "wall=.,floor=#",
        ".=wall #=open",
        "Wall:.; free:#",
        {"wall": ".", "floor": "#"},
        {".": "wall", "#": "floor"},
    ],
)
def test_legend_overrules_custom(load, legend):
    assert picture(load("S#.\n.#G", legend)) == ["S.#", "#.G"]


def test_legend_names_spaces_and_several_symbols_at_once(load):
    assert picture(load("Q ab\nb  Z", "wall=ab,floor=space,start=q,goal=z")) == ["S.##", "#..G"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no maze"),
        ("Just some words\n", "no maze"),
        ("S..\n.#\n..G", "line 2: this row has 2 cells"),
        ("Title\n\n0,1,0\n0,1\n0,0,0", "line 4: this row has 2 cells"),
        ("0,1,0\n0,,1\n0,0,0", "line 2: a cell is empty"),
        ("S..\n.S.\n..G", "line 2: a second start"),
        ("#REF!,1,0\n0,1,1\n0,0,0", "line 1: "),
        ("##typo###\n#S.....G#\n#########", "line 1: "),
        ("4 3\nS..\n..G", "line 1: the size is given as 4 x 3"),
        ("[[0, 1],\n [0, 0],\n [1,", "line 3: the list of rows is not closed"),
        ("#####\n#S\tG#\n#####", "line 2: a tab"),
        ("20000 20000\nS.G", "over the limit"),
        (b"S..\n\xb7\xb7G", "line 2: not UTF-8"),
        ("type octile\nheight 99999\nwidth 99999\nmap\n", "over the limit"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n", "line 5: the header says 2 rows"),
        ("type octile\nheight 1\nwidth 2\nmap\n.x\n", "line 5: 'X' is not"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(load, text, cause):
    with pytest.raises(BadInput, match=f"maze.txt: .*{cause}"):
        load(text)


def test_moving_ai_trees_and_water_block_and_its_letters_are_no_marks(load):
    grid = load("type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.GS\r\n@TW\r\n")
    assert picture(grid) == ["...", "###"]


def test_any_text_gives_a_map_or_a_clear_error(load):
    random = np.random.default_rng(0)
    pieces = [*"##..  SG019,;[]'\"\t*-|o+", "\n", "\n", "o---o", "Title"]
    outcomes = set()
    for _ in range(1500):
        try:
            outcomes.add(
                type(load("".join(random.choice(pieces, random.integers(1, 25))))).__name__
            )
        except BadInput:
            outcomes.add("refused")
    assert outcomes == {"Grid", "refused"}


@pytest.mark.parametrize("stray", ["#DIV/0!", "NaN", "inf", "n/a", "about 0"])
@pytest.mark.parametrize("options", [{}, {"legend": "wall=1"}, {"start": (0, 0), "goal": (2, 2)}])
def test_a_stray_value_in_a_number_grid_is_refused_by_its_cell(load, stray, options):
    with pytest.raises(BadInput, match=r"line 2: cell \(1, 2\) holds .* not a number"):
        load(f"0,1,0\n0,1,{stray}\n0,0,9", **options)


def test_a_word_in_a_number_grid_can_be_the_wall(load):
    assert picture(load("0,1,0\n0,NaN,0", "wall=1,wall=nan")) == [".#.", ".#."]
    assert picture(load("0,inf,0\n0,inf,0", start=(0, 0))) == [".#.", ".#."]


def test_full_width_digits_are_digits(load):
    assert picture(load("0,\uff11,0\n\uff10,0,1", start=(0, 0))) == [".#.", "..#"]


@pytest.mark.parametrize(
    "layout", ["\n{}\n{}", "  {}\n  {}", "My maze\n{}\n{}", "```\n{}\n{}\n```"]
)
def test_the_scale_survives_a_title_a_blank_line_or_indentation(load, layout):
    grid = load(layout.format('gridpilot {"resolution": 0.5}', "S.#.G"))
    assert (grid.shape, grid.goals, grid.resolution) == ((1, 5), ((0, 4),), 0.5)


def test_a_scale_that_a_spreadsheet_has_mangled_is_not_dropped_silently(load):
    with pytest.raises(BadInput, match="gridpilot entry is damaged"):
        load('"gridpilot {""resolution"": 0.5}"\nS.#.G')
