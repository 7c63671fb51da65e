import math
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import ROOMS, go, home_loop

from gridpilot.failures import NavigationError
from gridpilot.geometry import Pose, Velocity
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import load_robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.odometry import Odometry
from gridpilot.sensors.scan import Scan

ANGLES = np.radians(np.arange(360) + 0.5)
CORRIDOR = 1 / np.abs(np.sin(ANGLES))
CORRIDOR[CORRIDOR > 3.5] = math.inf


def square_room(x):
    """Ranges from (x, 0) to walls that are 2 m from the origin."""
    across = np.where(np.cos(ANGLES) > 0, 2 - x, 2 + x) / np.abs(np.cos(ANGLES))
    return np.minimum(across, 2 / np.abs(np.sin(ANGLES)))


def drive(ranges_at, walls_in_view=False, stamp_at=lambda now: 50 + now):
    """Three seconds at 0.2 m/s with ten scans a second. Gives the first complaint, and when."""
    robot = load_robot()
    odometry = Odometry(robot)
    lidar = Lidar(robot, odometry, lambda reach: walls_in_view)
    for now in np.arange(0, 3, 0.1):
        odometry.update(50 + now, Pose(0.2 * now), Velocity(0.2), now)
        ranges = np.broadcast_to(ranges_at(now), 360).astype(np.float32)
        lidar.accept(Scan(stamp_at(now), ANGLES[0], math.tau / 360, 0.1, 3.5, ranges, Pose()), now)
        try:
            lidar.check(now)
        except NavigationError as error:
            return error.code, round(now, 1)
    return None, math.inf


@pytest.mark.parametrize("nothing", [0, math.nan, math.inf])
def test_walls_that_vanish_mean_a_blind_lidar(nothing):
    code, when = drive(lambda now: square_room(0.2 * now) if now < 1 else nothing)
    assert code == "lidar_blind"
    assert 1.5 <= when <= 1.8


@pytest.mark.parametrize("nothing", [0, math.nan])
def test_no_echo_is_blind_where_the_map_has_walls_and_not_in_an_open_hall(nothing):
    assert drive(lambda now: nothing, walls_in_view=True)[0] == "lidar_blind"
    assert drive(lambda now: nothing)[0] is None


def test_the_robots_own_posts_are_not_sight():
    posts = np.where(np.arange(360) % 90 < 5, 0.08, 0)
    assert drive(lambda now: posts, walls_in_view=True)[0] == "lidar_blind"


def test_someone_who_walks_away_in_an_open_hall_leaves_the_lidar_working():
    assert drive(lambda now: np.where(np.arange(360) < 30, 1.0, 0) * (now < 1))[0] is None


def test_a_view_that_never_changes_is_frozen_except_along_a_corridor():
    assert drive(lambda now: square_room(0.2 * min(now, 1)))[0] == "lidar_blind"
    assert drive(lambda now: CORRIDOR)[0] is None


def test_scans_that_start_to_come_late_are_not_used():
    def view(now):
        return square_room(0.2 * now)

    assert drive(view, stamp_at=lambda now: 50 + now - (now > 1))[0] == "lidar_silent"
    assert drive(view, stamp_at=lambda now: 7000 + now)[0] is None


@pytest.mark.parametrize("fault", ["covered", "frozen"])
def test_an_ordinary_robot_stops_when_it_sees_only_its_posts_or_one_scan(fault):
    loop = home_loop((*ROOMS["living"], 0))
    go(loop, *ROOMS["kitchen"], seconds=3)
    send, first = loop.send_scan, loop.simulator.scan()

    def spoilt(scan):
        posts = np.where(scan.ranges < 0.2, scan.ranges, 0)
        send(replace(scan, ranges=posts if fault == "covered" else first.ranges))

    loop.send_scan, driven = spoilt, loop.simulator.distance
    assert loop.run(5).code == "lidar_blind"
    assert loop.simulator.distance - driven < 0.4


@pytest.mark.parametrize("nothing", [0, math.nan])
def test_with_no_map_a_lidar_that_has_never_had_an_echo_is_blind(nothing):
    loop = home_loop((*ROOMS["living"], 0), driver=DriverSettings(unknown=True))
    send = loop.send_scan
    loop.send_scan = lambda scan: send(replace(scan, ranges=np.full_like(scan.ranges, nothing)))
    assert go(loop, *ROOMS["kitchen"], seconds=90).code == "lidar_blind"
    assert loop.simulator.distance == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("step", [1e-30, math.tau / 360])
def test_random_bytes_at_shifting_angles_raise_no_warning(step):
    robot, rng = load_robot(), np.random.default_rng(0)
    lidar = Lidar(robot, Odometry(robot), lambda reach: False)
    for now in np.arange(0, 2, 0.1):
        ranges = np.frombuffer(rng.bytes(4 * 360), np.float32)
        scan = lidar.accept(Scan(now, rng.uniform(0, 0.2), step, 0.1, 3.5, ranges, Pose()), now)
        assert scan is None or not (scan.ranges <= 0).any()


def test_a_lidar_that_sticks_out_of_the_body_sees_a_wall_beside_it():
    robot = load_robot()
    lidar, rng = Lidar(robot, Odometry(robot), lambda reach: False), np.random.default_rng(0)
    mount = Pose(4 * robot.radius)
    # Each of these beams passes the body, and ends just where it comes nearest to it.
    passes = (np.cos(ANGLES) < -0.5) & (np.abs(np.sin(ANGLES)) > 0.4)
    for now in np.arange(0, 1, 0.1):
        ranges = np.where(passes, -mount.x * np.cos(ANGLES), 2) + rng.normal(0, 0.01, 360)
        raw = Scan(now, ANGLES[0], math.tau / 360, 0.05, 3.5, ranges.astype(np.float32), mount)
        assert np.isfinite(lidar.accept(raw, now).ranges[passes]).all()
