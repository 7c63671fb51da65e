"""The protocol's answers, against a second implementation and in the cases where mms is odd."""

import random

import pytest
from mouse_oracle import Oracle, num_text, random_commands, random_walls

from gridpilot import load_map
from gridpilot.mouse.maze import Maze
from gridpilot.mouse.record import Ending
from gridpilot.mouse.settings import MouseSettings
from gridpilot.mouse.simulation import Over, Simulation


@pytest.fixture
def simulate(tmp_path):
    def make(walls=None, width=5, height=5, **settings):
        file = tmp_path / "maze.num"
        file.write_text(num_text(walls or random_walls(0, width, height, 0), width, height))
        return Simulation(Maze.from_grid(load_map(file)), MouseSettings(**settings))

    return make


def replies(simulation, script):
    return [simulation.answer(line) for line in script.split(";")]


def result(simulation):
    return simulation.result(Ending.FINISHED, "")


def test_random_commands_get_the_oracles_answers(simulate):
    solved = 0
    for seed in range(80):
        rng = random.Random(seed)
        width, height = rng.randint(1, 6), rng.randint(1, 6)
        walls = random_walls(seed, width, height, rng.choice([0, 0.1, 0.3]))
        simulation, oracle = simulate(walls, width, height), Oracle(walls, width, height)
        commands = random_commands(seed, 400)
        expected = [oracle.answer(line) for line in commands]
        assert [simulation.answer(line) for line in commands] == expected, seed
        run = result(simulation)
        assert (run.reached, run.crashes) == (bool(oracle.finished), expected.count("crash"))
        counted = [oracle.stat(name) for name in ("total-distance", "total-turns", "score")]
        assert [run.distance, run.turns, run.score] == pytest.approx(counted)
        solved += run.reached
    assert 20 < solved < 80


def test_a_score_worked_out_by_hand(simulate):
    simulation = simulate()
    replies(simulation, "moveForward 2;turnRight;moveForward;moveForward")
    cost = (4 / 2 + 1) + 1 + 2 + 2
    run = result(simulation)
    assert (run.distance, run.turns, run.score, run.best_run) == (8, 1, 1.1 * cost, (0, 4))


def test_passing_through_the_goal_is_no_arrival(simulate):
    simulation = simulate()
    replies(simulation, "moveForward 2;turnRight;moveForward 4")
    assert (result(simulation).reached, result(simulation).score) == (False, 2000)


def test_a_crash_on_the_way_moves_the_mouse_and_is_charged_in_full(simulate):
    simulation = simulate()
    script = "moveForward 9;getStat total-distance;moveForward;getStat total-distance"
    assert replies(simulation, script) == ["crash", "18", "crash", "18"]
    assert simulation.point == (1, 9)


def test_numbers_are_shown_as_mms_shows_them(simulate):
    simulation = simulate()
    script = "moveForwardHalf 200003;getStat total-effective-distance;ackReset;moveForward 500000"
    assert replies(simulation, script)[1] == "100003"  # of 100002.5
    assert simulation.answer("getStat total-distance") == "-1"


@pytest.mark.parametrize(
    "line",
    [
        *("", "hello", "MoveForward", "turnLeft 1", "moveForward 1 2", "wallFront\t", "getStat"),
        *("getStat speed", " setColor 0 0 r", "setColor 0 0 z", "setColor 0 x r", "setText 1"),
        *("setWall 0 0 N", "setWalls 0 0 n", "setText  0 0 a", "clearAllText 1", "clearText 0"),
    ],
)
def test_an_invalid_command_gets_no_reply_and_changes_nothing(simulate, line):
    simulation = simulate()
    assert simulation.answer(line) is None
    run = result(simulation)
    assert (run.invalid_commands, run.first_invalid) == (1, line.expandtabs(4))
    assert run.moves == 0 and not run.steps[0].changes


@pytest.mark.parametrize("count", ["0", "-1", "x", "1.0", "1_0", "2000000000", "9" * 5000])
def test_a_distance_that_is_no_positive_number_is_a_crash(simulate, count):
    simulation = simulate()
    assert simulation.answer(f"moveForward {count}") == "crash"
    assert result(simulation).distance == 0


def test_marks_are_recorded_with_their_steps(simulate):
    simulation = simulate()
    replies(
        simulation, "setColor 0 0 r;setText 1 2 a b\x1b\u00e90123456;setWall 0 0 e;setText 5 0 x"
    )
    replies(simulation, "moveForward;clearAllColor;setColor 0 0 r;clearWall 1 0 w;setColor 4 4 G")
    run = result(simulation)
    first, second = ({kind: {**layer} for kind, layer in at.items()} for at in run.replay([0, 1]))
    text = {(1, 2): "a b??01234"}
    assert first == {"colour": {(0, 0): "r"}, "text": text, "wall": {(2, 1): "set"}}
    assert second == {"colour": {(0, 0): "r", (4, 4): "G"}, "text": text, "wall": {}}
    assert len(run.steps[1].changes) == 2  # the colour that was only redrawn is not kept


def test_reset_is_pressed_after_a_run_and_the_next_run_pays(simulate):
    simulation, to_goal = simulate(resets=1), "moveForward 2;turnRight;moveForward 2"
    assert replies(simulation, f"wasReset;{to_goal};wasReset")[::4] == ["false", "true"]
    script = f"ackReset;{to_goal};wasReset;getStat current-run-effective-distance"
    assert replies(simulation, script)[-2:] == ["false", "21"]


def test_reset_is_pressed_at_a_given_move_or_for_a_program_that_waits(simulate):
    assert replies(simulate(reset_at=2), "turnLeft;wasReset;turnLeft;wasReset")[1::2] == [
        "false",
        "true",
    ]
    assert replies(simulate(resets=1), ";".join(["wasReset"] * 10))[-1] == "true"


def test_a_program_may_use_its_whole_budget_of_moves(simulate):
    simulation = simulate(max_moves=3)
    assert replies(simulation, "turnLeft;turnLeft;turnLeft;wallFront")[-1] == "false"
    with pytest.raises(Over, match="after 3 moves"):
        simulation.answer("moveForward")
