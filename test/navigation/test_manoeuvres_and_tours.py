"""Goals with no path, and goals in a row: what Nav2's actions ask of the navigator."""

import math

import numpy as np
import pytest
from closed_loop import ROOMS, commands, home_loop, loop_on, room, stops, visits_in_order

from gridpilot.control.manoeuvre import Manoeuvre
from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.navigation.tour import Tour
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

STICKY = {"deadband": 0.05, "turn_deadband": 0.4}
BOX = 3, 1, 3.5, 2


def make(loop, *numbers, **more):
    goal = loop.navigator.manoeuvre(Manoeuvre(*numbers, **more))
    loop.run(100)
    return goal.outcome


def turned(loop, since=0):
    yaws = np.unwrap(np.array(loop.log)[since:, 3])
    return yaws[-1] - yaws[0]


def finish(loop, tour):
    while not tour.outcome:
        loop.tick()
        tour.update()
    return tour.outcome


@pytest.mark.parametrize("angle", [0, 0.1, -1.57, 7])
@pytest.mark.parametrize("flaws", [{}, STICKY])
def test_a_spin_turns_by_any_angle_on_the_spot(angle, flaws):
    loop = home_loop((*ROOMS["living"], 3.0), "lived_in", told=False, sim=flaws)
    assert make(loop, angle).state == "arrived"
    assert turned(loop) == pytest.approx(angle, abs=0.06 + 0.03 * abs(angle))
    assert not commands(loop)[:, :2].any()


@pytest.mark.parametrize(("distance", "speed"), [(-0.15, 0.025), (-0.3, 0.1), (0.5, 9)])
@pytest.mark.parametrize("flaws", [{}, STICKY])
def test_a_move_covers_its_distance_in_nav2s_usual_ten_seconds(distance, speed, flaws):
    loop = home_loop((*ROOMS["living"], 0.0), "lived_in", sim=flaws)
    assert make(loop, distance, speed, allowance=10).state == "arrived"
    assert loop.simulator.pose.x - ROOMS["living"][0] == pytest.approx(distance, abs=0.02)
    assert flaws or np.array(loop.log)[:, 4].max() < 1.1 * speed


@pytest.mark.parametrize("sim", [{}, {"realistic": True}], ids=["on the map", "not on the map"])
def test_backing_into_something_fails_before_the_contact(sim):
    world = room(6, 4, BOX)
    scenario = Scenario(room(6, 4) if sim else world, load_robot(), Pose(3.9, 1.5), None, world)
    loop = Loop(scenario, SimSettings.from_values(sim))
    outcome = make(loop, -1, 0.2)
    assert (outcome.state, outcome.code) == ("failed", "obstacle")
    assert loop.simulator.contacts == 0
    assert loop.simulator.pose.x < 3.75


def test_a_manoeuvre_that_takes_too_long_stops_but_a_pause_does_not_count():
    loop = loop_on(room(6, 4), (3, 2))
    assert make(loop, 2, 0.1, allowance=3).code == "timed_out"
    assert loop.simulator.pose.x == pytest.approx(3.3, abs=0.03)
    since, goal = len(loop.log), loop.navigator.manoeuvre(Manoeuvre(2, allowance=4))
    loop.run(1)
    loop.navigator.manual.is_paused = True
    assert loop.run(10).code == "paused"
    loop.navigator.manual.is_paused = False
    loop.run()
    assert goal.outcome.state == "arrived"
    assert turned(loop, since) == pytest.approx(2, abs=0.03)


def test_a_manoeuvre_replaces_a_drive_and_counts_from_where_the_robot_came_to_rest():
    loop = loop_on(room(12, 4), (1, 2), "jackal")
    drive = loop.navigator.go(Goal(11, 2))
    loop.run(2)
    assert make(loop, -0.5, 0.3).state == "arrived"
    assert drive.outcome.code == "replaced"
    assert np.array(loop.log)[:, 1].max() - loop.simulator.pose.x == pytest.approx(0.5, abs=0.01)


def test_a_base_that_does_not_move_fails_a_manoeuvre():
    loop = loop_on(room(6, 4), (3, 2))
    loop.simulator.command = lambda velocity: None
    assert make(loop, 1, 0.2).code == "not_moving"


@pytest.mark.parametrize("numbers", [(math.nan,), (math.inf, 0.1), (1, 0), (1, math.nan)])
def test_a_manoeuvre_that_makes_no_sense_is_refused(numbers):
    with pytest.raises(NavigationError):
        Manoeuvre(*numbers)


@pytest.mark.parametrize("robot", ["burger", "jackal"])
def test_a_tour_passes_through_its_goals_without_stopping(robot):
    loop, places = loop_on(room(6, 4), (1, 1), robot), [(2, 1), (3, 1.5), (4, 2.5), (4, 3.2)]
    tour = Tour(loop.navigator, [Goal(*place, 3.0) for place in places[:-1]] + [Goal(*places[-1])])
    assert finish(loop, tour).state == "arrived"
    assert visits_in_order(loop, places, 0.25)
    assert stops(loop) == 1


def test_the_ordinary_robot_tours_the_flat_and_back_to_where_it_began():
    loop = home_loop((*ROOMS["living"], 0.0), "lived_in", sim={"people": 1})
    places = [ROOMS[name] for name in ("living", "kitchen", "study", "living")]
    assert finish(loop, Tour(loop.navigator, [Goal(*each) for each in places])).state == "arrived"
    assert visits_in_order(loop, places, 0.3)
    assert loop.simulator.contacts == 0


def test_a_goal_in_a_wall_ends_a_tour_unless_it_stops_at_each_goal():
    loop, goals = loop_on(room(6, 4, BOX), (1, 1)), [Goal(2, 1), Goal(3.2, 1.5), Goal(2, 2, 1.0)]
    assert finish(loop, Tour(loop.navigator, goals)).code == "invalid_goal"
    tour = Tour(loop.navigator, goals, stops=True, first=1, rounds=2)
    assert finish(loop, tour).state == "arrived"
    assert {index: end.code for index, end in tour.missed.items()} == {1: "invalid_goal"}
    assert visits_in_order(loop, [(2, 2), (2, 1), (2, 2)], 0.02)


def test_a_tour_that_reaches_nothing_fails_however_many_rounds_it_has():
    loop = loop_on(room(6, 4, BOX), (1, 1))
    tour = Tour(loop.navigator, [Goal(3.2, 1.5), Goal(9, 9)], stops=True, rounds=10**9)
    assert (finish(loop, tour).state, list(tour.missed)) == ("failed", [0, 1])


@pytest.mark.parametrize(
    ("event", "code"),
    [
        (lambda loop: loop.navigator.cancel(), "cancel_requested"),
        (lambda loop: loop.go(Goal(1, 2)), "replaced"),
        (lambda loop: setattr(loop, "send_odometry", lambda *_: None), "odometry_stale"),
    ],
)
def test_a_tour_does_not_go_on_after_a_cancel_another_goal_or_a_bad_input(event, code):
    loop = loop_on(room(6, 4), (1, 1))
    tour = Tour(loop.navigator, [Goal(3, 1), Goal(3, 3)], stops=True)
    loop.run(2)
    event(loop)
    assert (finish(loop, tour).code, tour.index) == (code, 0)


def test_a_joystick_in_mid_tour_skips_no_goal():
    loop = loop_on(room(6, 4), (1, 1))
    tour = Tour(loop.navigator, [Goal(2, 1), Goal(2, 2)])
    for _ in range(200):
        loop.navigator.manual.on_joystick(Velocity(turn=1), loop.simulator.time)
        loop.tick()
        tour.update()
    assert finish(loop, tour).state == "arrived"
    assert visits_in_order(loop, [(2, 1), (2, 2)], 0.15)


def test_a_goal_that_the_planner_never_heard_of_is_sent_again():
    loop = loop_on(room(6, 4), (1, 1))
    goal = loop.navigator.go(Goal(2, 1))
    loop.navigator.requests.clear()
    loop.run()
    assert goal.outcome.state == "arrived"
