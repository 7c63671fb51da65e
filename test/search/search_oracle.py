"""Slow and plain versions of the searches, written without gridpilot, and maps to try them on."""

import heapq
import itertools
import math
from decimal import Decimal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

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


def move_cost(costs, cell, near, diagonal=2**0.5):
    return costs[near] * (diagonal if abs(cell[0] - near[0]) == abs(cell[1] - near[1]) else 1)


def cheapest_costs(costs, start, moves):
    """By SciPy, the cost of reaching each cell of a terrain; infinite if there is no way."""
    blocked, number = costs == 0, np.arange(costs.size).reshape(costs.shape)
    edges = [
        (move_cost(costs, cell, near), number[cell], number[near])
        for cell in map(tuple, np.argwhere(~blocked).tolist())
        for near in neighbours(blocked, cell, moves)
    ]
    weights, *ends = np.array(edges).reshape(-1, 3).T
    graph = sparse.csr_matrix((weights, np.intc(ends)), shape=(costs.size,) * 2)
    return csgraph.dijkstra(graph, indices=number[start]).reshape(costs.shape)


def hand_trace(costs, start, goal, moves, algorithm, heuristic, weight):
    """The cells that a best-first search explores, by the rules of docs/searches.md."""
    root_2 = Decimal(2).sqrt()
    costs = np.vectorize(Decimal)(costs.astype(float))
    lowest = min(cost for cost in costs.flat if cost)
    heuristic = {4: "manhattan", 8: "octile"}[moves] if heuristic == "auto" else heuristic

    def f(cell):
        short, long = sorted(abs(a - b) for a, b in zip(cell, goal, strict=True))
        h = (
            lowest
            * {
                "manhattan": long + short,
                "octile": long + (root_2 - 1) * short,
                "euclidean": Decimal(long**2 + short**2).sqrt(),
                "chebyshev": long,
                "zero": 0,
            }[heuristic]
        )
        return round(
            {"ucs": g[cell], "greedy": h}.get(algorithm, g[cell] + Decimal(weight) * h), 15
        )

    order = [*STEPS[4], (-1, 1), (-1, -1), (1, 1), (1, -1)]
    g, frontier, explored = {start: Decimal(0)}, [start], []
    while frontier and goal not in explored:
        cell = min(frontier if algorithm == "ucs" else frontier[::-1], key=f)
        frontier.remove(cell)
        explored.append(cell)
        around = neighbours(costs == 0, cell, moves)
        for near in sorted(around, key=lambda to: order.index((to[0] - cell[0], to[1] - cell[1]))):
            cost = g[cell] + move_cost(costs, cell, near, root_2)
            if near not in explored and (near not in g or cost < g[near] - Decimal("1e-15")):
                g[near] = cost
                frontier = [*(each for each in frontier if each != near), near]
    return explored


def textbook_iddfs(blocked, start, goal):
    """Recursive, and checking only the path for cycles. There must be a route."""

    def search(path, limit):
        if path[-1] == goal or not limit:
            return path if path[-1] == goal else None
        onward = (near for near in neighbours(blocked, path[-1], 4) if near not in path)
        return next(filter(None, (search([*path, near], limit - 1) for near in onward)), None)

    return next(filter(None, (search([start], limit) for limit in itertools.count())))
