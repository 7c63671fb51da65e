# mypy: disable-error-code="attr-defined, has-type, valid-type, index"
"""Finds out which cells can reach each other, far sooner than a search that fails would.

It is a flood fill that works on tiles of 8 x 8 cells; see tiles.pxd. It fills one tile as far as
the walls allow, spills over into the tiles around, and queues those that gained a cell.
"""

import itertools
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import cython
import numpy as np
from cython.cimports.gridpilot.search.tiles import Tile, wall_tile

REGIONS_KEPT = 4  # each takes a bit for each cell
STRAIGHT_MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
POSTS = 0x0055_0055_0055_0055  # the cells of a tile whose row and column are both even

# One move, made by all the `cells` of a tile for which it ends in the tile `offset` further on.
Shift = cython.struct(cells=Tile, rotation=cython.int, offset=cython.int)


@cython.final
@cython.cclass
class Regions:
    """The connected regions of one map, each found when it is first asked about.

    Args:
        flags: a kernel's `flag_array`. Cells are indexes into it.
        moves: the kernel's (rows, columns) steps.
    """

    known: object  # the latest regions, each as its tiles and the queue of its unfinished fill
    width: cython.int
    tiles_across: cython.int
    floor: Tile[::1]  # the cells that are not walls
    shifts: Shift[32]  # a knight has the most: 8 moves, which can each end in 4 tiles
    shift_count: cython.int
    inner_count: cython.int  # so many shifts, the first, stay in their tile

    def __init__(self, flags: np.ndarray, moves: Sequence) -> None:
        self.known = deque(maxlen=REGIONS_KEPT)
        self.width, self.tiles_across = flags.shape[1], (flags.shape[1] + 7) // 8
        self.floor = floor = floor_tiles(flags)
        if (1, 2) in moves:  # a knight's
            shifts = shifts_of(tuple(moves))
        else:  # no diagonal cuts a corner, so single straight moves reach all that others do
            shifts = shifts_of(STRAIGHT_MOVES)
            if (0, 2) in moves:  # between thin walls, where no move passes a post
                floor &= ~np.uint64(POSTS)
        for i, (down, across, rotation, cells) in enumerate(shifts):
            self.shifts[i] = Shift(cells, rotation, down * self.tiles_across + across)
            self.shift_count += 1
            self.inner_count += down == across == 0

    def known_disconnected(self, start: int, goals: list) -> bool:
        """Whether the regions found so far prove that no goal can be reached from the start."""
        finished = [tiles for tiles, queue in self.known if not len(queue)]
        return all(
            any(self.holds(tiles, start) != self.holds(tiles, goal) for tiles in finished)
            for goal in goals
        )

    def are_connected(self, start: int, goals: list) -> bool:
        """Whether a goal can be reached from the start. The fill goes only as far as it must."""
        if self.known_disconnected(start, goals):
            return False
        region = next((each for each in self.known if self.holds(each[0], start)), None)
        if region is None:
            tile, bit = self.place(start)
            region = [np.zeros(len(self.floor), np.uint64), np.array([tile], np.intc)]
            region[0][tile] = 1 << bit
            self.known.appendleft(region)
        tiles = region[0]
        region[1] = self.fill(tiles, region[1], *self.place(goals[0]))
        return any(self.holds(tiles, goal) for goal in goals)

    def place(self, cell: int) -> tuple:
        """The number of a cell's tile, and of its bit in that tile."""
        row, col = divmod(cell, self.width)
        return row // 8 * self.tiles_across + col // 8, col % 8 * 8 + row % 8

    def holds(self, tiles: np.ndarray, cell: int) -> bool:
        tile, bit = self.place(cell)
        return bool(tiles.item(tile) >> bit & 1)

    def fill(
        self, region: Tile[::1], waiting: np.ndarray, goal_tile: cython.int, goal_bit: cython.int
    ) -> np.ndarray:
        """Go on from the `waiting` tiles until the goal is filled. Returns those that then wait."""
        ring = np.empty(1 << len(region).bit_length(), np.intc)  # no tile is in it twice
        marks = np.zeros(len(region), np.uint8)
        ring[: len(waiting)], marks[waiting] = waiting, True
        queue: cython.int[::1] = ring
        is_queued: cython.uchar[::1] = marks
        wrap: cython.Py_ssize_t = len(ring) - 1
        head: cython.Py_ssize_t = 0
        tail: cython.Py_ssize_t = len(waiting)
        i: cython.int
        with cython.nogil:
            while head != tail and not region[goal_tile] >> goal_bit & 1:
                tile: cython.Py_ssize_t = queue[head]
                head = (head + 1) & wrap
                is_queued[tile] = False
                region[tile] = filled = self.fill_tile(region[tile], self.floor[tile])
                for i in range(self.inner_count, self.shift_count):
                    spilt: Tile = shifted(filled, self.shifts[i])
                    # The map's border keeps every spill inside the array. There is no `if` here,
                    # since on a cluttered map the processor could not predict it.
                    other: cython.Py_ssize_t = tile + self.shifts[i].offset * (spilt != 0)
                    spilt &= self.floor[other] & ~region[other]
                    region[other] |= spilt
                    queue[tail] = other
                    tail = (tail + ((spilt != 0) & (not is_queued[other]))) & wrap
                    is_queued[other] |= spilt != 0
        return ring.take(np.arange(head, head + ((tail - head) & wrap)), mode="wrap")

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def fill_tile(self, filled: Tile, floor: Tile) -> Tile:
        """All that can be reached from the `filled` cells without leaving their tile."""
        if not ~floor:  # it has no wall
            return floor
        before: Tile = 0
        i: cython.int
        while filled != before:
            before = filled
            for i in range(self.inner_count):
                filled |= shifted(before, self.shifts[i])
            filled &= floor
        return filled


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def shifted(tile: Tile, shift: Shift) -> Tile:
    tile &= shift.cells
    return tile << shift.rotation | tile >> (-shift.rotation & 63)


@lru_cache(maxsize=8)
def shifts_of(moves: tuple) -> list:
    """For each move and each tile that it can end in: (tiles down, tiles across, rotation, cells).

    Those that stay in their tile come first.
    """
    cells: dict = {}
    for (rows, cols), row, col in itertools.product(moves, range(8), range(8)):
        down, across = (row + rows) // 8, (col + cols) // 8
        bit, new_bit = 8 * col + row, 8 * ((col + cols) % 8) + (row + rows) % 8
        key = down, across, (new_bit - bit) % 64
        cells[key] = cells.get(key, 0) | 1 << bit
    return sorted([(*key, cells[key]) for key in cells], key=lambda shift: shift[:2] != (0, 0))


def floor_tiles(flags: cython.uchar[:, ::1]) -> np.ndarray:
    """The cells that are not walls, as tiles in reading order."""
    tiles: Tile[:, ::1] = np.empty(
        ((flags.shape[0] + 7) // 8, (flags.shape[1] + 7) // 8), np.uint64
    )
    rows = cython.declare(cython.p_uchar[8])
    down: cython.Py_ssize_t
    i: cython.Py_ssize_t
    with cython.nogil:
        for down in range(tiles.shape[0]):
            for i in range(8):
                rows[i] = cython.address(flags[min(8 * down + i, flags.shape[0] - 1), 0])
            for i in range(tiles.shape[1]):
                tiles[down, i] = ~wall_tile(rows, 8 * i)
    return np.asarray(tiles).ravel()
