"""Keeps out of what needs no ROS the things that work on Linux and fail on Windows or Arm."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gridpilot.cli.main import COMMANDS

SOURCE = Path(__file__).parents[2] / "src" / "gridpilot"
FILES = [
    path
    for path in sorted([*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pxd")])
    if not {"ros", "gazebo"} & set(path.relative_to(SOURCE).parts)
]
KERNELS = [path for path in FILES if path.suffix == ".pxd" or re.match("_[a-z]", path.name)]
POSIX_MODULES = "fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"
NEED_ROS = ["demo", "run", "goto 1,1", "pause", "resume", "cancel", "places", "pose", "doctor"]
NEED_NO_ROS = [
    "generate a.txt --force",
    "convert demo a.yaml --force",
    "solve demo --picture a.gif",
    "drive dead_end --log a.csv --picture a.png",
]
# Runs a command where nothing can import ROS, and where a default encoding is an error for us.
STRICT = f"""
import sys, warnings
sys.modules.update(dict.fromkeys({("rclpy", *POSIX_MODULES)}))
warnings.filterwarnings("error", category=EncodingWarning, module="gridpilot")
from gridpilot.cli.main import main
main()"""


def run(line, folder):
    command = [sys.executable, "-X", "warn_default_encoding", "-c", STRICT, *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)


def matches(pattern, paths):
    """Outside comments, and outside the C that is for other compilers than MSVC."""
    ignored = r"(?s)#if !defined\(_MSC_VER\).*?#endif|# (?!distutils)[^\n]*"
    texts = {path: re.sub(ignored, "", path.read_text(encoding="utf-8")) for path in paths}
    return [(path.name, hit[0]) for path in paths for hit in re.finditer(pattern, texts[path])]


def test_no_kernel_needs_gcc():
    assert len(KERNELS) > 40
    assert matches(r"__builtin_\w+|__attribute__|__int128|# distutils:|posix\.", KERNELS) == []


def test_no_kernel_uses_a_type_that_differs_between_systems():
    """A long has 32 bits on Windows, and a char has no sign on Arm Linux."""
    assert matches(r"cython\.((p_)?u?long|char|longdouble)\b", KERNELS) == []
    declarations = [path for path in KERNELS if path.suffix == ".pxd"]
    assert matches(r"(?<!long )\blong\b(?! long)|(?<!signed )\bchar\b", declarations) == []


def test_every_command_is_listed_without_ros_or_posix_modules(tmp_path):
    listed = re.findall(r"(?m)^  (\w+) ", run("--help", tmp_path).stdout)
    assert set(listed) >= set(COMMANDS)


@pytest.mark.parametrize("line", NEED_NO_ROS)
def test_commands_save_without_ros_or_posix_modules(line, tmp_path):
    (output := tmp_path / re.search(r"a\.\w+", line)[0]).write_bytes(b"old")
    done = run(line, tmp_path)
    assert done.returncode == 0, done.stderr
    assert output.stat().st_size > len(b"old")


@pytest.mark.parametrize("line", [*NEED_ROS, "save a.yaml"])
def test_the_other_commands_say_that_they_need_ros(line, tmp_path):
    done = run(line, tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: this command needs ROS 2")
