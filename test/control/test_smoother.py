"""The smoother's band, on its own."""

import numpy as np
import pytest
from closed_loop import room

from gridpilot.grid.clearance import Clearance
from gridpilot.planning.polyline import resample
from gridpilot.planning.smoother import Smoother
from gridpilot.robot.model import load_robot


@pytest.mark.parametrize("angle", [0.4, 0.7, 1.0, 1.4])
@pytest.mark.parametrize("leg", [5, 12])
def test_a_corner_on_open_floor_is_cut_and_throws_no_loop(angle, leg):
    smoother = Smoother(load_robot(), Clearance(room(40, 40)))
    line = 20 + leg * np.array([(-1, 0), (0, 0), (np.cos(angle), np.sin(angle))])
    curve = smoother._relax(resample(line, smoother.spacing), 1, 1, keep_shape=False)
    steps = np.diff(curve[:, 0] + 1j * curve[:, 1])
    assert np.abs(steps).sum() < 2 * leg
    assert np.abs(np.angle(steps[1:] / steps[:-1])).sum() < 1.3 * angle
