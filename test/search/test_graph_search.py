import random

import networkx
import numpy as np
import pytest
from search_oracle import neighbours

from gridpilot import BadInput, Grid, NoPath, OutOfTries, Planner
from gridpilot.search.graph import find_path, read_edges, read_estimates, search_graph, traverse

TEXTBOOK = {0: [1, 2], 1: [2], 2: [0, 3], 3: [3]}


def test_neighbours_are_tried_in_the_order_given():
    assert traverse(TEXTBOOK, 2) == [2, 0, 3, 1]
    assert traverse(TEXTBOOK, 2, "dfs") == [2, 0, 1, 3]
    assert traverse([[2, 1], [], []], 0) == [0, 2, 1]


def test_bfs_finds_the_fewest_edges_and_dfs_the_first_path():
    assert find_path(TEXTBOOK, 0, 3) == [0, 2, 3]
    assert find_path(TEXTBOOK, 0, 3, "dfs") == [0, 1, 2, 3]
    assert find_path(TEXTBOOK, 1, 1) == [1]


def test_a_long_chain_meets_no_recursion_limit():
    assert len(find_path({n: [n + 1] for n in range(5000)}, 0, 5000, "dfs")) == 5001


def test_failures_name_their_cause():
    with pytest.raises(NoPath, match="from 3 to 0"):
        find_path(TEXTBOOK, 3, 0)
    with pytest.raises(BadInput, match="no node 7"):
        find_path(TEXTBOOK, 0, 7)
    with pytest.raises(BadInput, match="searched by bfs, dfs"):
        traverse(TEXTBOOK, 0, "jps")


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n0 2\n1 2\n2 0\n2 3\n3 3\n",
        '\ufeffSource,Target\r\n0,1\r\n"0","2"\r\n1;2\r\n\r\n2\t0\r\n2 -> 3\r\n3->3 # a loop',
        "0: 1, 2\n1: 2\n2: 0 3\n3: 3\n",
    ],
)
def test_edge_files_read_alike_however_they_are_typed(tmp_path, text):
    (tmp_path / "graph").write_bytes(text.encode())
    assert read_edges(tmp_path / "graph") == TEXTBOOK


def test_undirected_edges_go_both_ways(tmp_path):
    (tmp_path / "graph").write_text('a "New York"\n')
    assert read_edges(tmp_path / "graph", directed=False) == {"a": ["New York"], "New York": ["a"]}


ROADS = {"Rimnicu Vilcea": {"Pitesti": 97}, "Pitesti": {"Bucharest": 100.5}, "Bucharest": {}}


def saved(tmp_path, text):
    (tmp_path / "graph").write_bytes(text.encode())
    return tmp_path / "graph"


@pytest.mark.parametrize(
    "text",
    [
        '"Rimnicu Vilcea" Pitesti 97\nPitesti  Bucharest 100.5 # km\n',
        "From,To,Distance (km)\r\nRimnicu Vilcea,Pitesti,97,\r\n,,\r\nPitesti, Bucharest, 100.5",
        '"a","b","cost"\n"Rimnicu Vilcea","Pitesti","97"\n"Pitesti","Bucharest","100,5"',
        "id,km,To,From\n1,97,Pitesti,Rimnicu Vilcea\n2,100.5,Bucharest,Pitesti",
        'from to weight\n"Rimnicu Vilcea" Pitesti 97\nPitesti\tBucharest 100.5',
        "Rimnicu Vilcea;Pitesti;97\nPitesti;Bucharest;100,5",
        "Rimnicu Vilcea\tPitesti\t97\nPitesti Bucharest 100,5\nPitesti Bucharest 300",
        '"Rimnicu Vilcea" -> Pitesti 97\nPitesti -> Bucharest: 1.005e2',
        '"Rimnicu Vilcea": Pitesti 97\nPitesti: Bucharest 100.5\nBucharest:',
    ],
)
def test_weights_read_alike_however_they_are_typed(tmp_path, text):
    assert read_edges(saved(tmp_path, text)) == ROADS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1\n1 2 5\n", "line 2: this edge has a weight"),
        ("a b 1\nb c\n", "line 2: this edge has no weight"),
        ("a b -1\n", "line 1: a weight cannot be negative"),
        ("from,to,km,time\na,b,1,2", "which column is the weight"),
        ("km,from,to\n,a,b", "line 2: a node or the weight is missing"),
        ("a b nan\n", "must be a number"),
        ("a b 1e999\n", "cannot be over"),
        ("a b 7x\nb c 1\n", "line 1: a weight must be a number"),
        ("a;b;1,234\n", "thousands or a fraction"),
        ("New York Boston 5\n", "quote a name"),
    ],
)
def test_a_doubtful_weight_is_refused(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        read_edges(saved(tmp_path, text))


@pytest.mark.parametrize(
    "text", ["New York 3\nb 0.5", "city,h\nNew York,3\nb,.5", '"New York": 3\nb = 0,5']
)
def test_estimates_read_alike_however_they_are_typed(tmp_path, text):
    assert read_estimates(saved(tmp_path, text)) == {"New York": 3, "b": 0.5}


def random_graphs():
    rng = random.Random(1)
    for seed in range(60):
        graph = networkx.gnp_random_graph(14, rng.choice([0.1, 0.25]), seed, directed=True)
        for _, _, edge in graph.edges(data=True):
            edge["weight"] = rng.choice([0, 1, 2, rng.uniform(0, 30)])
        yield graph, rng


def test_searches_agree_with_networkx():
    for graph, rng in random_graphs():
        true = networkx.single_source_dijkstra_path_length(graph.reverse(), 13)
        # Never too high, but not consistent, so that A* must explore some nodes again.
        estimates = {node: true.get(node, 9) * rng.choice([0, 1]) for node in graph}
        assert traverse(graph.adj, 0, "dfs") == list(networkx.dfs_preorder_nodes(graph, 0))
        assert traverse(graph.adj, 0) == [0, *(node for _, node in networkx.bfs_edges(graph, 0))]
        for algorithm in ("bfs", "dfs", "iddfs", "ucs", "bidirectional", "greedy", "astar"):
            outcome = search_graph(graph.adj, 0, 13, algorithm, estimates)
            assert bool(outcome.path) == (0 in true)
            if not outcome.path:
                continue
            assert (outcome.path[0], outcome.path[-1]) == (0, 13)
            assert outcome.cost == pytest.approx(
                networkx.path_weight(graph, outcome.path, "weight")
            )
            if algorithm in ("bfs", "iddfs"):
                assert len(outcome.path) == networkx.shortest_path_length(graph, 0, 13) + 1
            elif algorithm not in ("dfs", "greedy"):
                assert outcome.cost == pytest.approx(true[0])
                assert "overestimates" not in " ".join(outcome.notes)


@pytest.mark.parametrize(
    "algorithm", ["bfs", "dfs", "iddfs", "ucs", "bidirectional", "greedy", "astar"]
)
def test_a_grid_written_as_a_graph_is_searched_alike(algorithm):
    costs = np.random.default_rng(2).integers(0, 6, (9, 11))
    costs[0, 0] = costs[8, 10] = 1
    cells = map(tuple, np.argwhere(costs).tolist())
    graph = {cell: {to: costs[to] for to in neighbours(costs == 0, cell, 4)} for cell in cells}
    outcome = search_graph(graph, (0, 0), (8, 10), algorithm, lambda cell: 18 - sum(cell))
    route = Planner(Grid.from_costs(costs), algorithm).plan((0, 0), (8, 10))
    assert outcome.path == list(map(tuple, route.cells.tolist()))
    assert (len(outcome.order), outcome.cost) == (route.explored, route.cost)


def test_estimates_and_weights_are_checked():
    graph = {"a": {"b": 1}, "b": {"c": 1}}
    assert (
        "overestimates at 'b'" in search_graph(graph, "a", "c", estimates={"a": 2, "b": 5}).notes[0]
    )
    with pytest.raises(BadInput, match="no estimate for 'b'"):
        find_path(graph, "a", "c", estimates={"a": 2})
    with pytest.raises(BadInput, match="greedy needs a heuristic"):
        find_path(graph, "a", "c", "greedy")
    with pytest.raises(BadInput, match="weight from 'a' to 'b'"):
        find_path({"a": {"b": -1}}, "a", "b")
    with pytest.raises(OutOfTries):
        find_path(graph, "a", "c", max_tries=2)
