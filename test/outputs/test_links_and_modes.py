"""Symlinks, FIFOs and devices are written through, and modes are kept."""

import os
import stat
import subprocess
from pathlib import Path

import pytest
from output_support import WRITERS, run
from systems import posix_only

from gridpilot import load_map, save_map

pytestmark = [pytest.mark.usefixtures("folder"), posix_only("symlinks, FIFOs, modes and /dev")]


def mode(name):
    return stat.S_IMODE(os.stat(name).st_mode)


@pytest.mark.parametrize(("line", "name"), WRITERS)
def test_a_file_a_symlink_and_a_fifo_get_the_same_bytes(line, name):
    line, path = line.format(name), Path(name)
    assert run(line, umask=0o027).returncode == 0
    assert mode(path) == 0o640
    expected = path.read_bytes()

    path.unlink()
    path.symlink_to(private := Path("private"))
    private.touch(0o600)
    assert run(line).returncode == 0
    assert (path.is_symlink(), mode(private), private.read_bytes()) == (True, 0o600, expected)

    path.unlink()
    os.mkfifo(path)
    with open("received", "wb") as file:
        reader = subprocess.Popen(["cat", name], stdout=file)
    try:
        assert run(line).returncode == 0
        reader.wait(30)
    finally:
        reader.kill()
    assert (path.is_fifo(), Path("received").read_bytes()) == (True, expected)


def test_each_file_of_a_pair_keeps_its_mode_and_owner():
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown("m.yaml", *owner)
    os.chmod("m.yaml", 0o600)
    os.chmod("m.pgm", 0o666)
    save_map(load_map("demo"), "m.yaml", overwrite=True)
    assert (mode("m.yaml"), mode("m.pgm")) == (0o600, 0o666)
    assert (os.stat("m.yaml").st_uid, os.stat("m.yaml").st_gid) == owner
    assert not list(Path().glob(".*"))


def test_a_map_saved_through_a_symlink_opens_by_both_names():
    os.mkdir("maps")
    os.symlink("maps/real.yaml", "link.yaml")
    save_map(maze := load_map("demo"), "link.yaml")
    for name in ("link.yaml", "maps/real.yaml"):
        assert (load_map(name).occupancy == maze.occupancy).all()


def test_a_device_needs_no_force():
    os.symlink("/dev/stdout", "out.txt")
    assert run("generate out.txt").stdout.startswith(run("generate").stdout)


@pytest.mark.parametrize("redirection", ["w", "a"])
def test_a_log_on_stdout_is_the_same_in_a_pipe_and_in_a_file(redirection):
    line = "drive m.yaml --log /dev/stdout"
    piped = run(line).stdout
    assert piped.startswith("t,x,y,yaw") and "\nArrived" in piped
    with open("all.txt", redirection) as file:
        print("earlier", file=file, flush=True)
        run(line, stdout=file)
    assert Path("all.txt").read_text() == "earlier\n" + piped
