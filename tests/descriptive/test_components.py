import networkx as nx
import pytest
from graphs import make_random_graph

import netlab as nl


@pytest.mark.parametrize("seed", range(4))
def test_weak_and_strong_components_match_networkx(seed):
    G = make_random_graph(seed, 14, 0.14, directed=seed % 2, valued=True)
    assert nl.components(G) == list(nx.connected_components(G.to_undirected()))
    assert nl.components(G, strong=True) == list(nx.strongly_connected_components(G.to_directed()))
