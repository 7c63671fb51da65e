import pytest

from gridpilot.ros.timeline import Timeline


class Clock:
    def __init__(self, now):
        self.now, self.resets = now, []

    def timeline(self, simulated=False):
        return Timeline(lambda: self.now, simulated, lambda: self.resets.append(self.now))


@pytest.mark.parametrize("skew", [0, 0.4, -0.4, 3600, -900])
def test_stamps_of_a_skewed_clock_keep_their_spacing_in_spite_of_jitter(skew):
    clock = Clock(1000.0)
    timeline = clock.timeline()
    for step, lateness in enumerate([0, 0.02, 0.005, 0.03, 0]):
        measured = 1000 + 0.05 * step
        clock.now = measured + lateness
        assert timeline.of_odometry(measured + skew) == pytest.approx(measured, abs=1e-3)
    assert timeline.of_scan(measured - 0.1 + skew) == pytest.approx(measured - 0.1, abs=1e-3)


@pytest.mark.parametrize("stamp", [0.0, 5.0])
def test_a_message_whose_stamp_never_changes_counts_from_its_arrival(stamp):
    clock = Clock(1000.0)
    timeline = clock.timeline()
    for clock.now in (1000.0, 1000.1, 1000.2):
        assert timeline.of_odometry(stamp) == pytest.approx(clock.now)
        assert timeline.of_scan(0.0) == clock.now


def test_time_goes_on_from_where_it_was_when_a_simulation_is_reset():
    clock = Clock(50.0)
    timeline = clock.timeline(simulated=True)
    assert timeline.of_odometry(50.02) == pytest.approx(50.02)  # ahead of its clock message
    clock.now = 0.0
    assert timeline.now() == pytest.approx(50.02)
    clock.now = 0.1
    assert timeline.of_odometry(0.1) == pytest.approx(50.12)
    assert timeline.reading() == 0.1
    assert clock.resets == [0.0]
