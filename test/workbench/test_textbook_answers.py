"""Classic exercises, with their known answers, through the command line."""

import pytest
from workbench_cli import DATA, answer, needs_data, run

import gridpilot


def cells(text):
    return [[int(word[0]), int(word[1])] for word in text.split()]


@pytest.mark.parametrize("search", [("bfs",), ("dfs", "--order", "NSWE")])
def test_number_maze_is_solved_in_28_moves(search):
    result = answer("solve", "numbers_12x12.txt", "--start", "1,1", "--algorithm", *search)
    assert (result["found"], result["moves"], result["cells"][-1]) == (True, 28, [6, 10])
    assert len(result["actions"]) == 28 <= result["explored"]


def test_number_maze_has_one_route():
    result = answer("routes", "numbers_12x12.txt", "--start", "1,1")
    assert (result["count"], result["shortest"]) == (1, 28)


def test_dfs_backs_out_of_the_dead_end_in_order():
    result = answer("solve", "dead_end.txt", "--algorithm", "dfs", "--order", "NESW")
    assert result["cells"] == cells("40 41 42 32 22 23 24 14 04")
    assert result["dead_ends"] == cells("02 01 00 10 20 30")


def test_dfs_that_tries_east_first_meets_no_dead_end():
    result = answer("solve", "dead_end.txt", "--algorithm", "dfs", "--order", "ENSW")
    assert (result["actions"], result["dead_ends"]) == (list("EEEENNNN"), [])


def test_dead_end_maze_has_two_routes_of_eight_moves():
    result = answer("routes", "dead_end.txt")
    assert (result["count"], result["shortest"]) == (2, 8)
    assert [len(route) - 1 for route in result["routes"]] == [8, 8]


def test_twenty_centimetre_cells_put_the_start_at_the_origin(tmp_path):
    run("convert", "dead_end.txt", tmp_path / "m.yaml", "--cell-size", 0.2)
    grid = gridpilot.load_map(tmp_path / "m.yaml")
    assert grid.cell_to_world(*grid.start) == pytest.approx((0, 0))
    assert grid.cell_to_world(*grid.goals[0]) == pytest.approx((0.8, 0.8))


def test_lone_star_among_walls_is_the_goal():
    result = answer("solve", "star_goal.txt", "--start", "0,0")
    assert (result["moves"], result["cells"][-1]) == (10, [4, 6])


def test_lot_is_crossed_along_the_top_and_down_the_right():
    result = answer("solve", "lot.csv", "--start", "0,0", "--order", "EWSN")
    assert result["cells"] == cells("00 01 02 03 04 05 06 16 26 36")


def test_many_stars_are_walls():
    result = answer("solve", "star_walls.txt", "--algorithm", "dfs", "--order", "NWSE")
    assert (result["moves"], result["dead_ends"]) == (9, cells("20 10 00 01 02 03"))


def test_all_six_routes_are_listed():
    result = answer("routes", "many_routes.txt")
    assert (result["count"], result["shortest"]) == (6, 7)
    assert sorted(len(route) - 1 for route in result["routes"]) == [7, 7, 7, 9, 9, 11]


def test_no_search_leaves_a_sealed_room():
    result = answer("solve", "sealed.txt", status=1)
    assert (result["found"], result["moves"], result["cells"]) == (False, None, [])
    searches = answer("compare", "sealed.txt", status=1)["searches"]
    assert {each["reason"] for each in searches} == {"no route"}
    assert answer("routes", "sealed.txt", status=1)["count"] == 0


def test_knight_jumps_over_pieces():
    assert answer("solve", "knight_yes.txt", "--moves", "knight")["moves"] == 4
    assert not answer("solve", "knight_no.txt", "--moves", "knight", status=1)["found"]


def test_open_grid_has_its_known_number_of_routes():
    result = answer("routes", "open_6x6.txt")
    assert (result["count"], result["lower_bound"]) == (1_262_816, False)


def test_graph_is_traversed_breadth_first():
    assert answer("solve", "graph.edges", "--start", 2)["order"] == [2, 0, 3, 1]


ROMANIA = ("solve", "roads.edges", "--start", "Arad", "--goal", "Bucharest")


@pytest.mark.parametrize(("search", "cost"), [("ucs", 418), ("auto", 418), ("bfs", 450)])
def test_the_cheapest_road_to_bucharest_is_not_the_one_with_fewest_towns(search, cost):
    assert answer(*ROMANIA, "--algorithm", search)["cost"] == cost


@pytest.mark.parametrize(
    ("search", "cost"), [((), 8), (("--algorithm", "ucs"), 8), (("--algorithm", "bfs"), 16)]
)
def test_the_cheapest_way_across_the_terrain_goes_round(search, cost):
    ends = "--start", "0,0", "--goal", "0,4"
    assert answer("solve", "terrain.csv", "--costs", *ends, *search)["cost"] == cost


def test_routes_on_terrain_tell_the_cheapest_from_the_shortest():
    result = answer("routes", "terrain.csv", "--costs", "--start", "0,0", "--goal", "0,4")
    assert (result["shortest"], result["cheapest_cost"]) == (4, 8)


def test_the_textbook_estimates_lead_greedy_astray_but_not_astar(tmp_path):
    table = "Arad 366,Zerind 374,Sibiu 253,Timisoara 329,Fagaras 176,Rimnicu 193,Pitesti 100"
    (tmp_path / "h.txt").write_text(table.replace(",", "\n"), encoding="utf-8")
    rows = answer("compare", *ROMANIA[1:], "--estimates", tmp_path / "h.txt")["searches"]
    found = {row["algorithm"]: (row["cost"], row["explored"]) for row in rows}
    assert (found["greedy"], found["astar"], found["ucs"]) == ((450, 4), (418, 6), (418, 8))


SHORTEST = {"L_maze": 16, "empty_maze": 14, "empty_maze_2": 14, "large_maze": 210}
SHORTEST |= {"loops_maze": 23, "medium_maze": 68, "open_maze": 54, "small_maze": 19}
SHORTEST |= {"wall_maze": 14}
TREE_SEARCH = ("--algorithm", "dfs", "--order", "NESW", "--max-tries", 500, "--cycle-check")


@needs_data
@pytest.mark.parametrize("name", SHORTEST)
def test_course_mazes_have_their_shortest_routes(name):
    assert answer("solve", DATA / f"text/{name}.txt")["moves"] == SHORTEST[name]


@needs_data
@pytest.mark.parametrize("check", ["path", "frontier"])
def test_weak_cycle_checks_run_out_of_tries_in_the_open(check):
    result = answer("solve", DATA / "text/open_maze.txt", *TREE_SEARCH, check, status=1)
    assert result["reason"] == "out of tries"


@needs_data
def test_promoting_cycle_check_crosses_the_open():
    result = answer("solve", DATA / "text/open_maze.txt", *TREE_SEARCH, "promote")
    assert "".join(result["actions"]) == "W" * 21 + "S" * 17 + "W" * 13 + "S" * 3


@needs_data
def test_every_public_map_loads_unless_its_image_is_missing():
    files = [*DATA.glob("micromouse/*/*"), *DATA.glob("movingai/*/*.map")]
    files += [file for file in DATA.rglob("*.yaml") if b"image:" in file.read_bytes()]
    refused = set()
    for file in files:
        try:
            gridpilot.load_map(file)
        except gridpilot.BadInput:
            refused.add(file.name)
    assert len(files) > 100 and refused == {"invalid_image.yaml", "scans.yaml"}
