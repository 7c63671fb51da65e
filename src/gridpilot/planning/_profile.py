# mypy: disable-error-code="valid-type, index"
"""The fastest speeds along a line that a robot's limits allow."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import atan2, fabs, sqrt


def measure(points: cython.double[:, ::1]) -> np.ndarray:
    """Rows of distance along, heading and curvature. Headings do not wrap within a leg."""
    count: cython.Py_ssize_t = points.shape[0]
    result = np.zeros((3, count))
    out: cython.double[:, ::1] = result
    ax: cython.double = 0
    ay: cython.double = 0
    before: cython.double = 0
    heading: cython.double = 0
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(count - 1):
            bx: cython.double = points[i + 1, 0] - points[i, 0]
            by: cython.double = points[i + 1, 1] - points[i, 1]
            length: cython.double = sqrt(bx * bx + by * by)
            out[0, i + 1] = out[0, i] + length
            if before > 0 and length > 0:
                turn: cython.double = atan2(ax * by - ay * bx, ax * bx + ay * by)
                out[1, i] = heading + turn * before / (before + length)
                out[2, i] = 2 * turn / (before + length)
                heading += turn
            elif length > 0:
                out[1, i] = heading = atan2(by, bx)
            out[1, i + 1] = heading
            ax, ay, before = bx, by, length
    return result


def speeds(
    shape: cython.double[:, ::1], near_walls: cython.double[::1], robot: Any, shares: Any
) -> np.ndarray:
    """Rows of the speed from which the robot can still make what lies ahead, of the speed
    that each place allows in itself, and of the acceleration left over there.

    `shape` comes from `measure`, and `near_walls` is the speed that clearance allows.
    """
    count: cython.Py_ssize_t = shape.shape[1]
    if near_walls.shape[0] != count or shape.shape[0] != 3:
        raise ValueError("the rows must describe one line")
    result = np.zeros((3, count))
    out: cython.double[:, ::1] = result
    steers: cython.bint = not robot.holonomic
    top: cython.double = robot.max_speed
    half_track: cython.double = robot.track / 2
    along: cython.double = robot.max_accel * shares.along
    across: cython.double = robot.max_accel * shares.across
    turn_rate: cython.double = robot.max_turn_rate * shares.turn_rate
    turn_accel: cython.double = robot.max_turn_accel * shares.turn_accel
    turn_speeding: cython.double = robot.max_turn_accel * shares.turn_speeding
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(count - 1, -1, -1):
            bend: cython.double = fabs(shape[2, i]) + 1e-9
            cap: cython.double = min(top, near_walls[i], sqrt(across / bend))
            accel: cython.double = along
            ahead: cython.double = shape[0, i + 1] - shape[0, i] if i < count - 1 else 0
            if steers:
                cap = min(cap, top / (1 + bend * half_track), turn_rate / bend)
                accel = min(accel, turn_speeding / bend)
                if ahead > 0:  # the turn rate must keep up with the changing bend
                    change: cython.double = fabs(shape[2, i + 1] - shape[2, i]) / ahead + 1e-9
                    cap = min(cap, sqrt(turn_accel / change))
                    accel = min(accel, turn_speeding / (fabs(shape[2, i + 1]) + 1e-9))
            out[1, i], out[2, i] = cap, accel
            if ahead > 0:
                out[0, i] = min(cap, sqrt(out[0, i + 1] * out[0, i + 1] + 2 * accel * ahead))
    return result


def travel_time(
    s: cython.double[::1],
    limit: cython.double[::1],
    accel: cython.double[::1],
    speed: cython.double,
) -> float:
    """Seconds to drive a line from `speed`, speeding up wherever `limit` allows."""
    total: cython.double = 0
    i: cython.Py_ssize_t
    for i in range(min(s.shape[0], limit.shape[0], accel.shape[0]) - 1):
        length: cython.double = s[i + 1] - s[i]
        after: cython.double = 0
        if length > 0:
            after = min(limit[i + 1], sqrt(speed * speed + 2 * accel[i] * length))
            total += 2 * length / (speed + after + 1e-9)
        speed = after
    return total
