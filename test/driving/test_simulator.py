import math

import numpy as np
import pytest
from closed_loop import room

from gridpilot.geometry import Pose, Velocity
from gridpilot.robot.model import load_robot
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator


def driven(seconds, command=(0.2, 0, 0), robot="burger", **settings):
    world = Simulator(
        room(4, 2, (3, 0, 3.1, 2)), load_robot(robot), Pose(1, 1), SimSettings(**settings)
    )
    world.command(Velocity(*command))
    world.advance(seconds)
    return world


def test_the_base_keeps_its_limits_whatever_it_is_told():
    assert driven(0.1, (9, 9, 0)).velocity == pytest.approx((0.1, 0, 0))
    forward, _, turn = driven(2, (9, 0, 9)).velocity
    assert forward + turn * 0.08 == pytest.approx(0.22)


@pytest.mark.parametrize("robot", ["burger", "jackal", "micromouse"])
def test_a_wall_stops_the_body_and_counts_one_contact(robot):
    world = driven(20, (9, 0, 0), robot)
    assert world.pose.x == pytest.approx(3 - world.robot.radius, abs=0.02)
    assert (world.contacts, world.min_clearance) == (1, 0)


def test_delay_lag_and_slip_each_cost_the_distance_that_they_should():
    clean = driven(5).distance
    assert clean - driven(5, delay=0.1).distance == pytest.approx(0.02, abs=1e-6)
    assert clean - driven(5, lag=0.25).distance == pytest.approx(0.03, abs=0.005)
    assert 1 - driven(5, slip=0.05).distance / clean == pytest.approx(0.05, abs=0.015)


def test_a_seed_settles_everything_random():
    first, again, other = (driven(3, slip=0.05, noise=0.01, seed=s).odometry() for s in (1, 1, 2))
    assert first == again != other


def test_drifting_odometry_starts_at_zero_and_overcounts():
    world = driven(5, drift=0.03)
    assert world.odometry()[0] == pytest.approx((1.03 * world.distance, 0, 0))


def test_the_lidar_measures_from_its_mounting():
    scan = driven(0, robot="turtlebot4").scan()
    angles = scan.angle_min + scan.angle_step * np.arange(len(scan.ranges))
    ahead, left = (np.abs(angles - angle).argmin() for angle in (-math.pi / 2, 0))
    assert scan.ranges[[ahead, left]] == pytest.approx((2.04, 1), abs=1e-4)
    assert np.isinf(driven(0, robot="micromouse").scan().ranges[180])
