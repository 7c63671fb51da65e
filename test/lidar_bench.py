"""A simulated robot that is driven by hand, with its scans passed through `Lidar`."""

import numpy as np
from closed_loop import room

from gridpilot.geometry import STILL, Pose
from gridpilot.robot.model import load_robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.odometry import Odometry
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator
from gridpilot.slam.mapper import Mapper

FURNISHED = room(4, 3, (0, 0, 0.6, 0.9), (2.8, 2.2, 3.3, 3), (3.4, 0.5, 3.7, 0.8))


class Bench:
    """`spoil` stands for a driver with other habits. Odometry is true unless `sim` says not.

    Attributes:
        scans: those that were accepted.
        mapper: set one, and the scans are entered in it.
    """

    def __init__(self, grid=FURNISHED, start=(1.8, 1.4, 0), robot="burger", spoil=None, **sim):
        self.robot = load_robot(robot) if isinstance(robot, str) else robot
        flaws = {"realistic": True, "drift": 0.0, "heading_drift": 0.0, **sim}
        self.world = Simulator(grid, self.robot, Pose(*start), SimSettings.from_values(flaws))
        self.odometry = Odometry(self.robot)
        self.lidar = Lidar(self.robot, self.odometry, lambda reach: False)
        self.spoil = spoil or (lambda scan: scan)
        self.scans, self.mapper, self._truth = [], None, []

    def mapping(self):
        self.mapper = Mapper(self.robot, self.world.pose)
        return self

    def drive(self, seconds, velocity=STILL):
        """Returns the scans of this stretch."""
        world, first = self.world, len(self.scans)
        world.command(velocity)
        for _ in range(round(seconds / 0.02)):
            self._truth.append((world.time, *world.pose))
            self.odometry.update(world.time + 1e-6, *world.odometry(), world.time)
            for raw in world.scans():
                if scan := self.lidar.accept(self.spoil(raw), world.time):
                    self.scans.append(scan)
                    if self.mapper:
                        self.mapper.update(scan, self.true_pose(scan.stamp))
            world.advance(0.02)
        return self.scans[first:]

    def true_pose(self, time):
        times, x, y, yaw = np.array(self._truth).T
        return Pose(*(float(np.interp(time, times, each)) for each in (x, y, np.unwrap(yaw))))

    def echoes(self, scan):
        """Where a scan's echoes are in the true world, as x + iy."""
        origins, directions = scan.beams(self.true_pose(scan.stamp))
        heard = np.isfinite(scan.ranges)
        return origins[heard] + directions[heard] * scan.ranges[heard]

    def mapped(self, x0, y0, x1, y1):
        """The cells of the built map in a rectangle."""
        grid = self.mapper.grid
        (bottom, left), (top, right) = grid.world_to_cells([(x0, y0), (x1, y1)])
        return grid.occupancy[top : bottom + 1, left : right + 1]
