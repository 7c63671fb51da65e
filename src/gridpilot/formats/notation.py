"""Works out what a maze's symbols mean.

Each symbol has the roles that courses give it. Every way of sharing out those roles is a
reading; the evidence strikes readings out; and a file is read only if one is left.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import product

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.legend import FLOOR, GOAL, START, UNSEEN, WALL, legend_option
from gridpilot.formats.table import NUMBER, Table
from gridpilot.grid.grid import Cell

Reading = dict[str, str]  # the role of each symbol

ANY = (WALL, FLOOR, GOAL, START)
CUSTOMS: dict[str, tuple[str, ...]] = {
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
    "?": (UNSEEN,),
}
ROS_VALUES = {"0": FLOOR, "100": WALL, "-1": UNSEEN}
MAX_DOUBTS = 5  # symbols with several possible roles; a notation has four roles to share out
MAX_GOALS = 9  # more cells than this of a doubtful symbol are terrain, not goals


def read_notation(
    table: Table, legend: dict[str, str], start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """The role of each symbol on the table. Raises BadInput unless the evidence settles it."""
    counts = table.counts()
    given = {role: s for role, cell in ((START, start), (GOAL, goal)) if (s := table.at(cell))}
    ends = list(given.values())
    options, doubts = _options(table, counts, legend, ends)
    _check_numbers(table, counts, doubts, ends)
    readings = []
    if len(doubts) <= MAX_DOUBTS:
        readings = [dict(zip(options, roles, strict=True)) for roles in product(*options.values())]
    # A doubtful symbol can only take a role that no other symbol has.
    readings = [r for r in readings if all([*r.values()].count(r[s]) == 1 for s in doubts)]
    # It marks several goals only in a maze with walls, and not if the given goal is elsewhere.
    for symbol in (symbol for symbol in doubts if counts[symbol] > 1):
        wanted = given.get(GOAL, symbol) == symbol
        readings = [r for r in readings if r[symbol] != GOAL or (wanted and WALL in r.values())]
    if not readings:
        symbol = min(doubts, key=lambda s: (bool(options[s]), table.name(s) in CUSTOMS, counts[s]))
        name = table.name(symbol)
        roles = ANY if counts[symbol] == 1 else (WALL, FLOOR, GOAL)
        choices = " or ".join(legend_option({name: role}) for role in roles)
        raise BadLine(table.line_of(symbol), f"cannot tell what {name!r} means; say {choices}")

    def prefer(test: Callable[[Reading], object]) -> None:
        readings[:] = [reading for reading in readings if test(reading)] or readings

    prefer(lambda r: FLOOR in r.values())
    if ring := _outer_wall(table, counts, ends):
        prefer(lambda r: r[ring] == WALL)
    prefer(lambda r: all(r[end] != WALL for end in ends))
    prefer(lambda r: all(counts[s] == 1 for s in doubts if r[s] == GOAL))
    # A lone symbol under a given end marks that end, and no other symbol does.
    prefer(lambda r: all(r[s] == role for role, s in given.items() if counts[s] == 1))
    prefer(lambda r: all(given.get(r[s], s) == s for s in doubts))
    if (start is not None or any(START in r.values() for r in readings)) and goal is None:
        prefer(lambda r: GOAL in r.values())
    if start is not None and goal is not None:  # the marks no longer matter, only the walls
        readings = list({tuple(s for s in r if r[s] == WALL): r for r in readings[::-1]}.values())
    if len(readings) > 1:
        raise _ambiguous(table, doubts, readings)
    return readings[0]


def _options(
    table: Table, counts: dict[str, int], legend: dict[str, str], ends: list[str]
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The roles that each symbol's look and number allow, and the symbols that are in doubt."""
    names = {table.name(symbol) for symbol in counts}
    if "100" in names and names <= {*ROS_VALUES, "S", "G"} and not legend:
        legend = ROS_VALUES
    # An entry such as wall=#X that names no symbol of the file names several characters.
    spread = {s: r for name, r in legend.items() if not NUMBER.fullmatch(name) for s in name}
    legend = ({} if table.names else spread) | legend
    options, doubts = {}, []
    for symbol, count in counts.items():
        name = table.name(symbol)
        roles = CUSTOMS.get(name, ANY)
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
            doubts.append(symbol)
            strange = name not in CUSTOMS and not NUMBER.fullmatch(name) and symbol not in ends
            most = {START: 1, GOAL: MAX_GOALS if name in "*T" or NUMBER.fullmatch(name) else 1}
            if strange:  # more likely a slip of the pen than a mark
                most = {START: 0, GOAL: 0}
            roles = tuple(role for role in roles if count <= most.get(role, count))
        if roles == (START,) and count > 1:
            raise BadLine(table.line_of(symbol, 1), f"a second start {name!r}; a maze has one")
        options[symbol] = roles
    return options, doubts


def _check_numbers(
    table: Table, counts: dict[str, int], doubts: list[str], ends: list[str]
) -> None:
    """Refuse a stray value, such as #DIV/0! or NaN, in a grid of numbers."""
    numbers = [symbol for symbol in counts if NUMBER.fullmatch(table.name(symbol))]
    if 2 * sum(counts[symbol] for symbol in numbers) <= sum(counts.values()):
        return
    for symbol in doubts:
        name = table.name(symbol)
        if symbol in numbers or name in CUSTOMS or (symbol in ends and name.isalpha()):
            continue
        if len(numbers) > 1 or counts[symbol] == 1:  # otherwise it may well be the wall
            raise BadLine(
                table.line_of(symbol),
                f"cell {table.find(symbol)[0]} holds {name!r}, which is not a number; "
                f"correct it, or say what it means, as in {legend_option({name: WALL})}",
            )


def _outer_wall(table: Table, counts: dict[str, int], ends: list[str]) -> str | None:
    """The symbol that rings the maze, but for two openings, and is the rarer one inside."""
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
    # Open floor round a large obstacle looks the same; there, the robot stands on the ring.
    if ends and set(ends) == {ring} and (small or ring == "0"):
        return None
    return ring if inside or ring != "0" else None


def _ambiguous(table: Table, doubts: list[str], readings: list[Reading]) -> BadInput:
    open_ = [s for s in doubts if len({reading[s] for reading in readings}) > 1]
    question = "; ".join(
        f"{table.name(s)!r} could be {' or '.join(dict.fromkeys(r[s] for r in readings))}"
        for s in open_
    )
    # The commonest custom first: the lowest number is the floor.
    readings = sorted(readings, key=lambda r: [r[s] != FLOOR for s in r])
    choices = [legend_option({table.name(s): r[s] for s in doubts}) for r in readings[:4]]
    return BadLine(
        table.line_of(open_[0]),
        f"the notation is ambiguous: {question}. Say which with one of:\n  " + "\n  ".join(choices),
    )
