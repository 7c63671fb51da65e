"""Seeded mazes as geometry, in units of one cell, and the judge of a route through one."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass
class TrueMaze:
    walls: np.ndarray  # (n, 2, 2): the two ends of each wall, as x and y
    outline: np.ndarray  # the outer wall's pieces, with those taken out for openings
    ends: np.ndarray  # (2, 2): the middles of the two openings, or of the two marked cells
    outwards: np.ndarray  # (2, 2): unit vectors out of the openings

    def fault(self, points, either_way, slack=0.0):
        """What is wrong with a route of (n, 2) points, or None."""
        misses = [np.hypot(*(points[[0, -1]] - e).T).max() for e in (self.ends, self.ends[::-1])]
        if min(misses[: 1 + either_way]) > 1 + slack:
            return "wrong ends"
        if self._passes_a_wall(points):
            return "through a wall"
        some = points[:: len(points) // 500 + 1]
        outside = crossings(some, some + np.array([1e3, 0.123]), self.outline).sum(axis=1) % 2 == 0
        from_ends = np.linalg.norm(some[outside, None] - self.ends, axis=2).min(axis=1)
        return "round the outside" if (from_ends > 0.8 + slack).sum() > 1 else None

    def _passes_a_wall(self, points):
        """A hairline's pixels stray from the true line, so the route may cross that and return."""
        hits = []
        for piece in np.array_split(np.arange(len(points) - 1), len(points) // 500 + 1):
            steps, walls = np.nonzero(crossings(points[piece], points[piece + 1], self.walls))
            hits += zip(piece[steps], np.diff(self.walls[walls], axis=1)[:, 0], strict=True)
        return len(hits) % 2 or any(
            back - out > 3 or not np.allclose(one, other)
            for (out, one), (back, other) in zip(hits[::2], hits[1::2], strict=True)
        )


def crossings(first, second, segments):
    """Whether each step from `first` to `second` crosses each segment."""

    def side(a, b, c):
        u, v = b - a, c - a
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0] > 0

    p, q, a, b = first[:, None], second[:, None], segments[None, :, 0], segments[None, :, 1]
    return (side(p, q, a) != side(p, q, b)) & (side(a, b, p) != side(a, b, q))


def squares(n, m):
    return [[(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] for y in range(n) for x in range(m)]


def cross(n, m):
    """A concave outline."""
    n, m = max(n, 9), max(m, 9)
    middle = [range(side // 3, side - side // 3) for side in (m, n)]
    return [c for c in squares(n, m) if c[0][0] in middle[0] or c[0][1] in middle[1]]


def hexagons(n, m):
    angles = np.radians(np.arange(30, 390, 60))
    corners = np.column_stack((np.cos(angles), np.sin(angles)))
    return [
        corners + np.array((3**0.5 * (x + y % 2 / 2), 1.5 * y)) for y in range(n) for x in range(m)
    ]


def rings(n, _):
    def arc(radius, first, last):
        turns = np.linspace(first, last, round(abs(last - first) * 192) + 1) * math.tau
        return [(radius * math.cos(turn), radius * math.sin(turn)) for turn in turns]

    cells = [arc(1, 0, 1)[:-1]]
    for ring in range(1, max(3, n // 2 + 1)):
        count = 6 * 2 ** int(math.log2(ring))
        for first, last in pairwise(np.linspace(0, 1, count + 1)):
            cells.append(arc(ring, first, last) + arc(ring + 1, last, first))
    return cells


def make_maze(random, cells, ends="openings", loops=0.0):
    """A maze on these polygons. Its `ends` are "openings", "corners" or "cells"."""
    sides = defaultdict(list)
    for index, cell in enumerate(cells):
        corners = [(round(x, 5) + 0.0, round(y, 5) + 0.0) for x, y in cell]
        for edge in pairwise([*corners, corners[0]]):
            sides[tuple(sorted(edge))].append(index)
    borders = defaultdict(list)  # by pair of cells, or by the one cell on the outline
    for edge, owners in sides.items():
        borders[tuple(owners)].append(edge)
    opened = _carve(random, [pair for pair in borders if len(pair) == 2], loops)
    outer = [pair for pair in borders if len(pair) == 1]
    outline = [edge for pair in outer for edge in borders[pair]]
    walls = {edge for pair in borders.keys() - opened for edge in borders[pair]}
    centres = np.array([np.mean(cell, axis=0) for cell in cells])
    first = outer[0 if ends == "corners" else random.integers(len(outer))][0]
    far = sorted(outer, key=lambda pair: -math.dist(centres[pair[0]], centres[first]))
    places, outwards = [], []
    for cell in first, far[0 if ends == "corners" else random.integers(len(far) // 2)][0]:
        gap = borders[cell,]
        if ends != "corners" and math.dist(*gap[0]) > 0.9:
            gap = [gap[random.integers(len(gap))]]
        middle = np.mean(gap, axis=(0, 1))
        places.append(centres[cell] if ends == "cells" else middle)
        outwards.append((middle - centres[cell]) / (math.dist(middle, centres[cell]) + 1e-9))
        if ends != "cells":
            walls -= set(gap)
    return TrueMaze(*map(np.array, (sorted(walls), outline, places, outwards)))


def _carve(random, pairs, loops):
    """A spanning tree, from long winding corridors to many short ones, and some loops."""
    neighbours = defaultdict(list)
    for a, b in pairs:
        neighbours[a].append(b)
        neighbours[b].append(a)
    winding, active, seen, opened = random.choice([1, 1, 0.8, 0]), [0], {0}, set()
    while active:
        index = -1 if random.random() < winding else random.integers(len(active))
        if fresh := [cell for cell in neighbours[active[index]] if cell not in seen]:
            cell = fresh[random.integers(len(fresh))]
            opened.add(tuple(sorted((active[index], cell))))
            seen.add(cell)
            active.append(cell)
        else:
            active.pop(index)
    return opened | {pair for pair in pairs if random.random() < loops}
