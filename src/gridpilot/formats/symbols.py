"""The roles that each symbol of a text maze could have. `notation.py` chooses among them."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gridpilot.formats.legend import FLOOR, GOAL, START, UNKNOWN_ROLE, WALL
from gridpilot.formats.table import NUMBER

Roles = tuple[str, ...]

ANY_ROLE = (WALL, FLOOR, GOAL, START)  # of a number, and of a symbol that is not listed below
USUAL_ROLES: dict[str, Roles] = {
    **dict.fromkeys("#%W+|\u2588\u2593\u2592\u25a0\u2b1b", (WALL,)),  # and dark blocks
    **dict.fromkeys(map(chr, range(0x2500, 0x2580)), (WALL,)),  # box-drawing lines
    **dict.fromkeys(" .\u00b7\u2219\u22c5\u30fb\u25a1\u2b1c", (FLOOR,)),  # dots, white squares
    **dict.fromkeys("SAPR", (START,)),
    **dict.fromkeys("GE$", (GOAL,)),
    "?": (UNKNOWN_ROLE,),
    **dict.fromkeys("*XT", (WALL, GOAL)),
    **dict.fromkeys("-_", (FLOOR, WALL)),
    "F": (GOAL, FLOOR),
    "B": (WALL, GOAL, START),
    "@": (WALL, START),
}
MAX_GOALS = 9  # cells of `*`, `T`, `E` or a number; with more, they are wall or floor


def possible_roles(name: str, counts: Mapping[str, int], legend: Mapping[str, str]) -> Roles:
    """A symbol's usual roles, unless the legend or the maze's other symbols change them.

    `counts` has the number of cells of every symbol in the maze.
    """
    count, present = counts[name], counts.keys()
    if name in legend:
        return (legend[name],)
    if name == "." and count == 1 and " " in present and present.isdisjoint("GTE"):
        return (GOAL,)  # Pac-Man's food, where the floor is a space
    if name in ("-", "_") and not present.isdisjoint("+|"):
        return (WALL,)  # as in +--+
    if name == "T" and count == 1 and "G" not in present:
        return (GOAL,)  # the target; otherwise T may be a tree
    if name == "E" and ("G" in present or count > MAX_GOALS):
        return ANY_ROLE  # not the exit, so perhaps the entrance, or "empty"
    if name in ("A", "P", "R") and ("S" in present or START in legend.values() or count > 1):
        return ANY_ROLE  # something else is the start
    return USUAL_ROLES.get(name, ANY_ROLE)


def roles_that_fit(roles: Roles, name: str, count: int, given: Collection[str]) -> Roles:
    """Of an ambiguous symbol's roles, those that it can have if it fills `count` cells.

    `given` are the symbols in the cells that the user gave as the start and the goal.
    """
    is_number = bool(NUMBER.fullmatch(name))
    if not (is_number or name in USUAL_ROLES or name in given):
        most = {START: 0, GOAL: 0}  # a lone Q is more likely a typing error than a mark
    else:
        most = {START: 1, GOAL: MAX_GOALS if is_number or name in ("*", "T") else 1}
    return tuple(role for role in roles if count <= most.get(role, count))
