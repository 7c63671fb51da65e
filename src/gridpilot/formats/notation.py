"""Works out what a text maze's symbols mean.

`#` is always a wall, but `*` may be a wall or a goal: it is ambiguous. A reading gives every
symbol one of its possible roles. All readings are listed, and the impossible ones are dropped.
Clues then drop the unlikely ones. The maze is accepted only if exactly one reading is left.

    S#.     `*` could be a wall or a goal. But `#` is the wall already,
    ..*     so one reading is left, in which `*` is the goal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.legend import FLOOR, GOAL, START, UNKNOWN_ROLE, WALL, legend_option
from gridpilot.formats.symbols import ANY_ROLE, USUAL_ROLES, Roles, possible_roles, roles_that_fit
from gridpilot.formats.table import NUMBER, Table
from gridpilot.grid.grid import Cell

Reading = dict[str, str]  # the role of each symbol

ROS_VALUES = {"0": FLOOR, "100": WALL, "-1": UNKNOWN_ROLE}
MAX_SUGGESTIONS = 4


def read_notation(
    table: Table, legend: dict[str, str], start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """The role of each symbol in the table. Raises BadInput unless exactly one reading fits."""
    symbols = _Symbols(table, legend, start, goal)
    symbols.refuse_stray_values()
    readings = symbols.possible_readings()
    if not readings:
        raise symbols.no_reading_error()
    for agrees in symbols.clues():
        readings = [*filter(agrees, readings)] or readings  # a clue that none fits is ignored
    if goal is None and (start is not None or any(START in r.values() for r in readings)):
        readings = [r for r in readings if GOAL in r.values()] or readings  # a start needs a goal
    if start is not None and goal is not None:
        # The maze's own marks will not be used, so readings with the same walls count as one.
        readings = list({tuple(s for s in r if r[s] == WALL): r for r in readings[::-1]}.values())
    if len(readings) > 1:
        raise symbols.ambiguity_error(readings)
    return readings[0]


class _Symbols:
    """What a maze shows about its symbols.

    Attributes:
        counts: the number of cells of each symbol.
        given: for START and GOAL, the symbol in the cell that the user gave as such, if any.
        roles: the roles that each symbol can have.
        ambiguous: the symbols that neither custom nor the legend gives a single role.
    """

    def __init__(
        self, table: Table, legend: dict[str, str], start: Cell | None, goal: Cell | None
    ) -> None:
        self.table, self.counts = table, table.counts()
        self.given = {r: s for r, cell in ((START, start), (GOAL, goal)) if (s := table.at(cell))}
        self.roles: dict[str, Roles] = {}
        self.ambiguous: list[str] = []
        named_counts = {table.name(symbol): count for symbol, count in self.counts.items()}
        named_ends = [*map(table.name, self.given.values())]
        legend = _full_legend(legend, table, set(named_counts))
        for symbol, count in self.counts.items():
            name = table.name(symbol)
            roles = possible_roles(name, named_counts, legend)
            if len(roles) > 1:
                self.ambiguous.append(symbol)
                roles = roles_that_fit(roles, name, count, named_ends)
            if roles == (START,) and count > 1:
                raise BadLine(table.line_of(symbol, 1), f"a second start {name!r}; a maze has one")
            self.roles[symbol] = roles

    def possible_readings(self) -> list[Reading]:
        if len(self.ambiguous) > len(ANY_ROLE):  # they cannot all get a role of their own
            return []
        readings = (dict(zip(self.roles, r, strict=True)) for r in product(*self.roles.values()))
        return [r for r in readings if all(self._is_possible(r, s) for s in self.ambiguous)]

    def _is_possible(self, reading: Reading, symbol: str) -> bool:
        role, roles = reading[symbol], [*reading.values()]
        if roles.count(role) > 1:  # if `#` is the wall, `*` is not a second kind of wall
            return False
        if role == GOAL and self.counts[symbol] > 1:
            # Several `*` are goals only if something else is the wall, and any --goal is on a `*`.
            return WALL in roles and self.given.get(GOAL, symbol) == symbol
        return True

    def clues(self) -> Iterator[Callable[[Reading], bool]]:
        """Tests that the right reading probably passes, the most trusted first."""
        counts, given = self.counts, self.given
        # A maze has some floor.
        yield lambda r: FLOOR in r.values()
        # The symbol that forms a border round the maze is the wall.
        if border := self._outer_wall():
            yield lambda r: r[border] == WALL
        # --start and --goal are not in a wall.
        yield lambda r: all(r[symbol] != WALL for symbol in given.values())
        # A goal is a single cell.
        yield lambda r: all(counts[s] == 1 for s in self.ambiguous if r[s] == GOAL)
        # A symbol found only at --start is the start mark. Likewise for --goal.
        yield lambda r: all(r[s] == role for role, s in given.items() if counts[s] == 1)
        # A symbol that is not at --start is not the start mark. Likewise for --goal.
        yield lambda r: all(s == given[r[s]] for s in self.ambiguous if r[s] in given)

    def _outer_wall(self) -> str | None:
        """The symbol that fills the border, but for two openings, and up to half of the inside."""
        rows, cols = self.table.shape
        if min(rows, cols) < 4:
            return None
        is_small = min(rows, cols) < 6  # then a border with openings may well be chance
        top, *middle, bottom = (text for _, text in self.table.rows)
        border = top + bottom + "".join(text[0] + text[-1] for text in middle)
        symbol, on_border = Counter(border).most_common(1)[0]
        openings, inside = len(border) - on_border, self.counts[symbol] - on_border
        if openings > (0 if is_small else 2) or 2 * inside > (rows - 2) * (cols - 2):
            return None
        # Floor round a large obstacle looks the same. These are the signs that it is floor.
        holds_the_ends = set(self.given.values()) == {symbol}
        if symbol == "0":  # the usual floor of a number grid
            return None if holds_the_ends or not inside else symbol
        return None if holds_the_ends and is_small else symbol

    def refuse_stray_values(self) -> None:
        """Raise BadLine for a value such as #DIV/0! or NaN in a grid of numbers."""
        table, counts = self.table, self.counts
        numbers = [symbol for symbol in counts if NUMBER.fullmatch(table.name(symbol))]
        if 2 * sum(counts[symbol] for symbol in numbers) <= sum(counts.values()):
            return
        for symbol in self.ambiguous:
            name = table.name(symbol)
            is_mark = symbol in self.given.values() and name.isalpha()
            may_be_wall = len(numbers) == 1 and counts[symbol] > 1  # as in a grid of 0 and inf
            if not (symbol in numbers or name in USUAL_ROLES or is_mark or may_be_wall):
                raise BadLine(
                    table.line_of(symbol),
                    f"cell {table.find(symbol)[0]} holds {name!r}, which is not a number; "
                    f"correct it, or say what it means, as in {legend_option({name: WALL})}",
                )

    def no_reading_error(self) -> BadInput:
        """Blames the oddest symbol: one with no role left, or else an unusual or a rare one."""
        table, counts = self.table, self.counts
        symbol = min(
            self.ambiguous,
            key=lambda s: (bool(self.roles[s]), table.name(s) in USUAL_ROLES, counts[s]),
        )
        name, roles = table.name(symbol), ANY_ROLE if counts[symbol] == 1 else (WALL, FLOOR, GOAL)
        choices = " or ".join(legend_option({name: role}) for role in roles)
        return BadLine(table.line_of(symbol), f"cannot tell what {name!r} means; say {choices}")

    def ambiguity_error(self, readings: list[Reading]) -> BadInput:
        name = self.table.name
        undecided = [s for s in self.ambiguous if len({reading[s] for reading in readings}) > 1]
        candidates = "; ".join(
            f"{name(s)!r} could be {' or '.join(dict.fromkeys(r[s] for r in readings))}"
            for s in undecided
        )
        # Suggest the usual convention first, in which the lowest number is the floor.
        readings = sorted(readings, key=lambda r: [r[s] != FLOOR for s in r])[:MAX_SUGGESTIONS]
        choices = [legend_option({name(s): r[s] for s in self.ambiguous}) for r in readings]
        return BadLine(
            self.table.line_of(undecided[0]),
            f"the notation is ambiguous: {candidates}. Say which with one of:\n  "
            + "\n  ".join(choices),
        )


def _full_legend(legend: dict[str, str], table: Table, names: set[str]) -> dict[str, str]:
    """The legend with `wall=#X` as two entries. A grid of 0, 100 and -1 gets that of ROS."""
    if not legend and "100" in names and names <= {*ROS_VALUES, "S", "G"}:
        return ROS_VALUES
    if table.names:  # some symbols have several characters, so `#X` could be one of them
        return legend
    each = {s: role for name, role in legend.items() if not NUMBER.fullmatch(name) for s in name}
    return each | legend
