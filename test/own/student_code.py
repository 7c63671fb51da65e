"""Searches as students write them."""

import heapq
from collections import deque


def path_to(cell, parents):
    path = []
    while cell is not None:
        path.append(cell)
        cell = parents[cell]
    return path[::-1]


def bfs(maze):
    queue, parents = deque([maze.start]), {maze.start: None}
    while queue:
        cell = queue.popleft()
        if maze.is_goal(cell):
            return path_to(cell, parents)
        for other in maze.neighbours(cell):
            if other not in parents:
                parents[other] = cell
                queue.append(other)
    return None


def astar(maze):
    heap, cost, parents = [(0, 0, maze.start)], {maze.start: 0}, {maze.start: None}
    while heap:
        _, g, cell = heapq.heappop(heap)
        if maze.is_goal(cell):
            return path_to(cell, parents)
        if g > cost[cell]:
            continue
        for other in maze.neighbors(cell):
            new = g + maze.cost(cell, other)
            if new < cost.get(other, float("inf")):
                cost[other], parents[other] = new, cell
                heapq.heappush(heap, (new + maze.heuristic(other), new, other))
    return []


def recursive_dfs(maze):
    seen = set()

    def visit(cell):
        seen.add(cell)
        if maze.is_goal(cell):
            return [cell]
        for other in maze.neighbours(cell):
            if other not in seen and (rest := visit(other)):
                rest.append(cell)
                return rest
        return None

    path = visit(maze.start)
    return path and reversed(path)


def right_hand(maze):
    cell, heading = maze.start, 0
    yield cell
    while not maze.is_goal(cell):
        for turn in (1, 0, 3, 2):
            if ahead := maze.step(cell, "NESW"[(heading + turn) % 4]):
                cell, heading = ahead, (heading + turn) % 4
                break
        yield cell
