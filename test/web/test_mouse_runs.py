"""The server's side of the Mouse view."""

import sys
from pathlib import Path

import numpy as np
import pytest
from systems import posix_only
from web_support import Client, Refused

sys.path.append(str(Path(__file__).parents[1] / "mouse"))

from mouse_programs import EXAMPLE, OPEN_MAZE, mouse_json, python, survivors, wait_until

from gridpilot.web.workbench.mouse import MOST_AT_ONCE

HANGS = python("start_child(); ask('moveForward'); print('here', file=sys.stderr); time.sleep(99)")
FLOODS = python("start_child(); ask('moveForward')\nwhile True: print('setText 0 0 a\\n' * 999)")


@pytest.fixture
def maze(tmp_path):
    (file := tmp_path / "maze.txt").write_text(OPEN_MAZE, encoding="utf-8")
    return file


def outcome(page, **rules):
    run = page.request("mouse.run", **rules)["run"]
    return page.wait("mouse.outcome", lambda outcome: outcome["run"] == run)


def start_program(page):
    run = page.request("mouse.run", mouse="program")["run"]
    page.wait("mouse.progress", lambda progress: progress["run"] == run and progress["moves"])


@pytest.mark.parametrize(("mouse", "tail"), [("flood fill", []), ("program", ["--", *EXAMPLE])])
def test_the_figures_are_those_of_the_mouse_command(serve, mouse, tail):
    expected = mouse_json("contest", *tail)
    with Client(serve("contest", "--", *EXAMPLE).url) as page:
        replay = outcome(page, mouse=mouse)
    assert replay["figures"] == {key: expected[key] for key in expected.keys() - {"maze", "notes"}}
    points = replay["steps"]["points"].reshape(-1, 2).astype(int)
    assert np.abs(np.diff(points, axis=0)).sum() == expected["distance"]
    assert set(points[-1]) <= {15, 17}


def test_a_program_is_read_afresh_from_the_folder_of_the_command(serve, maze, tmp_path):
    (tmp_path / "API.py").write_text("def ask(line): print(line); return input()")
    (main := tmp_path / "Main.py").write_text("import API; API.ask('moveForward 9')")
    served = serve(maze, "--", sys.executable, "Main.py", cwd=tmp_path)
    with Client(served.url) as page:
        assert outcome(page, mouse="program")["figures"]["crashes"] == 1
        main.write_text("1 / 0")
        figures = outcome(page, mouse="program")["figures"]
    assert (figures["ending"], figures["crashes"]) == ("failed", 0)
    assert "ZeroDivisionError" in figures["stderr"]


def test_the_page_can_choose_no_other_program(serve):
    with Client(serve("contest").url) as page:
        assert page.request("mouse.about")["command"] == ""
        for wish in ("program", "python", ["python"]):
            with pytest.raises(Refused, match=r"must be one of: flood fill$"):
                page.request("mouse.run", mouse=wish)
        with pytest.raises(Refused, match="from 0 to 10"):
            page.request("mouse.run", mouse="flood fill", resets=10**9)


def test_a_missing_program_and_an_unfit_maze_are_explained(serve):
    with Client(serve("contest", "--", "no_such_mouse").url) as page:
        assert outcome(page, mouse="program")["error"] == "no_such_mouse: no such program"
    with Client(serve("open_6x6").url) as page:
        assert "not a micromouse maze" in page.request("mouse.run", mouse="flood fill")["unfit"]


def test_a_program_that_never_ends_is_stopped_at_the_limit(serve, maze):
    with Client(serve(maze, "--", *python("while True: ask('turnLeft')")).url) as page:
        figures = outcome(page, mouse="program")["figures"]
    assert figures["reason"] == "it was stopped after 20,000 moves and turns"


@pytest.mark.parametrize("program", [HANGS, FLOODS], ids=["hangs", "floods"])
def test_stop_ends_the_program_and_keeps_what_it_did(serve, maze, program, tmp_path):
    with Client(serve(maze, "--", *program, cwd=tmp_path).url) as page:
        start_program(page)
        page.request("mouse.stop")
        figures = page.wait("mouse.outcome")["figures"]
        assert (figures["ending"], figures["distance"]) == ("interrupted", 2)
        assert survivors(tmp_path / "pids") == []


@pytest.mark.parametrize(
    "end", ["run again", "leave", pytest.param("terminate", marks=posix_only("SIGTERM")), "kill"]
)
def test_no_process_outlives_its_run_its_page_or_the_server(serve, maze, end, tmp_path):
    served = serve(maze, "--", *HANGS, cwd=tmp_path)
    with Client(served.url) as page:
        start_program(page)
        assert len(survivors(tmp_path / "pids")) == 2
        if end == "run again":
            assert outcome(page, mouse="flood fill")["figures"]["reached"]
        elif end == "terminate":
            assert served.stop() == 0
        else:
            page.close() if end == "leave" else served.process.kill()
            wait_until(lambda: not survivors(tmp_path / "pids"))
        assert survivors(tmp_path / "pids") == []


def test_only_so_many_programs_run_at_once(serve, maze):
    served = serve(maze, "--", *python("while True: ask('turnLeft'); time.sleep(0.2)"))
    pages = [Client(served.url) for _ in range(MOST_AT_ONCE + 1)]
    try:
        for page in pages[1:]:
            start_program(page)
        assert "which is the limit" in outcome(pages[0], mouse="program")["error"]
        pages[1].request("mouse.stop")
        pages[1].wait("mouse.outcome")
        assert outcome(pages[0], mouse="flood fill")["figures"]["reached"]
    finally:
        for page in pages:
            page.close()


def test_a_maze_of_blocks_keeps_its_own_goal_if_asked(serve, tmp_path):
    (file := tmp_path / "blocks.txt").write_text("#######\n#....G#\n#.#.#.#\n#S....#\n#######\n")
    with Client(serve(file).url) as page:
        replay = outcome(page, mouse="flood fill", goal="marks")
    assert replay["steps"]["points"][-2:].tolist() == [5, 3]
