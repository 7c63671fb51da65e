"""Keeps out of what needs no ROS the things that work on Linux and fail on Windows or Arm."""

import ast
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
POSIX_SIGNALS = "SIGHUP", "SIGQUIT", "SIGTSTP", "SIGKILL", "SIGPIPE", "SIGALRM"
NEED_ROS = ["demo", "run", "goto 1,1", "pause", "resume", "cancel", "places", "pose", "doctor"]
NEED_NO_ROS = [
    "generate a.txt --force",
    "convert demo a.yaml --force",
    "solve demo --picture a.gif",
    "drive dead_end --log a.csv --picture a.png",
]
# Runs a command without ROS or what Windows lacks, and with our use of a default encoding an error.
STRICT = f"""
import signal, sys, warnings
sys.modules.update(dict.fromkeys({("rclpy", *POSIX_MODULES)}))
for name in {POSIX_SIGNALS}:
    vars(signal).pop(name, None)
warnings.filterwarnings("error", category=EncodingWarning, module="gridpilot")
from gridpilot.cli.main import main
main()"""


def run(line, folder):
    command = [sys.executable, "-X", "warn_default_encoding", "-c", STRICT, *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)


def matches(pattern, paths):
    """Outside comments, and outside C that has a branch for MSVC."""
    ignored = r"(?s)#if[^\n]*_MSC_VER.*?#endif|# (?!distutils)[^\n]*"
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


def opens_text_by_default(call):
    name = ast.unparse(call.func)
    if "encoding" in [keyword.arg for keyword in call.keywords]:
        return False
    if re.search(r"\.(read|write)_text$", name):
        return True
    if not re.search(r"(^|\.)open$", name) or re.search(r"(os|Image|zstd|gzip)\.open$", name):
        return False
    words = [*call.args, *(keyword.value for keyword in call.keywords)]
    return not any(re.fullmatch(r"'[rwax]\+?b\+?'", ast.unparse(word)) for word in words)


def test_all_text_is_opened_with_an_encoding():
    """The default on Windows is a code page, such as cp1252."""
    assert [
        f"{path.name}:{node.lineno}"
        for path in FILES
        if path.suffix == ".py"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and opens_text_by_default(node)
    ] == []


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
