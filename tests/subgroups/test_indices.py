import math
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph, parse_weighted_graph, relabel_and_shuffle
from pytest import approx

import netlab as nl

KARATE = nl.datasets.karate()
FRIENDS = nl.datasets.blue_eye_hip()
INDICES = [nl.segregation, nl.odds_ratio, nl.modularity]


def test_compare_partitions_matches_igraph_adjusted_rand():
    partitions = nl.every_method(KARATE, 2, seed=1)
    table = nl.compare_partitions(KARATE, partitions)
    for first, second in combinations(partitions, 2):
        labels = partitions[first].codes.tolist(), partitions[second].codes.tolist()
        assert table.loc[first, second] == approx(
            igraph.compare_communities(*labels, "adjusted_rand")
        )
    assert table.loc["Leiden", "modularity"] == partitions["Leiden"].score


def test_indices_match_lecture_values():
    assert nl.mixing_matrix(FRIENDS, "style").to_numpy().tolist() == [[20, 3], [3, 30]]
    assert nl.mixing_matrix(FRIENDS, "eyes").to_numpy().tolist() == [[6, 17], [17, 16]]
    assert nl.segregation(FRIENDS, "style") == approx(0.7787, abs=5e-5)
    assert nl.segregation(FRIENDS, "eyes") == approx(-0.2543, abs=5e-5)
    assert nl.segregation(FRIENDS, "style", expected="sizes") == approx(0.7917, abs=5e-5)
    assert nl.odds_ratio(FRIENDS, "style") == approx(50 * 102 / (6 * 52))
    assert nl.modularity(FRIENDS, "style") == approx(0.3769, abs=5e-5)
    three_groups = [{1, 2, 13, 14, 15}, {3, 10, 11, 12}, set(range(4, 10))]
    assert nl.modularity(FRIENDS, three_groups) == approx(0.4432, abs=5e-5)
    assert nl.odds_ratio(FRIENDS, three_groups) == approx(27.70, abs=5e-3)


def test_lecture_mixing_matrices_have_expected_colouring_counts():
    matrix = nl.to_matrix(FRIENDS).to_numpy()
    sets = [
        list(subset)
        for subset_size in range(1, 15)
        for subset in combinations(range(15), subset_size)
    ]
    tables = [(matrix[np.ix_(s, s)].sum(), matrix[s].sum()) for s in sets]
    assert [s for s, table in zip(sets, tables, strict=True) if table == (20, 23)] == [
        [*range(3, 9)]
    ]
    assert tables.count((6, 23)) == 322


@pytest.mark.parametrize("seed", range(8))
def test_indices_match_networkx_and_direct_computation(seed):
    G = make_random_graph(seed, 12, directed=seed % 2, valued=seed > 3)
    nx.set_node_attributes(G, {actor: actor % 3 for actor in G}, "group")
    sets = [set(range(start, 12, 3)) for start in range(3)]
    assert nl.modularity(G, "group") == approx(nx.community.modularity(G, sets))
    assert nl.segregation(G, "group", weight=None) == approx(
        nx.attribute_assortativity_coefficient(G, "group")
    )
    matrix = nx.to_numpy_array(G)
    is_same_group = np.equal.outer(np.arange(12) % 3, np.arange(12) % 3)
    within = matrix[is_same_group & ~np.eye(12, dtype=bool)].mean()
    between = matrix[~is_same_group].mean()
    odds = [mean / (matrix.max() - mean) for mean in (within, between)]
    assert nl.odds_ratio(G, "group") == approx(odds[0] / odds[1])
    assert nl.density_table(G, "group").loc[0, 1] == approx(matrix[0::3, 1::3].mean())
    H, _ = relabel_and_shuffle(G, seed)
    assert [index(H, "group") for index in INDICES] == approx(
        [index(G, "group") for index in INDICES]
    )


def test_modularity_uses_weights_unless_weight_is_none():
    G = parse_weighted_graph("ab1 bc10 cd1")
    groups = [set("ab"), set("cd")]
    assert nl.modularity(G, groups) == approx(-1 / 3)
    assert nl.modularity(G, groups, weight=None) == approx(1 / 6)


def test_modularity_of_single_group_is_zero():
    assert nl.modularity(FRIENDS, [set(FRIENDS)]) == 0


def test_odds_ratio_is_infinite_without_between_group_ties():
    assert nl.odds_ratio(parse_weighted_graph("ab cd"), [set("ab"), set("cd")]) == math.inf


def test_segregation_and_odds_ratio_raise_for_single_group():
    for index in (nl.segregation, nl.odds_ratio):
        with pytest.raises(nl.NetlabError, match="nl.modularity"):
            index(FRIENDS, [set(FRIENDS)])


def test_density_table_excludes_missing_dyads():
    matrix = np.array([[0, 1, 1], [1, 0, np.nan], [0, 1, 0]])
    table = nl.density_table(matrix, [{0, 1}, {2}])
    np.testing.assert_equal(table.to_numpy(), [[1, 1], [0.5, np.nan]])


def test_segregation_correlates_with_log_odds_ratio():
    """Reproduces slide 46 of the lecture."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(20, 61, 100).tolist()
    schools = [
        nl.planted_groups([n, 120 - n], 0.2, rng.uniform(0.01, 0.2), seed=rng) for n in sizes
    ]
    points = [(nl.segregation(G, "group"), np.log(nl.odds_ratio(G, "group"))) for G in schools]
    assert np.corrcoef(np.transpose(points))[0, 1] == approx(0.95, abs=0.035)


@pytest.mark.parametrize("group_count", [2, 4, 8])
def test_modularity_depends_on_group_count_and_density(group_count):
    """Reproduces slides 49 and 50 of the lecture."""
    networks = [nl.planted_groups([30] * group_count, p, 0.03, seed=1) for p in (0.15, 0.4, 0.9)]
    modularity = np.array([nl.modularity(G, "group") for G in networks])
    segregation = np.array([nl.segregation(G, "group") for G in networks])
    assert (np.diff(modularity) > 0).all()
    assert modularity / segregation == approx(1 - 1 / group_count, abs=0.02)
