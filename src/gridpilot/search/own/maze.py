"""The maze that a user's own search is given. It notes each cell that the search looks from."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Protocol

Node = Any  # a (row, col), or the name of a graph's node


class Problem(Protocol):
    """What lies behind a Maze: a grid or a graph, with a start and goals."""

    start: Node
    goals: tuple[Node, ...]
    size: int  # how many nodes there are

    def node(self, value: object) -> Hashable:
        """`value` as a node that can be entered. Raises ValueError, saying why it is none."""

    def moves(self, node: Node) -> dict[Node, float]:
        """The neighbours of a node, in the order to try them, and the cost of moving to each."""

    def why_no_move(self, node: Node, other: Node) -> str:
        """Why `other` is no neighbour of `node`."""

    def toward(self, node: Node, direction: str) -> Node:
        """What lies one move away in a direction, be it open or not. Raises ValueError."""

    def heuristic(self, node: Node) -> float: ...

    def least_cost(self, node: Node) -> float:
        """The cost of the cheapest route from a node to a goal; infinite if there is none."""


class OutOfBudget(BaseException):
    """Raised inside a user's code to stop it. It is no Exception, which they may well catch."""


class Maze:
    """A search is a function that takes a Maze, and returns a list of cells or None.

    A cell is (row, col), with row 0 at the top; in a graph it is a node's name.

    Attributes:
        start: the cell to start from.
        goals: the cells of which any one is to be reached.
    """

    def __init__(self, problem: Problem, looks: Looks) -> None:
        self.start, self.goals = problem.start, problem.goals
        self._problem, self._looks, self._goals = problem, looks, frozenset(problem.goals)

    @property
    def goal(self) -> Node:
        """The first of `goals`."""
        return self.goals[0]

    def is_goal(self, cell: Node) -> bool:
        return self._problem.node(cell) in self._goals

    def neighbours(self, cell: Node) -> list[Node]:
        """The cells that are one move away, in the order that was chosen; by default N, E, S, W."""
        return list(self._looks.look_from(self._problem.node(cell)))

    neighbors = neighbours

    def step(self, cell: Node, direction: str) -> Node | None:
        """The neighbour in a direction such as "N", or None if a wall is in the way."""
        cell = self._problem.node(cell)
        other = self._problem.toward(cell, direction)
        self._looks.has_stepped = True
        return other if other in self._looks.look_from(cell) else None

    def cost(self, cell: Node, neighbour: Node) -> float:
        """The cost of one move: its length, times the terrain's cost; or an edge's weight."""
        cell, neighbour = self._problem.node(cell), self._problem.node(neighbour)
        cost = self._looks.moves_of(cell).get(neighbour)
        if cost is None:
            why = self._problem.why_no_move(cell, neighbour)
            raise ValueError(f"no move leads from {cell} to {neighbour}: {why}")
        return cost

    def heuristic(self, cell: Node) -> float:
        """An estimate of the cost from a cell to a goal, as our own A* would use."""
        return self._problem.heuristic(self._problem.node(cell))

    def __repr__(self) -> str:
        return f"<Maze from {self.start} to {' or '.join(map(str, self.goals[:4]))}>"


class Looks:
    """The cells whose neighbours a search asked for, which is all that is seen of it from outside.

    Attributes:
        order: those cells. Several questions in a row about one cell count as one look.
        explored: the same as a set.
        largest_frontier: the most cells that had been shown to the search and not looked from.
        has_stepped: whether it has asked for a direction, as a wall follower does.
    """

    def __init__(self, problem: Problem, max_tries: int) -> None:
        self.order: list[Node] = []
        self.explored: set[Node] = set()
        self.largest_frontier, self.has_stepped = 1, False
        self._problem, self._max_tries = problem, max_tries
        self._seen = {problem.start}
        self._moves: dict[Node, float] = {}  # from the cell of the last look

    def look_from(self, cell: Node) -> dict[Node, float]:
        """The moves from a cell. Raises OutOfBudget after `max_tries` looks."""
        if not self.order or cell != self.order[-1]:
            if len(self.order) >= self._max_tries:
                raise OutOfBudget
            self._moves = self._problem.moves(cell)
            self.order.append(cell)
            self.explored.add(cell)
            self._seen.add(cell)
            self._seen.update(self._moves)
            waiting = len(self._seen) - len(self.explored)
            self.largest_frontier = max(self.largest_frontier, waiting)
        return self._moves

    def moves_of(self, cell: Node) -> dict[Node, float]:
        """The moves from a cell, without counting that as a look."""
        return self._moves if self.order and cell == self.order[-1] else self._problem.moves(cell)
