import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from recorder import EPOCH, SCANS, TURNED, Messages, bag, scanned

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.recordings.files import open_recording
from gridpilot.recordings.recording import BagSettings

pytest.importorskip("rosbags")


def echoes(origin, angles, ranges):
    """The sum of the echoes' places, which is the same in any order of the beams."""
    seen = np.isfinite(ranges)
    return (complex(*origin[:2]) + ranges[seen] * np.exp(1j * (origin.yaw + angles[seen]))).mean()


def check(path, within=1e-4, **topics):
    """Compare a bag with the drive. Returns its number of scans, and its notes."""
    recording = open_recording(path, BagSettings(**topics))
    frames = list(recording)
    assert len(frames) == len(recording)
    for (_, scan, odometry, _), sample in zip(frames[:-1], scanned(TURNED), strict=False):
        assert odometry == pytest.approx(sample.odometry, abs=within)
        read = echoes(scan.mount, scan.angle_min + scan.angle_step * np.arange(360), scan.ranges)
        true = echoes(TURNED, np.radians(np.arange(-180, 180)), sample.ranges)
        assert read == pytest.approx(true, abs=1e-4)
    return len(frames), " ".join(recording.notes)


def storage_file(path):
    return path if path.is_file() else next(path.glob("run*"))


@pytest.mark.parametrize(
    ("name", "packing"),
    [("run.bag", "LZ4"), ("run.db3", "MESSAGE"), ("run.db3", "FILE"), ("run.mcap", "STORAGE")],
)
def test_every_kind_of_bag_reads_alike(tmp_path, name, packing):
    path = bag(tmp_path / name, packing=packing)
    assert check(path) == check(storage_file(path)) == (SCANS, "")


def test_an_upside_down_lidar_is_mirrored_and_tf_stands_in_for_odometry(tmp_path):
    assert check(bag(tmp_path / "run.db3", "/scan /tf /tf_static", upside_down=True)) == (SCANS, "")


@pytest.mark.parametrize(
    ("name", "packing"),
    [("run.bag", None), ("run.bag", "BZ2"), ("run.db3", None), ("run.mcap", None)],
)
def test_a_bag_that_is_cut_off_is_used_as_far_as_it_goes(tmp_path, name, packing):
    path = bag(tmp_path / name, packing=packing)
    file = storage_file(path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    count, notes = check(path)
    assert SCANS / 2 < count < SCANS
    assert "cut off" in notes
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(BadInput, match="before its first message"):
        open_recording(path)


def test_a_killed_recorders_journal_is_read_and_left_alone(tmp_path):
    file, killed = storage_file(bag(tmp_path / "run.db3")), tmp_path / "killed"
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("CREATE TABLE later AS SELECT * FROM messages WHERE id > 99")
        database.execute("DELETE FROM messages WHERE id > 99")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages SELECT * FROM later")
        shutil.copytree(file.parent, killed, ignore=shutil.ignore_patterns("*.yaml"))
    before = {each: each.read_bytes() for each in killed.iterdir()}
    count, notes = check(killed)
    assert count == SCANS
    assert "no metadata.yaml" in notes
    assert {each: each.read_bytes() for each in killed.iterdir()} == before


@pytest.mark.parametrize(
    "restamp",
    [
        lambda topic, time: time - 3600 * (topic == "scan"),
        lambda topic, time: time - 5 * (time > EPOCH + 6.1),
        lambda topic, time: 0,
    ],
    ids=["two clocks", "a clock that is set back", "no stamps"],
)
def test_scans_get_their_odometry_whatever_the_stamps(tmp_path, restamp):
    assert check(bag(tmp_path / "run.db3", restamp=restamp), within=0.01)[0] == SCANS


def test_a_topic_that_is_missing_or_one_of_several_is_named_beside_the_others(tmp_path):
    path = bag(tmp_path / "run.db3", "/front/scan /rear/scan /a/odom /b/odom /tf /tf_static")
    with pytest.raises(BadInput, match=r"/front/scan, /rear/scan; .* --scan-topic"):
        check(path)
    with pytest.raises(BadInput, match=r"no LaserScan topic /scan; .*/rear/scan \(LaserScan\)"):
        check(path, scan_topic="/scan")
    with pytest.raises(BadInput, match=r"/a/odom, /b/odom; .* --odom-topic"):
        check(path, scan_topic="rear/scan")
    for odometry in ("/b/odom", "tf"):
        assert check(path, scan_topic="rear/scan", odom_topic=odometry) == (SCANS, "")
    with pytest.raises(BadInput, match=r"no Odometry topic, and no TF .* /scan \(LaserScan\)"):
        check(bag(tmp_path / "run.bag", "/scan /tf_static"))


def test_a_mounting_is_used_though_its_link_to_odometrys_frame_is_missing(tmp_path):
    file = bag(tmp_path / "run.bag", "/scan /odom /tf_static")
    data = file.read_bytes()
    last = data.rindex(b"base_link", 0, data.index(b"bracket"))
    file.write_bytes(data[:last] + b"body_link" + data[last + 9 :])
    assert check(file) == (
        SCANS,
        "no TF links 'base_link' to 'body_link', which are taken as one",
    )


def test_a_tilted_lidar_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(Messages, "rotation", lambda make, *_: make.new("Quaternion", 0, 1, 0, 5))
    with pytest.raises(BadInput, match="tilted by 45 degrees"):
        open_recording(bag(tmp_path / "run.db3"))


@pytest.mark.parametrize(("end", "are_parts"), [("_{}", True), ("", False)])
def test_a_folders_bags_are_joined_only_if_they_are_parts_of_one(tmp_path, end, are_parts):
    for number in range(2):
        bag(tmp_path / f"run_2020-01-0{number + 1}-10-00-00{end.format(number)}.bag")
    if are_parts:
        assert len(open_recording(tmp_path)) == 2 * SCANS
    else:
        with pytest.raises(BadInput, match="several bags"):
            open_recording(tmp_path)


def test_without_tf_the_given_mounting_is_used_with_a_note(tmp_path):
    recording = open_recording(bag(tmp_path / "run.bag", "/scan /odom"), mount=Pose(0.2))
    assert next(iter(recording)).scan.mount == Pose(0.2)
    assert "no TF links 'base_link' to 'laser'" in recording.notes[0]
