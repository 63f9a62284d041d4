from itertools import combinations

import networkx as nx
import pytest
from graphs import make_random_graph, parse_weighted_graph
from pytest import approx

import netlab as nl

KARATE = nl.datasets.karate()
HIERARCHICAL_METHODS = [nl.fast_greedy, nl.edge_betweenness, nl.leading_eigenvector, nl.rnm]


@pytest.mark.parametrize("method", HIERARCHICAL_METHODS)
def test_default_dendrogram_cut_maximizes_modularity(method):
    cuts = [method(KARATE, k=k, seed=1) for k in range(1, 35)]
    assert [len(cut) for cut in cuts] == list(range(1, 35))
    assert [cut.score for cut in cuts] == approx([nx.community.modularity(KARATE, c) for c in cuts])
    default_cut = method(KARATE, seed=1)
    assert default_cut.score == approx(max(cut.score for cut in cuts))
    assert [default_cut.tree.cut(k) for k in range(1, 35)] == cuts


def test_karate_modularity_matches_published_values():
    # Clauset et al. 2004; Newman 2006, table 1. Brandes et al. 2008 prove that 0.4198 is optimal.
    assert nl.fast_greedy(KARATE).score == approx(0.381, abs=5e-4)
    assert nl.edge_betweenness(KARATE).score == approx(0.401, abs=5e-4)
    assert nl.leading_eigenvector(KARATE).score == approx(0.419, abs=5e-4)
    assert [nl.leiden(KARATE, seed=seed).score for seed in range(5)] == approx(
        [0.4198] * 5, abs=5e-5
    )


@pytest.mark.parametrize("seed", range(4))
def test_edge_betweenness_removal_order_matches_networkx(seed):
    G = make_random_graph(seed, 10, 0.35, directed=seed % 2, valued=seed > 1)
    for tie in nl.edge_betweenness(G).details["removed"].itertuples():
        betweenness = nx.edge_betweenness_centrality(G, normalized=False)
        betweenness = {
            pair: value / G.edges[pair].get("weight", 1) for pair, value in betweenness.items()
        }
        assert (
            tie.betweenness
            == approx(max(betweenness.values()))
            == betweenness[tie.sender, tie.receiver]
        )
        G.remove_edge(tie.sender, tie.receiver)


@pytest.mark.parametrize("method", HIERARCHICAL_METHODS)
def test_weights_are_treated_as_strengths(method):
    assert method(parse_weighted_graph("ab9 bc1 cd9 da1"), k=2, seed=1) == [set("ab"), set("cd")]
    assert method(parse_weighted_graph("ab1 bc9 cd1 da9"), k=2, seed=1) == [set("bc"), set("ad")]


@pytest.mark.parametrize("method", [nl.crowds, nl.jiggle])
def test_crowds_and_jiggle_reach_local_modularity_optimum(method):
    G = nl.datasets.sampson(valued=True)
    result = method(G, seed=1)
    labels = result.labels.to_dict()
    moves = [labels | {actor: group} for actor in G for group in range(len(result))]
    merges = [labels | dict.fromkeys(result[a], b) for a, b in combinations(range(len(result)), 2)]
    assert max(nl.modularity(G, candidate) for candidate in moves + merges) <= result.score + 1e-12


@pytest.mark.parametrize("seed", range(6))
def test_leiden_maximises_directed_modularity(seed):
    G = make_random_graph(seed, 7, directed=True, valued=True)
    expected = max(nl.factions(G, k, "modularity").score for k in range(1, 8))
    assert nl.leiden(G, seed=seed).score == approx(expected)


def test_leading_eigenvector_bisects_long_path_with_one_cut():
    path = nx.path_graph(1000)
    assert nx.cut_size(path, *nl.leading_eigenvector(path, k=2)) == 1


def test_fast_greedy_is_order_invariant_on_large_disconnected_network():
    G = nx.disjoint_union_all(
        [nx.watts_strogatz_graph(300, 6, 0.1, seed=s) for s in (1, 2)] + [nx.empty_graph(3)]
    )
    reversed_graph = nx.Graph()
    reversed_graph.add_nodes_from(reversed(list(G)))
    reversed_graph.add_edges_from(G.edges)
    result = nl.fast_greedy(G)
    assert result == nl.fast_greedy(reversed_graph)
    expected = nx.community.modularity(G, nx.community.greedy_modularity_communities(G))
    assert nx.community.modularity(G, result) == pytest.approx(result.score)
    assert result.score > expected - 0.02
