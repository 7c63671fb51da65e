"""SLAM on scans of ideal wall segments, against the true poses."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from wall_scans import box, scan_of

from gridpilot.failures import NavigationError
from gridpilot.geometry import Pose, wrap
from gridpilot.slam.slam import Slam

PERIOD, STRIDE = 0.2, 0.08


def cupboards(*corners):
    return [side for x, y, width in corners for side in box(x, y, x + width, y + 0.3)]


# A corridor round a block, whose long sides are bare.
RING = [
    *box(0, 0, 24, 6),
    *box(2, 2, 22, 4),
    *cupboards((0.3, 0, 0.5), (2.4, 1.7, 0.8), (0, 3, 0.3)),
]
LAP = (1, 1), (23, 1), (23, 5), (1, 5), (1, 1)
FLAT = [
    *box(0, 0, 9, 6),
    *box(4, 0, 4.1, 2.2),
    *box(4, 3.4, 4.1, 6),
    *cupboards(
        (0.5, 5.7, 1.5), (2, 0, 0.6), (5, 4.5, 0.4), (7, 0, 2), (8.2, 3.6, 0.8), (1.6, 4, 0.3)
    ),
]
TOUR = (1, 1), (3, 2.8), (7, 2.8), (7.5, 5), (6, 1.2), (5, 2.8), (3, 2.8), (1, 1)


def way(*corners):
    """Poses along straight lines, with a turn on the spot before each."""
    yaw = math.atan2(*np.subtract(corners[1], corners[0])[::-1])
    for start, end in pairwise(corners):
        turn = wrap(math.atan2(end[1] - start[1], end[0] - start[0]) - yaw)
        for share in np.linspace(0, 1, math.ceil(abs(turn) / 0.2), endpoint=False):
            yield Pose(*start, yaw + share * turn)
        yaw += turn
        for place in np.linspace(start, end, math.ceil(math.dist(start, end) / STRIDE))[1:]:
            yield Pose(*place.tolist(), yaw)


def drifting(step, pose):
    return Pose(1.02 * step.x, step.y, 1.02 * step.yaw + 0.015 * step.x)


class Robot:
    """Starts with its true pose as odometry's. `wheels` turns a true step into odometry's."""

    def __init__(self, walls, wheels=drifting):
        self.walls, self.wheels, self.slam = walls, wheels, Slam(0.12)
        self.truth = self.odometry = None
        self.time, self.errors = 0.0, []
        self.submit = lambda job: job()

    @property
    def error(self):
        return self.slam.map_to_odom.compose(self.odometry).distance(self.truth)

    def drive(self, poses, spoil=lambda scan: scan, others=lambda pose: []):
        for pose in poses:
            step = (self.truth or pose).inverse().compose(pose)
            self.odometry = (self.odometry or pose).compose(self.wheels(step, pose))
            self.truth, self.time = pose, self.time + PERIOD
            scan = scan_of(self.walls + others(pose), pose, self.time, noise=0.015)
            self.slam.on_scan(spoil(scan), self.odometry, self.submit)
            self.errors.append(self.error)
        return self

    def carry(self, pose, seconds=4):
        self.truth = pose
        return self.drive([pose] * round(seconds / PERIOD))


def slipping_on_one_side(step, pose):
    return step._replace(x=step.x * (1.05 if pose.y < 2 else 1))


def test_a_flat_is_mapped_to_a_centimetre_or_two():
    robot = Robot(FLAT).drive(way(*TOUR))
    assert robot.odometry.distance(robot.truth) > 0.2
    assert max(robot.errors) < 0.03
    robot.slam.finish()
    assert robot.slam.complaint is None


def test_a_loop_is_closed_and_moves_what_was_anchored():
    robot = Robot(RING, slipping_on_one_side).drive(way(*LAP[:3], (8, 5)))
    slam, drift, place = robot.slam, robot.error, robot.truth
    here, unseen = slam.anchor(slam.here.pose), slam.anchor(Pose(50, 50))
    assert drift > 0.3
    robot.drive(way((8, 5), *LAP[3:], (6, 1)))
    assert robot.error < 0.08
    assert here.pose.distance(place) < drift / 2
    assert unseen.pose == Pose(50, 50)
    assert (slam.loops, slam.complaint) == (1, None)


def test_a_robot_that_comes_home_closes_the_loop_when_asked():
    robot = Robot(RING, slipping_on_one_side).drive(way(*LAP))
    robot.slam.settle()
    robot.drive([robot.truth])
    assert robot.slam.is_settled
    assert robot.error < 0.03


def test_late_jobs_give_the_same_map():
    robot, jobs = Robot(RING, slipping_on_one_side), []
    robot.submit = jobs.append
    for number, pose in enumerate(way(*LAP, (12, 1), (1, 1))):
        robot.drive([pose])
        assert len(jobs) <= 1
        if jobs and number % 60 == 0:
            jobs.pop()()
    assert robot.error < 0.03


def test_a_place_that_only_looks_alike_is_not_believed():
    """Two corridors side by side with the same doors, which drift could have confused."""
    doors = [(x, y, width) for x, width in ((2, 0.5), (3.3, 0.9), (7, 1.2)) for y in (0, 1.6)]
    walls = [*box(-9, 0, 30, 3.1), *box(-9, 1.5, 28, 1.6), *cupboards(*doors)]
    robot = Robot(walls).drive(way((1, 0.9), (29, 0.9), (29, 2.5), (1, 2.5)))
    assert abs(robot.slam.here.pose.y - 2.5) < 0.3
    assert robot.slam.loops == 0


@pytest.mark.parametrize("pace", [1.0, 0.8])
def test_someone_walking_ahead_in_a_corridor_does_not_hold_the_robot_back(pace):
    def person(pose):
        x = 5 + pace * (pose.x - 4)
        return box(x, 0.8, x + 0.3, 1.2) if 4 < pose.x < 7 or pace == 1 else []

    robot = Robot(RING).drive(way((1, 1), (12, 1)), others=person)
    assert max(robot.errors) < 0.15


@pytest.mark.parametrize(
    "wheels",
    [
        lambda step, pose: Pose() if 5 < pose.x < 5.5 else step,
        lambda step, pose: step._replace(x=-step.x) if 5 < pose.x < 5.5 else step,
        lambda step, pose: step._replace(yaw=step.yaw + 0.4 * (abs(pose.x - 5.5) < 0.04)),
    ],
    ids=["frozen", "reversed", "kicked"],
)
def test_odometry_that_fails_for_a_while_is_overruled(wheels):
    assert max(Robot(FLAT, wheels).drive(way(*TOUR[:4])).errors) < 0.04


def test_a_crowd_round_the_robot_is_waited_out():
    robot = Robot(FLAT).drive(way(*TOUR[:2]))
    robot.drive([robot.truth] * 8, others=lambda pose: box(2.5, 2.3, 3.5, 3.3))
    robot.drive(way(*TOUR[1:3]))
    robot.slam.check(robot.time)
    assert max(robot.errors) < 0.03


def test_a_carried_robot_says_that_it_is_lost_and_then_finds_itself():
    robot = Robot(FLAT).drive(way(*TOUR))
    drawn = len(robot.slam.posed_scans())
    robot.carry(Pose(7.5, 5, -2))
    with pytest.raises(NavigationError, match="no longer match"):
        robot.slam.check(robot.time)
    assert len(robot.slam.posed_scans()) == drawn
    robot.drive(way(*TOUR[3:6]))
    assert not robot.slam.is_searching
    assert robot.error < 0.03
    assert robot.slam.complaint is None


def test_a_rough_pose_from_the_user_is_refined_where_the_robot_stands():
    robot = Robot(FLAT).drive(way(*TOUR)).carry(Pose(6.5, 2, 1))
    robot.slam.place(Pose(6.7, 1.8, 1.2).compose(robot.odometry.inverse()))
    robot.drive([robot.truth] * 10)
    assert not robot.slam.is_searching
    assert robot.error < 0.03


def test_memory_follows_the_area_and_not_the_way():
    robot, lap, kept = Robot(FLAT), list(way((1, 1), (3, 1), (3, 3), (1, 3), (1, 1))), []
    for _ in range(3):
        kept.append(len(robot.drive(lap * 4).slam.posed_scans()))
    assert kept[2] < 1.25 * kept[1]
    assert max(robot.errors) < 0.03


def noise(scan):
    ranges = np.random.default_rng(round(100 * scan.stamp)).uniform(0.5, 3, 360)
    return replace(scan, ranges=ranges.astype(np.float32))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (noise, "do not match"),
        (lambda scan: replace(scan, ranges=scan.ranges[::-1]), "upside down"),
    ],
)
def test_a_ruined_map_is_complained_of(spoil, words):
    slam = Robot(FLAT).drive(way(*TOUR[:4]), spoil).slam
    slam.finish()
    assert words in slam.complaint


def test_so_is_a_place_that_is_never_tied_to_the_rest():
    robot = Robot(FLAT).drive(way(*TOUR[:3]))
    robot.walls = RING
    robot.carry(Pose(1, 1)).drive(way((1, 1), (8, 1))).slam.finish()
    assert "lost its way" in robot.slam.complaint


def test_so_are_two_visits_that_contradict_each_other():
    robot = Robot(FLAT).drive(way(*TOUR))
    for size in np.linspace(1, 1.3, 60):  # slowly, so that each scan fits the one before
        robot.walls = [np.multiply(size, np.subtract(wall, (1, 1))) + 1 for wall in FLAT]
        robot.drive([robot.truth])
    robot.drive(way(*(np.multiply(1.3, np.subtract(TOUR, 1)) + 1).tolist())).slam.finish()
    assert "contradict" in robot.slam.complaint
