# mypy: disable-error-code="attr-defined, has-type, name-defined"
# ruff: noqa: F821
"""Where the straight jumps of jump point search stop: a bit for each cell and direction.

A jump stops at a wall, or at a jump point: a cell just past the corner of a wall. Heading east:

    the map    . # # . . . .
               . . . . . # .   <- this row
    stops      0 0 0 1 0 1 0
    walls      0 0 0 0 0 1 0

Each direction has its own two bitmaps, turned so that the cell ahead is always the next bit. One
word then shows the next 64 cells. A cell's bits depend only on the cells around it, so a change to
the map is quick to take in. The fields, and the methods that read the bits, are in _jump_table.pxd.
"""

import cython
import numpy as np
from cython.cimports.gridpilot.search.tiles import Tile, transposed, upside_down, wall_tile


class JumpTable:
    """`flags` is a kernel's `flag_array`. Rows and columns here include its border."""

    def __init__(self, flags: np.ndarray) -> None:
        self.flags = flags
        height, width = [(side + 7) // 8 * 8 for side in flags.shape]  # in whole tiles
        size = height * width
        self.layouts[0] = Layout(height - 1, -1, height, height // 8)
        self.layouts[1] = Layout(size, width, 1, width // 8)
        self.layouts[2] = Layout(2 * size, 1, height, height // 8)
        self.layouts[3] = Layout(3 * size + width - 1, width, -1, width // 8)
        self.bit_array = np.empty((2, 4 * size // 8 + 8), np.uint8)  # a load can overhang by a word
        bits: cython.uchar[:, ::1] = self.bit_array
        self.stops, self.walls = cython.address(bits[0, 0]), cython.address(bits[1, 0])

    def update(
        self, top: cython.int, left: cython.int, bottom: cython.int, right: cython.int
    ) -> cython.void:
        """Work out the bits of a rectangle, whose last row and column are `bottom` and `right`."""
        rows = cython.declare(cython.p_uchar[8])
        down: cython.int
        across: cython.int
        i: cython.int
        for down in range(top // 8, bottom // 8 + 1):
            for i in range(8):
                rows[i] = cython.address(self.flags[min(8 * down + i, self.flags.shape[0] - 1), 0])
            for across in range(left // 8, right // 8 + 1):
                tile: Tile = wall_tile(rows, 8 * across)
                self.store(upside_down(tile), 0, 8 * down + 7, 8 * across)
                self.store(transposed(tile), 1, 8 * down, 8 * across)
                self.store(tile, 2, 8 * down, 8 * across)
                self.store(upside_down(transposed(tile)), 3, 8 * down, 8 * across + 7)
        self.find_stops(top, left, bottom, right)

    def store(self, walls: Tile, move: cython.int, row: cython.int, col: cython.int) -> cython.void:
        """Copy a tile, turned for `move`, to eight lines. Its first bit is the cell (row, col)."""
        out: cython.p_uchar = self.walls + (self.bit_of(row, col, move) >> 3)
        line_bytes: cython.Py_ssize_t = self.layouts[move].line_bytes
        i: cython.int
        for i in range(8):
            out[i * line_bytes] = walls >> 8 * i

    def find_stops(
        self, top: cython.int, left: cython.int, bottom: cython.int, right: cython.int
    ) -> cython.void:
        """Work out `stops` from `walls`, in a rectangle."""
        move: cython.int
        line: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for move in range(4):
            line_bytes: cython.Py_ssize_t = self.layouts[move].line_bytes
            # The rectangle's first and last byte in its first line, and how many lines it has.
            # No jump runs along the border, so those lines are left out.
            row: cython.int = max(top, 1) if move & 1 else top
            col: cython.int = left if move & 1 else max(left, 1)
            lines: cython.int = (
                min(bottom, self.flags.shape[0] - 2) - row + 1
                if move & 1
                else min(right, self.flags.shape[1] - 2) - col + 1
            )
            one_end: cython.Py_ssize_t = self.bit_of(row, col, move) >> 3
            other_end: cython.Py_ssize_t = (
                self.bit_of(row, right, move) if move & 1 else self.bit_of(bottom, col, move)
            ) >> 3
            for line in range(lines):
                stops: cython.p_uchar = self.stops + line * line_bytes
                walls: cython.p_uchar = self.walls + line * line_bytes
                for i in range(min(one_end, other_end), max(one_end, other_end) + 1):
                    beside: cython.p_uchar = walls + i - line_bytes
                    stops[i] = walls[i] | wall_ends(beside) | wall_ends(beside + 2 * line_bytes)

    def add_stop(self, row: cython.int, col: cython.int) -> cython.void:
        """Make every jump stop at a cell, until `find_stops` is next called for that cell."""
        move: cython.int
        for move in range(4):
            bit: cython.Py_ssize_t = self.bit_of(row, col, move)
            self.stops[bit >> 3] |= 1 << (bit & 7)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def wall_ends(walls: cython.p_uchar) -> cython.uchar:
    """Of the eight cells in this byte, those that are free and come just after a wall."""
    return (walls[0] << 1 | (walls - 1)[0] >> 7) & ~walls[0]
