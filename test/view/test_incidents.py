"""The record of a failed drive, and its picture."""

import math
import os
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from closed_loop import loop_on, room, track
from PIL import ImageColor

from gridpilot import Grid
from gridpilot.formats.masks import Masks
from gridpilot.geometry import Goal, Pose
from gridpilot.navigation.recorder import Recorder
from gridpilot.view import incident_files, incident_picture
from gridpilot.view.incident import MOST_CELLS_ACROSS, Incident

NONE = np.empty((0, 2))
PLAIN = Incident("no_path", "why", 0.1, None, Pose(), True, *[NONE] * 4, 0.05, None, Masks())


def middle_of(image, colour):
    """Of the pixels of a colour, in the upper part that holds the map: across and down."""
    pixels = np.asarray(image)[: image.height - 5 * 24 - 8]
    return np.argwhere((pixels == ImageColor.getrgb(colour)).all(axis=2)).mean(axis=0)[::-1]


def test_the_record_holds_the_last_minute_and_what_the_goal_took_with_it():
    loop = loop_on(room(20, 2), (1, 1, 0), sim={"lidar": True, "odom_rate": 10})
    recorder = Recorder(loop.navigator)
    loop.go(Goal(19, 1))
    while loop.status.active:
        recorder.update(loop.simulator.time)
        loop.tick()
        if loop.simulator.time > 70:
            loop.send_scan = lambda scan: None
    incident = recorder.incident(loop.status, loop.simulator.time)
    assert (incident.code, incident.goal) == ("lidar_silent", (19, 1, None))
    assert incident.pose.distance(loop.simulator.pose) < 0.05
    assert incident.track[0] == pytest.approx(track(loop)[-round(60 / loop.dt)], abs=0.1)
    assert incident.path[-1] == pytest.approx((19, 1))
    assert np.abs(np.abs(incident.scan[:, 1] - 1) - 1).max() < 0.02  # on the two long walls


def test_each_thing_is_drawn_where_it_is():
    def at(x, y):
        return np.array([(x - 0.2, y), (x + 0.2, y)])

    things = {"track": at(1, 2), "path": at(2, 2), "scan": at(3, 2), "obstacles": at(2, 0.5)}
    incident = replace(PLAIN, pose=Pose(1, 1), goal=Goal(3, 1), grid=room(4, 3), **things)
    zone = np.zeros((4000, 4000), np.int8)  # fine, and turned: round (3, 0.3) on the map
    zone[1000:1200, 1200:1400] = 100
    masks = Masks(Grid(zone, 0.001, Pose(5.9, -1, math.pi / 2)))
    image = incident_picture.draw_incident(replace(incident, masks=masks).cropped(), "")
    untinted = incident_picture.draw_incident(incident.cropped(), "")
    names = "TRACK", "PATH", "SCAN", "GOAL", "OBSTACLE"
    found = np.array([middle_of(image, getattr(incident_picture, name)) for name in names])
    tinted = (np.asarray(image) != np.asarray(untinted))[: -5 * 24 - 8].any(axis=2)
    found = np.vstack((found, np.argwhere(tinted).mean(axis=0)[::-1]))
    per_metre = found[1, 0] - found[0, 0]
    expected = [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1.5), (2, 1.7)]
    assert (found - found[0]) / per_metre == pytest.approx(np.array(expected), abs=0.03)


@pytest.mark.parametrize("goal", [None, Goal(math.nan, 0), Goal(1e300, 0), Goal(150, 250, 1)])
@pytest.mark.parametrize("pose", [None, Pose(100, 200), Pose(-1e7, 0)])
def test_a_huge_map_is_cut_down_and_anything_can_be_drawn(goal, pose):
    cells = np.zeros((6000, 6000), np.int8)
    cells[::7] = 100
    grid = Grid(cells, 0.05, Pose(3, -2, 0.3))
    cropped = replace(PLAIN, goal=goal, pose=pose, grid=grid, reason="ü " * 9999).cropped()
    assert max(cropped.grid.shape) <= MOST_CELLS_ACROSS
    assert max(incident_picture.draw_incident(cropped, "").size) < 1200
    if pose == Pose(100, 200):
        assert cropped.grid.contains(*cropped.grid.world_to_cell(100, 200))
        places = cropped.grid.cells_to_world([(row, 0) for row in range(14)])
        same = cells[tuple(grid.world_to_cells(places).T)]
        assert (cropped.grid.occupancy[:14, 0] == same).all()


def test_only_our_own_oldest_pictures_are_deleted(tmp_path, monkeypatch):
    def save(namespace):
        return incident_files.save_incident(PLAIN.cropped(), datetime.now(), tmp_path, namespace, 2)

    others = [tmp_path / name for name in ("gridpilot-notes.png", "python3_1_2.log")]
    for file in others:
        file.touch()
    neighbour, *own = save("/a/b"), save("/a"), save("/a")
    for age, file in enumerate((*others, neighbour, *own)):
        os.utime(file, (4e9 + age, 4e9 + age))  # the clock has been set back since
    newest = save("/a")
    assert set(tmp_path.iterdir()) == {*others, neighbour, own[1], newest}
    monkeypatch.setattr(incident_files, "MOST_PICTURES", 2)
    assert {save("/c"), *others, own[1]} == set(tmp_path.iterdir())
