"""The occupancy grid, and the conversion between its cells and the world."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.picture import Picture

Cell = tuple[int, int]
Box = tuple[slice, slice]  # a rectangle of cells, as slices of the rows and of the columns
Layout = tuple[tuple[int, int], float, Pose]  # a map's shape, resolution and origin

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
BLOCKED_FROM = 50  # occupancy at which a cell counts as a wall
MAX_SIDE = 16_384
FAR = 1e15  # cells; a position further off is taken to be here, so that its cell fits in an int64


def check_size(rows: int, cols: int) -> None:
    """Raise BadInput for a map with no cells or with too many."""
    if rows < 1 or cols < 1:
        raise BadInput(f"the map has no cells ({rows} x {cols})")
    if rows * cols > MAX_SIDE**2:
        raise BadInput(f"{rows} x {cols} cells is over the limit of {MAX_SIDE} x {MAX_SIDE}")


def box_of(mask: NDArray[np.bool_]) -> Box | None:
    """The smallest rectangle that holds every true cell, if there is one."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not rows.size:
        return None
    band = slice(int(rows[0]), int(rows[-1]) + 1)
    cols = np.flatnonzero(mask[band].any(axis=0))
    return band, slice(int(cols[0]), int(cols[-1]) + 1)


def clip_box(box: Box | slice, shape: tuple[int, int]) -> Box:
    """The cells that `array[box]` selects, with a start and a stop on the map for each slice.

    As in NumPy, a bound may be left out, be negative or lie off the map, and one slice means
    whole rows. Raises BadInput for anything else.
    """
    rows, cols = _two_slices(box)
    try:
        top, bottom, row_step = rows.indices(shape[0])
        left, right, col_step = cols.indices(shape[1])
    except TypeError:
        raise BadInput(f"the bounds of a box must be whole numbers or None, not {box!r}") from None
    except ValueError:  # a step of 0
        row_step = col_step = 0
    if row_step != 1 or col_step != 1:
        raise BadInput(f"a box is a solid rectangle, so its slices cannot have a step: {box!r}")
    return slice(top, max(top, bottom)), slice(left, max(left, right))


def grow_box(box: Box, by: int, shape: tuple[int, int]) -> Box:
    """A box from `clip_box` with `by` more cells on every side, as far as the map goes."""
    rows, cols = box
    return (
        slice(max(rows.start - by, 0), min(rows.stop + by, shape[0])),
        slice(max(cols.start - by, 0), min(cols.stop + by, shape[1])),
    )


def box_to_update(owner: str, layout: Layout, grid: Grid, box: Box | slice | None) -> Box | None:
    """Check the arguments of an `update(grid, box)`, for the class `owner` with a map of `layout`.

    Returns the clipped box, or None if it holds no cell. A slice such as -2:5 may also mean a
    window that overhangs the map's first row or column, so it is taken as 0:5, which covers both.
    """
    if not isinstance(grid, Grid):
        raise BadInput(f"a {owner} needs a Grid; see load_map and Grid.from_array")
    if grid.layout != layout:
        raise BadInput(f"a map of another size, resolution or origin needs a new {owner}")
    if box is None:
        return None
    rows, cols = map(_with_overhang, _two_slices(box), clip_box(box, layout[0]), layout[0])
    return (rows, cols) if rows.start < rows.stop and cols.start < cols.stop else None


def _two_slices(box: Box | slice) -> Box:
    match box:
        case slice() as rows, slice() as cols:
            return rows, cols
        case slice():
            return box, slice(None)
    raise BadInput(f"a box must be two slices, rows and columns, as in np.s_[2:5, :9]; not {box!r}")


def _with_overhang(given: slice, clipped: slice, size: int) -> slice:
    overhangs = (given.start or 0) < 0 < (given.stop or 0)
    return slice(0, min(int(given.stop), size)) if overhangs else clipped


def _numbers(array: ArrayLike) -> np.ndarray:
    try:
        cells = np.asarray(array)
    except ValueError:
        raise BadInput("the rows of a map must be equally long") from None
    if cells.ndim != 2 or cells.dtype.kind not in "biuf":
        raise BadInput("a map must be a 2-D array of numbers")
    check_size(*cells.shape)
    return cells


def _occupancy(is_wall: NDArray[np.bool_]) -> NDArray[np.int8]:
    """Turn a mask into occupancy, in its own memory."""
    occupancy = is_wall.view(np.int8)
    occupancy *= OCCUPIED
    return occupancy


@dataclass(frozen=True, eq=False)
class Grid:
    """A map. A cell is (row, col), with row 0 at the top; its position is its centre.

    Attributes:
        occupancy: int8 (rows, cols); -1 is unknown, and 0 to 100 is free to occupied.
        resolution: the side of a cell in metres.
        origin: the pose of the outer corner of the bottom-left cell.
        start: the cell marked as the start, if the file has one.
        goals: the cells marked as goals.
        notes: remarks for the user on how the file was read, such as a guess at a symbol.
        scaled: False for a maze whose file gives no size in metres; see `at_scale`.
        pitch: metres from one maze cell to the next, once a maze has a scale; otherwise 0.
        thin_walls: the maze's cells are at odd rows and columns, and its walls between them.
        costs: float64 (rows, cols), the cost of entering each cell, which is 0 in a wall.
            None if every cell costs 1.
        picture: the picture of a maze that the cells were read from, to draw routes on.
    """

    occupancy: NDArray[np.int8] = field(repr=False)
    resolution: float = 1.0
    origin: Pose = field(default_factory=Pose)
    start: Cell | None = None
    goals: tuple[Cell, ...] = ()
    notes: tuple[str, ...] = ()
    scaled: bool = True
    pitch: float = 0.0
    thin_walls: bool = False
    costs: NDArray[np.float64] | None = field(default=None, repr=False)
    picture: Picture | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.occupancy.ndim != 2 or self.occupancy.dtype != np.int8:
            raise BadInput("occupancy must be a 2-D int8 array; see Grid.from_array")
        check_size(*self.shape)
        if not 0 < self.resolution < math.inf:
            raise BadInput(f"resolution must be a positive number, not {self.resolution}")
        if not all(map(math.isfinite, self.origin)):
            raise BadInput(f"origin must be finite, not {tuple(self.origin)}")
        object.__setattr__(self, "origin", Pose(*map(float, self.origin)))

    @classmethod
    def from_array(
        cls,
        blocked: ArrayLike,
        resolution: float = 1.0,
        origin: tuple[float, float, float] = (0.0, 0.0, 0.0),
    ) -> Grid:
        """A grid from a 2-D array in which non-zero is blocked."""
        occupancy = _occupancy(np.not_equal(_numbers(blocked), 0, order="C"))
        return cls(occupancy, resolution, Pose(*origin))

    @classmethod
    def from_costs(cls, costs: ArrayLike) -> Grid:
        """Weighted terrain from a 2-D array of the cost of entering each cell; 0 is a wall."""
        cells = _numbers(costs).astype(np.float64, order="C")
        if not (cells.min() >= 0 and cells.max() < math.inf):  # NaN fails both
            row, col = np.argwhere(~np.isfinite(cells) | (cells < 0))[0]
            raise BadInput(f"cell ({row}, {col}) costs {cells[row, col]:g}; a cost is 0 or more")
        return cls(_occupancy(cells == 0), costs=cells, scaled=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.occupancy.shape  # type: ignore[return-value]

    @property
    def layout(self) -> Layout:
        """What decides where the cells lie in the world."""
        return self.shape, self.resolution, self.origin

    def contains(self, row: int, col: int) -> bool:
        rows, cols = self.shape
        return 0 <= row < rows and 0 <= col < cols

    def blocked(self, allow_unknown: bool = False, box: Box | None = None) -> NDArray[np.bool_]:
        """Which cells, of the whole map or of `box`, may not be entered."""
        cells = self.occupancy if box is None else self.occupancy[clip_box(box, self.shape)]
        return (cells if allow_unknown else cells.view(np.uint8)) >= BLOCKED_FROM

    def cell_to_world(self, row: float, col: float) -> tuple[float, float]:
        """The centre of a cell, in metres."""
        return self._centre(float(row), float(col))

    def cells_to_world(self, cells: ArrayLike) -> NDArray[np.float64]:
        """The centres of (n, 2) cells, as (n, 2) positions."""
        points = np.array(cells, np.float64, order="C").reshape(-1, 2)
        points[:, 0], points[:, 1] = self._centre(points[:, 0], points[:, 1])
        return points

    def world_to_cell(self, x: float, y: float) -> Cell:
        """The cell that holds a position. It may lie off the map: see `contains`."""
        if not (math.isfinite(x) and math.isfinite(y)):
            raise BadInput(f"({x}, {y}) is not a position")
        up, right = self._cells_from_origin(float(x), float(y))
        up, right = (math.floor(min(FAR, max(-FAR, each))) for each in (up, right))
        return self.shape[0] - 1 - up, right

    def world_to_cells(self, points: ArrayLike) -> NDArray[np.int64]:
        """The cells that hold (n, 2) finite positions."""
        local = np.array(points, np.float64, order="C").reshape(-1, 2)
        local[:, 0], local[:, 1] = self._cells_from_origin(local[:, 0], local[:, 1])
        cells = np.floor(np.minimum(np.maximum(local, -FAR), FAR)).astype(np.int64)
        cells[:, 0] = self.shape[0] - 1 - cells[:, 0]
        return cells

    def _centre(self, row: Any, col: Any) -> tuple[Any, Any]:
        """x and y, from two numbers or two arrays."""
        right, up = (col + 0.5) * self.resolution, (self.shape[0] - row - 0.5) * self.resolution
        x, y, yaw = self.origin
        cos, sin = math.cos(yaw), math.sin(yaw)
        return x + cos * right - sin * up, y + sin * right + cos * up

    def _cells_from_origin(self, x: Any, y: Any) -> tuple[Any, Any]:
        """How many cells up and to the right a position is, from two numbers or two arrays."""
        dx, dy = x - self.origin.x, y - self.origin.y
        cos, sin = math.cos(self.origin.yaw), math.sin(self.origin.yaw)
        up, right = (cos * dy - sin * dx) / self.resolution, (cos * dx + sin * dy) / self.resolution
        # The nudge keeps a point on a cell's edge, such as 0.15 / 0.05, in the upper cell.
        return up + 1e-9, right + 1e-9

    def same_layout(self, other: Grid) -> bool:
        """Whether the two maps' cells lie in the same places."""
        return self.layout == other.layout

    def changed_box(self, old: Grid) -> Box | None:
        """The rectangle that holds every difference from a map of the same layout, if any."""
        if not (isinstance(old, Grid) and self.same_layout(old)):
            raise BadInput("changed_box needs a Grid of the same size, resolution and origin")
        return box_of(self.occupancy != old.occupancy)
