"""`to_graph` bypasses networkx's `add_edges_from`, and must build an identical graph."""

import networkx as nx
import pytest

import netlab as nl


@pytest.mark.parametrize("valued", [False, True])
@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph])
def test_to_graph_adjacency_equals_add_edges_from(graph_class, valued):
    names = [(k, "a") for k in range(9)]
    pairs = [*sorted(nx.gnp_random_graph(8, 0.4, 1, graph_class is nx.DiGraph).edges), (3, 3)]
    expected = graph_class()
    expected.add_nodes_from(names)
    expected.add_edges_from(
        (names[i], names[j], {"weight": i + 2 * j + 1} if valued else {}) for i, j in pairs
    )
    G = nl.to_graph(expected)
    for k, (i, j) in enumerate(expected.edges):  # Each tie has one dict for both endpoints.
        G[i][j]["number"] = expected[i][j]["number"] = k
    for view in ["adj", "pred"][: 1 + G.is_directed()]:
        actual_adjacency, expected_adjacency = (
            [list(getattr(H, view)[n].items()) for n in names] for H in (G, expected)
        )
        assert actual_adjacency == expected_adjacency
