"""A simulated base: from commands to the speeds of its wheels, and of its body."""

from __future__ import annotations

import math
import random
from collections import deque

from gridpilot.geometry import STILL, Velocity
from gridpilot.robot.model import Robot
from gridpilot.sim.settings import SimSettings

SLIP_MEMORY = 0.5  # s over which a wheel's grip changes


def _towards(value: float, target: float, most: float) -> float:
    return (
        value - most if target < value - most else value + most if target > value + most else target
    )


class Base:
    """Obeys its last command for ever, as a TurtleBot 3 does, within its limits.

    Attributes:
        wheels: the velocity that the wheels' turning stands for.
    """

    def __init__(self, robot: Robot, settings: SimSettings, rng: random.Random) -> None:
        self._robot, self._settings, self._rng = robot, settings, rng
        self._under_way: deque[tuple[float, Velocity]] = deque()
        self._target = self.wheels = STILL
        self._grip = [0.0, 0.0]  # of the left and right wheel, in standard deviations

    def command(self, velocity: Velocity, now: float) -> None:
        if not math.isfinite(sum(velocity)):
            velocity = STILL
        robot, settings = self._robot, self._settings
        forward, left = velocity.forward, velocity.left if robot.holonomic else 0.0
        turn = _towards(0, velocity.turn, robot.max_turn_rate)
        if math.hypot(forward, left) < settings.deadband:
            forward = left = 0.0
        if not (forward or left) and abs(turn) < settings.turn_deadband:
            turn = 0.0
        fastest_wheel = math.hypot(forward, left) + abs(turn) * robot.track / 2
        scale = min(1, robot.max_speed / fastest_wheel) if fastest_wheel else 1
        scale *= settings.gain
        limited = Velocity(forward * scale, left * scale, turn * scale)
        self._under_way.append((now + settings.delay, limited))

    def advance(self, now: float, dt: float) -> Velocity:
        """Run the motors for `dt`; return the body's velocity over the ground."""
        while self._under_way and self._under_way[0][0] <= now + 1e-9:
            self._target = self._under_way.popleft()[1]
        robot, (forward, left, turn), target = self._robot, self.wheels, self._target
        share = 1 - math.exp(-dt / self._settings.lag) if self._settings.lag else 1.0
        turn = _towards(turn, turn + share * (target.turn - turn), robot.max_turn_accel * dt)
        if change := math.hypot(target.forward - forward, target.left - left):
            share = min(share, robot.max_accel * dt / change)
        forward += share * (target.forward - forward)
        left += share * (target.left - left)
        self.wheels = Velocity(forward, left, turn)
        return self._slipping(dt) if self._settings.slip else self.wheels

    def stall(self) -> None:
        """A wall has stopped the body; it can still turn."""
        self.wheels = Velocity(turn=self.wheels.turn)

    def stop(self) -> None:
        self._under_way.clear()
        self._target = self.wheels = STILL

    def _slipping(self, dt: float) -> Velocity:
        """Each wheel's loss wanders round `slip`, by a third of it."""
        keep = math.exp(-dt / SLIP_MEMORY)
        fresh = math.sqrt(1 - keep * keep)
        self._grip = [keep * grip + fresh * self._rng.gauss(0, 1) for grip in self._grip]
        left, right = (min(1 - self._settings.slip * (1 + grip / 3), 1) for grip in self._grip)
        half = self._robot.wheel_spacing / 2
        mean, skew = (left + right) / 2, (right - left) / 2
        forward, sideways, turn = self.wheels
        return Velocity(
            mean * forward + skew * turn * half,
            mean * sideways,
            mean * turn + skew * forward / half,
        )
