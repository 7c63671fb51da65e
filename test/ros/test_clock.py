import pytest

from gridpilot.ros.adapters.clock import RobotClock


def test_time_goes_on_from_where_it_was_when_a_simulation_is_reset():
    clock, resets = RobotClock(simulated=True), []
    clock.on_reset.append(lambda: resets.append(clock.ros_time()))
    clock.on_clock(50.0)
    clock.on_clock(0.0)
    assert clock.now() == pytest.approx(50.0)
    clock.on_clock(0.1)
    assert (clock.now(), clock.ros_time()) == (pytest.approx(50.1), 100_000_000)
    assert resets == [0]


def test_odometry_may_run_just_ahead_of_a_clock_that_ticks_but_cannot_stand_in_for_one():
    clock = RobotClock(simulated=True)
    clock.on_odometry(0.02)
    assert clock.now() == 0
    clock.on_clock(50.0)
    for stamp in (50.02, 51.0):
        clock.on_odometry(stamp)
        assert clock.now() == 50.02
