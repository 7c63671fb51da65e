"""Saving on Windows, and on a disk that ignores case. What can be checked anywhere is."""

import os
import subprocess
import sys
import threading
from pathlib import Path, PureWindowsPath

import pytest
from output_support import GRIDPILOT, LONG_DRIVE, refusal, run
from systems import WINDOWS, windows_only

from gridpilot import BadInput, load_map, save_map
from gridpilot.formats import windows
from gridpilot.formats.files import check_outputs, read_text
from gridpilot.formats.shell import shell_word

pytestmark = pytest.mark.usefixtures("folder")
RESERVED = ["aux.txt", "NUL.png", "Con .tar.txt", "COM1", "lpt².txt", "12:30.png", "a?.txt", "a."]


@pytest.mark.parametrize("name", RESERVED)
def test_a_name_that_windows_reserves_is_refused_there_and_only_there(name):
    with pytest.raises(BadInput, match="Windows"):
        windows.check_name(PureWindowsPath("C:/maps", name))
    if WINDOWS:
        assert "Windows" in refusal([*LONG_DRIVE.split(), "--log", name])
    else:
        check_outputs([Path(name)], [], overwrite=False)


@pytest.mark.parametrize("name", ["NUL", "con", r"C:\a.png", "com10.txt", "contest.txt", "a.nul"])
def test_names_that_only_look_reserved_are_allowed(name):
    assert windows.check_name(PureWindowsPath(name)) is None


@pytest.mark.parametrize("system", ["win32", "darwin"])
@pytest.mark.parametrize("names", [("a.png", "A.PNG"), ("\xe9.png", "e\u0301.png")], ids=ascii)
def test_two_new_outputs_must_differ_by_more_than_case(system, names, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(BadInput, match="the other output"):
        patch.setattr(sys, "platform", system)
        check_outputs(map(Path, names), [], overwrite=True)


def test_an_input_is_known_in_any_case_where_the_disk_ignores_it():
    if not Path("O.PNG").exists():
        pytest.skip("this disk tells upper from lower case")
    assert "the input o.png" in refusal("solve o.yaml --picture O.PNG")


def test_the_null_device_is_not_taken_for_stdout():
    done = run(f"drive m.yaml --log {os.devnull}")
    assert done.stdout.startswith("Arrived") and done.returncode == 0


@windows_only("an open file cannot be replaced")
def test_a_file_that_stays_open_is_refused_before_the_work_starts():
    with open("log.csv", "wb"):
        assert "open in another program" in refusal(f"{LONG_DRIVE} --log log.csv")


def test_a_file_that_is_open_for_a_moment_is_replaced():
    maze = load_map("demo")
    with open("m.pgm", "rb") as scanned:
        threading.Timer(0.2, scanned.close).start()
        save_map(maze, "m.yaml", overwrite=True)
    assert load_map("m.yaml").shape == maze.shape


def test_text_from_powershell_is_read_as_utf_8_or_refused_with_the_cause():
    text = "\ufeffS\u2588\r\n.G\r\n"
    Path("a.txt").write_bytes(text.encode())
    assert read_text(Path("a.txt")) == "S\u2588\n.G\n"
    Path("a.txt").write_bytes(text.encode("utf-16-le"))
    assert "save the file as UTF-8" in refusal("solve a.txt")


def test_any_name_can_be_printed_into_a_pipe():
    done = subprocess.run([*GRIDPILOT, "generate", "地图.txt"], capture_output=True)
    assert done.returncode == 0 and "地图.txt".encode() in done.stdout


def test_brackets_in_a_name_are_no_wildcard():
    save_map(load_map("demo"), "a1.txt")
    assert run("generate a[1].txt --force").returncode == 0
    assert load_map("a1.txt").shape == load_map("demo").shape != load_map("a[1].txt").shape


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (r"C:\maps\a.txt", r"C:\maps\a.txt"),
        ("wall=|,goal=$,floor=&", '"wall=|,goal=$,floor=&"'),
        ("my maps\\", '"my maps\\\\"'),
        ("it's $(calc)", "'it''s $(calc)'"),
        ("", '""'),
    ],
)
def test_advice_is_quoted_for_cmd_and_powershell(text, quoted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        word = shell_word(text)
    assert word == quoted


@pytest.mark.parametrize("text", ["wall=#,floor=.", "wall=|,start=>,goal=&", "a b\\", "it's ^"])
def test_the_systems_shell_gives_a_quoted_word_back(text):
    line = f'{shell_word(sys.executable)} -c "import sys; print(sys.argv[1])" {shell_word(text)}'
    assert subprocess.check_output(line, shell=True, text=True) == f"{text}\n"
