import json
import re
import subprocess
import sys

import numpy as np
import pytest
from cli_runner import cli_runner
from PIL import Image
from recorder import AHEAD, EPOCH, MAP, SCANS, START, TURNED, bag, carmen, scanned

from gridpilot import Grid, save_map
from gridpilot.cli.locate import command
from gridpilot.errors import BadInput

GUESS = "--start", f"{START.x + 0.1},{START.y - 0.1},{START.yaw + 0.05}"


@pytest.fixture
def log(tmp_path):
    file = tmp_path / "run.clf"
    file.write_text(carmen())
    return file


def locate(recording, *options, map_file=MAP):
    """The exit status, and the rows of --poses."""
    poses = recording.with_name("poses.csv")
    words = map(str, (recording, "--map", map_file, "--poses", poses, *options))
    result = cli_runner().invoke(command, list(words), catch_exceptions=False)
    assert poses.read_text().startswith("t,x,y,yaw,sure\n")
    return result.exit_code, np.loadtxt(poses, delimiter=",", skiprows=1)


def assert_tracked(result, mount=AHEAD, sure_from=10):
    (status, rows), truth = result, np.array([sample.truth for sample in scanned(mount)])
    assert (status, len(rows)) == (0, SCANS)
    assert rows[sure_from:, 4].all()
    errors = np.abs(rows[:, 1:4] - truth)
    assert errors[sure_from:].max() < 0.06
    assert errors[rows[:, 4] > 0].max() < 0.2


def test_a_log_is_located_from_a_rough_start_and_drawn(log):
    picture = log.with_name("track.png")
    words = "locate", log, "--map", MAP, *GUESS, "--json", "--picture", picture
    done = subprocess.run([sys.executable, "-m", "gridpilot", *words], capture_output=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["found"], report["scans"]) == (0, True, SCANS)
    assert report["pose"] == pytest.approx(scanned(AHEAD)[-1].truth, abs=0.05)
    assert b"scan 50 of 50" in done.stderr
    assert (np.asarray(Image.open(picture))[:-60] == (0, 0x72, 0xB2)).all(axis=2).sum() > 100


def test_the_robot_is_found_with_no_start(log):
    assert_tracked(locate(log), sure_from=30)


@pytest.mark.parametrize("times", [lambda n: n % 7 - n, lambda n: 0, lambda n: 1000 * (n // 9)])
def test_no_scan_is_lost_to_a_logs_bad_times(log, times):
    stamps = [times(n) for n in range(SCANS)]
    lines = re.findall(r"FLASER.* (?=\S+ host)", carmen())
    log.write_text("".join(f"{line}{t} host 0\n" for line, t in zip(lines, stamps, strict=True)))
    result = locate(log, *GUESS)
    assert_tracked(result)
    assert result[1][:, 0].tolist() == stamps


@pytest.mark.parametrize("step", [0, -500, 500])
def test_a_bag_gives_the_bases_pose_even_if_its_clock_is_set(tmp_path, step):
    pytest.importorskip("rosbags")
    path = bag(tmp_path / "run.db3", restamp=lambda _, time: time + step * (time > EPOCH + 5.1))
    assert_tracked(locate(path, *GUESS), TURNED)


def test_on_another_map_the_robot_is_never_found(log):
    walls = np.pad(np.zeros((40, 40), bool), 1, constant_values=True)
    save_map(Grid.from_array(walls, 0.05), log.with_name("box.yaml"))
    status, rows = locate(log, map_file=log.with_name("box.yaml"))
    assert (status, len(rows), rows[:, 4].any()) == (1, SCANS, False)
    assert np.isfinite(rows).all()


def test_bad_input_is_refused_before_anything_is_written(log):
    folder = log.with_name("bag")
    folder.mkdir()
    (folder / "metadata.yaml").write_text("kept")
    for recording, options, cause in (
        (log, ("--poses", log), "would replace the input"),
        (log, ("--picture", MAP.with_suffix(".png")), "would replace the input"),
        (folder, ("--poses", folder / "metadata.yaml"), "would replace the input"),
        (folder, (), "holds no bag|needs the `bags` extra"),
        (log.with_name("none.bag"), (), "No such file"),
        (log, ("--start", "99,0,0"), "off the map"),
        (log, ("--map", "demo"), "no scale"),
        (log, ("--scan-topic", "scan"), "not a ROS bag"),
    ):
        with pytest.raises(BadInput, match=cause):
            locate(recording, *options)
    assert sorted(log.parent.iterdir()) == [folder, log]
    assert log.read_text() == carmen()
