"""Drawn zones are added to masks of any layout, and neither is ever lifted."""

import math

import numpy as np
import pytest
from zone_shapes import Sheet

from gridpilot.costmap import drawn_zones
from gridpilot.costmap.drawn_zones import Zone, keepout_with, speed_with
from gridpilot.errors import BadInput


def values_at(mask, points):
    cells = mask.world_to_cells(points)
    return np.array([mask.occupancy[r, c] if mask.contains(r, c) else 0 for r, c in cells])


@pytest.mark.parametrize("seed", range(12))
def test_a_mask_holds_what_was_given_and_what_was_drawn_and_little_else(seed):
    rng = np.random.default_rng(seed)
    origin = (*rng.uniform(-1, 1, 2), rng.choice([0, rng.uniform(-3, 3)]))
    sheet, box = Sheet(3, 2, rng.choice([0.02, 0.05, 0.5]), origin), (0.5, 0.5, 2, 1.5)
    corners = rng.uniform(-4, 4, (3, 4))
    zones = [Zone.checked([*c, percent]) for c, percent in zip(corners, (0, 20, 70), strict=True)]
    points = rng.uniform(-5, 5, (6000, 2))
    is_given = sheet.distances(points, box) == 0
    gaps = [np.array([zone.distance(*each) for each in points]) for zone in zones]
    is_clear = np.all([(gap == 0) | (gap > 0.05 * math.sqrt(2)) for gap in gaps], axis=0)

    kept_out = values_at(keepout_with(zones, sheet.mask(box, rest=-1), 0.05), points) == 100
    assert (kept_out == (is_given | (gaps[0] == 0)))[is_clear].all()
    assert kept_out[is_given | (gaps[0] == 0)].all()

    limits = values_at(speed_with(zones, sheet.mask(box, value=40, rest=100), 0.05), points)
    expected = np.select([gaps[1] == 0, is_given, gaps[2] == 0], [20, 40, 70], 0)
    assert (limits == expected)[is_clear].all()


def test_a_zone_far_from_the_mask_makes_cells_larger_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(drawn_zones, "MOST_CELLS", 10_000)
    given = Sheet(1, 1).mask((0.5, 0.5, 0.55, 0.55))
    mask = keepout_with([Zone(-9e7, 5e7, -9e7 + 0.01, 5e7 + 0.01)], given, 0.05)
    assert mask.occupancy.size <= 10_000
    assert values_at(mask, [(0.52, 0.52), (-9e7 + 0.005, 5e7 + 0.005)]).tolist() == [100, 100]


@pytest.mark.parametrize(
    "numbers",
    [
        (),
        (0, 0, 1, 1),
        (0, 0, 0, 1, 0),
        (0, 0, math.nan, 1, 0),
        (0, 0, 1, 1, 100),
        (0, 0, 1, 1, 0.5),
    ],
)
def test_what_is_no_zone_is_refused(numbers):
    with pytest.raises(BadInput, match="zone"):
        Zone.checked(numbers)
