"""Custom weight attributes, negative ties, two-mode data, units, and blocks without dyads."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import make_random_graph, parse_weighted_graph
from pytest import approx

import netlab as nl

SOUTH = nl.datasets.old_south()
ALTERNATING_GROUPS = {actor: index % 2 for index, actor in enumerate(SOUTH)}


def make_karate_with_count_attribute():
    G = nl.datasets.karate(valued=True)
    for *_, data in G.edges(data=True):
        data.update(count=data.pop("weight"), note="seen")
    return G


@pytest.mark.parametrize(
    "method",
    [
        nl.to_matrix,
        lambda G, **options: nl.to_matrix(nl.to_graph(G, **options)),
        lambda G, **options: nl.to_matrix(nl.symmetrize(G, "sum", **options)),
        lambda G, **options: nl.to_matrix(nl.resolve_unknown(G, "drop", **options)),
        lambda G, **options: nl.mixing_matrix(G, "club", **options),
        lambda G, **options: nl.leiden(G, seed=1, **options).labels,
        nl.profile_distance,
    ],
)
def test_custom_weight_attribute_must_be_named(method):
    G = make_karate_with_count_attribute()
    with pytest.raises(nl.NetlabError, match="weight='count'"):
        method(G)
    assert method(G, weight="count").equals(method(nl.datasets.karate(valued=True)))
    assert method(G, weight=None).equals(method(nl.datasets.karate()))


def test_functions_that_ignore_weights_accept_any_tie_attribute(tmp_path):
    G = make_karate_with_count_attribute()
    assert nl.describe(G).tie_attributes == ("count", "note")
    assert "count, note" in repr(nl.describe(G))
    assert nl.centrality(G).equals(nl.centrality(nl.datasets.karate()))
    nl.write(G, tmp_path / "club.graphml")
    assert nl.read(tmp_path / "club.graphml").edges["0", "1"]["count"] == 4


@pytest.mark.parametrize(
    "method",
    [nl.centrality, nl.components, nl.geodesics, nl.cliques, nl.local_roles]
    + [lambda G: nl.k_cores(G, 1), lambda G: nl.factions(G, 2, on="geodesics")]
    + [lambda G: nl.fit_blockmodel(G, 2, criterion="errors"), lambda G: nl.project(-np.eye(2, 3))],
)
def test_negative_tie_raises(method):
    with pytest.raises(nl.NetlabError, match="negative"):
        method(parse_weighted_graph("ab2 bc-1 cd1 ac1"))


def test_two_mode_densities_count_only_pairs_across_the_modes():
    density = 89 / (18 * 14)
    assert nl.describe(SOUTH).density == approx(density)
    assert nl.density_table(SOUTH, [set(SOUTH)]).iloc[0, 0] == approx(density)
    by_mode = nl.blockmodel(SOUTH, "bipartite")
    np.testing.assert_allclose(by_mode.density, [[np.nan, density], [density, np.nan]])
    assert (by_mode.cutoff, by_mode.r_squared) == approx((density, 0))
    assert nl.dyads(SOUTH)["tie"].mean() == approx(density)


def test_two_mode_indices_equal_affiliation_matrix_formulas():
    table = nl.affiliations(SOUTH)
    ties = table.to_numpy()
    is_same_group = np.equal.outer(
        *([ALTERNATING_GROUPS[name] for name in axis] for axis in table.axes)
    )
    expected_ties = np.outer(ties.sum(axis=1), ties.sum(axis=0)) / 89
    assert nl.modularity(SOUTH, ALTERNATING_GROUPS) == approx(
        (ties - expected_ties)[is_same_group].sum() / 89
    )
    assert nl.segregation(SOUTH, ALTERNATING_GROUPS) == approx(
        1 - ties[~is_same_group].sum() / expected_ties[~is_same_group].sum()
    )
    within = ties[is_same_group].mean()
    between = ties[~is_same_group].mean()
    odds = within / (1 - within) / (between / (1 - between))
    assert nl.odds_ratio(SOUTH, ALTERNATING_GROUPS) == approx(odds)


def test_leiden_scores_two_mode_groups_by_barbers_modularity():
    partition = nl.leiden(SOUTH, seed=1)
    B = nl.affiliations(SOUTH)
    residuals = B.to_numpy() - np.outer(B.sum(axis=1), B.sum(axis=0)) / 89
    is_same_group = np.equal.outer(
        partition.labels[B.index].to_numpy(), partition.labels[B.columns].to_numpy()
    )
    assert partition.score == approx(residuals[is_same_group].sum() / 89) and partition.score > 0.34


@pytest.mark.parametrize(
    "method",
    [nl.kliquefinder, nl.crowds, nl.jiggle, lambda G: nl.factions(G, 2)]
    + [lambda G: nl.fit_blockmodel(G, 2, image="diagonal")],
)
def test_method_that_counts_absent_ties_rejects_two_mode_data(method):
    with pytest.raises(nl.NetlabError, match="nl.project"):
        method(SOUTH)


def test_singleton_class_has_nan_diagonal_density():
    tree = nl.datasets.wasserman_faust()
    model = nl.blockmodel(tree, [{"A"}, set("BCD"), set("EFGHI")])
    assert np.isnan(model.density.iloc[0, 0]) and model.density.iloc[1, 1] == 0
    assert model.image.iloc[0, 0] == 0 and "–" in repr(model).splitlines()[2]
    means = nl.fit_blockmodel(nx.star_graph(4), 2, criterion="squares").details["image"]
    np.testing.assert_equal(means.to_numpy(), [[np.nan, 1], [1, 0]])


def test_single_actor_network_has_nan_density():
    assert np.isnan(nl.describe(nx.empty_graph(1)).density)


@pytest.mark.parametrize(
    "find_classes",
    [
        nl.concor,
        lambda relations: nl.pca_positions(relations, 3),
        lambda relations: nl.cluster(nl.profile_distance(relations)).cut(3),
        lambda relations: nl.cluster(nl.profile_distance(relations, "correlation")).cut(3),
        lambda relations: nl.cluster(nl.maxsim(relations)).cut(3),
        lambda relations: nl.cluster(nl.to_distances(nl.rege(relations))).cut(3),
    ],
)
@pytest.mark.parametrize("valued", [False, True])
def test_rescaling_one_relation_preserves_classes(find_classes, valued):
    first, second = (
        nl.to_matrix(make_random_graph(seed, 14, 0.25, True, valued)) for seed in (1, 2)
    )
    for unit in (0.001, 1 / 3, 1000):
        assert find_classes([first, second * unit]) == find_classes([first, second])


def test_reversing_graph_transposes_unknown_pairs():
    matrix = nl.to_matrix(nl.datasets.knoke()).astype(float)
    matrix.iloc[2, 3:] = np.nan
    G = nl.to_graph(matrix)
    assert nl.to_matrix(G.reverse()).equals(matrix.T)
    assert nl.to_matrix(G.reverse().reverse()).equals(matrix)
    actors = list(G)[:6]
    reversed_matrix = nl.to_matrix(
        nx.relabel_nodes(G.subgraph(actors), str.lower).reverse(copy=False)
    )
    assert (
        reversed_matrix.rename(index=str.upper, columns=str.upper)
        .loc[actors, actors]
        .equals(matrix.T.loc[actors, actors])
    )
    assert nl.describe(G).attributes == ()


def test_mixing_matrix_preserves_categorical_order():
    G = nl.datasets.blue_eye_hip()
    style = pd.Series(
        dict(G.nodes(data="style")), dtype=pd.CategoricalDtype(["square", "none", "hip"], True)
    )
    assert nl.mixing_matrix(G, style).to_dict("list") == {"square": [30, 3], "hip": [3, 20]}
