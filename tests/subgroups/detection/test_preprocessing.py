import networkx as nx
import numpy as np
import pytest
from graphs import relabel_and_shuffle, relabel_groups
from pytest import approx

import netlab as nl
from netlab.subgroups.detection.every_method import DETECTION_METHODS

METHODS_WITH_K = {
    "pca": lambda G, k: nl.pca_groups(G, k),
    "rnm": lambda G, k: nl.rnm(G, k, seed=1),
    "greedy": lambda G, k: nl.fast_greedy(G, k=k),
    "eigenvector": lambda G, k: nl.leading_eigenvector(G, k=k),
    "betweenness": lambda G, k: nl.edge_betweenness(G, k=k),
    "factions": lambda G, k: nl.factions(G, k, seed=1),
    "blockmodel": lambda G, k: nl.fit_blockmodel(G, k, image="diagonal", seed=1),
    "geodesics": lambda G, k: nl.cluster(nl.geodesics(G)).cut(k),
}
STOCHASTIC_METHODS = {"factions", "blockmodel", "Leiden", "RNM", "CROWDS"}


def shuffle_actors(G, seed):
    H = type(G)()
    actors = list(G)
    H.add_nodes_from(actors[p] for p in np.random.default_rng(seed).permutation(len(G)))
    H.add_edges_from(G.edges(data=True))
    return H


@pytest.mark.parametrize("method", [nl.walktrap, nl.cohesive_blocks])
def test_result_is_invariant_to_actor_permutation(method):
    G = nl.datasets.kapferer()
    names = dict(zip(G, np.random.default_rng(1).permutation(len(G)).tolist(), strict=True))
    renamed = nx.to_numpy_array(nx.relabel_nodes(G, names), range(len(G)))
    assert method(renamed) == [{names[actor] for actor in group} for group in method(G)]


@pytest.mark.parametrize("name", DETECTION_METHODS)
def test_partition_is_invariant_to_actor_order(name):
    for G in (nl.datasets.kapferer(), nl.symmetrize(nl.datasets.coleman())):
        result = DETECTION_METHODS[name](G, 4, 1)
        assert all(
            DETECTION_METHODS[name](shuffle_actors(G, seed), 4, 1) == result for seed in range(3)
        )


@pytest.mark.parametrize("name", sorted(set(DETECTION_METHODS) - STOCHASTIC_METHODS))
def test_deterministic_methods_are_invariant_to_relabeling(name):
    G = nl.datasets.kapferer()
    for H, rename in (relabel_and_shuffle(G, seed) for seed in range(3)):
        assert DETECTION_METHODS[name](H, 4, 1) == relabel_groups(
            DETECTION_METHODS[name](G, 4, 1), rename
        )


def test_kliquefinder_null_distribution_is_invariant_to_actor_order():
    G = nx.gnp_random_graph(30, 0.15, seed=2)
    original, shuffled = (
        nl.kliquefinder(H, simulations=9, seed=1) for H in (G, shuffle_actors(G, 0))
    )
    assert original.details["simulated"].equals(shuffled.details["simulated"])


@pytest.mark.parametrize("outlier_weight", [100, 99_999])
@pytest.mark.parametrize("name", DETECTION_METHODS)
def test_partition_is_robust_to_outlier_weight(name, outlier_weight):
    G = nl.planted_groups([15, 15, 15], 0.5, 0.03, seed=1)
    G.edges[next(iter(G.edges))]["weight"] = outlier_weight
    result = DETECTION_METHODS[name](G, 3, 1)
    assert len(result) == 3 and nl.agreement(G, result, "group") > 0.9


def test_temper_changes_search_but_score_uses_original_weights():
    G = nl.planted_groups([15, 15, 15], 0.5, 0.03, seed=1)
    weights = np.random.default_rng(1).lognormal(0, 2, G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    result, untransformed = (nl.leiden(G, temper=temper, seed=1) for temper in (True, False))
    assert nl.agreement(G, result, "group") == 1 and "skewed values raised to" in repr(result)
    assert result.score == approx(nx.community.modularity(G, result))
    assert untransformed.score > result.score and "skewed" not in repr(untransformed)
    assert nl.factions(G, 3, "modularity", seed=1).score == approx(result.score)
    groups = nl.kliquefinder(G, simulations=0)
    assert groups == result and groups.score == approx(nl.odds_ratio(G, groups))


@pytest.mark.parametrize("name", METHODS_WITH_K)
@pytest.mark.parametrize("component_sizes", [[1, 1], [1] * 40, [1, 1, 2, 3, 4]])
def test_small_components_are_excluded_from_k_groups(name, component_sizes):
    core = nl.planted_groups([20, 20, 20], 0.6, 0.02, seed=1)
    G = nx.disjoint_union_all([*map(nx.path_graph, component_sizes), core])
    result = METHODS_WITH_K[name](G, 3)
    excluded_count = sum(component_sizes)
    assert result.groups == [
        set(range(excluded_count + offset, excluded_count + offset + 20)) for offset in (0, 20, 40)
    ]
    assert result.sizes == [20, 20, 20, *component_sizes] and result.outside == tuple(
        range(excluded_count)
    )
    assert ": 3 groups" in repr(result) and "Outside the groups" in repr(result)
    assert result.tree is None or result.tree.cut(3) == result


@pytest.mark.parametrize("name", METHODS_WITH_K)
def test_small_disconnected_community_counts_as_group(name):
    G = nl.planted_groups([5, 10, 60], 0.9, 0, seed=1)
    G.add_nodes_from(["isolate"])
    result = METHODS_WITH_K[name](G, 3)
    assert (result.sizes, result.outside) == ([5, 10, 60, 1], ("isolate",))
