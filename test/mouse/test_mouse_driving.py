"""The simulated robot drives what the mouse did."""

import math

import numpy as np
import pytest
from mouse_oracle import num_text, random_commands, random_walls

from gridpilot import BadInput, load_map
from gridpilot.mouse.driving import drive_run
from gridpilot.mouse.maze import Maze
from gridpilot.mouse.record import Ending
from gridpilot.mouse.simulation import Simulation
from gridpilot.robot.model import load_robot
from gridpilot.sim.settings import SimSettings

DIAGONAL = "moveForwardHalf;turnRight45;moveForwardHalf 3;turnRight45;moveForwardHalf"


def run_of(commands, tmp_path, seed=0, density=0.0, ending=Ending.FINISHED):
    file = tmp_path / "maze.num"
    file.write_text(num_text(random_walls(seed, 5, 5, density), 5, 5))
    simulation = Simulation(Maze.from_grid(load_map(file)))
    for line in commands:
        simulation.answer(line)
    return simulation.result(ending, "")


@pytest.mark.parametrize(
    ("seed", "robot", "realistic"),
    [(1, "micromouse", False), (2, "micromouse", True), (3, "burger", False), (4, "jackal", False)],
)
def test_the_robot_passes_every_place_in_order_and_touches_nothing(
    seed, robot, realistic, tmp_path
):
    commands = [*DIAGONAL.split(";"), "ackReset", *random_commands(seed, 60)]
    run = run_of(commands, tmp_path, seed, 0.1)
    flaws = SimSettings.from_values({"realistic": realistic})
    report, grid, *_ = drive_run(run, load_robot(robot), flaws)
    assert (report.arrived, report.contacts) == (True, 0), report.reason
    log = np.array(report.log)
    for step, following in zip(run.steps, [*run.steps[1:], run.steps[0]], strict=True):
        if following.action in ("turn", "crash"):  # a half turn may go either way round
            continue
        off = np.hypot(*(log[:, 1:3] - (np.array(step.point) - 1) * grid.pitch / 2).T)
        askew = np.cos(log[:, 3] - (2 - step.heading) * math.pi / 4) < math.cos(0.3)
        (there,) = np.nonzero((off < grid.pitch / 6) & ~askew)
        assert len(there), step
        log = log[there[0] :]


def test_a_diagonal_is_driven_straight_and_the_best_run_is_timed(tmp_path):
    run = run_of([*DIAGONAL.split(";"), "turnLeft", "moveForward"], tmp_path)
    facts = drive_run(run, load_robot("micromouse")).report.as_dict()
    assert facts["distance_m"] == pytest.approx(0.09 * (4 + 3 * math.sqrt(2)), abs=0.02)
    assert 0.5 < facts["best_run_time_s"] < facts["time_s"]


def test_being_carried_back_is_no_distance(tmp_path):
    run = run_of(["moveForward 4", "ackReset", "moveForward"], tmp_path)
    facts = drive_run(run, load_robot("micromouse")).report.as_dict()
    assert facts["distance_m"] == pytest.approx(5 * 0.18, abs=0.02)


def test_a_robot_that_does_not_fit_stops_and_says_where(tmp_path):
    run = run_of(DIAGONAL.split(";"), tmp_path)
    report = drive_run(run, load_robot("micromouse"), cell_size=0.13).report
    assert (report.arrived, report.contacts) == (False, 0) and "at move 3" in report.reason
    with pytest.raises(BadInput, match="does not fit"):
        drive_run(run, load_robot("micromouse"), cell_size=0.09)


def test_only_the_start_of_an_endless_run_is_driven(tmp_path):
    run = run_of(["moveForward 9"] * 5000, tmp_path, ending=Ending.MOVE_LIMIT)
    assert drive_run(run, load_robot("micromouse")).report.extra["moves"] == 1000
