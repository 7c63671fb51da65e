"""Robots that share a world, and know each other only from their lidars."""

import math

import pytest
from closed_loop import loop_on, room
from zone_shapes import gaps, keep_out

from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.robot.model import load_robot
from gridpilot.sim.settings import SimSettings
from gridpilot.sim.simulator import Simulator, share_world

WALLS = (0, 0, 0.05, 4), (7.95, 0, 8, 4), (0, 0, 8, 0.05), (0, 3.95, 8, 4)
NORTH = 2.5, 2.3, 5.5, 4


def test_robots_see_and_touch_each_other():
    burger = load_robot("burger")
    one, other = (Simulator(room(9, 9), burger, Pose(x, 4), SimSettings()) for x in (4, 5))
    share_world([one, other])
    assert one.scan().ranges.min() == pytest.approx(1 - burger.radius - burger.lidar_x, abs=1e-3)
    one.command(Velocity(0.2))
    one.advance(6)
    assert one.contacts == 1 and one.pose.x == pytest.approx(5 - 2 * burger.radius)


@pytest.mark.parametrize(
    "zones", [(NORTH, (2.5, 0, 5.5, 1.7)), (NORTH, (2.5, 1, 5.5, 1.7))], ids=["one", "two"]
)
def test_two_robots_that_meet_in_narrow_aisles_both_arrive(zones):
    loops = []
    for seed, (start, goal) in enumerate([((1, 2, 0), (7, 2)), ((7, 2, math.pi), (1, 2))]):
        flaws = {"realistic": True, "seed": seed, "odom_rate": 30}
        loops.append(keep_out(loop_on(room(8, 4, *WALLS), start, "turtlebot4", flaws), *zones))
        loops[-1].go(Goal(*goal))
    share_world([loop.simulator for loop in loops])
    while any(loop.status.active for loop in loops) and loops[0].simulator.time < 90:
        for loop in loops:
            loop.tick()
    for loop in loops:
        assert loop.status.state == "arrived" and loop.simulator.contacts == 0
        assert gaps(loop, *zones).min() > 0
