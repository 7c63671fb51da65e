"""The feedback that brings a robot back to its line."""

import cython
from cython.cimports.libc.math import cbrt, copysign, fabs, sqrt

STEEPEST = cython.declare(cython.double, 0.5)  # rad; the steepest approach to the line
AGILITY = cython.declare(cython.double, 0.8)  # share of the turning acceleration that is counted on


@cython.cfunc
def settling_time(turn_accel: cython.double, soonest: cython.double) -> cython.double:
    """How briskly errors may be steered out without swaying; `soonest` at best."""
    return max(soonest, 0.4 / sqrt(turn_accel))


def extra_curvature(
    offset: cython.double,
    askew: cython.double,
    speed: cython.double,
    radius: cython.double,
    turn_accel: cython.double,
    soonest: cython.double,
) -> float:
    """For a base that steers: aim at the line, and turn towards that aim.

    It is critically damped: errors die away over about `reach`. Large errors ask only for an angle,
    and a turn rate, that can be taken back in time; more would make the robot swing ever wider.
    """
    reach: cython.double = max(min(radius, 0.1), speed * settling_time(turn_accel, soonest))
    agility: cython.double = AGILITY * turn_accel / (speed * speed + 1e-9)  # rad/m2
    aim: cython.double = min(fabs(offset) / (2 * reach), cbrt(offset * offset * agility), STEEPEST)
    error: cython.double = copysign(aim, -offset) - askew
    return copysign(min(2 * fabs(error) / reach, sqrt(2 * agility * fabs(error))), error)


def sideways_speed(
    offset: cython.double, speed: cython.double, turn_accel: cython.double, soonest: cython.double
) -> float:
    """For a holonomic base."""
    wanted: cython.double = fabs(offset) / (2 * settling_time(turn_accel, soonest))
    return copysign(min(wanted, STEEPEST * speed), -offset)
