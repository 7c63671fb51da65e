import shutil

import pytest

import gridpilot
from gridpilot.grid.scale import at_scale
from gridpilot.share import share_dir


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder. It holds m.yaml with m.pgm, o.yaml with o.png, and robot.yaml."""
    for name in ("work", "tmp"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(work := tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    maze = at_scale(gridpilot.load_map("dead_end"), 0.124)
    gridpilot.save_map(maze, "m.yaml")
    gridpilot.save_map(maze, "o.png")
    (work / "o.yaml").write_text((work / "m.yaml").read_text().replace("m.pgm", "o.png"))
    shutil.copyfile(share_dir() / "config/robots/burger.yaml", "robot.yaml")
    yield work
    assert not list((tmp_path / "tmp").iterdir()), "a temporary file was left"
