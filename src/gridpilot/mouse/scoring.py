"""The statistics and the score of mms. Distances are in half steps.

A run begins with a move from the start cell, and is finished by a move or turn that ends in a
goal cell. The score is the cost of the best run, plus a tenth of the cost of everything.
"""

from __future__ import annotations

from array import array

DISTANCE, TURNS, EFFECTIVE = range(3)
MEASURES = {"distance": DISTANCE, "turns": TURNS, "effective-distance": EFFECTIVE}
SCOPES = "total", "best-run", "current-run"
STATS = (*(f"{scope}-{measure}" for scope in SCOPES for measure in MEASURES), "score")
UNSOLVED_SCORE = 2000.0
RESET_PENALTY = 15


def _tally() -> array[float]:
    """Distance, turns and effective distance, in single precision as mms keeps them."""
    return array("f", (0, 0, 0))


def _single(value: float) -> float:
    return array("f", [value])[0]


def _cost(tally: array[float]) -> float:
    return _single(tally[TURNS] + tally[EFFECTIVE])


def _shown(value: float) -> str:
    """To six digits, as mms shows a number. The nudge rounds a half upwards, as it does too."""
    return f"{value * (1 + 1e-12):g}"


class Scorekeeper:
    """`best` is None until a run has been finished."""

    def __init__(self) -> None:
        self.total, self.current = _tally(), _tally()
        self.best: array[float] | None = None
        self.is_running = False
        self._penalty = 0

    def start_run(self) -> None:
        self.current, self.is_running = _tally(), True
        self._add(EFFECTIVE, self._penalty)
        self._penalty = 0

    def add_move(self, half_steps: int) -> None:
        """A long move is a fast one: past the first two, its half steps cost half as much."""
        self._add(DISTANCE, half_steps)
        self._add(EFFECTIVE, min(half_steps, half_steps / 2 + 1))

    def add_turn(self) -> None:
        self._add(TURNS, 1)

    def finish_run(self) -> bool:
        """Returns whether it is the best so far."""
        self.is_running = False
        is_best = self.best is None or _cost(self.current) < _cost(self.best)
        if is_best:
            self.best = self.current[:]
        return is_best

    def abandon_run(self) -> None:
        self.is_running = False

    def reset(self) -> None:
        """The next run pays for it, once, however many resets there were."""
        self.is_running, self._penalty = False, RESET_PENALTY

    @property
    def score(self) -> float:
        """To the six digits that mms shows. Lower is better."""
        if self.best is None:
            return UNSOLVED_SCORE
        return float(_shown(_single(_cost(self.best) + 0.1 * _cost(self.total))))

    def reply(self, stat: str) -> str:
        """What `getStat` answers for one of STATS."""
        if stat == "score":
            return f"{self.score:g}"
        scope, measure = divmod(STATS.index(stat), len(MEASURES))
        tally = (self.total, self.best, self.current)[scope]
        if tally is None:
            return "-1"
        text = _shown(tally[measure])
        # From a million on, mms fails to read its own 1e+06 as a whole number.
        return text if measure == EFFECTIVE or text.isdecimal() else "-1"

    def _add(self, measure: int, amount: float) -> None:
        self.total[measure] += amount
        if self.is_running:
            self.current[measure] += amount
