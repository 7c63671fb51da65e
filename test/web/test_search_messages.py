"""What the Search view is sent, against `solve --json` and the Trace's own frames."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from web_support import COMMAND, Client, Refused

from gridpilot import Grid, Planner, load_map
from gridpilot.errors import BadInput, SearchFailed
from gridpilot.grid.generate import generate_maze
from gridpilot.search.settings import ALGORITHMS, SearchSettings
from gridpilot.search.trace import State
from gridpilot.web.workbench import search_results
from gridpilot.web.workbench.search_jobs import Job, ReplayStore
from gridpilot.web.workbench.search_replay import ENDS_STEP, INK_OF_STATE
from gridpilot.web.workbench.search_results import results

SEARCHES = [
    *({"algorithm": name} for name in ALGORITHMS),
    {"algorithm": "dfs", "cycle_check": "promote", "order": "WSEN", "max_tries": 3000},
    {"algorithm": "dfs", "cycle_check": "path", "max_tries": 3000},
    {"algorithm": "astar", "weight": 2.5, "heuristic": "euclidean"},
]
OWN_SEARCHES = """
def search(maze):
    parent, stack = {maze.start: None}, [maze.start]
    while stack:
        cell = stack.pop()
        if maze.is_goal(cell):
            path = [cell]
            while parent[path[-1]]:
                path.append(parent[path[-1]])
            return path[::-1]
        for other in maze.neighbours(cell):
            if other not in parent:
                parent[other] = cell
                stack.append(other)
"""


def last_result(grid, **settings):
    return list(results(grid, SearchSettings(**settings)))[-1]


def open_floor(side):
    return replace(
        Grid.from_array(np.zeros((side, side))), start=(0, 0), goals=((side - 1, side - 1),)
    )


def run(client, ticket, slot=0, **settings):
    client.request("search.run", slot=slot, ticket=ticket, **settings)
    return client.wait(f"search.result.{slot}", lambda body: body["ticket"] == ticket)


def check_replay(grid, message, replay, trace):
    """Paints the strokes one at a time, as the page does."""
    inks, step, explored = np.zeros(grid.occupancy.size, np.uint8), 0, []
    checked = set(np.linspace(1, trace.steps, 40).astype(int).tolist())
    for stroke in replay.strokes().tolist():
        inks[stroke >> 4] = stroke & 7
        step += bool(stroke & ENDS_STEP)
        if stroke & ENDS_STEP and step in checked:
            frame, workings = trace.frame(step), replay.workings(step, None)
            painted = inks.copy()
            painted[workings["path"]] = INK_OF_STATE[State.PATH]
            assert painted.tolist() == INK_OF_STATE[frame.states].ravel().tolist()
            assert workings["cell"] == frame.cell
            explored.append(workings["explored"])
    assert step == message["steps"] == trace.steps
    assert inks.tolist() == message["inks"].ravel().tolist()
    assert explored[0] == 1 and explored[-1] == message["explored"]
    assert explored == sorted(explored)


@pytest.mark.parametrize("settings", SEARCHES, ids=str)
@pytest.mark.parametrize("name", ["dead_end", "sealed", "contest", "terrain.csv"])
def test_the_strokes_paint_each_frame_of_the_trace(name, settings):
    grid = load_map(name, costs=name == "terrain.csv")
    if grid.start is None:
        grid = replace(grid, start=(0, 0), goals=((grid.shape[0] - 1, grid.shape[1] - 1),))
    message, replay = last_result(grid, **settings)
    try:
        outcome = Planner(grid, **settings).plan(grid.start, grid.goals, trace=True)
    except SearchFailed as failure:
        outcome = failure
    check_replay(grid, message, replay, outcome.trace)


@pytest.mark.parametrize("algorithm", ["bfs", "ucs", "greedy", "astar", "bidirectional"])
def test_the_first_entry_of_the_queue_is_the_next_cell_explored(algorithm):
    grid = generate_maze(6, 7, seed=3, loops=0.4)
    _, replay = last_result(grid, algorithm=algorithm)
    steps = [replay.workings(step, None) for step in range(1, replay.steps + 1)]
    assert [each["next"][0] for each in steps[:-1]] == [each["current"] for each in steps[1:]]
    assert [each["explored"] for each in steps] == list(range(1, replay.steps + 1))


def test_results_agree_with_the_solve_command(serve):
    asked = [
        {"algorithm": "dfs", "order": "random", "seed": 4},
        {"algorithm": "jps"},
        {"algorithm": "astar", "moves": "8", "heuristic": "manhattan", "weight": 1.5},
        {"algorithm": "bfs", "moves": "knight"},
    ]
    cols = load_map("demo").shape[1]
    with Client(serve("demo").url) as client:
        for slot, settings in enumerate(asked):
            words = [f"--{name}={value}" for name, value in settings.items()]
            done = subprocess.run(
                [*COMMAND, "solve", "demo", "--json", *words], capture_output=True
            )
            solved, result = json.loads(done.stdout), run(client, slot + 1, slot, **settings)
            assert [list(divmod(cell, cols)) for cell in result["route"]] == solved.pop("cells")
            del solved["actions"], solved["dead_ends"], solved["notes"]
            assert {key: result[key] for key in solved} == solved


def test_no_route_says_why():
    def why(occupancy, goal, **settings):
        grid = Grid(np.array(occupancy, np.int8), start=(0, 0), goals=(goal,))
        return last_result(grid, **settings)[0]["why"]

    assert "walls cut the start (0, 0) off from the goal (0, 2)" in why([[0, 100, 0]], (0, 2))
    assert "crosses unknown cells" in why([[0, -1, 0]], (0, 2))
    assert "walls cut" in why([[0, -1, 100, 0]], (0, 3))
    assert "knight's moves" in why([[0, 0, 0]], (0, 2), moves="knight")
    with pytest.raises(BadInput, match='which "Cross unknown cells" would open'):
        why([[0, 0, -1]], (0, 2))
    assert "circle" in why(np.zeros((5, 5)), (2, 2), algorithm="left-hand")


def test_on_a_large_map_the_route_comes_first_and_the_replay_has_a_limit(monkeypatch):
    monkeypatch.setattr(search_results, "LARGE_MAP", 100)
    monkeypatch.setattr(search_results, "MOST_TRACED", 150)
    (first, no_replay), (second, replay) = results(open_floor(20), SearchSettings("bfs"))
    assert no_replay is None and "inks" not in first and len(first["route"]) == 39
    assert (second["explored"], second["moves"], replay.steps) == (400, 38, 150)
    assert "only the first 150 cells" in second["notes"][0]


def test_iterative_deepening_counts_the_rounds_that_its_trace_dropped():
    grid = open_floor(90)
    message, replay = last_result(grid, algorithm="iddfs")
    assert message["first_limit"] > 0 and replay.events < 1_100_000
    first = replay.workings(1, None)
    assert first["limit"] == message["first_limit"] and first["explored"] > 400_000
    assert message["explored"] == Planner(grid, "iddfs").plan(grid.start, grid.goals).explored


def test_the_longest_unused_replay_makes_room():
    _, replay = last_result(open_floor(5))
    store, jobs = ReplayStore(2 * replay.events), [Job(0, ticket) for ticket in range(4)]
    store.keep(jobs[0], replay)
    store.keep(jobs[1], replay)
    store.get(jobs[0])
    store.keep(jobs[2], replay)
    store.cancel(jobs[3])
    store.keep(jobs[3], replay)
    assert [store.get(job) is replay for job in jobs] == [True, False, True, False]


def test_the_page_cannot_name_a_file_and_bad_requests_are_refused(serve, tmp_path):
    (file := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with Client(serve("dead_end").url) as client:
        for settings, words in [
            ({"algorithm": f"{file}:search"}, "algorithm must be one of"),
            ({"algorithm": "own"}, "algorithm must be one of"),
            ({"algorithm": "astar", "weight": -1}, "weight must be"),
            ({"algorithm": "bfs", "order": "NNNN"}, "order must name"),
            ({"algorithm": "bfs", "slot": 4}, "slot must be"),
        ]:
            with pytest.raises(Refused, match=words):
                run(client, 1, **settings)
        steps = run(client, 2, algorithm="bfs")["steps"]
        with pytest.raises(Refused, match="step must be"):
            client.request("search.workings", slot=0, ticket=2, step=steps + 1)
        assert client.request("search.strokes", slot=0, ticket=1) == {"gone": True}
    assert not (tmp_path / "ran").exists()


def test_a_search_of_ones_own_is_judged_and_read_afresh_each_time(serve, tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN_SEARCHES)
    grid = load_map("open_6x6")
    route = Planner(grid, str(file)).plan(grid.start, grid.goals, trace=True)
    check_replay(grid, *last_result(grid, algorithm=str(file)), route.trace)
    with Client(serve("open_6x6", "--algorithm", file).url) as client:
        assert client.request("search.choices")["named"] == "own"
        assert run(client, 1, algorithm="own")["verdict"] == route.verdict
        file.write_text("def search(maze):\n    return 1 / 0\n")
        result = run(client, 2, algorithm="own")
        assert result["reason"] == "error" and "return 1 / 0" in result["why"]
        file.write_text("def search(maze):\n    return [maze.start, maze.goal]\n")
        assert run(client, 3, algorithm="own")["reason"] == "wrong answer"


def test_a_search_that_takes_long_holds_up_no_other(serve, tmp_path):
    waiting = f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.01)"
    (file := tmp_path / "slow.py").write_text(f"import os, time\n{waiting}\n{OWN_SEARCHES}")
    with Client(serve("dead_end", "--algorithm", file).url) as client:
        client.request("search.run", slot=0, ticket=1, algorithm="own")
        client.request("search.run", slot=1, ticket=2, algorithm="own")
        assert run(client, 3, algorithm="bfs")["found"]
        (tmp_path / "go").touch()
        client.wait("search.result.1")
        assert [body["ticket"] for name, body in client.news if name == "search.result.0"] == [3]
