from dataclasses import replace

import numpy as np
import pytest

from gridpilot import BadInput, Grid, generate_maze, load_map, save_map
from gridpilot.geometry import Pose
from gridpilot.grid.scale import at_scale

MAZE = generate_maze(7, 9)
MAPS = {
    "maze": MAZE,
    "scaled maze": at_scale(MAZE, 0.1),
    "start on the goal": replace(MAZE, goals=(MAZE.start,)),
    "micromouse": replace(MAZE, thin_walls=True),
    "all wall": Grid.from_array(np.ones((2, 3))),
    "slam": Grid(np.array([[-1, 0, 100], [0, 0, -1]], np.int8), 0.05000000075, Pose(-1e-5, 2, 3)),
}
SHADED = Grid(np.arange(-1, 101, dtype=np.int8).reshape(6, 17))


def facts(grid):
    return {**vars(grid), "occupancy": grid.occupancy.tolist(), "notes": ()}


@pytest.mark.parametrize("suffix", [".yaml", ".png", ".txt"])
@pytest.mark.parametrize("name", MAPS)
def test_saving_loses_nothing(tmp_path, name, suffix):
    save_map(MAPS[name], file := tmp_path / f"a, #b 1.5{suffix}")
    assert facts(load_map(file)) == facts(MAPS[name])


def test_shades_of_occupancy_are_kept_or_refused(tmp_path):
    for name in ("a.yaml", "a.png"):
        save_map(SHADED, tmp_path / name)
        assert facts(load_map(tmp_path / name)) == facts(SHADED)
    with pytest.raises(BadInput, match="shades"):
        save_map(SHADED, tmp_path / "a.txt")


def test_image_of_another_map_is_not_replaced_unasked(tmp_path):
    (tmp_path / "a.pgm").write_text("mine")
    with pytest.raises(BadInput, match=r"a\.pgm exists"):
        save_map(MAZE, tmp_path / "a.yaml")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.pgm": "mine"}


def test_full_disk_leaves_the_old_files_as_they_were(tmp_path, monkeypatch):
    def half_write(path, data):
        path.write_text("P5")
        raise OSError(28, "No space left on device")

    save_map(MAZE, tmp_path / "a.yaml")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.setattr(type(tmp_path), "write_bytes", half_write)
    with pytest.raises(BadInput, match="No space"):
        save_map(SHADED, tmp_path / "a.yaml", overwrite=True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
