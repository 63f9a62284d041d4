import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import make_random_graph, parse_weighted_graph

import netlab as nl


@pytest.mark.parametrize(("rule", "value"), [("either", 3), ("both", 1), ("sum", 4), ("mean", 2)])
def test_symmetrize_combines_both_directions_by_rule(rule, value):
    G = nl.symmetrize(parse_weighted_graph("ab3 ba1 ac1", nx.DiGraph), rule)
    assert not G.is_directed()
    assert G.edges["a", "b"]["weight"] == value
    assert G.has_edge("a", "c") == (rule != "both")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("either", [1, np.nan]), ("both", [np.nan, 0]), ("sum", [np.nan] * 2), ("mean", [np.nan] * 2)],
)
def test_symmetrize_keeps_undetermined_pairs_unknown(rule, expected):
    matrix = np.array([[0, np.nan, np.nan], [1, 0, 1], [0, 0, 0]])
    np.testing.assert_array_equal(nl.to_matrix(nl.symmetrize(matrix, rule)).iloc[0, 1:], expected)


def test_dichotomize_keeps_actors_and_attributes():
    G = nl.dichotomize(nl.datasets.sampson(valued=True), 3)
    assert (len(G), G.nodes["Peter"]["group"]) == (18, "Loyal")
    assert all(not data for *_, data in G.edges(data=True))


def test_dichotomize_rejects_zero_threshold():
    with pytest.raises(nl.NetlabError, match="`at_least`.*got 0"):
        nl.dichotomize(nl.datasets.sampson(), 0)


@pytest.mark.parametrize("mode", [0, 1])
def test_project_equals_networkx(mode):
    south = nl.datasets.old_south()
    actors = [node for node, node_mode in south.nodes(data="bipartite") if node_mode == mode]
    expected = nx.to_pandas_adjacency(
        nx.bipartite.weighted_projected_graph(south, actors), dtype=int
    )
    for form in (south, nl.affiliations(south)):
        assert nl.to_matrix(nl.project(form, mode)).equals(expected)


def test_project_distinguishes_actor_and_event_with_same_name():
    assert list(nl.project(np.array([[1, 1], [1, 0], [0, 0]])).edges(data="weight")) == [(0, 1, 1)]


@pytest.mark.parametrize(
    ("invalid_input", "message"),
    [
        (nx.path_graph(3), "two-mode"),
        (pd.DataFrame(np.eye(2), ["a", "b"], ["a", "b"]), "one-mode"),
        (pd.DataFrame([[1, None]], ["a"]), "missing values in row 'a'"),
    ],
)
def test_project_rejects_invalid_input(invalid_input, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.project(invalid_input)


@pytest.mark.parametrize("seed", range(4))
def test_geodesics_equal_networkx(seed):
    G = make_random_graph(seed, 12, 0.15, directed=seed % 2, valued=True)
    assert np.array_equal(nl.geodesics(G), nx.floyd_warshall_numpy(G, weight=None))


def test_weighted_distance_is_reciprocal_of_tie_value():
    distances = nl.geodesics(parse_weighted_graph("ab5 ac1 bc1"), weight="weight")
    assert distances.loc["a", "b"] == 0.2 < distances.loc["a", "c"]


def test_dyads_lists_every_pair_with_attributes():
    table = nl.dyads(nl.datasets.toy_selection(), attributes=["attr1"])
    assert (len(table), table["tie"].sum()) == (30, 12)
    assert table.iloc[1].tolist() == [1, 3, 1, 2.4, 1.1]


@pytest.mark.parametrize("directed", [False, True])
def test_bit_parallel_bfs_distances_equal_networkx(directed):
    G = nx.gnp_random_graph(270, 0.008, seed=1, directed=directed)
    nx.add_path(G, range(150, 270))
    assert (nl.geodesics(G).to_numpy() == nx.floyd_warshall_numpy(G)).all()


@pytest.mark.parametrize("symmetric", [False, True])
def test_only_nonrespondents_are_reported_and_dropped(symmetric):
    matrix = nl.to_matrix(nl.datasets.sampson()).astype(float)
    matrix.loc[["Peter", "Mark"]] = float("nan")
    G = nl.symmetrize(matrix) if symmetric else nl.to_graph(matrix)
    nx.set_node_attributes(G, 1, "kept")
    with pytest.raises(nl.NetlabError, match=r"ties of '\w+', '\w+' are unknown"):
        nl.leiden(G)
    dropped = nl.resolve_unknown(G, "drop")
    imputed = nl.resolve_unknown(G, "absent")
    assert set(G) - set(dropped) == {"Peter", "Mark"}
    assert nl.to_matrix(imputed).equals(nl.to_matrix(G).fillna(0).astype(int))
    assert nl.describe(dropped).missing_pairs == 0 and dropped.nodes["Basil"] == {"kept": 1}
