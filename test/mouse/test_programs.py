"""Real processes that behave as real programs do, well or badly."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from mouse_programs import MOUSE, OPEN_MAZE, python, survivors, wait_until

from gridpilot import BadInput
from gridpilot.mouse import Ending, run_mouse

PATIENCE = 1.5  # s; enough for Python to start on a busy machine


@pytest.fixture(autouse=True)
def maze(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("maze.txt").write_text(OPEN_MAZE, encoding="utf-8")


def run(code, **settings):
    return run_mouse("maze.txt", python(code), **settings)


def test_a_program_that_finishes():
    done = run("solve(); print('done', file=sys.stderr)")
    assert (done.succeeded, done.ending, done.stderr) == (True, Ending.FINISHED, "done")
    assert (done.crashes, done.distance, done.turns, done.score) == (0, 4, 1, 5.5)


def test_lines_may_end_in_crlf_and_come_in_pieces():
    done = run("""
for byte in b"moveForward\\r\\nturnRight\\r\\nmoveForward\\r\\n\\xff\\r\\nturnLeft":
    os.write(1, bytes([byte])); time.sleep(0.001)
""")
    assert (done.reached, done.turns, done.invalid_commands) == (True, 1, 1)


def test_a_program_that_never_reads_its_answers_is_not_held_up():
    done = run("print('wallFront\\n' * 60_000 + 'moveForward\\nturnRight\\nmoveForward')")
    assert (done.reached, done.ending) == (True, Ending.FINISHED)


def test_python_need_not_flush():
    assert run("print('mazeWidth'); assert sys.stdin.readline() == '3\\n'; solve()").succeeded


def test_a_crash_is_a_failure_even_after_the_goal():
    done = run("solve(); 1 / 0")
    assert (done.reached, done.succeeded, done.ending) == (True, False, Ending.FAILED)
    assert "status 1" in done.reason and "ZeroDivisionError" in done.stderr


def test_stderr_is_drained_bounded_and_only_text():
    done = run("""
os.write(2, b"first \\x1b[2J\\xff\\n")
sys.stderr.write("chatter\\n" * 500_000 + "x" * 1000 + "\\nlast")
solve()
""")
    lines = done.stderr.splitlines()
    assert done.succeeded and len(done.stderr) < 1000
    assert (lines[0], lines[10], lines[-1]) == (
        "first ?[2J\ufffd",
        "[499,963 lines left out]",
        "last",
    )


@pytest.mark.parametrize(
    ("code", "ending", "words"),
    [
        ("time.sleep(99)", Ending.HUNG, "flushes"),
        ("os.close(1); time.sleep(99)", Ending.HUNG, "hung"),
        ("ask('goForward')", Ending.HUNG, "invalid command"),
        ("os.write(1, b'wallFront'); input()", Ending.HUNG, "no line end"),
        ("while True: ask('wallFront')", Ending.IDLE, "asking"),
        ("while True: print('wallFront\\n' * 1000)", Ending.IDLE, "asking"),
        ("while True: ask('turnLeft')", Ending.MOVE_LIMIT, "500 moves"),
        ("while True: ask('turnLeft'); time.sleep(0.1)", Ending.TIME_LIMIT, "--timeout"),
        ("while True: os.write(1, b'x' * 1000)", Ending.FAILED, "4,096 bytes"),
        ("while True: os.write(1, b'\\r' * 1000)", Ending.FAILED, "4,096 bytes"),
        ("while True: os.write(1, b'\\n' * 9999)", Ending.FAILED, "lines with no command"),
    ],
)
def test_a_program_that_goes_on_for_ever_is_ended_with_its_children(code, ending, words):
    began = time.monotonic()
    done = run(
        f"start_child(stdout=subprocess.DEVNULL); print('hello', file=sys.stderr)\n{code}",
        patience=PATIENCE,
        timeout=PATIENCE + 0.5,
        max_moves=500,
    )
    assert (done.ending, done.succeeded, done.stderr) == (ending, False, "hello")
    assert words in done.reason and time.monotonic() - began < PATIENCE + 5
    assert not survivors(Path("pids"))


def test_an_orphan_that_holds_the_pipes_is_found():
    done = run("start_child(start_new_session=True); solve()")
    assert done.ending is Ending.FINISHED and not survivors(Path("pids"))


def test_going_on_after_the_goal_is_a_success_and_the_score_at_the_goal_is_kept():
    code = "solve()\nwhile True: ask('turnLeft')"
    done = run(code, max_moves=103)
    assert (done.succeeded, done.score, done.lowest_score) == (True, 15.5, 5.5)
    done = run(code, runs=1)
    assert (done.ending, done.score) == (Ending.ARRIVED, 5.5)


def test_a_program_that_waits_for_reset_gets_its_presses_and_is_then_ended():
    code = """
while True:
    solve()
    while ask("wasReset") == "false": time.sleep(0.01)
    ask("ackReset")
"""
    done = run(code, resets=2, patience=30)
    assert (done.succeeded, done.ending, done.resets, done.distance) == (True, "waiting", 2, 12)


def test_a_program_runs_in_its_directory():
    Path("mine").mkdir()
    Path("mine/here").touch()
    assert run("open('here').close(); solve()", directory="mine").succeeded


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["no-such-mouse"], "no such program"),
        (["python Main.py"], "separate words"),
        (["maze.txt"], "not executable"),
        ("python Main.py", "a list"),
        ([], "a list"),
    ],
)
def test_a_command_that_cannot_start_is_bad_input(command, words):
    with pytest.raises(BadInput, match=words):
        run_mouse("maze.txt", command)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_program_and_reports_the_run_so_far(name):
    program = python("solve(); start_child(start_new_session=True); time.sleep(99)")
    number, pids = getattr(signal, name), Path("pids")
    with subprocess.Popen(
        [*MOUSE, "maze.txt", "--json", "--", *program],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a shell may have it ignored
    ) as process:
        wait_until(lambda: pids.exists() and pids.stat().st_size)
        process.send_signal(number)
        report = json.loads(process.communicate(timeout=20)[0])
    assert (process.returncode, report["ending"], report["turns"]) == (1, "interrupted", 1)
    assert not survivors(pids)
