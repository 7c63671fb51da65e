# mypy: disable-error-code="valid-type, index"
"""The cheapest way through a thin-walled maze when turns cost time."""

import cython
import numpy as np
from cython.cimports.libc.math import fabs


def cheapest(
    shut: cython.uchar[:, ::1],
    start: tuple,
    goal: tuple,
    bend: cython.double,
    eighth: cython.double,
) -> list:
    """The rooms from `start` to `goal`, as cells of `shut`; none if there is no way.

    A straight room costs 1 and one with a turn `bend`, and each eighth of a turn adds `eighth`.
    The robot is taken to go from doorway to doorway, so a left turn after a right one is a
    straight diagonal, and two of a kind are a right angle.

    A state is a room, the way in and the turn before. It is queued again whenever it gets cheaper.
    """
    rows: cython.int = shut.shape[0] // 2
    cols: cython.int = shut.shape[1] // 2
    for end in (start, goal):
        if not (0 <= end[0] // 2 < rows and 0 <= end[1] // 2 < cols):
            raise ValueError("both ends must be rooms of the maze")
    count: cython.int = rows * cols * 12
    costs = np.full(count, np.inf)
    cost: cython.double[::1] = costs
    parent: cython.int[::1] = np.full(count, -1, np.intc)
    queue: cython.int[::1] = np.empty(count, np.intc)
    queued: cython.uchar[::1] = np.zeros(count, np.uint8)
    room: cython.int = start[0] // 2 * cols + start[1] // 2
    way: cython.int
    turn: cython.int
    for way in range(4):
        queue[way] = room * 12 + way * 3 + 1
        cost[queue[way]] = 0
    taken: cython.longlong = 0
    added: cython.longlong = 4
    with cython.nogil:
        while taken < added:
            state: cython.int = queue[taken % count]
            taken, queued[state], room = taken + 1, False, state // 12
            for turn in range(-1, 2):
                way = (state // 3 + turn + 4) % 4  # north, east, south, west
                down: cython.int = (way == 2) - (way == 0)
                right: cython.int = (way == 1) - (way == 3)
                row: cython.int = room // cols + down
                col: cython.int = room % cols + right
                if not (0 <= row < rows and 0 <= col < cols):
                    continue
                if shut[2 * row + 1 - down, 2 * col + 1 - right]:
                    continue
                after: cython.int = (row * cols + col) * 12 + way * 3 + turn + 1
                total: cython.double = cost[state] + (bend if turn else 1)
                total += eighth * fabs(turn + state % 3 - 1)
                if total < cost[after] - 1e-9:
                    cost[after], parent[after] = total, state
                    if not queued[after]:
                        queued[after], queue[added % count] = True, after
                        added += 1
    room = goal[0] // 2 * cols + goal[1] // 2
    state = room * 12 + costs[room * 12 : room * 12 + 12].argmin()
    cells = []
    while state >= 0 and cost[state] < np.inf:
        cells.append((state // 12 // cols * 2 + 1, state // 12 % cols * 2 + 1))
        state = parent[state]
    return cells[::-1]
