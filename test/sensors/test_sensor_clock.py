import pytest

from gridpilot.sensors.sensor_clock import SensorClock


def hear(clock, stamp, now, same_data=False, may_be_old=False):
    return clock.measured_at(stamp, now, same_data, lambda _: may_be_old)


def running(skew=0.0):
    """A clock that has heard a second of messages, the last at 1001."""
    clock = SensorClock()
    for step in range(21):
        hear(clock, 1000 + 0.05 * step + skew, 1000 + 0.05 * step)
    return clock


@pytest.mark.parametrize("skew", [0, 0.4, -0.4, 3600, -900])
def test_stamps_of_a_skewed_clock_keep_their_spacing_in_spite_of_jitter(skew):
    clock = SensorClock()
    for step, lateness in enumerate([0, 0.02, 0.005, 0.03, 0]):
        measured = 1000 + 0.05 * step
        assert hear(clock, measured + skew, measured + lateness) == pytest.approx(
            measured, abs=1e-3
        )


@pytest.mark.parametrize("stamp", [0.0, 5.0])
def test_a_message_whose_stamp_never_changes_counts_from_its_arrival(stamp):
    clock = SensorClock()
    for now in (1000.0, 1000.1, 1000.2):
        assert hear(clock, stamp, now, same_data=True) == now


def test_messages_that_start_to_come_late_stay_late():
    clock = running(skew=3600)
    for step in range(1, 400):
        measured = 1001 + 0.05 * step
        assert hear(clock, measured + 3600, measured + 1) == pytest.approx(measured, abs=0.05)


def test_a_repeated_or_overtaken_message_is_no_news():
    clock = running()
    assert hear(clock, 1001.0, 1001.05, same_data=True) is None
    assert hear(clock, 1000.9, 1001.06) is None
    assert hear(clock, 1001.1, 1001.1) == pytest.approx(1001.1)


@pytest.mark.parametrize("step", [-1000, -1, 1, 1e6])
def test_a_clock_that_is_set_is_followed_within_a_moment(step):
    clock, times = running(), [1001 + 0.05 * n for n in range(1, 8)]
    heard = [hear(clock, now + step, now) for now in times]
    assert heard[3:] == pytest.approx(times[3:], abs=1e-3)


@pytest.mark.parametrize("error", [-1000, -1, 1, 1e6])
def test_one_absurd_stamp_changes_nothing(error):
    clock = running()
    hear(clock, 1001.05 + error, 1001.05)
    assert hear(clock, 1001.1, 1001.12) == pytest.approx(1001.1, abs=1e-3)


def test_old_messages_that_are_played_again_are_not_taken_for_a_clock_that_was_set():
    clock = running()
    assert {hear(clock, 1000 + t, 1001 + t, may_be_old=True) for t in (0.1, 0.3, 0.5)} == {None}


def test_a_message_from_before_a_simulated_clocks_first_tick_does_not_make_the_rest_late():
    clock = SensorClock()
    clock.measured_at(1.4, 0.0, False, lambda _: True)
    assert clock.measured_at(1.5, 1.5, False, lambda _: True) == 1.5
