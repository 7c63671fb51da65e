"""The page's joystick, on `cmd_vel_teleop`. It drives only while fresh messages keep coming."""

from __future__ import annotations

import math
import threading
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from gridpilot.errors import GridpilotError
from gridpilot.geometry import STILL, Velocity
from gridpilot.ros.adapters.cmd_vel import TYPES
from gridpilot.ros.adapters.messages import fill_twist
from gridpilot.ros.adapters.state_report import DriverState
from gridpilot.ros.console.client import ConsoleClient

# The page sends every 0.05 s, and quotes the latest time that it has heard from the server.
LONGEST_SILENCE = 0.18  # s after a message, at which the robot is stopped
OLDEST_QUOTE = 0.25  # s after the time that it quotes, likewise: the page may be driving blind
ZEROS, ZERO_PERIOD = 3, 0.03  # the driver's subscription is best effort, so zero is repeated
KEPT_FOR = 1.0  # s for which a holder that has fallen silent keeps the others out
LINGER = 10.0  # s; while our publisher exists, the driver takes no joystick of the other type


def within_limits(wish: Velocity, state: DriverState) -> Velocity:
    left = wish.left if state.is_holonomic else 0.0
    scale = state.max_speed / max(math.hypot(wish.forward, left), state.max_speed)
    turn = min(max(wish.turn, -state.max_turn_rate), state.max_turn_rate)
    return Velocity(wish.forward * scale, left * scale, turn)


class Joystick:
    """One viewer holds it at a time. No method blocks: a thread of its own does the sending."""

    def __init__(self, client: ConsoleClient) -> None:
        self._node = client.node
        self._holder: object = None
        self._wish: Velocity | None = None  # that is yet to be sent
        self._topic = ""
        self._held_at = -math.inf
        self._stop_at = math.inf  # when the next zero is due
        self._zeros_left = 0
        self._publisher: Any = None
        self._changed = threading.Condition()
        client.repeat(self._serve)

    @property
    def holder(self) -> object:
        """The viewer that is driving, or None."""
        return self._holder if time.monotonic() - self._held_at < KEPT_FOR else None

    @property
    def is_at_rest(self) -> bool:
        """Whether every zero has been sent."""
        return not self._zeros_left

    def hold(self, viewer: object, wish: Velocity, topic: str, quoted: float) -> bool:
        """Says whether the message was fresh enough. Raises GridpilotError if another holds it."""
        with self._changed:
            now = time.monotonic()
            if self.holder not in (None, viewer):
                raise GridpilotError("someone else is driving with the joystick")
            if not 0 <= now - quoted < OLDEST_QUOTE:
                return False
            self._holder, self._held_at, self._wish, self._topic = viewer, now, wish, topic
            self._stop_at = min(now + LONGEST_SILENCE, quoted + OLDEST_QUOTE)
            self._zeros_left = ZEROS
            self._changed.notify()
        return True

    def release(self, viewer: object = None) -> None:
        """Stop the robot if this viewer holds the joystick; with no viewer, whoever does."""
        with self._changed:
            if viewer in (None, self._holder):
                self._holder = self._wish = None
                if self._zeros_left:
                    self._stop_at = time.monotonic()
                self._changed.notify()

    def _serve(self) -> None:
        with self._changed:
            if self._wish is None:
                self._changed.wait(min(self._stop_at - time.monotonic(), 1.0))
            wish, self._wish, now = self._wish, None, time.monotonic()
            if now >= self._stop_at:
                wish, self._zeros_left = STILL, self._zeros_left - 1
                self._stop_at = now + ZERO_PERIOD if self._zeros_left else math.inf
        if wish is not None:
            self._send(wish)
        elif now - self._held_at > LINGER:
            self._drop_publisher()

    def _send(self, wish: Velocity) -> None:
        if not (self._publisher and self._publisher.topic_name == self._topic):
            self._drop_publisher()
            self._publisher = self._node.create_publisher(self._type(), self._topic, 1)
        message = self._publisher.msg_type()
        fill_twist(getattr(message, "twist", message), wish)
        self._publisher.publish(message)

    def _type(self) -> type:
        """The driver takes TwistStamped only while another joystick sends that."""
        listeners = self._node.get_subscriptions_info_by_topic(self._topic)
        kinds = {TYPES.get(each.topic_type) for each in listeners}
        return TwistStamped if TwistStamped in kinds and Twist not in kinds else Twist

    def _drop_publisher(self) -> None:
        if self._publisher:
            self._node.destroy_publisher(self._publisher)
        self._publisher = None
