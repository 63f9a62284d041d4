"""Node-link JSON."""

import io
import json

import networkx as nx
import pytest
from io_helpers import PATH_TIES, parse_notation, read_with_suggestions, to_notation

import netlab as nl
from netlab.io.errors import ParseError
from netlab.io.provenance import get_provenance


@pytest.fixture
def write_json(file_factory):
    return lambda document: file_factory(json.dumps(document).encode(), "a.json")


@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("edge_key", ["edges", "links"])
def test_networkx_output_is_read_unchanged(write_json, graph_type, edge_key):
    G = graph_type()
    G.add_weighted_edges_from(PATH_TIES, note="old")
    G.add_node("007", age=3, name="Zoë")
    actual = nl.read(write_json(nx.node_link_data(G, edges=edge_key)))
    assert nx.utils.graphs_equal(actual, nx.DiGraph(G) if G.is_directed() else G)


@pytest.mark.parametrize(
    ("nodes", "source", "target"),
    [
        ([{"id": name} for name in "abc"], "a", "b"),
        ([{"id": name} for name in "abc"], 0, 1),
        ([{"name": name} for name in "abc"], 0, 1),
        ([{"name": name} for name in "abc"], "a", "b"),
        (list("abc"), "a", "b"),
    ],
)
def test_d3_links_refer_to_nodes_by_id_index_or_name(write_json, nodes, source, target):
    document = {"nodes": nodes, "links": [{"source": source, "target": target, "value": 3}]}
    assert to_notation(nl.read(write_json(document), directed=False)) == parse_notation("a-b:3 c")


def test_undeclared_direction_is_asked_for(write_json):
    document = nx.node_link_data(nx.cycle_graph(24))
    del document["directed"]
    G = read_with_suggestions(write_json(document), ["listed once"])
    assert not G.is_directed() and G.size() == 24


def test_undeclared_direction_is_evident_from_symmetric_links(write_json):
    links = [{"source": "a", "target": "b"}, {"source": "b", "target": "a"}]
    assert to_notation(nl.read(write_json({"nodes": ["a", "b"], "links": links}))) == {"a-b"}


def test_null_weight_is_an_unknown_pair(write_json):
    links = [{"source": "a", "target": "b", "weight": None}, {"source": "b", "target": "a"}]
    G = nl.read(write_json({"directed": True, "nodes": ["a", "b"], "links": links}))
    assert to_notation(G) == {"b>a", "?a"}


def test_other_top_level_keys_are_named(write_json):
    G = nl.read(write_json({"nodes": ["a"], "links": [], "groups": [[0]]}))
    assert "'groups'" in get_provenance(G)


def test_text_without_a_file_name_is_recognised():
    text = json.dumps(nx.node_link_data(nx.path_graph("ab")))
    assert to_notation(nl.read(io.StringIO(text))) == {"a-b"}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([{"from": "a", "to": "b"}], "pd.read_json"),
        ({"nodes": [1, 2, 3], "links": [{"source": 0, "target": 1}]}, "refer to '0'"),
        ({"nodes": ["a"], "links": [{"source": "a", "target": "z"}]}, "refer to 'z'"),
        ({"nodes": [1, "1"], "links": []}, "'1' is repeated"),
        ({"nodes": ["a"], "links": [["a", "a"]]}, "'source' and 'target'"),
        ({"nodes": ["a"], "links": [], "directed": "false"}, "true or false"),
        ({"nodes": 3, "links": []}, "not a readable node-link"),
    ],
)
def test_invalid_document_raises_parse_error(write_json, document, message):
    with pytest.raises(ParseError, match=message):
        nl.read(write_json(document))
