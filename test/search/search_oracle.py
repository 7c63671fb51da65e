"""Slow and plain versions of the searches, written without gridpilot, and maps to try them on."""

import heapq
import itertools
import math

import numpy as np

STEPS = {
    4: [(-1, 0), (0, 1), (1, 0), (0, -1)],
    8: [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c],
    "knight": [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)],
}
SHAPES = [(1, 1), (1, 40), (40, 1), (2, 2), (9, 9), (20, 23), (5, 63), (64, 5), (6, 65), (4, 300)]


def neighbours(blocked, cell, moves):
    rows, cols = blocked.shape
    row, col = cell
    for down, across in STEPS[moves]:
        r, c = row + down, col + across
        if not (0 <= r < rows and 0 <= c < cols) or blocked[r, c]:
            continue
        if abs(down) != abs(across) or not (blocked[r, col] or blocked[row, c]):
            yield r, c


def dijkstra(blocked, start, moves, count_moves=False):
    """The distance to every cell that can be reached."""
    distances, frontier = {}, [(0.0, start)]
    while frontier:
        distance, cell = heapq.heappop(frontier)
        if cell not in distances:
            distances[cell] = distance
            for near in neighbours(blocked, cell, moves):
                cost = 1 if count_moves else math.dist(cell, near)
                heapq.heappush(frontier, (distance + cost, near))
    return distances


def assert_legal(blocked, route, start, goals, moves):
    cells = [tuple(cell) for cell in route.cells.tolist()]
    assert cells[0] == start
    assert cells[-1] in goals
    for cell, following in itertools.pairwise(cells):
        assert following in neighbours(blocked, cell, moves)


def clearance(blocked, to_edge=True):
    """From every centre to the nearest wall, by trying them all."""
    walls = np.argwhere(np.pad(blocked, 1, constant_values=to_edge)) - 1
    gaps = np.abs(np.argwhere(np.ones_like(blocked))[:, None] - walls) - (0.5 if to_edge else 0)
    distances = np.linalg.norm(gaps.clip(0), axis=2)
    return distances.min(axis=1, initial=np.inf).reshape(blocked.shape)


def random_maps(seed, shapes=SHAPES, densities=(0.0, 0.03, 0.2, 0.4)):
    """Maps with a free cell or more, each with its free cells in random order."""
    rng = np.random.default_rng(seed)
    for shape in shapes:
        for density in densities:
            blocked = rng.random(shape) < density
            if not blocked.all():
                yield blocked, [tuple(c) for c in rng.permutation(np.argwhere(~blocked)).tolist()]


def drawn(text):
    """The walls, start and goal of a maze drawn with #, S and G, with rows parted by spaces."""
    marks = np.array([list(row) for row in text.split()])
    start, goal = (tuple(np.argwhere(marks == mark)[0].tolist()) for mark in "SG")
    return marks == "#", start, goal
