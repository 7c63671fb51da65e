"""What a failed goal leaves in the log, and in ROS's log folder."""

import re
import sys
from pathlib import Path

from PIL import Image
from rig import Base, room, until


def fail(rig, x):
    rig.goal(x, 9)
    assert rig.outcome()[0] == "failed"


def start(rig, *ros):
    base = Base(rig, pose=(0.5, -0.25, 1.0))
    rig.send_map(room())
    nodes = rig.start("run", ros=ros, failure_pictures=2)
    rig.ready()
    return base, nodes


def test_a_failure_is_logged_and_drawn_by_another_process(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    base, nodes = start(rig)
    for x in (1, 1, 2):  # the same failure again is not drawn
        fail(rig, x)
    files = until(lambda: (found := re.findall(r"is (\S+\.png)", nodes.output))[1:] and found)
    assert nodes.output.count("off the map (invalid_goal; goal 1,9; robot at 0.5,-0.25,1)") == 2
    assert sorted(tmp_path.glob("*.png")) == [Path(file) for file in files]
    Image.open(files[0]).verify()
    if sys.platform == "linux":
        assert "_imaging" not in Path(f"/proc/{nodes.process.pid}/maps").read_text()

    rig.goal(1.5, 1)
    until(lambda: base.velocity[0] > 0.1)
    base.spoil = lambda message: None
    assert rig.outcome()[0] == "failed"
    assert nodes.stop() == 0
    assert "(odometry_stale; goal 1.5,1; robot perhaps at " in nodes.output
    until(lambda: not Path(files[0]).exists())  # that picture is finished all the same
    assert len(list(tmp_path.glob("*-odometry_stale.png"))) == 1


def test_a_folder_that_cannot_be_written_is_one_warning(rig, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "file" / "log"))
    _, nodes = start(rig, "--disable-external-lib-logs")
    fail(rig, 1)
    until(lambda: "cannot be saved" in nodes.output)
    fail(rig, 2)
    assert nodes.stop() == 0
    assert nodes.output.count("cannot be saved") == 1
