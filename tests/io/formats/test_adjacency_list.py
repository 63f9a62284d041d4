"""networkx's adjacency lists."""

import networkx as nx
import pytest
from io_helpers import PATH_TIES, parse_notation, read_with_suggestions, to_notation

import netlab as nl


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_networkx_output_keeps_ties_and_isolates(tmp_path, delimiter):
    G = nx.DiGraph([("007", "7"), ("7", "007"), ("7", "C#")])
    G.add_node("alone")
    nx.write_adjlist(G, tmp_path / "a.adjlist", delimiter=delimiter)
    assert to_notation(nl.read(tmp_path / "a.adjlist")) == to_notation(G)


def test_undirected_list_asks_for_the_direction(tmp_path):
    G = nx.cycle_graph(map(str, range(24)))
    nx.write_adjlist(G, tmp_path / "a.adjlist")
    assert to_notation(
        read_with_suggestions(tmp_path / "a.adjlist", ["listed once"])
    ) == to_notation(G)


def test_multiline_list_keeps_values_and_tie_attributes(tmp_path):
    G = nx.DiGraph()
    G.add_weighted_edges_from(PATH_TIES, note="old")
    nx.write_multiline_adjlist(G, tmp_path / "a.adjlist")
    assert nx.utils.graphs_equal(nl.read(tmp_path / "a.adjlist", directed=True), G)


def test_two_possible_delimiters_are_asked_for(file_factory):
    path = file_factory("Ana Lee,Ben Kim / Ben Kim,Ana Lee", "a.adjlist")
    assert to_notation(read_with_suggestions(path, ["','"])) == {"Ana Lee-Ben Kim"}


def test_trailing_comment_is_not_a_list_of_actors(file_factory):
    G = nl.read(file_factory("a b c # first row / b a", "a.adjlist"))
    assert to_notation(G) == parse_notation("a>b a>c b>a")
