"""The table of jump point search: for each cell, how far one can jump N, E, S and W.

An entry is the number of cells to the next jump point, or ENDS_AT_WALL plus the number of free
cells before a wall. That number never exceeds LONGEST_JUMP, so a change to the map alters the table
only nearby.
"""

import cython
from cython.cimports.gridpilot.search.constants import ENDS_AT_WALL, LONGEST_JUMP


def update_jump_table(
    walls: cython.uchar[:, ::1],
    table: cython.uchar[:, ::1],
    top: cython.int,
    left: cython.int,
    rows: cython.int,
    cols: cython.int,
) -> None:
    """Recompute the jumps that a change to a rectangle of `walls`, with its border, affects."""
    flags: cython.p_uchar = cython.address(walls[0, 0])
    jumps: cython.p_uchar = cython.address(table[0, 0])
    width: cython.Py_ssize_t = walls.shape[1]
    last_row: cython.int = walls.shape[0] - 2
    bottom: cython.int = min(top + rows, last_row)
    right: cython.int = min(left + cols, width - 2)
    top, left = max(top - 1, 1), max(left - 1, 1)
    far_left: cython.int = max(left - LONGEST_JUMP, 1)
    far_right: cython.int = min(right + LONGEST_JUMP, width - 2)
    row: cython.int
    with cython.nogil:  # N, S, then E and W. Each entry needs that of the cell ahead done first.
        for row in range(top, min(bottom + LONGEST_JUMP, last_row) + 1):
            fill(flags, jumps, row * width + left, right - left + 1, 1, -width, 1)
        for row in range(bottom, max(top - LONGEST_JUMP, 1) - 1, -1):
            fill(flags, jumps + 2, row * width + left, right - left + 1, 1, width, 1)
        for row in range(top, bottom + 1):
            fill(flags, jumps + 1, row * width + right, right - far_left + 1, -1, 1, width)
            fill(flags, jumps + 3, row * width + left, far_right - left + 1, 1, -1, width)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fill(
    flags: cython.p_uchar,
    jumps: cython.p_uchar,
    cell: cython.Py_ssize_t,
    count: cython.int,
    along: cython.Py_ssize_t,
    ahead: cython.Py_ssize_t,
    side: cython.Py_ssize_t,
) -> cython.void:
    """Compute the jumps in one direction, for `count` cells of a row.

    The last three arguments are offsets: to the next cell to compute, in the direction of the
    jump, and at right angles to it.
    """
    length: cython.int = jumps[4 * (cell + ahead)]
    for _ in range(count):
        here: cython.p_uchar = flags + cell
        if side == 1:  # N or S; for E or W, the cell ahead is the one just computed
            length = jumps[4 * (cell + ahead)]
        if here[ahead]:
            length = ENDS_AT_WALL
        elif here[side] & ~here[ahead + side] | here[-side] & ~here[ahead - side]:  # a corner
            length = 1
        elif length & ~ENDS_AT_WALL >= LONGEST_JUMP - 1:
            length = LONGEST_JUMP
        else:
            length += 1
        jumps[4 * cell] = length
        cell += along
