"""The two ways in which a person outranks the goal: a pause, and a joystick."""

from __future__ import annotations

import math

from gridpilot.errors import BadInput
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import FARTHEST, STILL, Velocity

# Seconds of wall time after the joystick's last message.
JOYSTICK_TIMEOUT = 0.3  # the robot stops, since the link may be cut
HANDBACK_TIME = 1.2  # the goal has the wheels again

PAUSED = NavigationError(Failure.PAUSED, "paused until `resume` is called")
TELEOP = NavigationError(Failure.TELEOP, "a joystick has taken over")


class ManualControl:
    """`is_paused` holds every goal, the next ones too. The joystick works during a pause."""

    def __init__(self) -> None:
        self.is_paused = False
        self._wish, self._wished_at = STILL, -math.inf
        self._trouble: NavigationError | None = None

    def on_joystick(self, wish: Velocity, wall_time: float) -> None:
        """Raises GridpilotError if the robot stands for a reason that the user cannot see."""
        is_sound = sum(map(abs, wish)) < FARTHEST
        self._wish, self._wished_at = wish if is_sound else STILL, wall_time
        trouble, self._trouble = self._trouble, None
        if not is_sound:
            raise BadInput("the velocity holds NaN or an absurd number")
        if trouble:
            raise trouble.with_traceback(None)

    def on_bad_input(self, error: NavigationError) -> None:
        """The robot cannot be driven for this reason, which the next `on_joystick` raises."""
        self._trouble = error if self._wish != STILL else None

    def wish(self, wall_time: float) -> Velocity:
        """What the joystick asks for."""
        return self._wish if wall_time - self._wished_at < JOYSTICK_TIMEOUT else STILL

    def hold(self, wall_time: float) -> NavigationError | None:
        """Why a goal must wait, if it must."""
        if wall_time - self._wished_at < HANDBACK_TIME:
            return TELEOP
        return PAUSED if self.is_paused else None
