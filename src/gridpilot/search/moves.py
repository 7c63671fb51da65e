"""The moves that a search may make, their names, and the order in which it tries them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gridpilot.errors import BadInput

STRAIGHT = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}
DIAGONAL = {"NE": (-1, 1), "SE": (1, 1), "SW": (1, -1), "NW": (-1, -1)}
KNIGHT = {
    "NNE": (-2, 1),
    "ENE": (-1, 2),
    "ESE": (1, 2),
    "SSE": (2, 1),
    "SSW": (2, -1),
    "WSW": (1, -2),
    "WNW": (-1, -2),
    "NNW": (-2, -1),
}
OFFSETS = STRAIGHT | DIAGONAL | KNIGHT
MOVE_SETS = {"4": [*STRAIGHT], "8": [*STRAIGHT, *DIAGONAL], "knight": [*KNIGHT]}
UP_RIGHT_DOWN_LEFT = str.maketrans("URDL", "NESW")


def offsets(names: Sequence[str], thin_walls: bool = False) -> list[tuple[int, int]]:
    """The (rows, columns) of each move. With thin walls, a move is two grid cells long."""
    if not thin_walls:
        return [OFFSETS[name] for name in names]
    if names[0] in KNIGHT:
        raise BadInput("knight moves need a board, not a maze of posts and walls")
    # Every diagonal would cut the corner of a post.
    return [(2 * OFFSETS[name][0], 2 * OFFSETS[name][1]) for name in names if name in STRAIGHT]


@lru_cache(maxsize=16)
def ordered_moves(moves: str, order: str, seed: int) -> tuple[str, ...]:
    """The names of a set of moves in the order that `order` asks for. Raises BadInput."""
    names = MOVE_SETS[moves]
    if order.strip().lower() == "random":
        import random  # slow to import, and needed nowhere else

        return tuple(random.Random(seed).sample(names, len(names)))
    words = re.findall(r"[^\s,]+", order.upper().translate(UP_RIGHT_DOWN_LEFT))
    given = list(words[0]) if len(words) == 1 else words
    if sorted(given) == sorted(names):
        return tuple(given)
    if sorted(given) == sorted(STRAIGHT):
        # Sort by letters: ENSW gives E, N, S, W, NE, NW, SE, SW. Straight moves come before
        # diagonal ones, so that of equally short paths the straightest is found.
        return tuple(sorted(names, key=lambda name: (len(name), [*map(given.index, name)])))
    listed = "" if moves == "4" else f", list all of {','.join(names)}"
    raise BadInput(
        f"order must name each of N, E, S and W once, as in NESW{listed}, or be random; "
        f"not {order!r}"
    )
