"""The whole loop, with odometry that drifts and a start that is misplaced."""

import pytest

from gridpilot.geometry import Pose
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings, SimSettings


@pytest.mark.parametrize("robot", ["burger", "omni"])
@pytest.mark.parametrize("lidar", [True, False])
def test_a_drifting_robot_crosses_a_maze_with_scans_and_not_without(robot, lidar):
    scenario = load_scenario("demo", ScenarioSettings(robot=robot))
    loop = Loop(
        scenario, SimSettings(drift=0.03, heading_drift=0.02, lidar=lidar, lidar_noise=0.01)
    )
    loop.navigator.localization.place(scenario.start.compose(Pose(0.1, 0, 0.175)))
    loop.go(scenario.goal)
    state, truth = loop.run(200).state, loop.simulator
    clean = state == "arrived" and not truth.contacts and truth.pose.distance(scenario.goal) < 0.03
    assert clean == lidar
    assert loop.navigator.localization.is_dead_reckoning != lidar
