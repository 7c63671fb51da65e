"""Learns the least commands that move a base. Under them, friction holds the wheels."""

from __future__ import annotations

import math

from gridpilot.geometry import Velocity
from gridpilot.robot.limits import spin_rate
from gridpilot.robot.model import Robot

USUAL = 0.06, 0.5  # m/s and rad/s that move nearly every base
USUAL_STEERING = 0.16  # rad/s; rolling wheels turn more readily than standing ones
CREEP = 0.002  # m/s; the slowest that a speed zone is taken to ask for
ON_THE_SPOT = 0.005  # m/s; the fastest driving that still counts as turning on the spot
WIDEST = 0.15, 2.0  # m/s and rad/s; a base that ignores these is stuck
STALLED = 0.2  # share of the expected motion under which the base counts as standing
MARGIN = 1.4  # how far above an ignored command the next one is
MEMORY = 300.0  # s of motion over which a lesson wears off, since floors and batteries change


class Deadband:
    """For one kind of motion. A command counts as ignored after `patience` seconds.

    Attributes:
        ignored: the strongest command that the base has been seen to ignore.
        least: the weakest command worth sending: from `usual`, up to `most`.
    """

    def __init__(self, usual: float, most: float, patience: float = 0.15) -> None:
        self._usual, self._most, self._patience = min(usual, most), most, patience
        self.ignored, self.least = 0.0, self._usual
        self._stalled_for = self._strongest = 0.0  # the present stall's length and largest command
        self._before_stall = 0.0  # what `ignored` was when the base last moved
        self._is_stuck = False  # it has ignored even `most`

    def observe(self, command: float, has_stalled: bool, dt: float) -> None:
        """Take in `dt` seconds during which this command should have shown."""
        if command < self._usual / 2:  # so weak that it may well be ignored, which teaches nothing
            self._stalled_for = self._strongest = 0.0
        elif not has_stalled:
            self._stalled_for = self._strongest = 0.0
            if self.ignored:
                self._set(self.ignored * (1 - dt / MEMORY))
            self._before_stall, self._is_stuck = self.ignored, False
        elif not self._is_stuck:
            self._stalled_for += dt
            self._strongest = max(self._strongest, command, self.ignored)
            self._is_stuck = command > 0.99 * self._most
            if self._is_stuck:  # then the base is held, and this stall teaches nothing
                self._set(self._before_stall)
            elif self._stalled_for >= self._patience:
                self._set(self._strongest)

    def widen(self) -> None:
        """Count `least` as ignored, after a try that was too brief for `observe` to judge."""
        self._set(min(self.least, self._most / MARGIN))

    def _set(self, ignored: float) -> None:
        self.ignored = ignored
        self.least = min(max(self._usual, MARGIN * ignored), self._most)


class Deadbands:
    """For `driving`, for `turning` on the spot, and for `steering`: turning while it drives.

    `creeping` is for driving slower than `driving` allows, which only a speed zone asks for.
    """

    def __init__(self, robot: Robot) -> None:
        most_turn = min(WIDEST[1], 0.7 * spin_rate(robot))
        self.driving = Deadband(USUAL[0], min(WIDEST[0], 0.7 * robot.max_speed))
        self.creeping = Deadband(CREEP, WIDEST[0], patience=0.4)
        self.turning = Deadband(USUAL[1], most_turn)
        self.steering = Deadband(USUAL_STEERING, most_turn, patience=0.3)

    def observe(self, expected: Velocity, moved: Velocity, twist: Velocity, dt: float) -> None:
        """Take in the motion that was expected over `dt`, that of the poses, and the last twist.

        Poses or twists may be noisy, so the base stands only if both say so.
        """
        forward, left, turn = expected
        distance, rate = math.hypot(forward, left), abs(turn) / dt
        # Dot products with the expected motion: `distance` squared if the base obeyed in full.
        drove = moved.forward * forward + moved.left * left
        drove = max(drove, (twist.forward * forward + twist.left * left) * dt)
        speed, has_stalled = distance / dt, drove < STALLED * distance * distance
        self.driving.observe(speed, has_stalled, dt)
        self.creeping.observe(speed if speed < 0.9 * USUAL[0] else 0.0, has_stalled, dt)
        if distance < ON_THE_SPOT * dt:
            turned = max(moved.turn * turn, twist.turn * dt * turn)
            self.turning.observe(rate, turned < STALLED * turn * turn, dt)
        elif drove > STALLED * distance * distance:
            # Steering against a slipping wheel also turns the robot little, but not for so long.
            self.steering.observe(rate, abs(moved.turn) < 0.05 * abs(turn), dt)

    @property
    def least_creep(self) -> float:
        """The lowest speed that the base has not been seen to ignore."""
        return min(max(self.creeping.least, MARGIN * self.driving.ignored), self.driving.least)

    def obeyed(self, command: Velocity) -> Velocity:
        """What is left of a command after the deadbands for driving and for turning."""
        if command.speed > self.driving.ignored:
            return command
        return Velocity(turn=command.turn if abs(command.turn) > self.turning.ignored else 0.0)

    def steerable(self, turn: float) -> float:
        """A turn rate while driving, raised to one that the base obeys. A tiny one is left."""
        is_raised = 0.25 * self.steering.ignored < abs(turn) < self.steering.least
        return math.copysign(self.steering.least, turn) if is_raised else turn
