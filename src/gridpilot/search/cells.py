"""Arrays of cells."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell


class CellArray(np.ndarray):
    """An (n, 2) array of rows and columns, for which `(row, col) in cells` asks about a cell.

    A plain array would answer True if any cell had that row or that column.
    """

    __slots__ = ()  # which makes one quicker to create

    def __contains__(self, cell: Any) -> bool:
        cells = np.asarray(self)
        if cells.shape[1:] == np.shape(cell) == (2,):
            return bool((cells == cell).all(axis=1).any())
        return cell in cells

    def __array_wrap__(self, result: Any, *_: Any) -> Any:
        """Of the results of arithmetic, only cells, such as `stops // 2`, stay a CellArray."""
        if result.shape[1:] == (2,) and result.dtype.kind == "i":
            return result.view(CellArray)
        return np.asarray(result)[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def as_cells(cells: NDArray[np.intc]) -> list[Cell]:
    """An (n, 2) array as a list of (row, col)."""
    return list(zip(*cells.T.tolist(), strict=True))


def with_doorways(stops: NDArray[np.intc]) -> NDArray[np.intc]:
    """A path through the cells of a thin-walled maze, with the doorways between them.

    For example, (1, 1), (1, 3) becomes (1, 1), (1, 2), (1, 3).
    """
    cells = np.asarray(stops).repeat(2, axis=0)
    return (cells[:-1] + cells[1:]) // 2
