import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import SPECIAL_CHARACTER_NAMES, make_random_graph, parse_weighted_graph
from scipy import sparse

import netlab as nl

INCOMPLETE_MATRIX = pd.DataFrame(
    [[0, 1, 0], [1, 0, 0], [np.nan, np.nan, 0]], list("abc"), list("abc")
)


def get_unknown_pairs(G):
    matrix = nl.to_matrix(G)
    return {(matrix.index[r], matrix.columns[c]) for r, c in np.argwhere(matrix.isna())}


@pytest.mark.parametrize("directed", [False, True])
def test_every_input_type_gives_networkx_adjacency_matrix(directed):
    G = make_random_graph(1, directed=directed, valued=True)
    array = nx.to_numpy_array(G)
    for form in (G, array, array.tolist(), pd.DataFrame(array), sparse.csr_array(array)):
        assert np.array_equal(nl.to_matrix(form), array)
        assert nl.describe(form).directed == directed


def test_columns_are_joined_by_name():
    table = nl.to_matrix(nl.datasets.toy_selection())
    assert nl.to_matrix(table.iloc[:, ::-1]).equals(table)
    assert nl.to_matrix(table.rename(columns=str)).equals(table)
    assert nl.to_matrix(table.reset_index(drop=True)).equals(table)


def test_actor_names_keep_their_types():
    G = nx.path_graph(SPECIAL_CHARACTER_NAMES)
    assert list(nl.to_graph(nl.to_matrix(G))) == SPECIAL_CHARACTER_NAMES
    assert list(nl.to_matrix(nx.grid_2d_graph(1, 2)).index) == [(0, 0), (0, 1)]


def test_subgraph_view_rows_match_actor_order():
    view = make_random_graph(2, 60, 0.3, directed=True).subgraph([50, 3, 41, 17, 8, 33])
    assert np.array_equal(nl.to_matrix(view), nx.to_numpy_array(view))


def test_parallel_ties_are_summed():
    assert nl.to_matrix(nx.MultiGraph([("a", "b"), ("a", "b")])).loc["a", "b"] == 2


def test_zero_weight_is_not_a_tie():
    assert nl.describe(parse_weighted_graph("ab0 bc1")).ties == 1


def test_weight_none_counts_only_positive_values():
    assert nl.to_matrix(parse_weighted_graph("ab-2 bc3"), weight=None).sum(axis=None) == 2


def test_inputs_are_not_modified():
    G = nl.to_graph(INCOMPLETE_MATRIX)
    G.nodes["a"]["tags"] = ["x"]
    before = copy.deepcopy(G)
    table = INCOMPLETE_MATRIX.copy()
    for function in (nl.symmetrize, nl.dichotomize, nl.to_graph):
        function(G).nodes["a"]["new"] = 1
        function(INCOMPLETE_MATRIX)
    assert nx.utils.graphs_equal(G, before)
    assert INCOMPLETE_MATRIX.equals(table)


def test_unknown_pairs_survive_graph_operations():
    G = nl.to_graph(INCOMPLETE_MATRIX)
    assert G.number_of_edges() == 2
    assert get_unknown_pairs(G.copy()) == {("c", "a"), ("c", "b")}
    assert get_unknown_pairs(G.subgraph("bc")) == {("c", "b")}
    assert get_unknown_pairs(nx.relabel_nodes(G, {"a": "c", "c": "a"})) == {("a", "c"), ("a", "b")}
    assert get_unknown_pairs(nl.dichotomize(G, 1)) == {("c", "a"), ("c", "b")}
    G.add_edge("c", "a")
    assert get_unknown_pairs(G) == {("c", "b")}


@pytest.mark.parametrize(
    ("invalid_input", "message"),
    [
        ("ties.csv", "nl.read"),
        (np.zeros((2, 3)), "2 by 3"),
        (np.zeros(3), "square array"),
        (pd.DataFrame(np.eye(2), ["a", "b"], ["x", "y"]), "'a', 'b' have no column"),
        (pd.DataFrame(np.eye(2), ["a", "a"], ["a", "a"]), "repeats 'a'"),
        (pd.DataFrame([[0, "x"], [1, 0]]), "Row 0, column 1 holds 'x'"),
        (nx.Graph([(1, 2, {"weight": "strong"})]), "from 1 to 2 has weight 'strong'"),
        (np.array([[0, np.inf], [1, 0]]), "infinite"),
        (INCOMPLETE_MATRIX, "ties of 'c' are unknown"),
        (nx.empty_graph(5001), "limited to 5,000 actors"),
    ],
)
def test_invalid_graph_error_names_cause(invalid_input, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.geodesics(invalid_input)


def test_misspelled_weight_attribute_raises():
    with pytest.raises(nl.NetlabError, match="attribute 'wieght'"):
        nl.to_matrix(parse_weighted_graph("ab2"), weight="wieght")


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("colour", "no attribute 'colour'"),
        ([0, 0, 1], r"got \[0, 0, 1\].*dict\(zip"),
        ({"0": 1, "1": 1, "2": 2}, "the number 1 is not the text"),
        ({0: "x", 1: "x", 2: None}, "2 is in no group"),
        ([{0, 1}, {1, 2}], "1 is in several groups"),
        (pd.Series([1, 1, 2], [0, 0, 2]), "more than once"),
    ],
)
def test_invalid_groups_error_names_cause(groups, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.modularity(nx.path_graph(3), groups)


def test_every_groups_format_gives_same_modularity():
    G = nl.datasets.blue_eye_hip()
    style = nx.get_node_attributes(G, "style")
    hip = set(range(4, 10))
    forms = [style, pd.Series(style)[::-1], [hip, set(G) - hip], {"h": hip, "s": set(G) - hip}]
    forms.append(G.nodes(data="style"))
    assert [nl.modularity(G, form) for form in forms] == [nl.modularity(G, "style")] * 5
