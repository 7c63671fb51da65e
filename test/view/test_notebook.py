import base64
import io
import json
import re
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from picture_support import DEAD_END, LINE, SVG, Drawn, searched
from PIL import Image

from gridpilot import NoPath, Planner, generate_maze, load_map
from gridpilot.view.notebook import show

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "searching.ipynb"
DEMO = load_map("demo")


def captions_of(html):
    """What each frame of a player says, unpacked as its script does it."""
    packed = base64.b64decode(re.search(r'data-frames="([^"]+)"', html)[1])
    stored = json.loads(zlib.decompress(packed))
    frames = ("".join(stored["lines"][number] for number in each) for each in stored["frames"])
    return [ElementTree.fromstring(frame).find(f"{SVG}title").text for frame in frames]


def test_a_maze_and_an_untraced_route_are_stills():
    route = Planner(DEMO, "dfs").plan(DEMO.start, DEMO.goals)
    maze, solved = (Drawn(io.BytesIO(each._repr_png_()), DEMO.shape) for each in (DEMO, route))
    assert not maze.count(LINE) and solved.count(LINE) and solved.count(DEAD_END)
    assert DEMO._repr_html_() is route._repr_html_() is None


def test_a_failure_that_has_no_map_shows_as_text():
    assert NoPath("no")._repr_png_() is None


def test_a_player_holds_every_step_and_a_still_and_fetches_nothing():
    route = searched(DEMO)
    *steps, result = captions_of(html := route._repr_html_())
    cells = [re.search(r"\(\d+, \d+\)", step)[0] for step in steps]
    assert cells == [str(frame.cell) for frame in route.trace.replay()]
    assert result.startswith(f"dfs: {route.moves} moves")
    (still,) = re.findall(r'src="([^"]+)"', html)
    assert Drawn(io.BytesIO(base64.b64decode(still.split(",")[1])), DEMO.shape).count(LINE)
    assert "http" not in html.partition("<script>")[2]


def test_the_player_of_a_large_search_is_bounded():
    html = searched(generate_maze(401, 401), "bfs")._repr_html_()
    assert len(html) < 2_000_000 and len(captions_of(html)) > 10


def test_one_step_is_a_still_of_the_size_asked_for():
    shown = show(searched(DEMO), at_step=5, size=(640, 480))
    assert shown._repr_html_() is None
    assert Image.open(io.BytesIO(shown._repr_png_())).size == (640, 480)


def test_the_notebook_runs_in_a_real_kernel(tmp_path, monkeypatch):
    nbclient, nbformat, _ = map(pytest.importorskip, ("nbclient", "nbformat", "ipykernel"))
    # A kernel of this Python, whichever others are installed.
    (folder := tmp_path / "kernels" / "tested").mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "kernel.json").write_text(json.dumps({"argv": command}), encoding="utf-8")
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), kernel_name="tested", timeout=120)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [
        each for each in outputs if each.output_type == "error" or each.get("name") == "stderr"
    ]
    maze, *searches, drive = (each.data for each in outputs if "data" in each)
    assert set(maze) == set(drive) == {"text/plain", "image/png"}
    results = [captions_of(each["text/html"])[-1] for each in searches]
    titles = {title for result in results for title in re.findall(r"(?:^|; )([^:]+):", result)}
    assert titles >= {
        "bfs",
        "dfs",
        "iddfs",
        "bidirectional",
        "ucs",
        "greedy",
        "astar",
        "my_search()",
    }
    assert any("no route" in result for result in results)
    assert "not optimal" in "".join(each.get("text", "") for each in outputs)
