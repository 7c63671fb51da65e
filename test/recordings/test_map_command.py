import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
import yaml
from cli_runner import cli_runner
from PIL import Image
from recorder import AHEAD, MAP, SCANS, TURNED, bag, carmen, scanned

from gridpilot import load_map
from gridpilot.cli.map import command
from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.recordings import carmen as carmen_module
from gridpilot.recordings.mapping import Mapping


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.clf").write_text(carmen())
    return tmp_path / "run.clf"


def run(line):
    return cli_runner().invoke(command, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("name", ["run.clf", "run.db3"])
def test_a_recording_gives_the_true_walls_and_poses(log, name):
    if name != log.name:
        pytest.importorskip("rosbags")
        bag(log.with_name(name))
    result = run(f"{name} out.yaml --poses poses.csv --picture out.png --json")
    facts = json.loads(result.stdout)
    assert (result.exit_code, facts["mapped"], facts["scans"]) == (0, True, SCANS)
    assert "scan 50 of 50" in result.stderr
    assert Image.open("out.png").width > 400
    assert log.with_name("poses.csv").read_text().startswith("t,x,y,yaw\n")
    rows = np.loadtxt("poses.csv", delimiter=",", skiprows=1)
    samples = scanned(AHEAD if name == log.name else TURNED)
    assert rows[:, 0] == pytest.approx([each.time for each in samples], abs=1e-5)
    to_world = samples[0].truth.compose(Pose(*rows[0, 1:]).inverse())
    for row, sample in zip(rows, samples, strict=True):
        assert to_world.compose(Pose(*row[1:])).distance(sample.truth) < 0.05

    grid, truth = load_map("out.yaml"), Clearance(load_map(MAP))

    def room_at(value):
        x, y = grid.cells_to_world(np.argwhere(grid.occupancy == value)).T
        places = to_world.place(x + 1j * y)
        return truth.along(np.column_stack((places.real, places.imag)), 1)

    assert len(room_at(100)) > 200
    assert (room_at(100) < 0.05).mean() > 0.97
    assert (room_at(0) > 0).mean() > 0.99
    assert facts["floor_m2"] == pytest.approx(len(room_at(0)) * 0.05**2, abs=0.01)


def test_map_server_reads_the_same_cropped_map_as_we_do(log):
    run("run.clf out.yaml --resolution 0.03")
    keys, grid = yaml.safe_load(log.with_name("out.yaml").read_text()), load_map("out.yaml")
    darkness = 1 - np.asarray(Image.open(keys["image"])) / 255
    is_wall, is_floor = darkness > keys["occupied_thresh"], darkness < keys["free_thresh"]
    assert (keys["resolution"], keys["mode"], keys["negate"]) == (0.03, "trinary", 0)
    assert (grid.occupancy == np.select([is_wall, is_floor], [100, 0], -1)).all()
    known = grid.occupancy >= 0
    assert not known.all()
    assert all(edge.any() for edge in (known[0], known[-1], known[:, 0], known[:, -1]))


def test_a_log_that_is_too_long_to_keep_gives_the_same_map(log, monkeypatch):
    run("run.clf kept.yaml")
    monkeypatch.setattr(carmen_module, "MOST_KEPT", 5000)
    run("run.clf read.yaml")
    assert log.with_name("kept.pgm").read_bytes() == log.with_name("read.pgm").read_bytes()


def test_a_map_that_is_not_trusted_is_no_success(log, monkeypatch):
    finish = Mapping.finish
    monkeypatch.setattr(Mapping, "finish", lambda self: finish(self)._replace(complaint="bent"))
    result = run("run.clf out.yaml")
    assert (result.exit_code, result.stdout) == (1, "")
    assert re.search("do not trust out.yaml.*: bent", result.stderr)
    facts = json.loads(run("run.clf out.yaml --force --json").stdout)
    assert (facts["mapped"], facts["complaint"]) == (False, "bent")


@pytest.mark.parametrize(
    ("value", "cause"), [("nan", "NaN"), ("inf", "infinite"), ("81.83", "longest"), ("0", "are 0")]
)
def test_a_recording_with_no_usable_scans_is_refused_with_the_cause(log, value, cause):
    log.write_text(re.sub(r"(?<=FLASER 180)( \S+){180}", f" {value}" * 180, carmen()))
    with pytest.raises(BadInput, match=f"no usable scans: 50 of 50 .*{cause}"):
        run("run.clf out.yaml --poses poses.csv")
    assert list(log.parent.iterdir()) == [log]


def test_random_ranges_make_no_map(log):
    rng = np.random.default_rng(0)

    def noise(_):
        return "".join(f" {value:.2f}" for value in rng.uniform(1, 6, 180))

    log.write_text(re.sub(r"(?<=FLASER 180)( \S+){180}", noise, carmen()))
    with pytest.raises(BadInput, match=r"no usable scans: 50 of 50 .* at random"):
        run("run.clf out.yaml")


def test_bad_input_is_refused_before_anything_is_written(log):
    log.with_name("old.pgm").write_text("kept")
    log.with_name("link.pgm").hardlink_to(log)
    before = sorted(log.parent.iterdir())
    for line, cause in (
        ("out.png", r"must end in \.yaml"),
        ("old.yaml", "old.pgm exists.*--force"),
        ("link.yaml --force", "would replace the input"),
        ("out.yaml --poses run.clf", "would replace the input"),
        ("out.yaml --poses out.pgm", "would replace the other output"),
        ("none/out.yaml", "no folder"),
        ("out.yaml --resolution 0", "resolution must be"),
        ("out.yaml --resolution nan", "resolution must be"),
    ):
        with pytest.raises(BadInput, match=cause):
            run(f"run.clf {line}")
    assert sorted(log.parent.iterdir()) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_behind(log, number):
    pytest.importorskip("rosbags")
    folder, scratch = bag(log.with_name("run.db3"), packing="FILE"), log.with_name("tmp")
    scratch.mkdir()
    code = f"""
import os, signal, sys, tempfile
from gridpilot.cli.main import main
from gridpilot.recordings.mapping import Mapping
tempfile.tempdir = "tmp"
Mapping.finish = lambda self: os.listdir("tmp") and signal.raise_signal({number:d})
main()"""
    words = "map", folder, "out.yaml", "--poses", "poses.csv"
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith(f"interrupted by {number.name}\n")
    assert sorted(log.parent.iterdir()) == [log, folder, scratch]
    assert not any(scratch.iterdir())
