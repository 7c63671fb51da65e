import math

import numpy as np
import pytest
from closed_loop import HOMES, ROOMS, room

from gridpilot import load_map
from gridpilot.geometry import Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.robot.model import load_robot
from gridpilot.sim.disturb import disturb
from gridpilot.sim.people import Person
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


@pytest.mark.parametrize(
    ("command", "obeyed"),
    [
        ((0.019, 0, 0), (0, 0, 0)),
        ((0.021, 0, 0.1), (0.021, 0, 0.1)),
        ((0.01, 0, 0.14), (0, 0, 0)),
        ((0, 0, -0.16), (0, 0, -0.16)),
    ],
)
def test_the_motors_ignore_small_commands_and_give_only_a_share_of_the_rest(command, obeyed):
    world = driven(1, command, deadband=0.02, turn_deadband=0.15, gain=0.9)
    assert world.velocity == pytest.approx(np.multiply(obeyed, 0.9))


def test_realistic_fills_in_only_what_is_not_given():
    flaws = SimSettings.from_values({"realistic": True, "delay": 0.0})
    assert (flaws.delay, flaws.lag, flaws.posts, flaws.lidar) == (0, 0.05, True, True)


@pytest.mark.parametrize("sweep", ["forward", "backward"])
@pytest.mark.parametrize("stamp", ["start", "end"])
def test_each_beam_of_a_sweep_is_measured_at_its_own_time(sweep, stamp):
    world, scans = driven(1, sweep=sweep, stamp=stamp, scan_delay=0.1), []
    while len(scans) < 3:
        world.advance(0.02)
        scans += world.scans()
    scan = scans[-1]
    began = scan.stamp - 0.2 * (stamp == "end")
    assert world.time - began == pytest.approx(0.3, abs=0.021)
    for beam in (1, 170, 359):  # two look at the map's edge behind, and one at the wall ahead
        share = beam / 360 if sweep == "forward" else 1 - beam / 360
        x = world.pose.x - 0.032 - 0.2 * (world.time - began - 0.2 * share)
        along = scan.ranges[beam] * math.cos(math.radians(beam - 180))
        assert x + along == pytest.approx(3 if beam == 170 else 0, abs=1e-3)


def test_noise_grows_with_range_and_dropped_beams_read_as_no_echo_does():
    clean = driven(0).scan().ranges
    world = driven(0, range_noise=0.02, dropout=0.05, no_echo="zero")
    shares = np.array([world.scan().ranges / clean for _ in range(50)])
    assert (shares == 0).mean() == pytest.approx(0.05, abs=0.01)
    assert shares[shares > 0].std() == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize("robot", ["burger", "turtlebot4"])
def test_four_posts_echo_from_within_the_robot(robot):
    world = driven(0, robot=robot, posts=True)
    scan = world.scan()
    origins, directions = scan.beams(Pose())
    own = np.abs(origins + directions * scan.ranges.clip(max=9)) < world.robot.radius
    assert np.count_nonzero(own & ~np.roll(own, 1)) == 4


def test_glass_stops_the_body_and_presses_the_bumper_but_is_not_seen():
    glass = room(4, 2, (2, 0, 2.05, 2))
    world = Simulator(room(4, 2), load_robot(), Pose(1, 1), SimSettings(), glass=glass)
    assert world.scan().ranges[180] == pytest.approx(3.032)
    world.command(Velocity(0.2))
    world.advance(9)
    assert (world.pose.x, world.contacts, world.bumped) == (pytest.approx(1.876), 1, True)
    world.command(Velocity(-0.1))
    world.advance(0.5)
    assert (world.contacts, world.bumped) == (1, False)


def test_people_walk_about_clear_of_walls_and_never_step_into_the_robot():
    world, walked = driven(0, (0, 0, 0), people=3), 0.0
    for _ in range(600):
        before = [each.place for each in world.crowd.people]
        world.advance(0.1)
        places = np.array([each.place for each in world.crowd.people])
        walked += np.abs(places - before).sum()
        assert (np.abs(places - (1 + 1j)) > 0.124 + 0.18).all()
        assert ((np.abs(places.real - 3.05) > 0.23) & (np.abs(places.imag - 1) < 0.82)).all()
    assert (len(places), world.contacts, walked > 15) == (3, 0, True)


def test_a_person_is_seen_and_can_be_run_into():
    world = driven(0, people=1)
    world.crowd.people = [Person(2 + 1j, pause=99)]
    assert world.scan().ranges[180] == pytest.approx(1.032 - 0.18)
    world.advance(9)
    assert (world.pose.x, world.contacts) == (pytest.approx(2 - 0.18 - 0.124, abs=0.005), 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_disturbed_map_is_the_same_place_with_things_changed(seed):
    grid = load_map(HOMES / "map.yaml")
    world, again, other = (disturb(grid, s, ROOMS.values(), 0.4) for s in (seed, seed, seed + 1))
    assert np.array_equal(world.occupancy, again.occupancy)
    assert not np.array_equal(world.occupancy, other.occupancy)
    floor = grid.cells_to_world(np.argwhere(~grid.blocked()))
    assert 0.005 < (Clearance(world).along(floor, 0.01) == 0).mean() < 0.1
    assert Clearance(world).along(list(ROOMS.values()), 0.35).min() == pytest.approx(0.35)
