"""Works out what a maze's symbols mean.

Each symbol has candidate roles: `#` is always a wall, while `*` may be a wall or a goal. A symbol
with several candidates is ambiguous. A reading assigns one role to every symbol. All readings are
listed, rules filter them, and the file is accepted only if exactly one remains.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import product

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.legend import FLOOR, GOAL, START, UNKNOWN_ROLE, WALL, legend_option
from gridpilot.formats.table import NUMBER, Table
from gridpilot.grid.grid import Cell

Reading = dict[str, str]  # the role of each symbol

ANY = (WALL, FLOOR, GOAL, START)
USUAL_ROLES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys("#%|\u2588\u2593\u2592\u25a0\u2b1b", (WALL,)),
    **dict.fromkeys(" .\u00b7\u2219\u22c5\u30fb\u25a1\u2b1c", (FLOOR,)),
    **dict.fromkeys(map(chr, range(0x2500, 0x2580)), (WALL,)),  # box-drawing lines
    **dict.fromkeys("*XT", (WALL, GOAL)),
    **dict.fromkeys("APR", (START,)),
    **dict.fromkeys("-_", (FLOOR, WALL)),
    "S": (START,),
    "G": (GOAL,),
    "E": (GOAL,),
    "F": (GOAL, FLOOR),
    "$": (GOAL,),
    "W": (WALL,),
    "+": (WALL,),
    "B": (WALL, GOAL, START),
    "@": (WALL, START),
    "?": (UNKNOWN_ROLE,),
}
ROS_VALUES = {"0": FLOOR, "100": WALL, "-1": UNKNOWN_ROLE}
MAX_AMBIGUOUS = 5  # a limit on the readings to list; more could not all get distinct roles
MAX_GOALS = 9  # an ambiguous symbol in more cells than this is wall or floor, not a goal


def read_notation(
    table: Table, legend: dict[str, str], start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """The role of each symbol in the table. Raises BadInput unless exactly one reading fits."""
    counts = table.counts()
    given = {role: s for role, cell in ((START, start), (GOAL, goal)) if (s := table.at(cell))}
    ends = list(given.values())
    options, ambiguous = _candidate_roles(table, counts, legend, ends)
    _check_numbers(table, counts, ambiguous, ends)
    readings = []
    if len(ambiguous) <= MAX_AMBIGUOUS:
        readings = [dict(zip(options, roles, strict=True)) for roles in product(*options.values())]
    # An ambiguous symbol never shares its role: if `#` is the wall, `*` is not a wall too.
    readings = [r for r in readings if all([*r.values()].count(r[s]) == 1 for s in ambiguous)]
    # If it is in several cells, it can be the goal only if the maze has a wall symbol and
    # `goal`, if given, is one of those cells.
    for symbol in (symbol for symbol in ambiguous if counts[symbol] > 1):
        wanted = given.get(GOAL, symbol) == symbol
        readings = [r for r in readings if r[symbol] != GOAL or (wanted and WALL in r.values())]
    if not readings:
        symbol = min(
            ambiguous, key=lambda s: (bool(options[s]), table.name(s) in USUAL_ROLES, counts[s])
        )
        name = table.name(symbol)
        roles = ANY if counts[symbol] == 1 else (WALL, FLOOR, GOAL)
        choices = " or ".join(legend_option({name: role}) for role in roles)
        raise BadLine(table.line_of(symbol), f"cannot tell what {name!r} means; say {choices}")

    def prefer(test: Callable[[Reading], object]) -> None:
        """Keep the readings that pass `test`, unless none does."""
        readings[:] = [reading for reading in readings if test(reading)] or readings

    prefer(lambda r: FLOOR in r.values())
    if ring := _outer_wall(table, counts, ends):
        prefer(lambda r: r[ring] == WALL)
    prefer(lambda r: all(r[end] != WALL for end in ends))
    prefer(lambda r: all(counts[s] == 1 for s in ambiguous if r[s] == GOAL))
    # A symbol found only at the given start is the start mark, and no ambiguous symbol
    # elsewhere is. The same holds for the goal.
    prefer(lambda r: all(r[s] == role for role, s in given.items() if counts[s] == 1))
    prefer(lambda r: all(given.get(r[s], s) == s for s in ambiguous))
    if (start is not None or any(START in r.values() for r in readings)) and goal is None:
        prefer(lambda r: GOAL in r.values())
    if start is not None and goal is not None:  # the marks no longer matter, only the walls
        readings = list({tuple(s for s in r if r[s] == WALL): r for r in readings[::-1]}.values())
    if len(readings) > 1:
        raise _ambiguity_error(table, ambiguous, readings)
    return readings[0]


def _candidate_roles(
    table: Table, counts: dict[str, int], legend: dict[str, str], ends: list[str]
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """Each symbol's candidate roles, given how often it occurs, and the ambiguous symbols."""
    names = {table.name(symbol) for symbol in counts}
    if "100" in names and names <= {*ROS_VALUES, "S", "G"} and not legend:
        legend = ROS_VALUES
    # Where every cell is one character, wall=#X means that both `#` and `X` are walls.
    spread = {s: r for name, r in legend.items() if not NUMBER.fullmatch(name) for s in name}
    legend = ({} if table.names else spread) | legend
    options, ambiguous = {}, []
    for symbol, count in counts.items():
        name = table.name(symbol)
        roles = USUAL_ROLES.get(name, ANY)
        if name in legend:
            roles = (legend[name],)
        elif name == "." and count == 1 and " " in names and not names & set("GTE"):
            roles = (GOAL,)  # Pac-Man's food
        elif name in "-_" and names & {"+", "|"}:
            roles = (WALL,)
        elif name == "T" and count == 1 and "G" not in names:
            roles = (GOAL,)
        elif name == "E" and ("G" in names or count > MAX_GOALS):
            roles = ANY  # the entrance, perhaps, or "empty"
        elif name in "APR" and ("S" in names or START in legend.values() or count > 1):
            roles = ANY
        if len(roles) > 1:
            ambiguous.append(symbol)
            unrecognised = (
                name not in USUAL_ROLES and not NUMBER.fullmatch(name) and symbol not in ends
            )
            most = {START: 1, GOAL: MAX_GOALS if name in "*T" or NUMBER.fullmatch(name) else 1}
            if unrecognised:  # more likely a typing error than a start or goal
                most = {START: 0, GOAL: 0}
            roles = tuple(role for role in roles if count <= most.get(role, count))
        if roles == (START,) and count > 1:
            raise BadLine(table.line_of(symbol, 1), f"a second start {name!r}; a maze has one")
        options[symbol] = roles
    return options, ambiguous


def _check_numbers(
    table: Table, counts: dict[str, int], ambiguous: list[str], ends: list[str]
) -> None:
    """Refuse a stray value, such as #DIV/0! or NaN, in a grid of numbers."""
    numbers = [symbol for symbol in counts if NUMBER.fullmatch(table.name(symbol))]
    if 2 * sum(counts[symbol] for symbol in numbers) <= sum(counts.values()):
        return
    for symbol in ambiguous:
        name = table.name(symbol)
        if symbol in numbers or name in USUAL_ROLES or (symbol in ends and name.isalpha()):
            continue
        if len(numbers) > 1 or counts[symbol] == 1:  # otherwise it may well be the wall
            raise BadLine(
                table.line_of(symbol),
                f"cell {table.find(symbol)[0]} holds {name!r}, which is not a number; "
                f"correct it, or say what it means, as in {legend_option({name: WALL})}",
            )


def _outer_wall(table: Table, counts: dict[str, int], ends: list[str]) -> str | None:
    """The symbol that fills the border, but for two openings, and at most half of the inside."""
    rows, cols = table.shape
    if min(rows, cols) < 4:
        return None
    sides = "".join(text[0] + text[-1] for _, text in table.rows[1:-1])
    border = table.rows[0].text + table.rows[-1].text + sides
    ring, length = Counter(border).most_common(1)[0]
    inside = counts[ring] - length
    small = min(rows, cols) < 6
    if length < len(border) - (0 if small else 2) or 2 * inside > (rows - 2) * (cols - 2):
        return None
    # Floor around a large obstacle looks the same. A start or goal on that symbol suggests floor.
    if ends and set(ends) == {ring} and (small or ring == "0"):
        return None
    return ring if inside or ring != "0" else None


def _ambiguity_error(table: Table, ambiguous: list[str], readings: list[Reading]) -> BadInput:
    undecided = [s for s in ambiguous if len({reading[s] for reading in readings}) > 1]
    candidates = "; ".join(
        f"{table.name(s)!r} could be {' or '.join(dict.fromkeys(r[s] for r in readings))}"
        for s in undecided
    )
    # Suggest the usual convention first, in which the lowest number is the floor.
    readings = sorted(readings, key=lambda r: [r[s] != FLOOR for s in r])
    choices = [legend_option({table.name(s): r[s] for s in ambiguous}) for r in readings[:4]]
    return BadLine(
        table.line_of(undecided[0]),
        f"the notation is ambiguous: {candidates}. Say which with one of:\n  "
        + "\n  ".join(choices),
    )
