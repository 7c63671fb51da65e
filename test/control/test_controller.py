"""The controller alone, on a base that does exactly as it is told."""

import math
from itertools import groupby

import numpy as np
import pytest
from closed_loop import room

from gridpilot.control.base_model import BaseModel
from gridpilot.control.controller import Controller, Phase
from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.planning.fitting import Reference
from gridpilot.robot.limits import within_limits
from gridpilot.robot.model import load_robot
from gridpilot.sensors.odometry import Odometry

OPEN, SHUT = Clearance(room(4, 2)), Clearance(room(4, 2, (2, 0, 2.1, 2)))


class Bench:
    def __init__(self, walls=OPEN, yaw=None):
        self.robot = load_robot()
        self.base, self.odometry = BaseModel(self.robot), Odometry(self.robot)
        self.controller, self.pose, self.now = Controller(self.base), Pose(0.5, 1), 0.0
        line = np.array([(0.5, 1), (3.0, 1)])
        self.controller.follow(Reference(line, yaw, True, True), walls, self.pose)

    def run(self, seconds, speed_cap=math.inf):
        """The names of the phases that it goes through."""
        phases = []
        for _ in range(round(seconds / 0.02)):
            phases.append(self.controller.phase.name)
            self.odometry.update(0.0, self.pose, self.base.last, self.now, is_expected=True)
            pose = self.base.predict(self.pose, self.odometry, self.now)
            wanted = self.controller.step(pose, 0.1, self.now, speed_cap).velocity
            self.base.record(within_limits(self.robot, self.base.last, wanted, 0.02), self.now)
            self.pose, self.now = self.pose.advanced(self.base.last, 0.02), self.now + 0.02
        return " ".join(name for name, _ in groupby(phases))


@pytest.mark.parametrize(("yaw", "ending"), [(None, ""), (3.0, "TURNING CHECKING ")])
def test_a_drive_goes_through_its_phases_in_order(yaw, ending):
    bench = Bench(yaw=yaw)
    assert bench.run(20) == f"FOLLOWING SETTLING {ending}ARRIVED"
    assert bench.pose.distance(Goal(3, 1)) < 0.01


def test_a_pushed_robot_stops_and_rejoins():
    bench = Bench()
    bench.run(2)
    bench.pose = bench.pose._replace(y=1.4)
    assert bench.run(20) == "FOLLOWING REJOINING FOLLOWING SETTLING ARRIVED"


def test_it_stands_off_from_a_new_wall_and_goes_on_when_that_is_gone():
    bench = Bench()
    bench.controller.set_walls(SHUT, bench.pose)
    assert bench.run(15) == "FOLLOWING"
    assert bench.controller.obstruction.code == "obstacle"
    assert 1.65 < bench.pose.x < 2 - 0.124 - 0.1
    bench.controller.set_walls(OPEN, bench.pose)
    assert bench.controller.obstruction is None
    assert bench.run(15).endswith("ARRIVED")


def test_a_path_through_a_wall_is_refused_until_the_wall_is_gone():
    bench = Bench(SHUT)
    assert (bench.run(2), bench.pose.x) == ("REFUSING", 0.5)
    assert bench.controller.obstruction.code == "path_blocked"
    bench.controller.set_walls(OPEN, bench.pose)
    assert bench.run(15).endswith("ARRIVED")


def test_a_robot_that_refuses_a_new_path_never_goes_back_to_the_old_one():
    bench = Bench()
    bench.run(2)
    bench.pose = bench.pose._replace(y=1.4)
    bench.run(0.04)
    off_the_map = np.array([(1.0, 1.4), (1.0, 9)])
    bench.controller.follow(Reference(off_the_map, None, True, True), OPEN, bench.pose)
    assert bench.run(20) == "REFUSING"


def test_a_robot_that_is_always_pushed_off_the_goal_does_not_arrive():
    bench = Bench()
    with pytest.raises(NavigationError, match="cannot get nearer"):
        while bench.now < 60:
            bench.run(0.02)
            if bench.controller.phase is Phase.SETTLING:
                bench.pose = Pose(2.92, 1)


def test_a_speed_cap_slows_it_and_one_of_zero_stops_it_until_that_is_lifted():
    bench = Bench()
    bench.run(1, speed_cap=0.1)
    assert bench.base.last.forward == pytest.approx(0.1)
    assert bench.run(2, speed_cap=0) == "FOLLOWING"
    assert not any(bench.base.last) and bench.pose.x < 0.62
    assert bench.run(15) == "FOLLOWING SETTLING ARRIVED"
