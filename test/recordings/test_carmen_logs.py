import bz2
import gzip
import lzma
import math

import numpy as np
import pytest
from recorder import AHEAD, SCANS, carmen, scanned

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.recordings.files import open_recording


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "run.log"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        recording = open_recording(file)
        frames = list(recording)
        assert len(frames) == len(recording)
        return frames, " ".join(recording.notes)

    return read


def assert_true_to_the_drive(frames, mount=AHEAD):
    for frame, sample in zip(frames, scanned(AHEAD), strict=False):
        assert frame.time == pytest.approx(sample.time, abs=1e-5)
        assert frame.odometry == pytest.approx(sample.odometry, abs=1e-5)
        assert frame.scan.ranges == pytest.approx(sample.ranges[90:270], abs=1e-3)
        assert frame.scan.mount == pytest.approx(mount, abs=1e-4)
        angles = frame.scan.angle_min, frame.scan.angle_step
        assert np.degrees(angles) == pytest.approx((-90, 1), abs=1e-3)


def test_reading_stops_at_a_very_long_stretch_with_no_scan(read):
    with pytest.raises(BadInput, match="before its first scan"):
        read("\n" * 300_000 + carmen())
    frames, notes = read(carmen() + "\n" * 300_000 + carmen())
    assert len(frames) == SCANS
    assert "cut off" in notes


@pytest.mark.parametrize("kind", ["FLASER", "ROBOTLASER1"])
@pytest.mark.parametrize("no_echo", [8.19, 50, 81.83])
def test_the_largest_value_means_no_echo(read, kind, no_echo):
    frames, notes = read(carmen(kind, no_echo))
    assert (len(frames), notes) == (SCANS, "")
    assert np.isinf(frames[0].scan.ranges).any()
    assert_true_to_the_drive(frames)


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n\r\n").replace(b" ", b"\t"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b" host 1.0", b""),
        lambda data: data + carmen("ROBOTLASER1").encode(),
    ],
)
def test_every_form_of_a_log_reads_alike(read, save):
    frames, notes = read(save(carmen().encode()))
    assert (len(frames), notes) == (SCANS, "")
    assert_true_to_the_drive(frames)


def test_a_corrected_pose_is_not_taken_for_the_lasers_offset(read):
    log = carmen(laser=lambda sample: sample.truth)
    assert_true_to_the_drive(read(log)[0], mount=Pose())
    assert_true_to_the_drive(read("PARAM robot_frontlaser_offset 0.15 nohost 0\n" + log)[0])


@pytest.mark.parametrize(
    ("beams", "resolution", "first", "step"),
    [(181, 0, -90, 1), (360, 0, -90, 0.5), (361, 1, -90, 0.5), (401, 0.25, -50, 0.25)],
)
def test_the_beams_angles_follow_from_their_number(read, beams, resolution, first, step):
    log = f"PARAM laser_front_laser_resolution {resolution}\n"
    (frame,), _ = read(f"{log}FLASER {beams} {'2.5 ' * beams}0 0 0 0 0 0 1.5 host 1.5\n")
    assert frame.scan.angle_min == pytest.approx(math.radians(first))
    assert frame.scan.angle_step == pytest.approx(math.radians(step))


@pytest.mark.parametrize("lost", [12, 20, 100, 900])
def test_a_line_that_is_cut_off_is_left_out_with_a_note(read, lost):
    frames, notes = read(carmen()[:-lost])
    assert len(frames) == SCANS - 1
    assert "cut off" in notes


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, lambda data: bz2.compress(data, 1)])
def test_a_compressed_log_that_is_cut_off_is_used_as_far_as_it_goes(read, pack):
    packed = pack(carmen().encode() * 3)  # bzip2 gives only whole blocks, here of 100 kB
    frames, notes = read(packed[:-100])
    assert SCANS <= len(frames) < 3 * SCANS
    assert "cut off" in notes
    assert_true_to_the_drive(frames)


@pytest.mark.parametrize("spoil", ["FLASER 181", "FLASER 179", "FLASER -3", "FLASER 180 x"])
def test_a_damaged_line_keeps_its_place(read, spoil):
    frames, notes = read(carmen().replace("FLASER 180", spoil, 2))
    assert [frame.scan is None for frame in frames] == [True] * 2 + [False] * (SCANS - 2)
    assert "2, the first on line 4" in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "neither a ROS bag nor a CARMEN log"),
        (bytes(range(256)), "neither a ROS bag nor a CARMEN log"),
        ("\nFLASER 2 1,5 1,5 0 0 0 0 0 0 1 h 1\n", "line 2: not a FLASER line"),
        ("FLASER 1 1 0 0 0 nan 0 0 1 h 1\n", "line 1: not a FLASER line"),
        (b"BZh9 and no more", "before its first scan"),
        pytest.param("1 " * 600_000, "line 1: over the limit", id="endless"),
    ],
)
def test_what_is_no_log_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(BadInput, match=f"run.log: .*{cause}"):
        read(content)
