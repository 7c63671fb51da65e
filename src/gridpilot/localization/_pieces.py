# mypy: disable-error-code="index, operator, name-defined, has-type, var-annotated"
"""Tells the pieces of a map that someone could move from the building itself.

A piece is no longer than a large sofa. It either stands free, or is a block that is thicker than
a wall and touches only thin ones. Unknown space counts as solid, since a mapped cupboard is an
outline with an unknown inside.
"""

import cython
import numpy as np
from cython.cimports.gridpilot.localization._faces import FREE, Faces

# In tolerances, so that they shrink with a tiny robot's world; 3.3 m, 1 m, 30 cm and 5 cm at most.
LARGEST, LONGEST_THIN, THICKEST_WALL, LATTICE = 27.5, 8.5, 2.5, 0.42

# Labels; those of the pieces count up from 1.
UNEXAMINED = cython.declare(cython.int, 0)
FIXED = cython.declare(cython.int, -1)
ATTACHED = cython.declare(cython.int, -2)  # to something large; it may yet be part of a block
QUEUED = cython.declare(cython.int, -3)
MOST_PIECES = cython.declare(cython.int, 30_000)


class Pieces:
    """Labels the map only where it is asked about, so a map of any size is ready at once.

    Attributes:
        centres: the x and y on the map of piece 1, piece 2 and so on.
    """

    def __init__(self, faces: Faces, tolerance: float) -> None:
        self.faces, self.tolerance, self.centres = faces, tolerance, []
        self.stride = max(round(LATTICE * tolerance / faces.size), 1)
        unit = tolerance / (self.stride * faces.size)
        self.largest, self.longest_thin = int(LARGEST * unit), int(LONGEST_THIN * unit)
        self.margin = round(THICKEST_WALL * unit / 2)
        rows, columns = faces.cells.shape[0], faces.cells.shape[1]
        self.labels = np.zeros((rows // self.stride + 1, columns // self.stride + 1), np.int16)
        self.queue = np.empty(((self.largest + 3) ** 2, 2), np.intc)

    def label_at(self, column: cython.double, row: cython.double) -> cython.int:
        """The piece that a solid cell of the map belongs to, or 0 if it is part of the building."""
        if not (0 <= column < self.faces.cells.shape[1] and 0 <= row < self.faces.cells.shape[0]):
            return 0
        j: cython.int = cython.cast(cython.int, column) // self.stride
        i: cython.int = cython.cast(cython.int, row) // self.stride
        if self.labels[i, j] == UNEXAMINED or self.labels[i, j] == ATTACHED:
            self.labels[i, j] = self.examine(j, i)
        return max(self.labels[i, j], 0)

    def examine(self, column: cython.int, row: cython.int) -> cython.int:
        """The label of a lattice cell. Those that are found on the way are noted too."""
        i: cython.int
        j: cython.int
        if self.labels[row, column] == UNEXAMINED:
            if self.flood(column, row, False):
                if max(self.right - self.left, self.top - self.bottom) < self.longest_thin:
                    return self.add_piece(0)
                for i in range(self.flooded):
                    if self.is_core(self.queue[i, 0], self.queue[i, 1]):
                        return self.add_piece(0)
                self.mark(FIXED, 0)  # a partition
                return FIXED
            self.mark(ATTACHED, 0)
        for i in range(max(row - self.margin, 0), row + self.margin + 1):
            for j in range(max(column - self.margin, 0), column + self.margin + 1):
                if i < self.labels.shape[0] and j < self.labels.shape[1] and self.is_core(j, i):
                    if self.labels[i, j] > 0 or self.labels[i, j] == FIXED:
                        return self.labels[i, j]
                    if self.flood(j, i, True):
                        return self.add_piece(self.margin)
                    self.mark(FIXED, 0)
                    return FIXED
        return FIXED

    def is_solid(self, column: cython.int, row: cython.int) -> cython.bint:
        """Whether any of the map's cells in this one of the lattice is not free."""
        i: cython.int
        j: cython.int
        for i in range(row * self.stride, (row + 1) * self.stride):
            for j in range(column * self.stride, (column + 1) * self.stride):
                if self.faces.solidity(j, i) != FREE:
                    return True
        return False

    def is_core(self, column: cython.int, row: cython.int) -> cython.bint:
        """Whether a cell lies deeper in something solid than the middle of a wall does."""
        i: cython.int
        j: cython.int
        for i in range(row - self.margin, row + self.margin + 1):
            for j in range(column - self.margin, column + self.margin + 1):
                if not self.is_solid(j, i):
                    return False
        return True

    def flood(self, column: cython.int, row: cython.int, cores: cython.bint) -> cython.bint:
        """Queue the solid cells, or the cores, that connect to this one. Says if they are few
        enough for a piece; it stops as soon as they are not."""
        largest: cython.int = self.largest - (2 * self.margin if cores else 0)
        done: cython.int = 0
        i: cython.int
        j: cython.int
        self.left = self.right = self.queue[0, 0] = column
        self.bottom = self.top = self.queue[0, 1] = row
        self.flooded, self.labels[row, column] = 1, QUEUED
        while done < self.flooded:
            column, row = self.queue[done, 0], self.queue[done, 1]
            done += 1
            for i in range(row - 1, row + 2):
                for j in range(column - 1, column + 2):
                    if not (0 <= i < self.labels.shape[0] and 0 <= j < self.labels.shape[1]):
                        return False
                    label: cython.int = self.labels[i, j]
                    if label == QUEUED or not (
                        self.is_core(j, i) if cores else self.is_solid(j, i)
                    ):
                        continue
                    self.left, self.right = min(self.left, j), max(self.right, j)
                    self.bottom, self.top = min(self.bottom, i), max(self.top, i)
                    if max(self.right - self.left, self.top - self.bottom) >= largest:
                        return False
                    if label != UNEXAMINED and not (cores and label == ATTACHED):
                        return False  # an earlier flood came here, and found too much
                    self.queue[self.flooded, 0], self.queue[self.flooded, 1] = j, i
                    self.flooded += 1
                    self.labels[i, j] = QUEUED
        return True

    def mark(self, label: cython.int, margin: cython.int) -> cython.void:
        """Label the cells of the last flood, and all within `margin` of them."""
        i: cython.int
        j: cython.int
        k: cython.int
        for k in range(self.flooded):
            column: cython.int = self.queue[k, 0]
            row: cython.int = self.queue[k, 1]
            for i in range(max(row - margin, 0), min(row + margin + 1, self.labels.shape[0])):
                for j in range(
                    max(column - margin, 0), min(column + margin + 1, self.labels.shape[1])
                ):
                    self.labels[i, j] = label

    def add_piece(self, margin: cython.int) -> cython.int:
        """Make a piece of the last flood. Returns its label."""
        faces, label = self.faces, FIXED
        if len(self.centres) < MOST_PIECES:
            half = self.stride * faces.size / 2
            x, y = (self.left + self.right + 1) * half, (self.bottom + self.top + 1) * half
            x, y = faces.cos * x - faces.sin * y, faces.sin * x + faces.cos * y
            self.centres.append((faces.x + x, faces.y + y))
            label = len(self.centres)
        self.mark(label, margin)
        return label
