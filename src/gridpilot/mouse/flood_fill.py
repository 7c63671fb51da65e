"""Flood fill, the usual strategy of a micromouse. It learns the maze only through the protocol.

    search:    number each cell with its distance from the goal, as if no unseen wall were there
               step to a neighbour with a lower number, and look at its walls
               number the cells again whenever no open neighbour is lower
    return:    the same, back to the start
    repeat both until no unseen doorway could give a shorter route
    fast run:  along the shortest route with the fewest turns, a whole straight at a time

Places are points, as in maze.py, so a cell's neighbours are two half steps away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import NoPath
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Grid
from gridpilot.mouse.maze import HEADINGS, NORTH, START, XY, centre_of
from gridpilot.search.planner import Planner

Ask = Callable[[str], str | None]
Distances = NDArray[np.int32]

UNREACHABLE = 2**30
SENSORS = {"wallFront": 0, "wallRight": 2, "wallLeft": -2}
TURNS = {0: (), 2: ("turnRight",), 4: ("turnRight", "turnRight"), 6: ("turnLeft",)}
MOST_NUMBERED = 32 * 32  # cells; in a larger maze the numbers could not be read
SEARCHED, RETURNED, RACED = "C", "V", "g"  # colours


def flood_fill(ask: Ask, goals: Iterable[XY]) -> str:
    """Run the mouse, with `ask` for each command. Returns how it ended, in words."""
    mouse = _Mouse(ask, [centre_of(cell) for cell in goals])
    while True:
        try:
            return mouse.compete()
        except _WasReset:
            ask("ackReset")
            mouse.point, mouse.heading = START, NORTH


class _WasReset(Exception):
    pass


def _ahead(point: XY, heading: int, half_steps: int) -> XY:
    dx, dy = HEADINGS[heading % 8]
    return point[0] + dx * half_steps, point[1] + dy * half_steps


class _Map:
    """What the mouse knows. `walls[point]` is FREE, OCCUPIED or UNKNOWN."""

    def __init__(self, width: int, height: int) -> None:
        # One more cell lies sealed off to the east: a search for it floods all that it can reach.
        self.walls = np.full((2 * width + 3, 2 * height + 1), OCCUPIED, np.int8)
        inside = self.walls[1 : 2 * width, 1:-1]
        inside[:], inside[::2, ::2], inside[1::2, 1::2] = UNKNOWN, FREE, OCCUPIED
        self._sealed = 2 * width + 1, 1
        self.walls[self._sealed] = FREE
        self._grid = Grid(self.walls, thin_walls=True)

    def flood(self, targets: Iterable[XY], allow_unknown: bool) -> Distances:
        """The moves from each cell to the nearest target, by breadth-first search."""
        planner = Planner(self._grid, "bfs", allow_unknown=allow_unknown)
        distances = np.full(self.walls.shape, UNREACHABLE, np.int32)
        for target in targets:
            try:
                planner.plan(target, self._sealed, trace=True)
            except NoPath as flooded:
                reached = flooded.trace.scores(flooded.trace.steps)
                cells = tuple(reached.cells.T)
                distances[cells] = np.minimum(distances[cells], reached.g)
        return distances

    def flood_route(self, start: XY, targets: list[XY]) -> Distances:
        """Like `flood`, for the cells of one shortest route alone. It is far quicker."""
        distances = np.full(self.walls.shape, UNREACHABLE, np.int32)
        with suppress(NoPath):
            cells = Planner(self._grid, "bfs", allow_unknown=True).plan(start, targets).cells[::-2]
            distances[tuple(cells.T)] = np.arange(len(cells))
        return distances

    def downhill(self, distances: Distances, point: XY, allow_unknown: bool) -> Iterator[int]:
        """The headings in which the next cell is nearer to the target."""
        for heading in range(0, 8, 2):
            doorway = self.walls[_ahead(point, heading, 1)]
            is_open = doorway == FREE or (allow_unknown and doorway == UNKNOWN)
            if is_open and distances[_ahead(point, heading, 2)] < distances[point]:
                yield heading


class _Mouse:
    def __init__(self, ask: Ask, goals: list[XY]) -> None:
        self._ask, self._goals = ask, goals
        width, height = int(ask("mazeWidth") or 0), int(ask("mazeHeight") or 0)
        self._map = _Map(width, height)
        self._shows_numbers = width * height <= MOST_NUMBERED
        self._shown = np.full(self._map.walls.shape, UNREACHABLE, np.int32)
        self._visited: set[XY] = set()
        self.point, self.heading = START, NORTH
        ask("setWall 0 0 s")

    def compete(self) -> str:
        """From the start, with whatever is known by now. Raises _WasReset."""
        while not self._knows_best_route():
            if not self._travel(self._goals, SEARCHED):
                return "flood fill found that no route leads to the goal"
            self._travel([START], RETURNED)
        self._fast_run()
        self._check_reset()
        return "flood fill finished"

    def _knows_best_route(self) -> bool:
        sure, hoped = (self._map.flood(self._goals, hope)[START] for hope in (False, True))
        return bool(sure == hoped < UNREACHABLE)

    def _travel(self, targets: list[XY], colour: str) -> bool:
        """Returns whether it got there."""
        distances = self._flood(targets, allow_unknown=True)
        while True:
            self._check_reset()
            self._paint(self.point, colour)
            self._look()
            if distances[self.point] in (0, UNREACHABLE):
                return self.point in targets
            if ways := [*self._map.downhill(distances, self.point, allow_unknown=True)]:
                self._go(min(ways, key=lambda way: len(TURNS[(way - self.heading) % 8])), 1)
            else:
                distances = self._flood(targets, allow_unknown=True)

    def _look(self) -> None:
        """Note the walls round a cell, on the first visit."""
        if self.point not in self._visited:
            self._visited.add(self.point)
            for query, eighths in SENSORS.items():
                heading, is_wall = (self.heading + eighths) % 8, self._ask(query) == "true"
                self._map.walls[_ahead(self.point, heading, 1)] = OCCUPIED if is_wall else FREE
                if is_wall:
                    self._ask(f"setWall {_cell(self.point)} {'nesw'[heading // 2]}")

    def _fast_run(self) -> None:
        distances = self._flood(self._goals, allow_unknown=False)
        # For each cell and heading at one distance from the goal: the fewest turns, and the way.
        best: dict[tuple[XY, int], tuple[int, bytes]] = {(self.point, self.heading): (0, b"")}
        for _ in range(distances[self.point]):
            best, before = {}, best
            for (point, heading), (turns, way) in before.items():
                for onward in self._map.downhill(distances, point, allow_unknown=False):
                    option = turns + (onward != heading), way + bytes([onward])
                    state = _ahead(point, onward, 2), onward
                    best[state] = min(option, best.get(state, option))
        _, way = min(best.values())
        if not way:
            self._ask("turnRight")  # the start is the goal, but mms looks only after an action
        self._paint(self.point, RACED)
        for heading, straight in groupby(way):
            self._check_reset()
            cells = len([*straight])
            self._go(heading, cells)
            for behind in range(cells):
                self._paint(_ahead(self.point, heading, -2 * behind), RACED)

    def _go(self, heading: int, cells: int) -> None:
        for turn in TURNS[(heading - self.heading) % 8]:
            self._ask(turn)
        self._ask(f"moveForward {cells}")
        self.point, self.heading = _ahead(self.point, heading, 2 * cells), heading

    def _check_reset(self) -> None:
        if self._ask("wasReset") == "true":
            raise _WasReset

    def _flood(self, targets: list[XY], allow_unknown: bool) -> Distances:
        if allow_unknown and not self._shows_numbers:
            return self._map.flood_route(self.point, targets)
        distances = self._map.flood(targets, allow_unknown)
        if self._shows_numbers:
            for x, y in np.argwhere(distances != self._shown).tolist():
                number = distances[x, y]
                self._ask(f"setText {_cell((x, y))} {number if number < UNREACHABLE else ''}")
            self._shown = distances
        return distances

    def _paint(self, point: XY, colour: str) -> None:
        self._ask(f"setColor {_cell(point)} {colour}")


def _cell(point: XY) -> str:
    return f"{point[0] // 2} {point[1] // 2}"
