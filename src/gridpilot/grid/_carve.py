"""Carves a perfect maze by randomised depth-first search."""

import cython
import numpy as np


def carve(walls: cython.uchar[:, ::1], dice: cython.uchar[::1]) -> None:
    """Open every room of `walls`, which starts all non-zero, and one route between any two.

    Rooms are the cells with an odd row and column. `dice` holds a number from 0 to 11 for
    each room; 12 divides evenly among one to four choices.
    """
    rows: cython.Py_ssize_t = walls.shape[0]
    cols: cython.Py_ssize_t = walls.shape[1]
    if rows < 3 or cols < 3 or dice.shape[0] < ((rows - 1) // 2) * ((cols - 1) // 2):
        raise ValueError("a maze needs a room, and a die for each room")
    down: cython.int[::1] = np.array([-1, 0, 1, 0], np.intc)
    right: cython.int[::1] = np.array([0, 1, 0, -1], np.intc)
    choices: cython.int[::1] = np.zeros(4, np.intc)
    taken: cython.uchar[::1] = np.empty(dice.shape[0], np.uint8)  # the stack of moves
    row: cython.Py_ssize_t = 1
    col: cython.Py_ssize_t = 1
    depth: cython.Py_ssize_t = 0
    thrown: cython.Py_ssize_t = 0
    way: cython.int
    count: cython.int
    with cython.nogil:
        walls[row, col] = 0
        while True:
            count = 0
            for way in range(4):
                r: cython.Py_ssize_t = row + 2 * down[way]
                c: cython.Py_ssize_t = col + 2 * right[way]
                if 0 < r < rows - 1 and 0 < c < cols - 1 and walls[r, c]:
                    choices[count] = way
                    count += 1
            if count:
                way = choices[dice[thrown] % count]
                thrown += 1
                taken[depth] = way
                depth += 1
                walls[row + down[way], col + right[way]] = 0
                row += 2 * down[way]
                col += 2 * right[way]
                walls[row, col] = 0
            elif depth:
                depth -= 1
                row -= 2 * down[taken[depth]]
                col -= 2 * right[taken[depth]]
            else:
                break
