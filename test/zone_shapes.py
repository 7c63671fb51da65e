"""Zones as plain rectangles, masks drawn from them, and a judge that knows only the rectangles."""

import cmath
from typing import NamedTuple

import numpy as np

from gridpilot.formats.masks import Masks
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid


class Sheet(NamedTuple):
    """A mask's layout. Its rectangles are (x0, y0, x1, y1) in metres from its own corner."""

    width: float = 10.0
    height: float = 10.0
    size: float = 0.05
    origin: tuple = (0.0, 0.0, 0.0)

    def snapped(self, box):
        return [round(value / self.size) for value in box]

    def mask(self, *boxes, value=100, rest=0):
        cells = np.full(self.snapped((self.height, self.width)), rest, np.int8)
        for box in boxes:
            x0, y0, x1, y1 = self.snapped(box)
            cells[y0:y1, x0:x1] = value
        return Grid(cells[::-1], self.size, Pose(*self.origin))

    def distances(self, points, *boxes):
        """From each position on the map to the nearest of the rectangles."""
        x, y, yaw = self.origin
        local = (np.reshape(points, (-1, 2)) @ (1, 1j) - complex(x, y)) * cmath.rect(1, -yaw)
        x0, y0, x1, y1 = np.array([self.snapped(box) for box in boxes]).T[..., None] * self.size
        dx, dy = local.real - local.real.clip(x0, x1), local.imag - local.imag.clip(y0, y1)
        return np.hypot(dx, dy).min(axis=0)


PLAIN = Sheet()


def keep_out(loop, *boxes, sheet=PLAIN):
    loop.send_masks(Masks(sheet.mask(*boxes), loop.masks.speed))
    return loop


def slow_down(loop, percent, *boxes, sheet=PLAIN):
    loop.send_masks(Masks(loop.masks.keepout, sheet.mask(*boxes, value=percent, rest=-1)))
    return loop


def gaps(loop, *boxes, sheet=PLAIN):
    """Between the body and the zones at each step; negative where they overlap."""
    return sheet.distances(np.array(loop.log)[:, 1:3], *boxes) - loop.simulator.robot.radius


def speeds_in(loop, *boxes, sheet=PLAIN):
    log = np.array(loop.log)
    return log[sheet.distances(log[:, 1:3], *boxes) == 0, 4]


def distance_in(loop, *boxes, sheet=PLAIN):
    """How far the robot has driven with its body over the zones."""
    return np.array(loop.log)[gaps(loop, *boxes, sheet=sheet) < 0, 4].sum() * loop.dt


def random_zones(rng, count, width, height):
    """A turned and shifted sheet of some cell size, with blocks and thin lines about the map."""
    size, side = rng.choice([0.013, 0.03, 0.05, 0.11, 0.25]), 1.2 * max(width, height)
    yaw = rng.choice([0.0, rng.uniform(-3, 3)])
    corner = complex(width, height) / 2 - cmath.rect(1, yaw) * complex(side, side) / 2
    boxes = []
    for _ in range(count):
        x, y = rng.uniform(0.15 * side, 0.75 * side, 2)
        across, along = rng.permutation(
            [rng.choice([size, rng.uniform(0.3, 1)]), rng.uniform(0.5, 2)]
        )
        boxes.append((x, y, x + 1.01 * across, y + 1.01 * along))
    return Sheet(side, side, size, (corner.real, corner.imag, yaw)), boxes
