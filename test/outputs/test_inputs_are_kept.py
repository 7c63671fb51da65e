"""No output replaces a file that the command reads or also writes."""

import os
from pathlib import Path

import pytest
from output_support import LONG_DRIVE, refusal, run
from systems import WINDOWS, posix_only

from gridpilot import BadInput, load_map, save_map
from gridpilot.input_files import input_files
from gridpilot.share import share_dir

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    "line",
    [
        "solve o.yaml --picture o.png",
        "solve o.png --picture o.png",
        "convert m.yaml m.yaml --force",
        "convert m.yaml m.yml --force",
        "convert m.pgm m.yaml --force",
        "convert o.yaml o.png --force",
        "convert demo robot.yaml --robot robot.yaml --force",
        "generate robot.yaml --robot robot.yaml --force",
        f"{LONG_DRIVE} --log m.yaml",
        f"{LONG_DRIVE} --log m.pgm",
        f"{LONG_DRIVE} --robot robot.yaml --log robot.yaml",
        f"{LONG_DRIVE} --unknown --save-map m.yml",
        "drive o.yaml --picture o.png",
    ],
)
def test_an_output_that_is_an_input_is_refused(line):
    assert "would replace the input" in refusal(line)


def test_the_demo_refuses_it_too():
    pytest.importorskip("rclpy", reason="needs ROS 2, or the `ros` extra")
    assert "would replace the input m.pgm" in refusal("demo m.yaml --log m.pgm")


@pytest.mark.parametrize("name", ["soft.png", "hard.png", "sub/../o.png", "here/o.png", "~/o.png"])
@posix_only("symlinks")
def test_an_input_is_known_by_any_name(name, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    os.symlink("o.png", "soft.png")
    os.link("o.png", "hard.png")
    os.mkdir("sub")
    os.symlink(".", "here")
    assert "the input o.png" in refusal(f"convert o.yaml {name} --force")


def test_an_image_that_is_found_beside_the_yaml_file_is_an_input():
    Path("o.yaml").write_text(Path("o.yaml").read_text().replace("o.png", "/home/else/o.png"))
    assert "the input o.png" in refusal("solve o.yaml --picture o.png")


def test_shipped_maps_and_presets_are_inputs():
    shipped = [share_dir() / "config/robots/omni.yaml", share_dir() / "maps/demo.txt"]
    assert input_files("Omni", "demo") == shipped


@pytest.mark.parametrize(
    "options",
    [
        "--log a.png --picture a.png",
        "--log link.csv --picture a.png",
        "--unknown --save-map a.png --picture ./a.png",
        "--unknown --save-map a.yaml --log a.pgm",
    ],
)
@posix_only("symlinks")
def test_two_outputs_cannot_be_one_file(options):
    os.symlink("a.png", "link.csv")
    assert "would replace the other output" in refusal(f"{LONG_DRIVE} {options}")


@posix_only("symlinks")
def test_a_yaml_file_cannot_be_its_own_image():
    os.symlink("a.yaml", "a.pgm")
    with pytest.raises(BadInput, match="the other output"):
        save_map(load_map("demo"), "a.yaml", overwrite=True)


@posix_only("symlinks")
def test_outputs_may_share_the_null_device():
    os.symlink(os.devnull, "a.png")
    assert run(f"drive m.yaml --log {os.devnull} --picture a.png").returncode == 0


def test_a_built_map_replaces_no_file():
    assert "o.png exists" in refusal(f"{LONG_DRIVE} --unknown --save-map o.png")


def test_a_path_through_a_missing_folder_does_not_reach_an_input():
    cause = "the input o.png" if WINDOWS else "no folder"  # Windows drops missing/.. unseen
    assert cause in refusal("convert o.yaml missing/../o.png --force")
