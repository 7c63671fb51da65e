"""Micromouse mazes, whose walls stand between the cells: drawn with posts, or as `.num`.

A maze of n x m cells becomes a grid of 2n + 1 by 2m + 1 with `thin_walls` set: maze cell
(r, c) is grid cell (2r + 1, 2c + 1), and the grid cells between them are walls or gaps.
"""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.gaps import gap_ends
from gridpilot.formats.lines import SAMPLE_LINES, Line
from gridpilot.grid.grid import FREE, OCCUPIED, Cell, Grid, check_size

POSTS = re.compile(r" *([oO+.])(-+| +)\1(?:(?:-+| +)\1)*\s*")
NUM_LINE = re.compile(r"\d{1,9} \d{1,9}( [01]){4}")
NumCells = dict[Cell, tuple[int, str]]  # for each (x, y), its line's number and its walls: "1001"
SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # N, E, S, W, as `.num` orders them


def is_drawn(lines: list[Line]) -> bool:
    """Whether the text is drawn with rows of posts such as `o---o   o`, and `|` walls."""
    top = [line.text for line in lines[:SAMPLE_LINES] if line.text.strip()]
    posts = [bool(POSTS.fullmatch(text)) for text in top]
    dashes = any("-" in text for text, post in zip(top, posts, strict=True) if post)
    return dashes and sum(posts) >= 2 and any("|" in text for text in top)


def read_drawn(lines: list[Line], start: Cell | None = None, goal: Cell | None = None) -> Grid:
    lines = [line for line in lines if line.text.strip()]
    first = next(index for index, line in enumerate(lines) if POSTS.fullmatch(line.text))
    top = lines[first].text.upper()
    post = top.lstrip()[0]
    columns = [index for index, symbol in enumerate(top) if symbol == post]
    left, right = columns[0], columns[-1] + 1
    post_rows = [
        index
        for index in range(first, len(lines))
        if lines[index].text[left : left + 1].upper() == post
    ]
    for number, text in (*lines[:first], *lines[post_rows[-1] + 1 :]):
        if text.count("|") > 1:
            raise BadLine(number, "a row of cells needs a row of posts above and below it")
    cells = _all_walls(len(post_rows) - 1, len(columns) - 1)
    marks: dict[str, list[Cell]] = {"S": [], "G": []}
    for row, (above, below) in enumerate(pairwise([*post_rows, 0])):
        number, text = lines[above]
        text = text.rstrip().upper()
        if len(text) != right or not POSTS.fullmatch(text) or any(text[c] != post for c in columns):
            raise BadLine(number, f"the posts are not under those of line {lines[first].number}")
        cells[2 * row, 1::2] = [OCCUPIED * (text[c + 1] == "-") for c in columns[:-1]]
        if not below:
            break
        between = lines[above + 1 : below] or [Line(number + 1, "")]
        drawn = [[line.text.ljust(right)[c] == "|" for c in columns] for line in between]
        cells[2 * row + 1, ::2] = np.multiply(drawn[0], OCCUPIED)
        for line, walls in zip(between, drawn, strict=True):
            if walls != drawn[0]:
                raise BadLine(line.number, "a row of posts is missing above this line")
            _read_marks(line, row, columns, marks)
    starts, goals = ([*map(_grid_cell, marks[mark])] for mark in "SG")
    maze = Grid(cells, start=next(iter(starts), None), goals=tuple(goals), thin_walls=True)
    return _maze(cells, *gap_ends(maze, start and _grid_cell(start), goal and _grid_cell(goal)))


def _read_marks(line: Line, row: int, columns: list[int], marks: dict[str, list[Cell]]) -> None:
    text = line.text.upper()
    if text[: columns[0]].strip() or text[columns[-1] + 1 :].strip():
        raise BadLine(line.number, "this row is wider than the rows of posts")
    for col, (west, east) in enumerate(pairwise(columns)):
        inside = text[west + 1 : east].strip()
        if text[west : west + 1] not in "| " or inside not in ("", "S", "G", "T", "E"):
            found = text[west:east].strip("| ") or "|"
            raise BadLine(
                line.number,
                f"{found!r} in cell ({row}, {col}) is not S, G or a wall in line with the posts",
            )
        if inside == "S" and marks["S"]:
            raise BadLine(line.number, "a second start; a maze has one")
        if inside:
            marks["S" if inside == "S" else "G"].append((row, col))


def is_num(lines: list[Line]) -> bool:
    """Whether the lines are `X Y N E S W`, and not a six-column grid of 0 and 1.

    Such a grid has at most four different `X Y` pairs, so five or more tell them apart.
    """
    top = [text.strip() for _, text in lines[:SAMPLE_LINES] if text.strip()]
    return all(map(NUM_LINE.fullmatch, top)) and 4 < len(top) == len({text[:-8] for text in top})


def read_num(lines: list[Line]) -> Grid:
    """Lines of `X Y N E S W`, with y upwards and 1 for a wall."""
    maze_cells: NumCells = {}
    for number, text in lines:
        fields = text.replace(",", " ").replace(";", " ").split()
        if not fields or (not maze_cells and not (len(fields) > 2 and fields[0].isdecimal())):
            continue  # blank, or a title or size line
        if not NUM_LINE.fullmatch(" ".join(fields)):
            raise BadLine(number, "expected X Y N E S W, with 0 or 1 for each wall")
        x, y, walls = int(fields[0]), int(fields[1]), "".join(fields[2:])
        if maze_cells.setdefault((x, y), (number, walls))[1] != walls:
            raise BadLine(
                number, f"x {x}, y {y} was given other walls on line {maze_cells[x, y][0]}"
            )
    if not maze_cells:
        raise BadInput("there are no lines of the form X Y N E S W")
    cols, rows = (max(axis) + 1 for axis in zip(*maze_cells, strict=True))
    if len(maze_cells) < rows * cols:
        x, y = next((x, y) for x in range(cols) for y in range(rows) if (x, y) not in maze_cells)
        raise BadInput(f"there is no line for x {x}, y {y} of this {rows} x {cols} maze")
    return _maze(_num_walls(maze_cells, rows, cols), None, (), "")


def _num_walls(maze_cells: NumCells, rows: int, cols: int) -> NDArray[np.int8]:
    """Each inner wall is stated from both of its sides. Raises BadLine if the two differ."""
    xs, ys = np.array(list(maze_cells)).T
    digits = "".join(walls for _, walls in maze_cells.values()).encode()
    stated = (np.frombuffer(digits, np.uint8).reshape(-1, 4) == ord("1")) * np.int8(OCCUPIED)
    downs, acrosses = np.transpose(SIDES)
    places = 2 * (rows - ys[:, None]) - 1 + downs, 2 * xs[:, None] + 1 + acrosses
    cells = _all_walls(rows, cols)
    cells[places] = stated
    is_disputed = np.zeros(cells.shape, bool)
    is_disputed[tuple(axis[cells[places] != stated] for axis in places)] = True
    if is_disputed.any():
        index, side = np.argwhere(is_disputed[places])[0]
        x, y = xs[index], ys[index]
        other, _ = maze_cells[x + acrosses[side], y - downs[side]]
        raise BadLine(maze_cells[x, y][0], f"line {other} disagrees about the {'NESW'[side]} wall")
    return cells


def _all_walls(rows: int, cols: int) -> NDArray[np.int8]:
    check_size(rows, cols)
    check_size(2 * rows + 1, 2 * cols + 1)
    cells = np.full((2 * rows + 1, 2 * cols + 1), OCCUPIED, np.int8)
    cells[1::2, 1::2] = FREE
    return cells


def _grid_cell(cell: Cell) -> Cell:
    return 2 * cell[0] + 1, 2 * cell[1] + 1


def _maze(cells: NDArray[np.int8], start: Cell | None, goals: tuple[Cell, ...], how: str) -> Grid:
    """Close the outer wall, and use the contest's start and goals where there are none."""
    cells[[0, -1]] = cells[:, [0, -1]] = OCCUPIED
    rows, cols = (side // 2 for side in cells.shape)
    note = f"read as a micromouse maze of {rows} x {cols} cells" + (how and f"; {how}")
    if not start:
        start = _grid_cell((rows - 1, 0))
        note += "; the start is the bottom-left cell"
    if not goals:
        centre = {(r // 2, c // 2) for r in (rows - 1, rows) for c in (cols - 1, cols)}
        goals = tuple(map(_grid_cell, sorted(centre)))
        note += "; the goal is the centre"
    return Grid(cells, start=start, goals=goals, notes=(note,), scaled=False, thin_walls=True)


def contest_maze(grid: Grid) -> Grid:
    """The maze as a `.num` file holds it: closed all round, with the contest's start and goals.

    Raises BadInput unless its walls stand between cells, on the even rows and columns.
    """
    walls = grid.blocked()
    if (stride := round(grid.pitch / grid.resolution)) > 1:  # a contest maze at scale
        walls = walls[np.ix_(*(np.arange(n // stride * 2 + 1) * stride // 2 for n in walls.shape))]
    # A generated maze of an even size has a doubled wall at the bottom or on the right.
    rows, cols = (side - 1 + side % 2 for side in walls.shape)
    spare = walls[rows:].all() and walls[:, cols:].all()
    walls = walls[:rows, :cols]
    if not (min(rows, cols) > 2 and spare and walls[::2, ::2].all()) or walls[1::2, 1::2].any():
        raise BadInput(
            "a .num file needs walls that stand between cells: floor wherever row and column "
            "are both odd, and wall wherever both are even"
        )
    return _maze(walls.astype(np.int8) * np.int8(OCCUPIED), None, (), "")


def num_text(grid: Grid) -> str:
    """Lines of `X Y N E S W` and nothing else, since mms refuses any other line."""
    walls = contest_maze(grid).blocked()[::-1].astype(int).tolist()  # y upwards
    # mms first tries each file as a drawn maze, and an odd number of lines of 11 characters pass
    # for one. A space at the end of each line prevents that.
    rows, cols = len(walls) // 2, len(walls[0]) // 2
    end = " \n" if rows * cols % 2 and max(rows, cols) < 11 else "\n"
    return "".join(
        f"{col // 2} {row // 2} {' '.join(str(walls[row - r][col + c]) for r, c in SIDES)}{end}"
        for col in range(1, len(walls[0]), 2)
        for row in range(1, len(walls), 2)
    )


def drawn_text(maze: Grid, marks: dict[Cell, str]) -> str:
    """The maze with posts and walls, and one character in each of the marked grid cells."""
    lines = []
    for row, walls in enumerate(maze.blocked().tolist()):
        shapes = ("|", "   ") if row % 2 else ("o", "---")
        parts = (
            (shapes[col % 2] if wall else marks.get((row, col), " ")).center(len(shapes[col % 2]))
            for col, wall in enumerate(walls)
        )
        lines.append("".join(parts) + "\n")
    return "".join(lines)
