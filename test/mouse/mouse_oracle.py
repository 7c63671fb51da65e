"""Seeded mazes and command streams, and a second implementation of the protocol's rules.

The oracle shares nothing with the product: it keeps walls by cell and side, holds the mouse as
a complex number of cells, and works the statistics out afresh from a list of what happened.
"""

import cmath
import math
import random

SIDES = {"n": 1j, "e": 1, "s": -1j, "w": -1}
LOOKS = {
    **{"Front": 0, "Left": 90, "Back": 180, "Right": -90},
    **{"FrontLeft": 45, "BackLeft": 135, "FrontRight": -45, "BackRight": -135},
}
TURNS = {"Left": 90, "Left90": 90, "Left45": 45, "Right": -90, "Right90": -90, "Right45": -45}
MEASURES = "distance", "turns", "effective-distance"
STATS = [f"{a}-{b}" for a in ("total", "best-run", "current-run") for b in MEASURES] + ["score"]


def random_walls(seed, width, height, density):
    """The middle of each wall, where the centre of cell (x, y) is x + iy."""
    rng, walls = random.Random(seed), set()
    for x in range(-1, width):
        for y in range(-1, height):
            if y >= 0 and (x in (-1, width - 1) or rng.random() < density):
                walls.add(complex(x + 0.5, y))
            if x >= 0 and (y in (-1, height - 1) or rng.random() < density):
                walls.add(complex(x, y + 0.5))
    return walls


def num_text(walls, width, height):
    def line(x, y):
        numbers = x, y, *(int(complex(x, y) + way / 2 in walls) for way in SIDES.values())
        return " ".join(map(str, numbers)) + "\n"

    return "".join(line(x, y) for x in range(width) for y in range(height))


def random_commands(seed, count):
    rng = random.Random(seed)
    kinds = {
        lambda: rng.choice(["moveForward", "moveForwardHalf"]): 25,
        lambda: f"{rng.choice(['moveForward', 'moveForwardHalf'])} {rng.randint(-1, 5)}": 15,
        lambda: f"turn{rng.choice([*TURNS])}": 30,
        lambda: f"wall{rng.choice([*LOOKS])}": 8,
        lambda: f"wall{rng.choice([*LOOKS])} {rng.randint(-1, 6)}": 8,
        lambda: f"getStat {rng.choice(STATS)}": 20,
        lambda: rng.choice(["ackReset", "wasReset", "mazeWidth", "mazeHeight"]): 4,
    }
    return [make() for make in rng.choices([*kinds], [*kinds.values()], k=count)]


class Oracle:
    def __init__(self, walls, width, height):
        self.walls, self.width, self.height = walls, width, height
        self.place, self.degrees = 0j, 90
        self.everything, self.run, self.finished = [], [], []
        self.in_run = self.owes_penalty = False

    def answer(self, line):
        name, *rest = line.split()
        if name == "getStat":
            return f"{self.stat(rest[0]):g}"
        count = int(rest[0]) if rest else 1
        if name.startswith("wall"):
            count = max(count, 1)
            return str(len(self.way(self.degrees + LOOKS[name[4:]], count)) < count).lower()
        if name.startswith("move"):
            return self.move(count if name.endswith("Half") else 2 * count)
        if name.startswith("turn"):
            self.degrees += TURNS[name[4:]]
            return self.charge((0, 1, 0))
        if name == "ackReset":
            self.place, self.degrees, self.in_run, self.owes_penalty = 0j, 90, False, True
            return "ack"
        return str({"mazeWidth": self.width, "mazeHeight": self.height, "wasReset": "false"}[name])

    def way(self, degrees, count):
        unit = cmath.rect(1, math.radians(degrees))
        step, places = complex(round(unit.real), round(unit.imag)) / 2, []
        for number in range(1, count + 1):
            place = self.place + number * step
            if place in self.walls or (place.real % 1 and place.imag % 1):
                break
            places.append(place)
        return places

    def cell(self):
        return math.ceil(self.place.real), math.ceil(self.place.imag)

    def move(self, count):
        if not (way := self.way(self.degrees, count)):
            return "crash"
        if self.cell() == (0, 0):
            penalty = (0, 0, 15 * self.owes_penalty)
            self.run, self.in_run, self.owes_penalty = [penalty], True, False
            self.everything.append(penalty)
        self.place = way[-1]
        self.charge((count, 0, min(count, 2) + max(count - 2, 0) / 2))
        return "ack" if len(way) == count else "crash"

    def charge(self, amounts):
        self.everything.append(amounts)
        if self.in_run:
            self.run.append(amounts)
        x, y = self.cell()
        if abs(x - (self.width - 1) / 2) < 1 and abs(y - (self.height - 1) / 2) < 1:
            self.finished.append(summed(self.run))
            self.in_run = False
        self.in_run &= (x, y) != (0, 0)
        return "ack"

    def stat(self, name):
        total = summed(self.everything)
        best = min(self.finished, key=lambda run: sum(run[1:]), default=None)
        if name == "score":
            return sum(best[1:]) + sum(total[1:]) / 10 if best else 2000
        return [*total, *(best or (-1, -1, -1)), *summed(self.run)][STATS.index(name)]


def summed(charges):
    return [sum(column) for column in zip((0, 0, 0), *charges, strict=True)]
