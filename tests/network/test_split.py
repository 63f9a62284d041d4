import networkx as nx
import numpy as np
import pandas as pd
import pytest
from several_networks import (
    CLASSES,
    make_classes,
    make_declared_union,
    make_union,
    make_union_with_nonrespondent,
)

import netlab as nl

CLASS_BY_ACTOR = dict(make_union().nodes(data="class"))
MEMBERS_BY_CLASS = {name: set(graph) for name, graph in make_classes().items()}
WITHIN_FORMS = {
    "attribute": "class",
    "mapping": CLASS_BY_ACTOR,
    "series": pd.Series(CLASS_BY_ACTOR).sort_index(),
    "pairs": make_union().nodes(data="class"),
    "named sets": MEMBERS_BY_CLASS,
    "sets": list(MEMBERS_BY_CLASS.values()),
    "partition": nl.Partition.from_labels(
        tuple(CLASS_BY_ACTOR), pd.factorize(pd.Series(CLASS_BY_ACTOR))[0], "Classes"
    ),
}


@pytest.mark.parametrize("form", WITHIN_FORMS)
def test_every_form_of_groups_gives_the_same_members(form):
    networks = nl.split_network(make_union(), WITHIN_FORMS[form])
    assert set(map(frozenset, networks.values())) == set(map(frozenset, MEMBERS_BY_CLASS.values()))


@pytest.mark.parametrize("directed", [False, True])
def test_split_inverts_a_union(directed):
    networks = nl.split_network(make_union(directed=directed, valued=True), "class")
    expected = make_classes(directed=directed, valued=True)
    assert list(networks) == list(expected)
    assert all(nx.utils.graphs_equal(networks[name], expected[name]) for name in expected)


def test_split_defaults_to_the_declared_groups():
    assert list(nl.split_network(make_declared_union())) == list(CLASSES)


def test_split_keeps_parallel_ties_loops_and_tie_attributes():
    G = nx.MultiDiGraph([(0, 1, "x", {"year": 3}), (0, 1, "y", {"year": 4}), (2, 2, "z", {})])
    networks = nl.split_network(G, [{0, 1}, {2}])
    edges = [edge for graph in networks.values() for edge in graph.edges(keys=True, data=True)]
    assert edges == list(G.edges(keys=True, data=True))


def test_editing_a_split_network_leaves_the_input_unchanged():
    G = make_union(valued=True)
    graph = nl.split_network(G, "class")["7a"]
    nx.set_node_attributes(graph, 99, "size")
    nx.set_edge_attributes(graph, 99, "weight")
    assert nx.utils.graphs_equal(G, make_union(valued=True))


@pytest.mark.parametrize("convert", [nx.DiGraph, nl.to_matrix])
def test_split_keeps_only_unknown_pairs_inside_a_group(convert):
    networks = nl.split_network(convert(make_union_with_nonrespondent()), CLASS_BY_ACTOR)
    assert nl.describe(networks)["missing_pairs"].tolist() == [8, 0, 0, 0, 0]
    assert nl.to_matrix(networks["7a"]).loc["7a/0"].isna().sum() == 8


def test_split_of_a_reversed_graph_keeps_the_direction_of_unknown_pairs():
    matrix = np.array([[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, np.nan], [0, 0, 0, 0]])
    networks = nl.split_network(nl.to_graph(matrix).reverse(), [{0, 1}, {2, 3}])
    assert np.array_equal(nl.to_matrix(networks[1]), matrix.T[2:, 2:], equal_nan=True)


def test_union_of_identical_split_networks_keeps_unknown_pairs():
    matrix = np.kron(np.eye(2), [[0, 1], [-1, 0]])
    matrix[matrix < 0] = np.nan
    union = nx.union_all(nl.split_network(nl.to_graph(matrix), [{0, 1}, {2, 3}]).values())
    assert np.array_equal(nl.to_matrix(union), matrix, equal_nan=True)


def test_symmetric_block_of_a_directed_matrix_stays_directed():
    matrix = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    assert nl.split_network(matrix, [{0, 1}, {2, 3}])[0].is_directed()


def test_zero_weight_edge_between_groups_adds_no_actor():
    G = nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": 0})])
    assert list(map(list, nl.split_network(G, [{0, 1}, {2}]).values())) == [[0, 1], [2]]


def test_split_without_groups_suggests_the_attribute():
    with pytest.raises(nl.NetlabError, match="within='class'"):
        nl.split_network(make_union())


@pytest.mark.parametrize(
    ("within", "message"),
    [
        ("kind", "joins two groups"),
        ("clas", "no attribute 'clas'"),
        (True, "within=True"),
        (False, "within=False"),
        (3, "`within` must be an attribute name"),
        ([MEMBERS_BY_CLASS["7a"]], "in no group"),
        ([*MEMBERS_BY_CLASS.values(), {"7a/0"}], "in several groups"),
    ],
)
def test_invalid_within_raises(within, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.split_network(make_union(), within)
