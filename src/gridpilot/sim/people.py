"""People who walk about near the robot, and take little notice of it."""

from __future__ import annotations

import cmath
import random
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from gridpilot.errors import GridpilotError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.search.planner import Planner

RADIUS = 0.18  # m; a person is a disc
ELBOW_ROOM = 0.22  # m from a person's centre to the walls
SPEEDS = 0.4, 1.2  # m/s
LONGEST_PAUSE = 3.0  # s between two walks
ROAMING = 5.0  # m from the robot within which a walk ends, so that even in a large map they meet
NEAREST_START = 1.0  # m from the robot
PERSONAL_SPACE = 0.1  # m from the robot's body at which a person stops
FORBEARANCE = 1.5  # s for which a person waits for the robot, before stepping aside


@dataclass
class Person:
    place: complex
    way: deque[complex] = field(default_factory=deque)
    speed: float = 0.0
    pause: float = 0.0
    held_up: float = 0.0


class Crowd:
    """Nobody steps into the robot, but they do step right in front of it."""

    def __init__(self, grid: Grid, count: int, start: Pose, robot_radius: float, seed: int) -> None:
        self._rng = random.Random(f"people {seed}")
        self._grid, self._too_near = grid, robot_radius + RADIUS + PERSONAL_SPACE
        self._planner = Planner(grid, "astar", 8, ELBOW_ROOM)
        robot = complex(start.x, start.y)
        places = (self._place_near(robot) for _ in range(100 * count))
        apart = (p for p in places if p is not None and abs(p - robot) > NEAREST_START)
        self.people = [Person(place) for _, place in zip(range(count), apart, strict=False)]

    def advance(self, dt: float, robot: complex) -> None:
        for person in self.people:
            if person.pause > 0:
                person.pause -= dt
            elif person.way:
                self._walk(person, dt, robot)
            else:
                self._set_off(person, robot)

    def _walk(self, person: Person, dt: float, robot: complex) -> None:
        ahead = person.way[0] - person.place
        stride = min(person.speed * dt, abs(ahead))
        place = person.place + (ahead / abs(ahead) * stride if stride else 0)
        if abs(place - robot) < min(self._too_near, abs(person.place - robot)):
            person.held_up += dt
            if person.held_up > FORBEARANCE:
                person.way = deque(self._step_aside(person.place, robot))
            return
        person.place, person.held_up = place, 0.0
        if stride == abs(ahead):
            person.way.popleft()
            person.pause = 0.0 if person.way else self._rng.uniform(0, LONGEST_PAUSE)

    def _step_aside(self, place: complex, robot: complex) -> list[complex]:
        """The end of a short walk that leads no nearer to the robot, if there is room for one."""
        away = (place - robot) / abs(place - robot) * cmath.rect(1, self._rng.uniform(-1.5, 1.5))
        steps = [place + away * distance for distance in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)]
        return steps[-1:] if self._planner.passable(list(map(self._cell, steps))).all() else []

    def _set_off(self, person: Person, robot: complex) -> None:
        grid, target = self._grid, self._place_near(robot)
        if target is None:
            return
        try:
            route = self._planner.plan(self._cell(person.place), self._cell(target))
        except GridpilotError:
            return
        person.way.extend(
            grid.cells_to_world(route.corners[1:]).view(np.complex128).ravel().tolist()
        )
        person.speed = self._rng.uniform(*SPEEDS)

    def _place_near(self, robot: complex) -> complex | None:
        """A random place, if a person fits there."""
        place = robot + ROAMING * complex(self._rng.uniform(-1, 1), self._rng.uniform(-1, 1))
        return place if self._planner.passable([self._cell(place)])[0] else None

    def _cell(self, place: complex) -> tuple[int, int]:
        return self._grid.world_to_cell(place.real, place.imag)
