# mypy: disable-error-code="valid-type, index"
"""Enters scans in an occupancy grid. Lengths are in cells, and rows count upwards."""

import cython
import numpy as np
from cython.cimports.libc.math import atan2, ceil, fabs, floor, pi, sqrt

from gridpilot.geometry import Pose

OCCUPIED = cython.declare(cython.schar, 100)
# Each cell has a score, which echoes raise and passing beams lower, once a scan. It becomes a wall
# at WALL, and stays one down to 0, so that noise does not make walls flicker.
HIT = cython.declare(cython.int, 2)
WALL = cython.declare(cython.int, 5)
MOST = cython.declare(cython.int, 10)
TOUCHED = cython.declare(cython.int, 128)  # added to a score that this scan has dealt with

# What a beam is good for.
ECHO = 0  # it ends on something, at a place that is known well enough to mark
PASSES = 1  # it shows that its stretch is empty
NO_ECHO = 2  # the same, but it may have been lost on a wall: it finds no floor behind a known one
GUESS = 3  # it says nothing itself, and only fills the gap between its neighbours


@cython.final
@cython.cclass
class Update:
    """One scan's changes to `cells` and their `scores`.

    `view` is how far it is empty in each direction from (x, y), 0 where nothing is known: the
    first along `angle`, the others `step` apart. An `exact` scan needs no other to confirm it.
    """

    cells: cython.schar[:, :]
    scores: cython.uchar[:, :]
    view: cython.double[::1]
    x: cython.double
    y: cython.double
    angle: cython.double
    step: cython.double
    exact: cython.bint
    bounds: cython.Py_ssize_t[:, ::1]
    touched: cython.Py_ssize_t[:, ::1]
    count: cython.Py_ssize_t

    def __init__(
        self,
        cells: np.ndarray,
        scores: np.ndarray,
        view: np.ndarray,
        pose: Pose,
        step: float,
        exact: bool,
    ) -> None:
        if not (len(view) and step != 0 and np.isfinite(sum(pose) + step)):
            raise ValueError("a scan needs beams, and finite angles")
        if cells.shape != scores.shape:
            raise ValueError("each cell needs a score")
        self.cells, self.scores, self.view = cells, scores, view
        self.x, self.y, self.angle = pose
        self.step, self.exact = step, exact

    def draw(
        self,
        starts: cython.double[:, ::1],
        ends: cython.double[:, ::1],
        echoes: cython.double[:, ::1],
        kinds: cython.uchar[::1],
    ) -> np.ndarray:
        """Enter beams that are empty from `starts` to `ends`; an ECHO is at `echoes`.

        Returns the lowest and highest row and column: of all changes, and of those to the walls.
        """
        beams: cython.Py_ssize_t = kinds.shape[0]
        if not starts.shape[0] == ends.shape[0] == echoes.shape[0] == beams:
            raise ValueError("each beam needs a start, an end and an echo")
        result = np.tile(np.array([2**31, -1], np.intp), (2, 2))
        self.bounds, self.touched, self.count = result, np.empty((20 * beams, 2), np.intp), 0
        echo: cython.int = ECHO
        no_echo: cython.int = NO_ECHO
        guess: cython.int = GUESS
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(beams):
                x, y = echoes[i, 0], echoes[i, 1]
                if kinds[i] != echo or not self.holds(x, y):
                    continue
                if self.exact or not self.is_behind_wall(x, y, starts[i, 0], starts[i, 1]):
                    self.hit(whole(y), whole(x))
            for i in range(beams):
                if self.holds(starts[i, 0], starts[i, 1]):
                    dx, dy = ends[i, 0] - starts[i, 0], ends[i, 1] - starts[i, 1]
                    is_weak: cython.bint = kinds[i] >= no_echo
                    self.trace(starts[i, 0], starts[i, 1], dx, dy, is_weak, kinds[i] != guess)
            for i in range(self.count):
                self.scores[self.touched[i, 0], self.touched[i, 1]] -= TOUCHED
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def trace(
        self,
        x: cython.double,
        y: cython.double,
        dx: cython.double,
        dy: cython.double,
        is_weak: cython.bint,
        clears: cython.bint,
    ) -> cython.void:
        """Visit each cell that a beam crosses, except the one in which it ends."""
        row: cython.Py_ssize_t = whole(y)
        col: cython.Py_ssize_t = whole(x)
        # Shares of the beam: for each cell crossed, and to the next line of the grid.
        per_col: cython.double = 1 / (fabs(dx) + 1e-12)
        per_row: cython.double = 1 / (fabs(dy) + 1e-12)
        to_col: cython.double = per_col * (col + 1 - x if dx > 0 else x - col)
        to_row: cython.double = per_row * (row + 1 - y if dy > 0 else y - row)
        is_hidden: cython.bint = False
        rows, cols = self.cells.shape[0], self.cells.shape[1]
        while 0 <= row < rows and 0 <= col < cols and min(to_col, to_row) < 1:
            if self.scores[row, col]:
                if clears:
                    self.miss(row, col, is_weak)
                is_hidden = is_hidden or (is_weak and self.cells[row, col] != 0)
            elif self.cells[row, col] and not is_hidden:
                self.set(row, col, 0)
            if to_col < to_row:
                col, to_col = col + (1 if dx > 0 else -1), to_col + per_col
            else:
                row, to_row = row + (1 if dy > 0 else -1), to_row + per_row

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def hit(self, row: cython.Py_ssize_t, col: cython.Py_ssize_t) -> cython.void:
        score: cython.int = self.scores[row, col]
        if score < TOUCHED:
            self.rescore(row, col, MOST if self.exact else min(score + HIT, MOST))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def miss(
        self, row: cython.Py_ssize_t, col: cython.Py_ssize_t, is_weak: cython.bint
    ) -> cython.void:
        """One beam may only graze a wall. That wears away what noise has marked, and no more."""
        score: cython.int = self.scores[row, col]
        if score >= TOUCHED:
            return
        if self.is_seen_through(col + 0.5, row + 0.5):
            self.rescore(row, col, 0 if self.exact else score - (1 if is_weak else HIT + 1))
        elif not (self.exact or is_weak):
            self.rescore(row, col, score - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rescore(
        self, row: cython.Py_ssize_t, col: cython.Py_ssize_t, score: cython.int
    ) -> cython.void:
        if self.count == self.touched.shape[0]:
            return
        self.touched[self.count, 0], self.touched[self.count, 1] = row, col
        self.count += 1
        self.scores[row, col] = max(score, 0) + TOUCHED
        if score <= 0 or score >= WALL:
            self.set(row, col, OCCUPIED if score > 0 else 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def set(
        self, row: cython.Py_ssize_t, col: cython.Py_ssize_t, value: cython.schar
    ) -> cython.void:
        old: cython.schar = self.cells[row, col]
        self.cells[row, col] = value
        k: cython.int
        for k in range(0 if old == value else 1 + (OCCUPIED in (old, value))):
            self.bounds[k, 0] = min(self.bounds[k, 0], row)
            self.bounds[k, 1] = max(self.bounds[k, 1], row)
            self.bounds[k, 2] = min(self.bounds[k, 2], col)
            self.bounds[k, 3] = max(self.bounds[k, 3], col)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_seen_through(self, x: cython.double, y: cython.double) -> cython.bint:
        """Whether every beam across a cell, and the next on each side, goes on beyond it.

        One grazing beam is no proof, nor are beams more than a cell apart.
        """
        distance: cython.double = sqrt((x - self.x) ** 2 + (y - self.y) ** 2) + 1e-9
        if distance * fabs(self.step) > 1 and self.exact:
            return False
        count: cython.Py_ssize_t = self.view.shape[0]
        circle: cython.double = 2 * pi / fabs(self.step)
        middle: cython.double = (atan2(y - self.y, x - self.x) - self.angle) / self.step
        middle -= circle * floor(middle / circle)
        half: cython.double = min(atan2(0.75, distance) / fabs(self.step), count)
        heard: cython.bint = False
        i: cython.Py_ssize_t
        for i in range(whole(floor(middle - half)), whole(ceil(middle + half)) + 1):
            if not 0 <= i < count and count < circle - 1.5:
                return False  # partly outside the lidar's view
            free: cython.double = self.view[(i + 2 * count) % count]
            if 0 < free < distance + 1:
                return False
            heard = heard or free > 0
        return heard

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_behind_wall(
        self, x: cython.double, y: cython.double, from_x: cython.double, from_y: cython.double
    ) -> cython.bint:
        """Noise carries some echoes through a wall or past a corner, where no beam can undo it."""
        length: cython.double = sqrt((x - from_x) ** 2 + (y - from_y) ** 2) + 1e-9
        back: cython.int
        for back in range(2, 6):
            col, row = x + (from_x - x) * back / length, y + (from_y - y) * back / length
            if self.holds(col, row) and self.cells[whole(row), whole(col)] == OCCUPIED:
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def holds(self, x: cython.double, y: cython.double) -> cython.bint:
        return 0 <= x < self.cells.shape[1] and 0 <= y < self.cells.shape[0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def whole(value: cython.double) -> cython.Py_ssize_t:
    return cython.cast(cython.Py_ssize_t, value)
