"""`--algorithm FILE.py:NAME`: loading it, its errors and its budgets."""

import json
import os
import shutil
import sys
import threading
import time
from pathlib import Path

import pytest
import student_code as student
from cli_runner import cli_runner

import gridpilot
from gridpilot.cli.main import group

DEMO = gridpilot.load_map("demo")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    shutil.copy(student.__file__, "theirs.py")


def run(line):
    return cli_runner().invoke(group, line.split(), catch_exceptions=False)


def plan(code, **settings):
    Path("my.py").write_text(code, encoding="utf-8")
    return gridpilot.Planner(DEMO, "my.py:search", **settings).plan(DEMO.start, DEMO.goals)


def test_a_file_is_solved_with_and_its_prints_leave_the_json_whole():
    code = "import theirs\nprint('hi')\ndef search(maze):\n print('ho')\n return theirs.bfs(maze)\n"
    code += "if __name__ == '__main__':\n 1 / 0\n"
    Path("my.py").write_bytes(code.replace("\n", "\r\n").encode("utf-8-sig"))
    result = run("solve demo --algorithm my.py --json")
    facts = json.loads(result.stdout)
    assert (result.exit_code, facts["moves"], facts["optimal"]) == (0, 40, True)
    assert "hi\nho\n" in result.stderr


def test_a_wrong_answer_exits_with_1():
    Path("my.py").write_text("def search(maze): return [maze.start, maze.goal]", encoding="utf-8")
    result = run("solve demo --algorithm my.py:search --json")
    facts = json.loads(result.stdout)
    assert (result.exit_code, facts["found"], facts["reason"]) == (1, False, "wrong answer")
    assert facts["verdict"].startswith("step 1, from (11, 1) to (1, 23), is illegal")


def test_no_search_inherits_the_globals_of_another():
    code = "import theirs\nruns = []\ndef search(m):\n runs.append(1)\n assert runs == [1]\n"
    Path("my.py").write_text(code + " return theirs.bfs(m)", encoding="utf-8")
    planner = gridpilot.Planner(DEMO, "my.py")
    assert [planner.plan(DEMO.start, DEMO.goals).moves for _ in "ab"] == [40, 40]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def search(maze):\n    x = {}\n    return x[1]\n", "line 3, in search\n.*x.1.\nKeyError"),
        ("def search(maze):\n    maze.neighbours((0, 0))\n", r"line 2(?s:.*)\(0, 0\) is a wall"),
        ("def search(maze)\n    pass\n", r"line 1(?s:.*)SyntaxError"),
        ("def search(maze):\n    input()\n", r"line 2(?s:.*)EOFError"),
        ("import nothing_here\n", r"line 1(?s:.*)ModuleNotFoundError"),
        ("import sys\ndef search(maze):\n    sys.exit()\n", r"line 3(?s:.*)SystemExit"),
        ("def search(maze):\n    return search(maze)\n", r"line 2.*\n.*\nRecursionError"),
        ("def search(grid, start, goal): pass\n", "takes one argument, the maze"),
        ("def solve(maze): pass\n", "has no function 'search'; it has solve"),
    ],
)
def test_an_exception_shows_their_line_and_none_of_ours(code, words):
    with pytest.raises(gridpilot.BadInput, match=words) as error:
        plan(code)
    assert os.path.dirname(gridpilot.__file__) not in str(error.value)


def test_a_missing_file_is_named():
    with pytest.raises(gridpilot.BadInput, match=r"none\.py: no such file"):
        gridpilot.Planner(DEMO, "none.py:search")


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: maze.neighbours(maze.start)",
        "while True: maze.neighbours(maze.neighbours(maze.start)[0])",
        "while True: yield maze.start",
        "while True:\n        try: maze.neighbours(maze.neighbours(maze.start)[0])\n"
        "        except Exception: pass",
    ],
)
def test_an_endless_loop_is_stopped(body):
    threads, limit = threading.active_count(), sys.getrecursionlimit()
    with pytest.raises(gridpilot.OutOfTries):
        plan(f"def search(maze):\n    {body}\n", time_limit=0.2, max_tries=5000)
    assert (threading.active_count(), sys.getrecursionlimit()) == (threads, limit)


def test_waiting_on_an_empty_queue_is_stopped_at_their_line():
    with pytest.raises(gridpilot.OutOfTries, match=r"line 3, in search\n +queue.Queue\(\).get"):
        plan("import queue\ndef search(maze):\n    queue.Queue().get()\n", time_limit=0.2)


def test_a_file_that_never_finishes_loading_is_stopped():
    with pytest.raises(gridpilot.OutOfTries, match=r"of loading(?s:.*)line 1"):
        plan("while True: pass\n", time_limit=0.05)


def test_a_slow_search_that_makes_progress_is_left_alone():
    def slow(maze):
        ask = maze.neighbours
        maze.neighbours = lambda cell: time.sleep(0.01) or ask(cell)
        return student.bfs(maze)

    assert gridpilot.Planner(DEMO, slow, time_limit=0.5).plan(DEMO.start, DEMO.goals).explored > 100


def test_recursion_may_go_as_deep_as_a_long_corridor():
    corridor = gridpilot.Grid.from_array([[0] * 20_000])
    assert gridpilot.Planner(corridor, student.recursive_dfs).plan((0, 0), (0, 19_999)).optimal


def test_compare_has_a_row_for_each_even_if_it_fails():
    Path("my.py").write_text("def search(maze): return 1 / 0", encoding="utf-8")
    result = run("compare demo --algorithm theirs.py:bfs,my.py:search,bfs --json")
    rows = json.loads(result.stdout)["searches"]
    assert [row["found"] for row in rows] == [True, False, True]
    assert rows[0]["explored"] == rows[2]["explored"]


def test_no_output_of_a_drive_replaces_the_file():
    with pytest.raises(gridpilot.BadInput, match=r"theirs\.py"):
        run("drive demo --algorithm theirs.py:bfs --log theirs.py")
    assert "def bfs" in Path("theirs.py").read_text(encoding="utf-8")


def test_a_huge_file_is_refused_unread():
    with pytest.raises(gridpilot.BadInput, match="over the limit"):
        plan("#" * 5_000_000)
