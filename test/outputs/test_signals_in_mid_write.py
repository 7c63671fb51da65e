import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from output_support import GRIDPILOT, WRITERS, nothing_changes, refusal, run
from systems import posix_only

from gridpilot import load_map, save_map

pytestmark = pytest.mark.usefixtures("folder")
NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"
SIGNALS = [number for number in signal.Signals if number.name in NAMES]
MAIN = "from gridpilot.cli.main import main; main()"


def signalled_at(function, code=MAIN):
    """A program that gets SIGTERM each time that it has called `function`."""
    script = f"""
import os, pathlib, signal
real = {function}
{function} = lambda *args: (real(*args), signal.raise_signal(signal.SIGTERM))[0]
{code}"""
    return [sys.executable, "-c", script]


def default_signals():
    """A test run in the background inherits some of them as ignored."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def interrupt_a_blocked_write(line, number):
    """The status and stderr of a command that is signalled once a.yaml's drafts exist."""
    os.mkfifo("a.yaml")  # with no reader
    command = [*GRIDPILOT, *line.split()]
    with nothing_changes():
        child = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, preexec_fn=default_signals
        )
        try:
            deadline = time.monotonic() + 60
            while not list(Path().glob(".*.pgm")):
                assert child.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            child.send_signal(number)
            errors = child.communicate(timeout=30)[1]
        finally:
            child.kill()
    return child.returncode, errors


@pytest.mark.parametrize("number", SIGNALS)
@posix_only("FIFOs")
def test_a_signal_leaves_no_half_of_a_pair(number):
    message = f"Error: a.pgm and a.yaml: interrupted by {number.name}\n"
    assert interrupt_a_blocked_write("convert m.yaml a.yaml", number) == (2, message)


@posix_only("FIFOs")
def test_the_demo_can_be_interrupted_after_its_nodes_have_stopped():
    pytest.importorskip("rclpy", reason="needs ROS 2, or the `ros` extra")
    line = "demo m.yaml --unknown --goal 0.4,0 --speed 5 --save-map a.yaml"
    status, errors = interrupt_a_blocked_write(line, signal.SIGINT)
    assert (status, errors.splitlines()[-1].split(": ")[-1]) == (2, "interrupted by SIGINT")


@pytest.mark.parametrize(("line", "name"), WRITERS)
def test_every_writer_leaves_the_old_file(line, name):
    Path(name).write_text("old")
    assert "interrupted by SIGTERM" in refusal(line.format(name), program=signalled_at("os.fsync"))


def test_a_signal_between_the_renames_of_a_pair_waits_for_both():
    done = run("convert demo m.yaml --force", program=signalled_at("pathlib.Path.replace"))
    assert done.returncode == 2
    saved, maze = load_map("m.yaml"), load_map("demo")
    assert (saved.shape, saved.start) == (maze.shape, maze.start)
    assert not list(Path().glob(".*"))


def test_a_script_cleans_up_and_still_ends():
    code = """
import contextlib, gridpilot
with contextlib.suppress(Exception):
    gridpilot.save_map(gridpilot.load_map("demo"), "m.yaml", overwrite=True)
print("carried on")"""
    with nothing_changes():
        done = run("", program=signalled_at("os.fsync", code))
    assert done.returncode != 0 and not done.stdout


@pytest.mark.parametrize(
    ("handler", "printed"), [("lambda *_: print('stop')", "stop\n"), ("signal.SIG_IGN", "")]
)
def test_a_programs_own_handler_stays_in_charge(handler, printed):
    code = f"""
import gridpilot
signal.signal(signal.SIGTERM, {handler})
gridpilot.save_map(gridpilot.load_map("demo"), "a.png")"""
    done = run("", program=signalled_at("os.fsync", code))
    assert (done.returncode, done.stdout) == (0, printed)
    assert load_map("a.png").shape == load_map("demo").shape


def test_saving_works_on_any_thread_and_leaves_the_handlers_as_they_were():
    maze, handlers = load_map("demo"), list(map(signal.getsignal, SIGNALS))
    save_map(maze, "a.yaml")
    with ThreadPoolExecutor() as pool:
        pool.submit(save_map, maze, "b.yaml").result()
    assert list(map(signal.getsignal, SIGNALS)) == handlers
    assert load_map("b.yaml").shape == maze.shape
