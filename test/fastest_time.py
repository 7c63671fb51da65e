"""The least time in which a line can be driven. It shares no code with the product."""

import numpy as np


def fastest_time(positions, max_speed, max_accel):
    """Seconds from rest to rest through (n, 2) logged positions.

    Only the top speed and the acceleration bind, and the latter is granted in full both along the
    line and across it. Turn rates, wheels and walls are ignored, so no robot can do better.
    """
    places = np.asarray(positions) @ (1, 1j)
    kept = [places[0]]
    for place in places:  # a bend cannot be measured between points that nearly coincide
        if abs(place - kept[-1]) > 0.004:
            kept.append(place)
    steps = np.diff(kept)
    lengths = np.abs(steps)
    bends = np.abs(np.angle(steps[1:] / steps[:-1])) / ((lengths[1:] + lengths[:-1]) / 2)
    squared = np.r_[0, np.minimum(max_speed**2, max_accel / (bends + 1e-12)), 0]
    for i, length in enumerate(lengths):
        squared[i + 1] = min(squared[i + 1], squared[i] + 2 * max_accel * length)
    for i, length in reversed(list(enumerate(lengths))):
        squared[i] = min(squared[i], squared[i + 1] + 2 * max_accel * length)
    speeds = np.sqrt(squared)
    return float((2 * lengths / (speeds[1:] + speeds[:-1])).sum())
