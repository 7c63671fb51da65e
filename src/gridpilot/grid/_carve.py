"""Carves a perfect maze by randomised depth-first search."""

import cython
import numpy as np


def carve(walls: cython.uchar[:, ::1], randoms: cython.uchar[::1]) -> None:
    """Open every room of `walls`, which starts all non-zero, and one route between any two.

    Rooms are the cells with an odd row and column. `randoms` holds a number from 0 to 11 for
    each room; modulo 1, 2, 3 or 4, it picks fairly among that many unvisited neighbours.
    """
    rows: cython.Py_ssize_t = walls.shape[0]
    cols: cython.Py_ssize_t = walls.shape[1]
    if rows < 3 or cols < 3 or randoms.shape[0] < ((rows - 1) // 2) * ((cols - 1) // 2):
        raise ValueError("a maze needs a room, and a random number for each room")
    row_step: cython.int[::1] = np.array([-1, 0, 1, 0], np.intc)
    col_step: cython.int[::1] = np.array([0, 1, 0, -1], np.intc)
    choices: cython.int[::1] = np.zeros(4, np.intc)
    stack: cython.uchar[::1] = np.empty(randoms.shape[0], np.uint8)  # the moves that led here
    row: cython.Py_ssize_t = 1
    col: cython.Py_ssize_t = 1
    depth: cython.Py_ssize_t = 0
    used: cython.Py_ssize_t = 0
    move: cython.int
    count: cython.int
    with cython.nogil:
        walls[row, col] = 0
        while True:
            count = 0
            for move in range(4):
                r: cython.Py_ssize_t = row + 2 * row_step[move]
                c: cython.Py_ssize_t = col + 2 * col_step[move]
                if 0 < r < rows - 1 and 0 < c < cols - 1 and walls[r, c]:
                    choices[count] = move
                    count += 1
            if count:
                move = choices[randoms[used] % count]
                used += 1
                stack[depth] = move
                depth += 1
                walls[row + row_step[move], col + col_step[move]] = 0
                row += 2 * row_step[move]
                col += 2 * col_step[move]
                walls[row, col] = 0
            elif depth:
                depth -= 1
                row -= 2 * row_step[stack[depth]]
                col -= 2 * col_step[stack[depth]]
            else:
                break
