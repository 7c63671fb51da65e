import pytest

from gridpilot import BadInput, NoPath
from gridpilot.search.graph import find_path, read_edges, traverse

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
    with pytest.raises(BadInput, match="bfs or dfs"):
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


def test_a_third_column_is_not_guessed_at(tmp_path):
    (tmp_path / "graph").write_text("0 1\n1 2 5\n")
    with pytest.raises(BadInput, match="graph: line 2: an edge has 2 nodes"):
        read_edges(tmp_path / "graph")
