"""Chooses a pictured maze's start and goal among its marks and openings."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from gridpilot.errors import BadInput
from gridpilot.formats.picture.ink import Mask, grown
from gridpilot.formats.picture.marks import Mark
from gridpilot.formats.picture.outline import MAX_LABELLED
from gridpilot.grid.grid import Cell, grow_box

ROLES = {"green": "start", "red": "goal"}
MAX_LISTED = 6


@dataclass
class Site:
    """The floor of a maze, what lies outside it, and the ways between the two."""

    ink: Mask
    outside: Mask
    floor: Mask
    corridor: float
    openings: list[Cell]

    def nearest_floor(self, cell: Cell, reach: float) -> Cell | None:
        row, col = cell
        box = grow_box(np.s_[row : row + 1, col : col + 1], int(reach), self.floor.shape)
        cells = np.argwhere(self.floor[box]) + np.array((box[0].start, box[1].start))
        if not len(cells):
            return None
        row, col = cells[np.hypot(*(cells - cell).T).argmin()].tolist()
        return row, col

    def opening_near(self, cell: Cell, reach: float = math.inf) -> Cell | None:
        near = [each for each in self.openings if math.dist(each, cell) <= reach]
        return min(near, key=lambda each: math.dist(each, cell), default=None)

    def is_outside(self, cell: Cell | None) -> bool:
        rows, cols = self.ink.shape
        if cell is None or not (0 <= cell[0] < rows and 0 <= cell[1] < cols):
            return False
        return bool(self.outside[cell] and not self.ink[cell])

    def is_hidden_by(self, mark: Mark) -> bool:
        """Whether a mark in the maze is so wide that a whole wall could lie under it.

        One that covers many cells is an area, and a route may leave it anywhere.
        """
        if not 1.3 * self.corridor < mark.size < 2.5 * self.corridor or self.outside[mark.centre]:
            return False
        touches = (self.ink[mark.box] & grown(mark.mask, 3)).any()
        return bool(touches) and not self.opening_near(mark.centre, self.corridor / 4)

    def are_apart(self, start: Cell | None, goal: Cell | None) -> bool:
        """Whether both are floor, and no floor joins them. A huge picture is not checked."""
        if start is None or goal is None or self.floor.size > MAX_LABELLED:
            return False
        ends = np.array([start, goal])
        if ((ends < 0) | (ends >= self.floor.shape)).any():
            return False
        regions, _ = ndimage.label(self.floor)
        return bool(0 != regions[start] != regions[goal] != 0)

    def open_lane(self, cell: Cell, name: str) -> Cell:
        """Make floor of the paper between a cell in the margin and its opening, and return that.

        The lane is nearer to that opening than to any other, so no two lanes meet.
        """
        if door := self.opening_near(cell):
            slack, (top, left), (bottom, right) = 2 * self.corridor + 2, *np.sort([cell, door], 0)
            box = grow_box(np.s_[top : bottom + 1, left : right + 1], int(slack), self.ink.shape)
            rows, cols = np.ogrid[box]
            to_cell, to_door = (np.hypot(rows - r, cols - c) for r, c in (cell, door))
            lane = to_cell + to_door <= math.dist(cell, door) + slack
            for row, col in set(self.openings) - {door}:
                lane &= to_door + 2 < np.hypot(rows - row, cols - col)
            lane &= self.outside[box] & ~self.ink[box]
            regions, _ = ndimage.label(lane | self.floor[box])
            own = regions == regions[to_cell == 0]
            if lane[to_cell == 0] and own[to_door == 0]:
                self.floor[box] |= lane & own
                return door
        raise BadInput(
            f"the {name} {cell} is outside the maze, and not in front of an opening; "
            f"{describe_openings(self.openings)}"
        )


def choose_ends(
    site: Site,
    marks: Sequence[Mark],
    given: dict[str, Cell | None],
    upright: Callable[[Cell], Cell],
) -> tuple[dict[str, Cell], str]:
    """The "start" and the "goal", as far as the picture tells, and the words for that.

    A cell that the user has `given` is not chosen here. If it is by an opening, the other end
    cannot have that opening.
    """
    ends, words, taken = {}, [], {}
    unsure = False
    for colour, role in ROLES.items():
        own = [mark for mark in marks if mark.colour == colour and not given[role]]
        places = _marked_places(site, own)
        if hiding := [mark.centre for mark in own if site.is_hidden_by(mark)]:
            words.append(f"the {colour} mark at {_listed(hiding)} hides the walls round it")
            unsure = True
        elif len(places) == 1:
            ends[role] = places[0]
            by = "the opening by " * (places[0] in site.openings)
            words.append(f"the {role} is {by}the {colour} mark at {_text(places[0])}")
        elif places:
            words.append(f"there are {colour} marks at {_listed(places)}")
    if len(ends) == 2 and ends["start"] == ends["goal"]:
        ends, words = {}, []
    for role in ROLES.values():
        if (cell := given[role]) and site.is_outside(cell):
            taken[role] = site.open_lane(cell, role)
            words.append(f"the {role} is outside, by the opening at {_text(taken[role])}")
        elif (cell := cell or ends.get(role)) and (
            door := site.opening_near(cell, 1.5 * site.corridor)
        ):
            taken[role] = door
    if all(map(site.is_outside, given.values())) and taken["start"] == taken["goal"]:
        raise BadInput(
            "the start and the goal are both outside the maze, by the same opening; "
            + describe_openings(site.openings)
        )
    free = sorted(set(site.openings) - set(taken.values()), key=upright)
    wanted = [role for role in ROLES.values() if role not in ends and not given[role]]
    if wanted and len(free) == len(wanted) and not unsure:
        if len(free) == 2:
            free = _in_reading_order(free, upright, site.corridor)
        ends |= dict(zip(wanted, free, strict=True))
        words += [f"the {role} is the opening at {_text(ends[role])}" for role in wanted]
    elif wanted:
        words += ["there is no green or red mark"] * (not (words or any(given.values())))
        if blue := [
            m.centre for m in marks if m.colour not in ROLES and not site.outside[m.centre]
        ]:
            words.append(f"there is blue at {_listed(blue)}")
        words += [describe_openings(site.openings)] * bool(site.corridor)
    return ends, "; ".join(words)


def _in_reading_order(
    pair: list[Cell], upright: Callable[[Cell], Cell], corridor: float
) -> list[Cell]:
    """The upper one first, or the left one if they are about level."""
    (top, left), (bottom, right) = map(upright, pair)
    down, across = bottom - top, abs(left - right)
    level = down < min(corridor, across) or 8 * down < across
    return pair[::-1] if level and right < left else pair


def _marked_places(site: Site, marks: list[Mark]) -> list[Cell]:
    """Where one colour points: to its marks in the maze, or else to the openings beside them."""
    places: list[Cell] = []
    for mark in sorted(marks, key=lambda mark: -mark.size):
        reach = max(site.corridor, 2 * mark.size) if mark.size > 1 else 0
        cell = None if site.outside[mark.centre] else site.nearest_floor(mark.centre, mark.size)
        if cell and all(math.dist(cell, place) > 1.5 * reach for place in places):
            places.append(cell)  # letters of one word are one place
    if places:
        return places
    # What the picture's edge cuts off is some other thing on the table.
    marks = [
        m
        for m in marks
        if (np.minimum(m.centre, site.ink.shape - np.array(m.centre)) > m.size / 2).all()
    ]
    doors = (site.opening_near(m.centre, 2 * site.corridor + 3 * m.size) for m in marks)
    return sorted({door for door in doors if door})


def describe_openings(openings: list[Cell]) -> str:
    if not openings:
        return "the outer wall has no opening"
    count = "one opening" if len(openings) == 1 else f"{len(openings)} openings"
    return f"the outer wall has {count}, at {_listed(sorted(openings))}"


def _listed(cells: list[Cell]) -> str:
    return " and ".join([*map(_text, cells[:MAX_LISTED]), *["more"] * (len(cells) > MAX_LISTED)])


def _text(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"
