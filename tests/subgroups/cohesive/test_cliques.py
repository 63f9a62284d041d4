from itertools import combinations

import networkx as nx
import pytest
from graphs import make_random_graph, relabel_and_shuffle, relabel_groups

import netlab as nl
from netlab.errors import LimitExceededError

KNOKE = nx.convert_node_labels_to_integers(nl.datasets.knoke(), 1)
MUTUAL = nl.symmetrize(KNOKE, "both")
EITHER = nl.symmetrize(KNOKE, "either")


def find_maximal_sets(G, predicate):
    maximal_sets = []
    for set_size in range(len(G), 0, -1):
        for members in map(set, combinations(G, set_size)):
            if not any(members < larger for larger in maximal_sets) and predicate(members):
                maximal_sets.append(members)
    return maximal_sets


def compute_min_degree(G, members):
    return min(len(members & set(G[actor])) for actor in members)


def test_knoke_subgroups_match_published_results():
    assert nl.cliques(MUTUAL) == [
        {2, 4, 5, 7},
        {1, 2, 5},
        {2, 3, 5},
        {2, 5, 8},
        {2, 5, 9},
        {3, 5, 10},
    ]
    two_cliques = [{1, 2, 3, 4, 5, 7, 8, 9, 10}, {2, 3, 5, 6, 10}]
    assert nl.n_cliques(MUTUAL, 2) == two_cliques == list(nl.n_clans(MUTUAL, 2))
    assert len(nl.k_plexes(MUTUAL, 2)) == 24
    assert nl.k_cores(MUTUAL, 3) == [{2, 4, 5, 7}]
    assert (len(nl.cliques(EITHER)), len(nl.k_plexes(EITHER, 2))) == (7, 12)


@pytest.mark.parametrize("seed", range(18))
def test_cliques_and_relaxations_match_brute_force(seed):
    G = make_random_graph(seed, 9, [0.25, 0.45, 0.7][seed % 3])
    min_size = [3, 1, 5, 3][seed % 4]
    distances = nx.floyd_warshall_numpy(G)

    def is_connected(members):
        return nx.is_connected(G.subgraph(members))

    def filter_by_size(sets):
        return [members for members in sets if len(members) >= min_size]

    assert nl.cliques(G, min_size=min_size) == filter_by_size(
        find_maximal_sets(G, lambda s: compute_min_degree(G, s) == len(s) - 1)
    )
    for k in (1, 2, 3, 4):
        n_cliques = filter_by_size(
            find_maximal_sets(G, lambda s, k=k: distances[list(s)][:, list(s)].max() <= k)
        )
        assert nl.n_cliques(G, k, min_size=min_size) == n_cliques
        clans = [s for s in n_cliques if is_connected(s) and nx.diameter(G.subgraph(s)) <= k]
        assert nl.n_clans(G, k, min_size=min_size) == clans
        plexes = filter_by_size(
            find_maximal_sets(G, lambda s, k=k: compute_min_degree(G, s) >= len(s) - k)
        )
        assert nl.k_plexes(G, k, min_size=min_size) == list(filter(is_connected, plexes))
        cores = find_maximal_sets(
            G, lambda s, k=k: compute_min_degree(G, s) >= k and is_connected(s)
        )
        assert nl.k_cores(G, k) == cores
        components = find_maximal_sets(
            G,
            lambda s, k=k: (
                compute_min_degree(G, s) >= k and nx.node_connectivity(G.subgraph(s)) >= k
            ),
        )
        assert nl.k_components(G, k) == components


@pytest.mark.parametrize(
    "G", [nx.karate_club_graph(), nl.planted_groups([8] * 4, 0.7, 0.03, seed=1)]
)
def test_k_components_match_networkx(G):
    for k, expected in nx.k_components(G).items():
        assert nl.k_components(G, k) == expected


def test_clique_overlap_equals_membership_product():
    membership = nl.cliques(MUTUAL).membership
    assert nl.clique_overlap(MUTUAL).equals(membership @ membership.T)
    assert nl.clique_overlap(MUTUAL, of="cliques").equals(membership.T @ membership)


def test_subgroups_are_invariant_to_relabeling():
    H, rename = relabel_and_shuffle(EITHER)
    for method in (nl.n_cliques, nl.n_clans, nl.k_plexes, nl.k_cores, nl.k_components):
        assert method(H, 3) == relabel_groups(method(EITHER, 3), rename)


def test_k_plexes_of_large_clique_stay_within_limits():
    assert nl.k_plexes(nx.complete_graph(80), 3).sizes == [80]


def test_cliques_limits_result_count():
    with pytest.raises(LimitExceededError, match="limit"):
        nl.cliques(nx.complete_multipartite_graph(*[3] * 20))


def test_k_plexes_limits_search_size():
    with pytest.raises(LimitExceededError, match="limit"):
        nl.k_plexes(make_random_graph(1, 100, 0.5), 4)


def test_cliques_rejects_directed_network():
    with pytest.raises(nl.NetlabError, match="symmetrize"):
        nl.cliques(KNOKE)
