"""What the driver says of itself."""

from typing import NamedTuple

IDLE = "idle"
DRIVING = "driving"
BLOCKED = "blocked"  # stopping or standing, and in want of a new path
ARRIVED = "arrived"
CANCELLED = "cancelled"
FAILED = "failed"


class Status(NamedTuple):
    state: str = IDLE
    reason: str = ""
    remaining_m: float = 0.0

    @property
    def active(self) -> bool:
        return self.state in (DRIVING, BLOCKED)
