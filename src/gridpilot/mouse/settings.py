"""The settings of a mouse's run: its budgets, its goal and the reset button."""

from dataclasses import dataclass

from gridpilot.settings import Settings, setting

USUAL_MOVES, MOVES_PER_CELL = 20_000, 20


@dataclass(frozen=True)
class MouseSettings(Settings):
    goal: str = setting(
        "",
        "centre, marks for the file's own, or cells such as '7,7 7,8'; "
        "by default the centre for a program, as in mms, and the marks for flood fill",
    )
    directory: str = setting("", "The folder to run the program in")
    timeout: float = setting(60.0, "Seconds that a program may take in all", low=0.01, high=86_400)
    patience: float = setting(
        10.0, "Seconds that a program may go without a move or turn", low=0.01, high=86_400
    )
    max_moves: int = setting(
        0,
        f"Moves and turns that a program may make; by default {USUAL_MOVES:,}, "
        f"or {MOVES_PER_CELL} for each cell if that is more",
        low=0,
        high=10_000_000,
    )
    runs: int = setting(0, "Stop the program after so many runs from start to goal", low=0)
    resets: int = setting(
        0, "Press reset so many times: after each run, or when the program waits for it", low=0
    )
    reset_at: int = setting(0, "Press reset after so many moves and turns", low=0)

    def move_limit(self, cells: int) -> int:
        return self.max_moves or max(USUAL_MOVES, MOVES_PER_CELL * cells)
