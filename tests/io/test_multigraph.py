"""Writing multigraphs."""

import networkx as nx
import pytest
from io_helpers import (
    NETWORK_SUFFIXES,
)

import netlab as nl


def get_weights(G):
    return {
        (source, target): weight for source, target, weight in G.edges(data="weight", default=1)
    }


def read_relation_weights(path):
    return {name: get_weights(G) for name, G in nl.read_relations(path).items()}


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
def test_multigraph_keys_are_written_as_relations(tmp_path, suffix):
    G = nx.MultiDiGraph([("a", "b", "friend", {}), ("a", "b", "foe", {}), ("b", "c", "foe", {})])
    path = tmp_path / f"ties{suffix}"
    nl.write(G, path)
    expected = {"friend": {("a", "b"): 1}, "foe": {("a", "b"): 1, ("b", "c"): 1}}
    assert read_relation_weights(path) == expected


def test_relations_round_trip_through_networkx(tmp_path):
    relations = {"friend": nx.DiGraph([("a", "b")]), "foe": nx.DiGraph([("a", "b"), ("b", "a")])}
    nl.write(relations, tmp_path / "ties.graphml")
    nl.write(nx.read_graphml(tmp_path / "ties.graphml"), tmp_path / "ties.csv")
    expected = {name: get_weights(G) for name, G in relations.items()}
    assert read_relation_weights(tmp_path / "ties.csv") == expected


@pytest.mark.parametrize("without", [[], ["tie attributes"]])
@pytest.mark.parametrize(
    "attributes", [[{"kind": "friend"}, {"kind": "foe"}], [{"weight": 1}, {"weight": -1}]]
)
def test_parallel_ties_that_differ_are_rejected(tmp_path, attributes, without):
    G = nx.MultiDiGraph([("a", "b", data) for data in attributes])
    with pytest.raises(nl.NetlabError, match="parallel ties from 'a' to 'b'"):
        nl.write(G, tmp_path / "ties.graphml", without=without)
    assert not list(tmp_path.iterdir())


def test_multigraph_with_named_keys_inside_a_dict_is_rejected(tmp_path):
    G = nx.MultiGraph([("a", "b", "friend", {}), ("a", "b", "foe", {})])
    with pytest.raises(nl.NetlabError, match="their keys"):
        nl.write({"spring": G}, tmp_path / "ties.csv")


def test_without_parallel_ties_sums_weights_and_keeps_shared_attributes(tmp_path):
    G = nx.MultiDiGraph()
    G.add_edge("a", "b", weight=2, day="Monday", medium="email")
    G.add_edge("a", "b", weight=3, day="Friday", medium="email")
    path = tmp_path / "ties.graphml"
    nl.write(G, path, without=["parallel ties"])
    assert nx.read_graphml(path).edges["a", "b"] == {"weight": 5, "medium": "email"}


def test_identical_parallel_ties_are_counted(tmp_path):
    path = tmp_path / "ties.csv"
    nl.write(nx.MultiDiGraph(["ab", "ab", "bc"]), path)
    assert get_weights(nl.read(path)) == {("a", "b"): 2, ("b", "c"): 1}
