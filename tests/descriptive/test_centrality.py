"""Centrality, against R's sna, networkx and the definitions."""

import json
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import make_random_graph, relabel_and_shuffle

import netlab as nl
from netlab.descriptive.centrality import BINARY_MEASURES, WEIGHTED_MEASURES

SNA_REFERENCE = json.loads(Path(__file__).with_name("sna_numbers.json").read_text())
FLORENTINE = nl.datasets.florentine()
SAMPSON = nl.datasets.sampson()
parametrize_tie_types = pytest.mark.parametrize(
    "directed,valued", list(product([False, True], repeat=2))
)


def compute_scores(G, measure, **options):
    return nl.centrality(G, [measure], **options)[measure].to_numpy()


@pytest.mark.parametrize("seed", range(4))
def test_betweenness_and_closeness_match_networkx(seed):
    G = make_random_graph(seed, 14, 0.14, directed=seed % 2, valued=True)
    table = nl.centrality(G)
    assert dict(table["betweenness"]) == pytest.approx(
        nx.betweenness_centrality(G, normalized=False)
    )
    reversed_graph = G.reverse() if G.is_directed() else G
    assert dict(table["closeness"] * 13) == pytest.approx(nx.harmonic_centrality(reversed_graph))


def test_default_measures_ignore_tie_attributes():
    G = nx.DiGraph([("a", "b", {"hours": 3}), ("b", "c", {"hours": 1})])
    table = nl.centrality(G)
    assert list(table) == ["out_degree", "in_degree", "closeness", "betweenness"]
    assert table.attrs == {"ties": "presence"} and table.loc["b"].tolist() == [1, 1, 0.5, 1]


def test_weighted_measure_requires_name_of_weight_attribute():
    G = nx.DiGraph([("a", "b", {"hours": 3}), ("b", "c", {"hours": 1})])
    with pytest.raises(nl.NetlabError, match="hours"):
        nl.centrality(G, ["strength"])
    assert compute_scores(G, "strength", weight="hours").tolist() == [3, 4, 1]


def test_eigenvector_centrality_matches_sna():
    assert compute_scores(FLORENTINE, "eigenvector") == pytest.approx(
        SNA_REFERENCE["florentine eigenvector"], abs=1e-8
    )
    assert compute_scores(nl.datasets.knoke(), "eigenvector") == pytest.approx(
        SNA_REFERENCE["knoke eigenvector"]
    )


def test_bonacich_power_matches_sna():
    for beta, power in SNA_REFERENCE["florentine bonacich"].items():
        assert compute_scores(FLORENTINE, "bonacich", beta=float(beta)) == pytest.approx(
            power, abs=1e-8
        )
    assert compute_scores(SAMPSON, "bonacich", beta=0.15) == pytest.approx(
        SNA_REFERENCE["sampson bonacich"]
    )


@parametrize_tie_types
@pytest.mark.parametrize("actor_count", [12, 130])
def test_weighted_measures_match_networkx(directed, valued, actor_count):
    G = make_random_graph(3, actor_count, 0.5 if actor_count < 20 else 0.08, directed, valued)
    expected = {
        "eigenvector": nx.eigenvector_centrality_numpy(G, weight="weight"),
        "pagerank": nx.pagerank(G, 0.7, tol=1e-13),
        "constraint": nx.constraint(G, weight="weight"),
        "strength": dict(G.degree(weight="weight")),
    }
    actual = nl.centrality(G, list(expected), damping=0.7)
    assert actual.to_numpy() == pytest.approx(pd.DataFrame(expected).loc[list(G)].to_numpy())
    assert actual.attrs["ties"] == ("values" if valued else "presence")


@parametrize_tie_types
def test_scores_are_invariant_to_relabelling_and_weight_scale(directed, valued):
    G = nx.disjoint_union_all([make_random_graph(s, 8, 0.25, directed, valued) for s in range(3)])
    H, name_mapping = relabel_and_shuffle(G)
    measures = [*BINARY_MEASURES, *WEIGHTED_MEASURES[3:]]
    nx.set_edge_attributes(
        H, {(a, b): 1e6 * w for a, b, w in H.edges(data="weight", default=1)}, "weight"
    )
    actual = nl.centrality(H, measures).loc[[name_mapping[actor] for actor in G]].to_numpy()
    assert actual == pytest.approx(nl.centrality(G, measures).to_numpy(), abs=1e-7, nan_ok=True)


def test_eigenvector_centrality_is_computed_per_component():
    G = nx.disjoint_union_all([nx.complete_graph(4), nx.star_graph(4), nx.empty_graph(1)])
    star = np.array([2, 1, 1, 1, 1]) / np.sqrt(8)
    expected = [*[0.5 * np.sqrt(0.6)] * 4, *star * np.sqrt(0.4), 0]
    assert compute_scores(G, "eigenvector") == pytest.approx(expected)


def test_constraint_of_isolate_is_nan():
    G = nx.disjoint_union_all([nx.complete_graph(4), nx.star_graph(4), nx.empty_graph(1)])
    assert np.isnan(compute_scores(G, "constraint")[-1])


@pytest.mark.parametrize("seed", range(25))
def test_directed_eigenvector_centrality_is_leading_left_eigenvector(seed):
    G = make_random_graph(seed, 10, 0.17, directed=True)
    G = nx.DiGraph(G.subgraph(max(nx.weakly_connected_components(G), key=len)))
    actual = compute_scores(G, "eigenvector")
    y = nx.to_numpy_array(G)
    if nx.is_directed_acyclic_graph(G):
        assert np.isnan(actual).all()
    else:
        spectral_radius = np.linalg.eigvals(y).real.max()
        assert actual @ y == pytest.approx(spectral_radius * actual, abs=1e-4)
        assert actual.min() >= 0 and actual @ actual == pytest.approx(1)


def test_eigenvector_is_zero_upstream_of_component_with_equal_eigenvalue():
    G = nx.DiGraph(map(tuple, ["ab", "ba", "bc", "cd", "dc", "de"]))
    assert compute_scores(G, "eigenvector") == pytest.approx(np.array([0, 0, 1, 1, 1]) / np.sqrt(3))


def test_divergent_beta_raises_with_valid_range():
    with pytest.raises(nl.NetlabError, match="between -0.3071 and 0.3071"):
        nl.centrality(FLORENTINE, "bonacich", beta=-1)


def test_default_beta_is_half_of_upper_bound():
    assert nl.centrality(FLORENTINE, "bonacich").attrs["beta"] == pytest.approx(
        0.3071 / 2, abs=1e-4
    )


@pytest.mark.parametrize(
    ("matrix", "pattern"),
    [
        ([[0, 1, 0], [1, 0, 1], [np.nan, np.nan, 0]], "ties of 2 are unknown"),
        ([[0, -1, 0], [1, 0, 1], [1, 1, 0]], "negative"),
    ],
    ids=["missing dyads", "negative ties"],
)
@pytest.mark.parametrize(
    "method",
    [
        lambda G: nl.centrality(G, ["pagerank"]),
        nl.centralization,
        lambda G: nl.brokerage(G, [{0, 1}, {2}]),
        lambda G: nl.cug_test(G, "transitivity"),
        nl.simulate_spread,
    ],
)
def test_unsupported_tie_values_raise(method, matrix, pattern):
    with pytest.raises(nl.NetlabError, match=pattern):
        method(np.array(matrix))
