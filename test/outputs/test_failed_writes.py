"""A write that cannot succeed ends with one line and status 2, and changes nothing."""

import errno
import os
from pathlib import Path

import pytest
from output_support import LONG_DRIVE, WRITERS, nothing_changes, refusal, subject_to_permissions
from systems import linux_only, posix_only

from gridpilot import BadInput, Planner, load_map, save_map
from gridpilot.view.search_picture import save_search_picture

pytestmark = pytest.mark.usefixtures("folder")
LOOP = pytest.param("loop.png", marks=posix_only("symlinks"))
EARLY = [
    ("convert demo {} --force", "out.yaml"),
    ("generate {} --force", "out.sdf"),
    ("solve demo --picture {}", "out.png"),
    (LONG_DRIVE + " --log {}", "out.csv"),
    (LONG_DRIVE + " --picture {}", "out.gif"),
    (LONG_DRIVE + " --unknown --save-map {}", "out.yaml"),
]


def size_limit(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(("line", "name"), EARLY)
class TestBeforeTheWorkStarts:
    @posix_only("modes of folders")
    def test_read_only_folder(self, line, name):
        os.mkdir("locked", 0o555)
        message = refusal(line.format(f"locked/{name}"), program=subject_to_permissions())
        assert message == f"Error: locked/{name}: Permission denied"

    def test_read_only_file(self, line, name):
        Path(name).touch(0o444)
        assert "read-only" in refusal(line.format(name), program=subject_to_permissions())

    @linux_only("/dev/full")
    def test_full_device(self, line, name):
        os.symlink("/dev/full", name)
        assert "No space left" in refusal(line.format(name))

    @posix_only("a limit on the size of files")
    def test_no_room_for_one_byte(self, line, name):
        assert "too large" in refusal(line.format(name), preexec_fn=size_limit(0))

    def test_long_name(self, line, name):
        assert "too long" in refusal(line.format("x" * 300 + name))


@posix_only("modes of folders")
def test_the_default_name_of_an_explored_map_is_checked_too(folder):
    folder.chmod(0o555)
    line = "drive m.pgm --cell-size 0.4 --start 0.2,0.2 --unknown --animate --speed 0.01"
    assert "explored.yaml" in refusal(line, program=subject_to_permissions())


@pytest.mark.parametrize(("line", "name"), WRITERS)
@posix_only("a limit on the size of files")
def test_a_disk_that_fills_in_mid_write_leaves_the_old_file(line, name):
    Path(name).write_text("old")
    assert "too large" in refusal(line.format(name), preexec_fn=size_limit(50))


@pytest.mark.parametrize("line", ["generate", "solve m.yaml --json"])
@linux_only("/dev/full")
def test_a_full_stdout_is_one_line(line):
    with open("/dev/full", "w") as full:
        assert "No space left" in refusal(line, stdout=full)


@pytest.mark.parametrize("name", ["m.yaml", "new.yaml"])
def test_the_image_is_put_back_if_the_yaml_file_cannot_be_renamed(name, monkeypatch):
    def replace(source, target):
        if Path(target).name == name:
            raise OSError(errno.EBUSY, "busy")  # as for a file that is mounted into a container
        os.replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with nothing_changes(), pytest.raises(BadInput, match="busy"):
        save_map(load_map("demo"), name, overwrite=True)


@pytest.mark.parametrize("name", ["x" * 300 + ".png", LOOP, "no/a.png", "m.pgm/a.png", "d.png"])
def test_python_functions_raise_bad_input(name):
    if name == "loop.png":
        os.symlink(name, name)
    os.mkdir("d.png")
    maze = load_map("demo")
    with nothing_changes():
        with pytest.raises(BadInput, match=Path(name).name):
            save_map(maze, name, overwrite=True)
        with pytest.raises(BadInput, match=Path(name).name):
            save_search_picture(name, Planner(maze).plan(maze.start, maze.goals))
