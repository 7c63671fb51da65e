"""Scans of ideal wall segments, which share no code with the localizer, and a robot for them."""

import math

import numpy as np

from gridpilot.geometry import STILL, Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.localization import Localization
from gridpilot.robot.model import load_robot
from gridpilot.sensors.range_noise import RangeNoise
from gridpilot.sensors.scan import Scan

ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)
CENTRE = Pose()
ROOM = """
##########
#....#...#
#....#...#
#.##.....#
#......#.#
#..#...#.#
##########
"""


def box(left, bottom, right, top):
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def faces(grid):
    half = grid.resolution / 2
    centres = grid.cells_to_world(np.argwhere(grid.blocked()))
    return [side for x, y in centres for side in box(x - half, y - half, x + half, y + half)]


def scan_of(segments, pose, stamp=0.0, noise=0.0, reach=3.5, mount=CENTRE):
    lidar = pose.compose(mount)
    ends = np.array(segments, float) @ [1, 1j]
    start, along = ends[:, 0] - complex(lidar.x, lidar.y), ends[:, 1] - ends[:, 0]
    beams = np.exp(1j * (ANGLES + lidar.yaw))[:, None]
    with np.errstate(all="ignore"):
        distance = (start.conj() * along).imag / (beams.conj() * along).imag
        share = (start.conj() * beams).imag / (beams.conj() * along).imag
    hit = (distance > 0) & (distance < reach) & (share >= 0) & (share <= 1)
    ranges = np.where(hit, distance, np.inf).min(axis=1)
    ranges += np.random.default_rng(round(stamp * 100)).normal(0, noise, 360)
    ranges, sigma = ranges.astype(np.float32), RangeNoise(noise, 0.0)
    return Scan(stamp, -math.pi, math.tau / 360, 0.02, reach, ranges, mount, noise=sigma)


def room(cell=0.5, split=1):
    blocked = np.array([[c == "#" for c in line] for line in ROOM.split()])
    fine = Grid.from_array(np.kron(blocked, np.ones((split, split))), cell / split)
    return fine, faces(Grid.from_array(blocked, cell))


def floor(width, height, *blocks):
    """A walled floor with blocks on it, given as left, bottom, right, top: its map and walls."""
    y, x = np.mgrid[round(height * 20) + 3 : -1 : -1, : round(width * 20) + 4] * 0.05 - 0.075
    blocked = (x < 0) | (y < 0) | (x > width) | (y > height)
    walls = box(0, 0, width, height)
    for left, bottom, right, top in blocks:
        blocked |= (left < x) & (x < right) & (bottom < y) & (y < top)
        walls += box(left, bottom, right, top)
    return Grid.from_array(blocked, 0.05, (-0.1, -0.1, 0)), walls


def corridor(slope, length=30.0):
    """A corridor 1 m wide through (2, 2), with smooth walls, and its map of 5 cm cells."""
    axis = Pose(2, 2, slope)
    y, x = np.mgrid[599:-1:-1, :600] * 0.05 + 0.025 - 2
    along, across = (x * math.cos(a) + y * math.sin(a) for a in (slope, slope + math.pi / 2))
    grid = Grid.from_array((abs(across) > 0.5) | (along > length), 0.05)
    ends = [[axis.compose(Pose(*end))[:2] for end in side] for side in box(-9, -0.5, length, 0.5)]
    return grid, ends, axis


class Rig:
    """A Localization with a true pose and odometry that the test moves, five scans a second."""

    def __init__(self, grid, world, true, told=None, **lidar):
        self.grid, self.world, self.true, self._lidar = grid, world, true, lidar
        self.localization = Localization(load_robot("turtlebot4"))
        self.localization.odom_frame = "odom"
        self.now, self.odometry = 0.0, Pose()
        self.localization.on_odometry(0.0, self.odometry, STILL, self.now)
        if told:
            self.localization.place(told)

    def step(self, true=CENTRE, measured=None):
        """Move and take a scan. Returns the estimate."""
        self.now += 0.2
        self.true, self.odometry = self.true.compose(true), self.odometry.compose(measured or true)
        self.localization.odometry.update(0.0, self.odometry, STILL, self.now, is_expected=True)
        scan = scan_of(self.world, self.true, self.now, **self._lidar)
        self.localization.on_scan(scan, self.grid, self.now)
        return self.localization.estimate(self.now)
