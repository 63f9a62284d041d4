import networkx as nx
import numpy as np
from pytest import approx

import netlab as nl


def test_fully_reciprocated_digraph_matches_undirected_graph():
    G = nl.datasets.kapferer()
    expected = nl.small_world(G, seed=1).table
    actual = nl.small_world(G.to_directed(), seed=1).table
    measures = ["G50", "G75", "clustering", "local_clustering"]
    assert actual.loc[measures].to_numpy() == approx(expected.loc[measures].to_numpy())


def test_reciprocity_alone_is_rarely_classified_as_clustering():
    rng = np.random.default_rng(1)
    rejections = []
    for seed in range(100):
        pairs = np.triu(rng.random((30, 30)) < 0.15, 1)
        y = (pairs | pairs.T) & (rng.random((30, 30)) < 0.85)
        rejections.append(nl.small_world(y, simulations=100, seed=seed).clustered)
    assert np.mean(rejections) <= 0.1


def test_coleman_network_is_clustered_relative_to_density_matched_null():
    G = nl.datasets.coleman()
    result = nl.small_world(G, seed=1)
    assert result.clustered and "reciprocity" in repr(result)
    assert result.table.loc["clustering", "mean"] == approx(nx.density(G), rel=0.1)
