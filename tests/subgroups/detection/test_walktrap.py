import igraph
import networkx as nx
import numpy as np
import pytest

import netlab as nl


@pytest.mark.parametrize(
    "G", [nl.datasets.karate(), nl.datasets.karate(valued=True), nl.datasets.kapferer()]
)
@pytest.mark.parametrize("steps", [2, 4])
def test_walktrap_matches_igraph(G, steps):
    graph = igraph.Graph.from_networkx(G)
    weights = "weight" if nx.is_weighted(G) else None
    tree = graph.community_walktrap(weights, steps)
    for k in (None, 2):
        expected = dict(zip(G, tree.as_clustering(k).membership, strict=True))
        assert nl.agreement(G, nl.walktrap(G, k=k, steps=steps), expected) == 1


def test_walktrap_excludes_isolates_in_directed_skewed_network():
    G = nx.DiGraph(nl.planted_groups([15, 15, 15], 0.6, 0.02, seed=1).edges)
    G.add_nodes_from(["isolate 1", "isolate 2"])
    G.edges[next(iter(G.edges))]["weight"] = 1000
    result = nl.walktrap(G, k=3)
    assert set(result.groups) == {frozenset(range(start, start + 15)) for start in (0, 15, 30)}
    assert result.outside == ("isolate 1", "isolate 2")
    assert result.score == pytest.approx(nx.community.modularity(G, result))


def test_walktrap_matches_igraph_after_locality_reordering():
    G = nx.disjoint_union(nx.random_geometric_graph(600, 0.06, seed=1), nx.empty_graph(3))
    rng = np.random.default_rng(1)
    for *_, data in G.edges(data=True):
        data["weight"] = 1 + rng.random()
    expected = igraph.Graph.from_networkx(G).community_walktrap("weight").as_clustering()
    assert nl.walktrap(G) == list(expected)
